"""Searching the whole library, limited sources included, with its filters given by name."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, tzinfo
from zoneinfo import ZoneInfo

from intranet_sync.library.index.version import index_trouble
from intranet_sync.library.models import Kind, Source
from intranet_sync.library.reading.cards import CardPage
from intranet_sync.library.reading.filters import Filters
from intranet_sync.library.reading.search.results import search
from intranet_sync.library.visibility import Viewer
from intranet_sync.settings.web import Web
from shared.errors import InputError
from shared.home import Home
from shared.messages import Message

_LAST_DAY = date(9996, 12, 31)


@dataclass(frozen=True)
class SearchResult:
    page: CardPage
    zone: tzinfo | None
    """The site's, in which days are counted."""
    trouble: Message | None
    """Why the page may be incomplete."""


def search_library(
    home: Home,
    query: str,
    *,
    sources: Sequence[str] = (),
    categories: Sequence[str] = (),
    kinds: Sequence[str] = (),
    first_day: date | None = None,
    last_day: date | None = None,
    by_date: bool = False,
    limit: int = 20,
) -> SearchResult:
    """Raises InputError for a source, category or kind that the library does not have."""
    zone = ZoneInfo(name) if (name := home.settings(Web).time_zone) else datetime.now().astimezone().tzinfo
    known = list(Source.objects.all())
    names = _chosen(sources, {one.name for one in known})
    filters = Filters(
        sources=tuple(one.id for one in known if one.name in names),
        categories=_chosen(categories, {one.category for one in known if one.category}),
        kinds=_chosen(kinds, set(Kind)),
        since=datetime.combine(first_day, time(), zone) if first_day else None,
        before=datetime.combine(min(last_day, _LAST_DAY) + timedelta(days=1), time(), zone) if last_day else None,
    )
    page = search(Viewer(), query, filters, order="date" if by_date else "relevance", size=limit)
    return SearchResult(page, zone, index_trouble())


def _chosen(wanted: Sequence[str], known: set[str]) -> tuple[str, ...]:
    for name in wanted:
        if name not in known:
            choices = ", ".join(sorted(known))
            raise InputError(
                Message(
                    f"The library has no {name!r}. Choose from: {choices}.", f"文库中没有“{name}”。可选：{choices}。"
                )
            )
    return tuple(wanted)
