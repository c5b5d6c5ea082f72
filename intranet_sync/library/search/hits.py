"""Walks the index from the newest hit back, keeping those that the reader may see and asked for."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from intranet_sync.library.filters import Filters
from intranet_sync.library.models import Kind
from intranet_sync.library.search.conditions import Condition, every, singles, some
from intranet_sync.library.search.index import END, article_at, day_start, next_day, open_index, position_of
from intranet_sync.library.search.tokens import FACET
from intranet_sync.library.visibility import Viewer

_LARGEST_BATCH = 8000


class Hit(NamedTuple):
    date: datetime
    article: int
    story: int


class Hits:
    """The hits of one condition. The index narrows them, and the database has the last word on each."""

    def __init__(self, viewer: Viewer, filters: Filters, condition: Condition) -> None:
        self._index = open_index()
        self._articles = filters.articles(viewer, one_by_one=True)
        self._checked: dict[int, Hit | None] = {}
        self._low = position_of(filters.since) if filters.since else 0
        self._high = next_day(position_of(filters.before)) if filters.before else END
        facets: list[Sequence[object]] = [[kind for kind in Kind if kind in filters.kinds]] if filters.kinds else []
        if (sources := filters.source_ids(viewer)) is not None:
            facets.append(sources)
        self._possible = all(facets)
        self._condition = every([condition, *(some(singles(f"{FACET}{one}" for one in facet)) for facet in facets)])

    def batches(self, size: int, further: Sequence[Condition] = (), *, whole_days: bool = False) -> Iterator[list[Hit]]:
        """Newest first. The index knows only an article's day, so an exact order needs batches of `whole_days`."""
        condition, high = every([*further, self._condition]), self._high
        while self._possible:
            positions = self._index.positions(condition, self._low, high, size)
            finished = len(positions) < size
            if whole_days and not finished:
                positions += self._index.positions(condition, day_start(positions[-1]), positions[-1], _LARGEST_BATCH)
            yield self._check([article_at(position) for position in positions])
            if finished:
                return
            high, size = positions[-1], min(size * 2, _LARGEST_BATCH)

    def _check(self, ids: list[int]) -> list[Hit]:
        if unknown := [number for number in ids if number not in self._checked]:
            self._checked.update(dict.fromkeys(unknown))
            for row in self._articles.filter(id__in=unknown).values_list("date", "id", "story"):
                self._checked[row[1]] = Hit(*row)
        return sorted(filter(None, map(self._checked.get, ids)), reverse=True)
