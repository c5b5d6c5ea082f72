"""Small writes that found SQLite busy. Each waits as a file beside the database, and any process makes it, once."""

import json
import logging
import time
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from django.apps import apps
from django.core.exceptions import ObjectDoesNotExist
from django.db import OperationalError, connection, transaction
from django.db.models import Model
from django.utils.module_loading import import_string

from intranet_sync.library.transactions import mark, set_mark
from shared.files import write_atomic

_FOLDER = "writes-waiting"
_MADE = "waiting writes made"
_AT_ONCE = 100

_Write = TypeVar("_Write", bound=Callable[..., object])

_log = logging.getLogger(__name__)
_allowed: set[Callable[..., object]] = set()


def may_wait(write: _Write) -> _Write:
    """Marks a module's function, whose arguments are saved rows or JSON. It is skipped if such a row has gone."""
    _allowed.add(write)
    return write


def leave(write: Callable[..., object], arguments: Sequence[object]) -> None:
    """Raises OSError."""
    stored = [[one._meta.label, one.pk] if isinstance(one, Model) else [None, one] for one in arguments]
    _folder().mkdir(exist_ok=True)
    content = json.dumps([f"{write.__module__}.{write.__name__}", stored]).encode()
    # The clock may be coarse, or be put back.
    earlier = (int(stamp) for path in waiting() if (stamp := path.name.partition("-")[0]).isdecimal())
    number = max(time.time_ns(), max(earlier, default=0) + 1)
    write_atomic(_folder() / f"{number:020}-{uuid.uuid4().hex}.json", content, private=True)


def waiting() -> list[Path]:
    """Oldest first."""
    return sorted(_folder().glob("*.json")) if connection.vendor == "sqlite" else []


def make_waiting() -> bool:
    """In a transaction, make the oldest of them. Returns whether that was all that can be read."""
    if not (paths := waiting()):
        return True
    # A file outlives the commit, so the database says which are done with.
    before = set(mark(_MADE).split())
    done, rest = [path for path in paths if path.name in before], _read(one for one in paths if one.name not in before)
    for path, content in islice(rest, _AT_ONCE):
        _make(path, content)
        done.append(path)
    set_mark(_MADE, " ".join(path.name for path in done))
    transaction.on_commit(lambda: _remove(done))
    return next(rest, None) is None


def _read(paths: Iterable[Path]) -> Iterator[tuple[Path, bytes]]:
    """One that is another user's, or that a virus scanner has open, waits on."""
    for path in paths:
        with suppress(OSError):
            yield path, path.read_bytes()


def _make(path: Path, content: bytes) -> None:
    try:
        name, stored = json.loads(content)
        if not name.startswith("intranet_sync.") or (write := import_string(name)) not in _allowed:
            raise ValueError(name)
        with suppress(ObjectDoesNotExist), transaction.atomic():
            write(*(_row(label, value) if label else value for label, value in stored))
    except OperationalError:
        raise
    except Exception:
        _log.exception("The waiting write %s cannot be made, and is set aside.", path)
        with suppress(OSError):
            path.replace(path.with_suffix(".failed"))


def _row(label: str, key: object) -> Any:
    return apps.get_model(label)._default_manager.get(pk=key)


def _remove(paths: list[Path]) -> None:
    for path in paths:
        with suppress(OSError):
            path.unlink()


def _folder() -> Path:
    return Path(connection.settings_dict["NAME"]).parent / _FOLDER
