"""Finds the story that one document belongs to."""

from collections.abc import Iterator

from shared.duplicates.fingerprints.body import Body
from shared.duplicates.fingerprints.fingerprint import Fingerprint, Fingerprinter, content_hash, update_mark
from shared.duplicates.index import KeyIndex
from shared.duplicates.settings import Duplicates
from shared.duplicates.storage import Document, FingerprintRow, Placement, StoryStore
from shared.duplicates.verifier import Copy, Verdict, verify
from shared.messages import Message

Batch = dict[int, tuple[FingerprintRow, Document]]
"""The rows that are in the index but not yet in the database, by number."""

# These two limits keep a document's cost the same in a library of any size.
_MAX_CANDIDATES = 12
_MAX_COMPARISONS = 8

_MIN_SHARED_KEYWORDS = 0.35
_CACHED_COPIES = 64
_CACHED_CHARACTERS = 20_000


class Matcher:
    def __init__(self, store: StoryStore, index: KeyIndex, fingerprinter: Fingerprinter, settings: Duplicates) -> None:
        self.fingerprinter = fingerprinter
        self._store, self._index, self._settings = store, index, settings
        # By the row's stamp, which no other text ever has.
        self._copies: dict[int, Copy] = {}
        self.verdicts: dict[tuple[int, bytes], Verdict] = {}
        """From `rehearse`, by the first copy's stamp and the other's hash."""

    def match(self, document: Document, stamp: int, batch: Batch) -> tuple[Fingerprint, Placement]:
        fingerprint = self._fingerprint(document)
        if self._settings.mode == "paper":
            story, reason = self._by_keywords(fingerprint, document.body, batch) or (document.item, None)
            return fingerprint, Placement(document.item, story, reason, near="")
        return fingerprint, self._by_comparison(fingerprint, document, stamp, batch)

    def rehearse(self, document: Document) -> None:
        """Make the comparisons that `match` is likely to need, and change nothing."""
        fingerprint = self._fingerprint(document)
        likely = self._likely(fingerprint, {}) if self._settings.mode != "paper" else []
        # An unchanged text is not placed again.
        if any(
            entry.item == document.item and other.content_hash == fingerprint.content_hash for entry, other in likely
        ):
            return
        copy = Copy(document.title, document.body.lines, self.fingerprinter.segment)
        for entry, other in likely:
            if entry.item != document.item and (first := self._copy(entry, other, {})):
                verdict = self.verdicts[entry.stamp, fingerprint.content_hash] = verify(first, copy, self._settings)
                if verdict.same:
                    return

    def _fingerprint(self, document: Document) -> Fingerprint:
        sketch = document.known_sketch
        if sketch is None or sketch.version != self.fingerprinter.version:
            sketch = self.fingerprinter.sketch(document.body)
        exact = content_hash(document.title, document.text)
        return Fingerprint(update_mark(document.updated_at), exact, sketch.hashes, sketch.keys)

    def _by_keywords(self, fingerprint: Fingerprint, body: Body, batch: Batch) -> tuple[str, Message] | None:
        for entry in self._first_copies(self._index.candidates(fingerprint.keys[1:2], _MAX_CANDIDATES), batch):
            top = self.fingerprinter.keywords(body)[: self.fingerprinter.scheme.top_words]
            return entry.item, Message(
                f"It has the first copy's top keywords ({', '.join(top)}). The texts were not compared.",
                f"主要关键词与首篇相同（{'、'.join(top)}）。未比对正文。",
            )
        return None

    def _likely(self, fingerprint: Fingerprint, batch: Batch) -> list[tuple[FingerprintRow, Fingerprint]]:
        keywords = set(fingerprint.sketch)
        likely = []
        for entry in self._first_copies(self._index.candidates(fingerprint.keys, _MAX_CANDIDATES), batch):
            other = Fingerprint.unpack(entry.fingerprint)
            shared = len(keywords.intersection(other.sketch))
            if shared >= _MIN_SHARED_KEYWORDS * min(len(keywords), len(other.sketch)):
                likely.append((entry, other))
        return likely[:_MAX_COMPARISONS]

    def _by_comparison(self, fingerprint: Fingerprint, document: Document, stamp: int, batch: Batch) -> Placement:
        if not (likely := self._likely(fingerprint, batch)):
            return Placement(document.item, document.item, near="")
        copy, near, nearness = Copy(document.title, document.body.lines, self.fingerprinter.segment), "", 0.0
        for entry, other in likely:
            verdict = self.verdicts.get((entry.stamp, fingerprint.content_hash))
            if verdict is None and (first := self._copy(entry, other, batch)):
                verdict = verify(first, copy, self._settings)
            if verdict is not None:
                if verdict.same:
                    return Placement(document.item, entry.item, verdict.reason, near="")
                if verdict.nearness > nearness:
                    near, nearness = entry.item, verdict.nearness
        self._remember(stamp, copy)
        return Placement(document.item, document.item, near=near)

    def _rows(self, numbers: list[int], batch: Batch) -> Iterator[FingerprintRow]:
        stored = [number for number in numbers if number not in batch]
        found = {entry.number: entry for entry in self._store.entries(stored)} if stored else {}
        rows = (batch[number][0] if number in batch else found.get(number) for number in numbers)
        return (entry for entry in rows if entry and entry.item)

    def _first_copies(self, numbers: list[int], batch: Batch) -> list[FingerprintRow]:
        """A reprint stands for its story's first copy, so that stories never grow by a chain of near misses."""
        firsts: dict[int, FingerprintRow] = {}
        for entry in self._rows(numbers, batch):
            for first in self._rows(self._index.numbers_of([entry.story]), batch) if entry.reason else [entry]:
                firsts.setdefault(first.number, first)
        return list(firsts.values())

    def _copy(self, entry: FingerprintRow, fingerprint: Fingerprint, batch: Batch) -> Copy | None:
        copy = self._copies.pop(entry.stamp, None)
        if copy is None:
            documents = [batch[entry.number][1]] if entry.number in batch else self._store.documents([entry.item])
            document = next(iter(documents), None)
            # The caller may have stored a revision that it has yet to place.
            if document is None or content_hash(document.title, document.text) != fingerprint.content_hash:
                return None
            copy = Copy(document.title, document.body.lines, self.fingerprinter.segment)
        self._remember(entry.stamp, copy)
        return copy

    def _remember(self, stamp: int, copy: Copy) -> None:
        if len(copy.text) <= _CACHED_CHARACTERS:
            self._copies[stamp] = copy
        if len(self._copies) > _CACHED_COPIES:
            del self._copies[next(iter(self._copies))]
