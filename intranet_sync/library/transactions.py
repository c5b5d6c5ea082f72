"""What every change to the library goes through."""

import re
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import TypeVar

from django.db import connection, transaction

from intranet_sync.library.models import Mark

_WRITER_LOCK = 0x6C696272
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")

_Thing = TypeVar("_Thing")


@contextmanager
def writing() -> Iterator[None]:
    """A transaction in which this is the library's only writer. It outdates every remembered count."""
    with transaction.atomic():
        if connection.vendor == "postgresql":
            with connection.cursor() as cursor:
                cursor.execute("SELECT pg_advisory_xact_lock(%s)", [_WRITER_LOCK])
        set_mark("generation", secrets.token_hex(8))
        yield


def mark(name: str) -> str:
    return Mark.objects.filter(name=name).values_list("value", flat=True).first() or ""


def set_mark(name: str, value: str) -> None:
    Mark.objects.bulk_create(
        [Mark(name=name, value=value)], update_conflicts=True, unique_fields=["name"], update_fields=["value"]
    )


def storable(text: str, limit: int | None = None) -> str:
    """Without the characters that a database refuses."""
    return _UNSTORABLE.sub("", text[:limit])


def in_batches(things: Iterable[_Thing], size: int = 500) -> Iterator[list[_Thing]]:
    rest = iter(things)
    while batch := list(islice(rest, size)):
        yield batch
