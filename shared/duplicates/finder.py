"""Places each document in a story. Both sides run this, each over its own database."""

import secrets
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from shared.duplicates.fingerprints import fitting
from shared.duplicates.fingerprints.fingerprint import Fingerprint, Fingerprinter, content_hash, update_mark
from shared.duplicates.fingerprints.scheme import Scheme
from shared.duplicates.index import KeyIndex
from shared.duplicates.matching import Batch, Matcher
from shared.duplicates.settings import Duplicates
from shared.duplicates.storage import Document, FingerprintRow, Placement, StoryStore
from shared.errors import InputError
from shared.messages import Message
from shared.progress import Progress, unwatched

_CHUNK = 500

_Thing = TypeVar("_Thing")


def _chunks(things: Sequence[_Thing]) -> Iterator[Sequence[_Thing]]:
    return (things[start : start + _CHUNK] for start in range(0, len(things), _CHUNK))


def _placement(entry: FingerprintRow) -> Placement:
    return Placement(entry.item, entry.story, entry.reason)


def _is_unchanged(entry: FingerprintRow, document: Document) -> bool:
    known = Fingerprint.unpack(entry.fingerprint)
    if document.updated_at and update_mark(document.updated_at) == known.updated:
        return True
    return content_hash(document.title, document.text) == known.content_hash


@dataclass(frozen=True)
class Plan:
    """Where some new documents go, if nothing else is placed before `StoryFinder.carry_out`."""

    documents: Sequence[Document]
    top: tuple[int, int]
    entries: list[FingerprintRow]
    placements: dict[str, Placement]

    def story_of(self, item: str) -> str:
        return self.placements[item].story if self.placements else item


class StoryFinder:
    """For one thread. Call whatever writes inside a transaction that other writers wait for.

    Each call first checks the index against the database, so a rollback or another process needs no handling.
    """

    def __init__(self, store: StoryStore, settings: Duplicates, folder: Path) -> None:
        """`folder` holds caches, and may be deleted at any time."""
        self._store, self._settings, self._folder = store, settings, folder
        self._index = KeyIndex(store, folder)
        self._matcher: Matcher | None = None

    def place(self, documents: Sequence[Document]) -> list[Placement]:
        """Place new or revised documents: one result for each, then one for each reprint that moved as a result."""
        if not documents:
            return []
        matcher = self._follow()
        latest = {document.item: document for document in documents}
        known = self._entries_of(list(latest))
        kept = {entry.item: _placement(entry) for entry in known if _is_unchanged(entry, latest[entry.item])}
        orphans = self._retire([entry for entry in known if entry.item not in kept])
        kept |= self._add(matcher, [document for item, document in latest.items() if item not in kept])
        moved = self._place_again(matcher, orphans)
        kept |= moved
        return [kept[document.item] for document in documents] + [moved[item] for item in moved if item not in latest]

    def wake(self) -> None:
        """Load the index now, and not in the transaction that first needs it."""
        if self._store.scheme():
            self._follow()

    def fingerprinter(self) -> Fingerprinter:
        """For documents that are to bring their `known_sketch`."""
        return self._follow().fingerprinter

    def plan(self, documents: Sequence[Document]) -> Plan:
        """The slow part of `place`, outside the transaction, for a few hundred distinct documents that are new."""
        matcher, items = self._follow(), [document.item for document in documents]
        top = self._index.top
        return Plan(documents, top, *(([], {}) if self._entries_of(items) else self._compare(matcher, documents)))

    def carry_out(self, plan: Plan) -> list[Placement]:
        """As `place`, which it falls back on if the plan no longer holds."""
        number, _ = plan.top
        tops = [(entry.number, entry.stamp) for entry in self._store.entries_from(number, 2)]
        if not plan.entries or tops != ([plan.top] if number else []):
            return self.place(plan.documents)
        self._store.append(plan.entries, plan.documents)
        return list(plan.placements.values())

    def rehearse(self, documents: Sequence[Document]) -> None:
        """Outside the transaction, compare revised documents ahead of `place`. It forgets the last rehearsal."""
        matcher = self._follow()
        matcher.verdicts.clear()
        for document in documents:
            matcher.rehearse(document)

    def remove(self, items: Sequence[str]) -> list[Placement]:
        """Forget these items. Returns the new places of the reprints that stood behind them."""
        if not items:
            return []
        matcher = self._follow()
        return list(self._place_again(matcher, self._retire(self._entries_of(items))).values())

    def put_last(self, items: Sequence[str]) -> list[Placement]:
        """Place these again, as if they had come after all the others. Returns their places and those that moved."""
        documents = [document for chunk in _chunks(items) for document in self._documents(chunk)]
        return [*self.remove(items), *self.place(documents)]

    def reindex(
        self,
        items: Iterable[str] | None = None,
        *,
        fit: bool = False,
        placed: Callable[[list[Placement]], object] | None = None,
        progress: Progress = unwatched,
    ) -> None:
        """Fingerprint and place everything afresh under the present settings: `items` in order, else all that is held.

        `fit` first fits a new IDF table on them; otherwise the table stays. Raises InputError with too few to fit on.
        """
        ordered = list(dict.fromkeys(self._all_items() if items is None else items))
        self.restart(self.next_scheme(ordered, fit=fit))
        matcher, done = self._follow(), 0
        for chunk in _chunks(ordered):
            placements = self._add(matcher, self._documents(chunk))
            done += len(chunk)
            if placed:
                placed(list(placements.values()))
            progress(done, len(ordered))

    def next_scheme(self, items: Sequence[str], *, fit: bool) -> Scheme:
        """What `reindex` would use. It only reads."""
        scheme = self._wanted_scheme(self._stored_scheme())
        return replace(scheme, fitted=self._fit(items, scheme)) if fit else scheme

    def restart(self, scheme: Scheme) -> None:
        """Forget every document, for a caller that then places them all again."""
        self._store.restart(scheme.pack())
        self._index.clear()
        self._matcher = None

    def save(self) -> None:
        """Keep a snapshot of the index, if enough was added, so that the next start is quick. Call after committing."""
        self._index.save()

    def version(self) -> str:
        """Names the scheme of the stored fingerprints."""
        return (self._stored_scheme() or self._wanted_scheme(None)).version

    def outdated(self) -> Message | None:
        """Why `reindex` should be run, if it should."""
        stored = self._stored_scheme()
        if stored is None or stored == self._wanted_scheme(stored):
            return None
        return Message(
            "The fingerprints were made with other [duplicates] settings or an older Gapferry. "
            "Run `reindex` to bring them up to date.",
            "现有信息指纹是按其他 [duplicates] 设置或由旧版 Gapferry 生成的。请运行 `reindex` 更新。",
        )

    def _stored_scheme(self) -> Scheme | None:
        packed = self._store.scheme()
        return Scheme.unpack(packed) if packed else None

    def _wanted_scheme(self, stored: Scheme | None) -> Scheme:
        return Scheme(self._settings.top_words, self._settings.own_words, stored.fitted if stored else b"")

    def _follow(self) -> Matcher:
        # It is put back only once it is known to suit the stored scheme.
        matcher, self._matcher = self._matcher, None
        if not self._index.follow() or matcher is None:
            scheme = self._stored_scheme()
            if scheme is None:
                scheme = self._wanted_scheme(None)
                self._store.restart(scheme.pack())
                self._index.clear()
            if matcher is None or matcher.fingerprinter.scheme != scheme:
                matcher = Matcher(self._store, self._index, Fingerprinter(scheme, self._folder), self._settings)
        self._matcher = matcher
        return matcher

    def _all_items(self) -> Iterator[str]:
        number = 0
        while page := self._store.entries_from(number + 1, _CHUNK):
            yield from (entry.item for entry in page if entry.item)
            number = page[-1].number

    def _entries_of(self, items: Sequence[str]) -> list[FingerprintRow]:
        numbers = sorted(set(self._index.numbers_of(items)))
        return [entry for chunk in _chunks(numbers) for entry in self._store.entries(chunk) if entry.item]

    def _documents(self, items: Sequence[str]) -> list[Document]:
        found = {document.item: document for document in self._store.documents(items)}
        return [found[item] for item in items if item in found]

    def _retire(self, entries: list[FingerprintRow]) -> list[tuple[FingerprintRow, Document]]:
        """Retire these rows, and those of the reprints that were compared with them. Returns those reprints."""
        numbers = {entry.number for entry in entries}
        behind = (reprint for entry in entries if entry.reason is None for reprint in self._store.reprints(entry.item))
        orphans = {reprint.item: reprint for reprint in behind if reprint.number not in numbers}
        documents = [document for chunk in _chunks(list(orphans)) for document in self._documents(chunk)]
        for chunk in _chunks([*numbers, *(orphan.number for orphan in orphans.values())]):
            self._store.retire(chunk)
        return [(orphans[document.item], document) for document in documents]

    def _place_again(self, matcher: Matcher, orphans: list[tuple[FingerprintRow, Document]]) -> dict[str, Placement]:
        placements = self._add(matcher, [document for _, document in orphans])
        return {
            entry.item: placements[entry.item] for entry, _ in orphans if placements[entry.item] != _placement(entry)
        }

    def _add(self, matcher: Matcher, documents: Sequence[Document]) -> dict[str, Placement]:
        placements: dict[str, Placement] = {}
        for chunk in _chunks(documents):
            entries, placed = self._compare(matcher, chunk)
            self._store.append(entries, chunk)
            placements |= placed
        return placements

    def _compare(
        self, matcher: Matcher, documents: Sequence[Document]
    ) -> tuple[list[FingerprintRow], dict[str, Placement]]:
        """The index gains their rows, and the database does not."""
        batch: Batch = {}
        placements: dict[str, Placement] = {}
        for document in documents:
            stamp = secrets.randbits(63)
            fingerprint, placement = matcher.match(document, stamp, batch)
            if placement.reason:
                # Nothing is compared with a reprint, so only its whole text is worth finding.
                fingerprint = fingerprint._replace(sketch=(), keys=fingerprint.keys[:1])
            number = self._index.number + 1
            entry = FingerprintRow(number, stamp, document.item, placement.story, fingerprint.pack(), placement.reason)
            self._index.add(entry, fingerprint.keys)
            batch[number] = entry, document
            placements[document.item] = placement
        return [entry for entry, _ in batch.values()], placements

    def _fit(self, items: Sequence[str], scheme: Scheme) -> bytes:
        if len(items) < fitting.MIN_DOCUMENTS:
            raise InputError(
                Message(
                    f"Fitting word weights needs at least {fitting.MIN_DOCUMENTS} articles, "
                    f"and there are {len(items)}. Leave out --fit for now.",
                    f"拟合词语权重至少需要 {fitting.MIN_DOCUMENTS} 篇文章，现在只有 {len(items)} 篇。"
                    "请暂时不要使用 --fit。",
                )
            )
        fingerprinter = Fingerprinter(scheme, self._folder)
        sample = items[:: -(-len(items) // fitting.MAX_DOCUMENTS)]
        documents = (document for chunk in _chunks(sample) for document in self._documents(chunk))
        return fitting.fit_table(fingerprinter.words(document.body) for document in documents)
