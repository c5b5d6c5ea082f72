"""Noticing sticks, and the bundles on them, as they appear."""

import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from bundle_format.errors import FerryError
from bundle_format.stick import find_bundles
from shared.media import FindSticks, removable_media

_PAUSE_SECONDS = 1.0

Glance = frozenset[tuple[Path, str, int | None]]


def bundle_count(stick: Path) -> int:
    with suppress(FerryError, OSError):
        return len(find_bundles(stick))
    return 0


def _glance(path: Path) -> Glance:
    try:
        return frozenset(
            (folder.path, name, folder.size(name)) for folder in find_bundles(path) for name in folder.files
        )
    except (FerryError, OSError):
        return frozenset()


class Watcher:
    """Watches one path, or else all removable media."""

    def __init__(self, path: Path | None, find_sticks: FindSticks = removable_media) -> None:
        self.path, self.find_sticks = path, find_sticks
        self.last: dict[Path, Glance] = {}
        self.handled: dict[Path, Glance] = {}

    def look(self) -> list[Path]:
        """The places whose bundles are new, and unchanged since the last look: a copy under way is left alone."""
        now = {place: _glance(place) for place in ([self.path] if self.path else self.find_sticks())}
        self.handled = {place: seen for place, seen in self.handled.items() if now.get(place)}
        ready = {
            place: seen
            for place, seen in now.items()
            if seen and seen == self.last.get(place) and seen != self.handled.get(place)
        }
        self.last = now
        self.handled |= ready
        return list(ready)

    def try_again(self, place: Path) -> None:
        self.handled.pop(place, None)

    def __iter__(self) -> Iterator[Path]:
        while True:
            yield from self.look()
            time.sleep(_PAUSE_SECONDS)
