"""What every change to the library goes through."""

import re
import secrets
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import TypeVar

from django.db import DEFAULT_DB_ALIAS, connections, transaction
from django.db.models import QuerySet

from intranet_sync.library.models import Mark
from intranet_sync.library.models.staging import seeing_staged
from intranet_sync.library.statements import statement
from intranet_sync.turns import give_way

_WRITER_LOCK = 0x6C696272
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_STEP_SECONDS = 0.12
_LEAST_STEP, _FIRST_STEP, _LARGEST_STEP = 10, 50, 500

_Thing = TypeVar("_Thing")


class _LastWrite(threading.local):
    seconds = 0.0


_last_write = _LastWrite()


@contextmanager
def writing(*, unseen: bool = False) -> Iterator[None]:
    """A transaction in which this is the library's only writer, after those who were waiting. Keep it short.

    It outdates every remembered count, unless what it changes is `unseen` by readers.
    """
    connection = connections[DEFAULT_DB_ALIAS]
    if not connection.in_atomic_block:
        give_way(connection)
    with transaction.atomic(), seeing_staged():
        if connection.vendor == "postgresql":
            with connection.cursor() as cursor:
                cursor.execute("SELECT pg_advisory_xact_lock(%s)", [_WRITER_LOCK])
        started = time.monotonic()
        if not unseen:
            set_mark("generation", secrets.token_hex(8))
        yield
    _last_write.seconds = time.monotonic() - started


def in_steps(things: Iterable[_Thing], weight: Callable[[_Thing], float] = lambda _: 1) -> Iterator[list[_Thing]]:
    """Batches for one `writing()` each, sized by how long the last took so that nobody waits long behind one."""
    size, load, step = float(_FIRST_STEP), 0.0, []
    for thing in things:
        step.append(thing)
        if (load := load + weight(thing)) >= size:
            yield step
            fitting = load * _STEP_SECONDS / max(_last_write.seconds, 0.001)
            size, load, step = max(_LEAST_STEP, min(fitting, 2 * size, _LARGEST_STEP)), 0.0, []
    if step:
        yield step


def mark(name: str) -> str:
    return next((str(value) for (value,) in statement(_mark, name).rows()), "")


def _mark(name: str) -> QuerySet[Mark, tuple[str]]:
    return Mark.objects.filter(name=name).values_list("value")


def set_mark(name: str, value: str) -> None:
    Mark.objects.bulk_create(
        [Mark(name=name, value=value)], update_conflicts=True, unique_fields=["name"], update_fields=["value"]
    )


def drop_mark(name: str) -> None:
    Mark.objects.filter(name=name).delete()


def storable(text: str, limit: int | None = None) -> str:
    """Without the characters that a database refuses."""
    return _UNSTORABLE.sub("", text[:limit])


def in_batches(things: Iterable[_Thing], size: int = 500) -> Iterator[list[_Thing]]:
    rest = iter(things)
    while batch := list(islice(rest, size)):
        yield batch
