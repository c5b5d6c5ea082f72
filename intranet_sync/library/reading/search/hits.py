"""Walks the index from the newest hit back, keeping those that the reader may see and asked for."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast

from intranet_sync.library.index.conditions import Condition, every, holds, singles, some
from intranet_sync.library.index.inverted import (
    END,
    IndexEntry,
    article_at,
    day_start,
    next_day,
    open_index,
    position_of,
)
from intranet_sync.library.index.tokens import FACET
from intranet_sync.library.models import Article, Kind
from intranet_sync.library.reading.filters import Filters
from intranet_sync.library.statements import Statement, given, statement
from intranet_sync.library.visibility import Viewer

_LARGEST_BATCH = 8000
_SPARSE = 4  # Fewer than one hit in this many passes the filters.
_FEW_ARTICLES = 2000
_FEW_HITS, _ARTICLES_WALKED_A_READING, _USUAL_BYTES = 60, 2000, 6000


class Hit(NamedTuple):
    date: str
    """As the database writes it, which sorts in order of time."""
    article: int
    story: int


class Hits:
    """The hits of a query's conditions. The index narrows them, and the database has the last word on each."""

    def __init__(self, viewer: Viewer, filters: Filters) -> None:
        self._index = open_index()
        self._walked = lru_cache(maxsize=8)(self._index.positions)
        self._viewer, self._filters = viewer, filters
        is_plain = filters == Filters()
        self._passing = statement(_passing, viewer, filters) if is_plain else Statement(_passing(viewer, filters))
        self._checked: dict[int, Hit | None] = {}
        self._is_sparse = False
        self._few: list[IndexEntry] | None = None
        """If set, every hit is among these, which are read in place of the index."""
        self._low = position_of(filters.since) if filters.since else 0
        self._high = next_day(position_of(filters.before)) if filters.before else END
        facets: list[Sequence[object]] = [[kind for kind in Kind if kind in filters.kinds]] if filters.kinds else []
        if (sources := filters.source_ids(viewer)) is not None:
            facets.append(sources)
        self._possible = all(facets)
        self._facets = [some(singles(f"{FACET}{one}" for one in facet)) for facet in facets]

    def batches(self, condition: Condition, size: int, *, whole_days: bool = False) -> Iterator[list[Hit]]:
        """Newest first. The index knows only an article's day, so an exact order needs batches of `whole_days`."""
        condition, high = every([condition, *self._facets]), self._high
        while self._possible:
            positions = self._positions(condition, self._low, high, size)
            finished = len(positions) < size
            if whole_days and not finished:
                positions += self._positions(condition, day_start(positions[-1]), positions[-1], _LARGEST_BATCH)
            hits = self._check([article_at(position) for position in positions])
            yield hits
            if finished:
                return
            if len(hits) * _SPARSE < size and not self._is_sparse:
                self._is_sparse = True
                self._read_filtered()
            high, size = positions[-1], min(size * 2, _LARGEST_BATCH)

    def is_empty(self, condition: Condition, size: int) -> bool:
        """If not, its first batch of this size is at hand."""
        return not (self._possible and self._positions(every([condition, *self._facets]), self._low, self._high, size))

    def keep_to_found(self) -> None:
        """Once every hit has been met. If they are few, narrower conditions need not walk the index again."""
        found = [hit.article for hit in self._checked.values() if hit]
        # A walk takes longer the larger the library is, and the highest id tells its size well enough.
        few = max(_FEW_HITS, max(found) // _ARTICLES_WALKED_A_READING)
        if self._few is None and len(found) <= few and self._index.stored_bytes(found) <= few * _USUAL_BYTES:
            self._read(found)

    def _read_filtered(self) -> None:
        """To find a common word among a reader's stars, it is quicker to read those than to walk every hit."""
        articles = self._filters.articles(self._viewer, one_by_one=True)
        ids = list(articles.values_list("id", flat=True)[: _FEW_ARTICLES + 1])
        if self._few is None and len(ids) <= _FEW_ARTICLES:
            self._read(ids)

    def _read(self, ids: list[int]) -> None:
        self._few = [IndexEntry(position, f" {tokens} ") for position, tokens in reversed(self._index.entries(ids))]

    def _positions(self, condition: Condition, low: int, high: int, limit: int) -> list[int]:
        if self._few is None:
            return list(self._walked(condition, low, high, limit))
        matching = (position for position, tokens in self._few if low <= position < high and holds(condition, tokens))
        return list(islice(matching, limit))

    def _check(self, ids: list[int]) -> list[Hit]:
        if unknown := [number for number in ids if number not in self._checked]:
            self._checked.update(dict.fromkeys(unknown))
            for row in self._passing.rows(unknown):
                self._checked[row[1]] = Hit._make(row)
        return sorted(filter(None, map(self._checked.get, ids)), reverse=True)


def _passing(viewer: Viewer, filters: Filters) -> QuerySet[Article, tuple[str, int, int]]:
    articles = filters.articles(viewer, one_by_one=True).filter(id__in=given())
    return articles.values_list(Cast("date", TextField()), "id", "story")
