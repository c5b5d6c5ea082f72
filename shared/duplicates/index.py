"""The HashTrie from fingerprint keys to row numbers. It follows the database, and can always be rebuilt from it."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from shared.duplicates.fingerprints.fingerprint import Fingerprint, item_key
from shared.duplicates.storage import FingerprintRow, StoryStore
from shared.folders import inner_mode
from shared.hashtrie import HashTrie, SnapshotError

SNAPSHOT = "fingerprints.trie"

# A key remembers its newest row and this many before. That bounds a look-up, however many share one template.
_EARLIER = (b"\0", b"\1", b"\2")
_PAGE_ROWS = 5000
_MIN_UNSAVED_ROWS = 500
_INCOMPLETE = -1


class KeyIndex:
    """Holds the rows up to `number`. Rows are only appended, so if that row still has `stamp`, so have all before."""

    def __init__(self, store: StoryStore, folder: Path) -> None:
        self._store = store
        self._path = folder / SNAPSHOT
        self.clear()

    def clear(self) -> None:
        self._trie = HashTrie()
        self.number = self._stamp = self._saved_number = 0

    def follow(self) -> bool:
        """Catch up with the database. False if that meant starting again, as it does after a rollback or a reindex."""
        if self.number and self._read_on():
            return True
        if not (self._open_snapshot() and self._read_on()):
            self.clear()
            self._read_on()
        return False

    @property
    def top(self) -> tuple[int, int]:
        """The number and stamp of the last row held."""
        return self.number, self._stamp

    def _open_snapshot(self) -> bool:
        self.clear()
        try:
            self._trie = HashTrie.load(self._path)
            self.number, self._stamp = self._trie["number"], self._trie["stamp"]
        except (SnapshotError, KeyError):
            return False
        self._saved_number = self.number
        return True

    def _read_on(self) -> bool:
        """Add the rows after the last one held, unless that one is no longer in the database."""
        while True:
            page = rows = self._store.entries_from(self.number, _PAGE_ROWS)
            if self.number:
                if not page or (page[0].number, page[0].stamp) != (self.number, self._stamp):
                    return False
                rows = page[1:]
            for entry in rows:
                self.add(entry, Fingerprint.unpack(entry.fingerprint).keys if entry.item else ())
            if len(page) < _PAGE_ROWS:
                return True

    def add(self, entry: FingerprintRow, keys: Sequence[bytes]) -> None:
        trie, number = self._trie, entry.number
        # If this is interrupted, the next `follow` starts again.
        self.number, self._stamp = number, _INCOMPLETE
        if entry.item:
            trie[item_key(entry.item)] = number
        for key, newest in zip(keys, trie.get_many(keys), strict=True):
            if newest is not None:
                trie[key + _EARLIER[(trie.frequency(key) - 1) % len(_EARLIER)]] = newest
            trie[key] = number
        self._stamp = entry.stamp

    def numbers_of(self, items: Sequence[str]) -> list[int]:
        """The newest row of each of these items that has one. It may be retired."""
        return [number for number in self._trie.get_many(map(item_key, items)) if number]

    def candidates(self, keys: Sequence[bytes], limit: int) -> list[int]:
        """The rows that share most with these keys, best first. A key counts for less the more rows have it."""
        trie = self._trie
        scores: dict[int, float] = {}
        for key, newest in zip(keys, trie.get_many(keys), strict=True):
            if newest is not None:
                frequency = trie.frequency(key)
                for number in (newest, *trie.get_many([key + suffix for suffix in _EARLIER[: frequency - 1]])):
                    if number:
                        scores[number] = scores.get(number, 0) + 1 / frequency
        return sorted(scores, key=scores.__getitem__, reverse=True)[:limit]

    def save(self, *, always: bool = False) -> None:
        """Write the snapshot once enough has been added. It only saves time, so failing to is no error."""
        unsaved = self.number - self._saved_number
        if not always and unsaved < max(_MIN_UNSAVED_ROWS, self.number // 100):
            return
        self._trie["number"], self._trie["stamp"] = self.number, self._stamp
        with suppress(OSError):
            self._path.parent.mkdir(mode=inner_mode(), parents=True, exist_ok=True)
            for left_by_a_kill in self._path.parent.glob(f".partial-{SNAPSHOT}-*"):
                left_by_a_kill.unlink()
            self._trie.save(self._path)
            self._saved_number = self.number
