"""Times that every web process remembers together, without a write to the database. Any may be forgotten."""

from contextlib import suppress
from datetime import datetime

from django.core.cache.backends.filebased import FileBasedCache

from shared.home import Home

_KEPT_SECONDS = 24 * 3600
_MOST = 20_000


def recall(home: Home, name: str) -> tuple[datetime, ...]:
    """Empty if nothing is remembered."""
    # A file that a power cut has damaged can make pickle raise anything.
    with suppress(Exception):
        return tuple(_cache(home).get(name, ()))
    return ()


def remember(home: Home, name: str, *times: datetime) -> None:
    # A full disk must not stop people reading.
    with suppress(OSError):
        _cache(home).set(name, times)


def _cache(home: Home) -> FileBasedCache:
    folder = home.path / "cache" / "moments"
    return FileBasedCache(str(folder), {"TIMEOUT": _KEPT_SECONDS, "OPTIONS": {"MAX_ENTRIES": _MOST}})
