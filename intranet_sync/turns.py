"""Lets SQLite's writers take turns.

SQLite keeps no queue: a waiting writer only tries again now and then, and would seldom find the lock free between the
steps of a long task. So each write leaves a file in the home while it waits, and a long task lets those go first.
"""

import os
import re
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.db.backends.base.base import BaseDatabaseWrapper

# Three of SQLite's longest sleeps. A file that is there for longer is a killed process's.
_PATIENCE_SECONDS = 0.3
_GLANCE_SECONDS = 0.003
_TAKES_THE_LOCK = re.compile(r"\s*(?:BEGIN IMMEDIATE|INSERT|UPDATE|DELETE)\b")


def join_turns(connection: BaseDatabaseWrapper, **signal: object) -> None:
    """For Django's `connection_created`."""
    if _folder(connection) and _announced not in connection.execute_wrappers:
        connection.execute_wrappers.insert(0, _announced)


def give_way(connection: BaseDatabaseWrapper) -> None:
    """Wait for those who are waiting now, and not for any who come meanwhile. Call it outside a transaction."""
    if not (folder := _folder(connection)):
        return
    with suppress(OSError):
        ahead, ends_at = set(os.listdir(folder)), time.monotonic() + _PATIENCE_SECONDS
        while ahead and time.monotonic() < ends_at:
            time.sleep(_GLANCE_SECONDS)
            ahead.intersection_update(os.listdir(folder))
        for name in ahead:
            (folder / name).unlink(missing_ok=True)


def _folder(connection: BaseDatabaseWrapper) -> Path | None:
    """None for PostgreSQL, whose own locks keep a queue."""
    name = connection.settings_dict["NAME"]
    return Path(name).parent / "locks" / "waiting" if connection.vendor == "sqlite" and name != ":memory:" else None


def _announced(execute: Callable[..., Any], sql: str, params: Any, many: bool, context: dict[str, Any]) -> Any:
    connection = context["connection"]
    if connection.in_atomic_block or not _TAKES_THE_LOCK.match(sql) or not (folder := _folder(connection)):
        return execute(sql, params, many, context)
    path = folder / uuid.uuid4().hex
    # Without its file, a write only waits longer.
    with suppress(OSError):
        if not folder.is_dir():
            folder.mkdir(parents=True, exist_ok=True)
        os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
    try:
        return execute(sql, params, many, context)
    finally:
        with suppress(OSError):
            path.unlink()
