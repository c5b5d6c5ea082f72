"""A reader's small writes, which neither wait long for SQLite's one write lock nor die with their process."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from django.db import IntegrityError, OperationalError, connection, transaction

from intranet_sync.library.waiting_writes import leave, make_waiting, waiting

# Longer than one step of a long task, so that most writes can be read back at once.
WAIT_MILLISECONDS = 250
_WAIT_BEHIND_OTHERS_MILLISECONDS = 20
_RETRY_SECONDS = 0.05
_LOCK_NOT_AVAILABLE = "55P03"

_log = logging.getLogger(__name__)
_catching_up = threading.Lock()


def is_busy(error: Exception) -> bool:
    timed_out = getattr(error.__cause__, "sqlstate", "") == _LOCK_NOT_AVAILABLE
    return isinstance(error, OperationalError) and (timed_out or "locked" in str(error))


def write_when_free(write: Callable[..., object], *arguments: object, asked_for: bool = False) -> None:
    """Call a function that `may_wait`: now if the database is free, otherwise once it is. They keep their order.

    A full disk must not stop people reading, so a failure is raised only for what the reader `asked_for`.
    """
    now = partial(write, *arguments)
    try:
        if connection.vendor == "sqlite" and not connection.in_atomic_block:
            if _attempt(now, _WAIT_BEHIND_OTHERS_MILLISECONDS if waiting() else WAIT_MILLISECONDS):
                return
            with suppress(OSError):
                leave(write, arguments)
                threading.Thread(target=catch_up, name="waiting-writes", daemon=True).start()
                return
        with transaction.atomic():
            now()
    except (IntegrityError, OperationalError) as error:
        # The article may have expired meanwhile.
        if asked_for:
            raise
        _log.warning("An incidental write failed: %s", error)


def catch_up() -> None:
    """Make every write that waits, whichever process left it. It closes this thread's connection."""
    tried: set[Path] = set()
    try:
        # Asked again once the lock is free: another thread may have left a write, and found this one at work.
        while (paths := waiting()) and not tried.issuperset(paths) and _catching_up.acquire(blocking=False):
            try:
                if _attempt(lambda: None, WAIT_MILLISECONDS):
                    tried.update(paths)
                time.sleep(_RETRY_SECONDS)
            finally:
                _catching_up.release()
    except OperationalError as error:
        _log.warning("Waiting writes could not be made, and wait on: %s", error)
    finally:
        connection.close()


def limit_waiting(milliseconds: int) -> int:
    """Set how long this thread's connection waits for SQLite's write lock, and return what it was."""
    if connection.vendor != "sqlite":
        return 0
    with connection.cursor() as cursor:
        (before,) = cursor.execute("PRAGMA busy_timeout").fetchone()
        cursor.execute(f"PRAGMA busy_timeout = {milliseconds:d}")
    return int(before)


def _attempt(write: Callable[[], object], milliseconds: int) -> bool:
    """Whether it was made, after all that were waiting."""
    before = limit_waiting(milliseconds)
    try:
        with transaction.atomic():
            if is_next := make_waiting():
                write()
    except OperationalError as error:
        if is_busy(error):
            return False
        raise
    finally:
        limit_waiting(before)
    return is_next
