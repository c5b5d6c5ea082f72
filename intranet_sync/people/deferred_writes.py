"""An import holds SQLite's one write lock while it commits each volume, and reading must not wait for it."""

import logging
import threading
import time
from collections.abc import Callable, Hashable
from contextlib import suppress

from django.db import IntegrityError, OperationalError, connection, transaction

_WAIT_MILLISECONDS = 50
_RETRY_SECONDS = 1
_LOCK_NOT_AVAILABLE = "55P03"
_MOST_WAITING = 10_000

_log = logging.getLogger(__name__)
_guard = threading.Lock()
_waiting: dict[Hashable, Callable[[], object]] = {}


def is_busy(error: Exception) -> bool:
    timed_out = getattr(error.__cause__, "sqlstate", "") == _LOCK_NOT_AVAILABLE
    return isinstance(error, OperationalError) and (timed_out or "locked" in str(error))


def write_when_free(key: Hashable, write: Callable[[], object], *, must: bool = False) -> None:
    """Make an incidental write, such as a read mark: now if the database is free, otherwise once it is.

    A later write with the same key replaces one that is still waiting. When too many are waiting, it is dropped,
    unless it `must` be made: then the caller waits for it.
    """
    if not _waiting and _attempt(write):
        return
    with _guard:
        if not _waiting:
            threading.Thread(target=_catch_up, name="waiting-writes", daemon=True).start()
        if has_room := len(_waiting) < _MOST_WAITING:
            _waiting[key] = write
    if not has_room and must:
        write()


def write_now(write: Callable[[], object]) -> bool:
    """Whether it was made. It is not tried ahead of writes that are waiting."""
    made: list[bool] = []

    def noted() -> None:
        write()
        transaction.on_commit(lambda: made.append(True))

    return not _waiting and _attempt(noted) and (bool(made) or connection.in_atomic_block)


def limit_waiting(milliseconds: int) -> int:
    """Set how long this thread's connection waits for SQLite's write lock, and return what it was."""
    if connection.vendor != "sqlite":
        return 0
    with connection.cursor() as cursor:
        (before,) = cursor.execute("PRAGMA busy_timeout").fetchone()
        cursor.execute(f"PRAGMA busy_timeout = {milliseconds:d}")
    return int(before)


def _attempt(write: Callable[[], object]) -> bool:
    """False if it is worth trying again."""
    before = limit_waiting(_WAIT_MILLISECONDS)
    try:
        # The article may have expired meanwhile.
        with suppress(IntegrityError), transaction.atomic():
            if connection.vendor == "postgresql":
                with connection.cursor() as cursor:
                    cursor.execute(f"SET LOCAL lock_timeout = {_WAIT_MILLISECONDS:d}")
            write()
    except OperationalError as error:
        if is_busy(error):
            return False
        # A full disk must not stop people reading.
        _log.warning("An incidental write failed: %s", error)
    finally:
        limit_waiting(before)
    return True


def _catch_up() -> None:
    try:
        while True:
            with _guard:
                key, write = next(iter(_waiting.items()))
            if not _attempt(write):
                time.sleep(_RETRY_SECONDS)
                continue
            with _guard:
                if _waiting[key] is write:
                    del _waiting[key]
                if not _waiting:
                    return
    except Exception:
        # With no thread left to empty it, a queue would hold up every later write.
        with _guard:
            _waiting.clear()
        raise
    finally:
        connection.close()
