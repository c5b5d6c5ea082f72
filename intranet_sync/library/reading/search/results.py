"""Search, from a query to a page of cards."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import Literal

from intranet_sync.library.index.conditions import Condition
from intranet_sync.library.index.inverted import END, open_index
from intranet_sync.library.index.version import index_trouble
from intranet_sync.library.models import Article
from intranet_sync.library.reading.cards import CardPage, make_cards
from intranet_sync.library.reading.filters import Filters
from intranet_sync.library.reading.listing import COUNTED_STORIES, LAST_PAGE, list_stories
from intranet_sync.library.reading.search.aliases import synonyms
from intranet_sync.library.reading.search.explaining import explained
from intranet_sync.library.reading.search.hits import Hit, Hits
from intranet_sync.library.reading.search.query import Query, too_long
from intranet_sync.library.reading.search.ranking import tiers
from intranet_sync.library.reading.search.widening import Vocabulary
from intranet_sync.library.visibility import Viewer
from shared.messages import Message

_TIER_BATCH = 32
_COUNTING_BATCH = COUNTED_STORIES * 5 // 4  # Allows for reprints, so that one batch is usually enough.


def search(
    viewer: Viewer,
    query: str | Query,
    filters: Filters | None = None,
    *,
    order: Literal["relevance", "date"] = "relevance",
    page: int = 1,
    size: int = 20,
) -> CardPage:
    """One card a story. Blank text lists everything; text that finds nothing is tried again word by word."""
    filters, page = filters or Filters(), min(max(page, 1), LAST_PAGE)
    if isinstance(query, Query):
        return _search(viewer, query, filters, order, page, size)
    if not query.strip():
        return list_stories(viewer, filters, page=page, size=size)
    typed = Query.parse(query)
    found = _search(viewer, typed, filters, order, page, size)
    if found.total or (loose := typed.loosened()) == typed:
        return found
    found = _search(viewer, loose, filters, order, page, size)
    return replace(found, loosened=bool(found.total))


def load_dictionaries() -> None:
    """The first search would otherwise wait half a second for them."""
    list(tiers(Query.parse("新闻")))


def search_warnings(query: Query) -> list[Message]:
    """Why the hits may not be what was asked for."""
    renewing = Message(
        "Search is being brought up to date after an upgrade. Until then it may miss some older articles.",
        "升级后搜索索引正在更新，完成之前可能漏掉部分较早的文章。",
    )
    is_renewing = index_trouble() and Article.objects.exists()
    return [*([too_long(query.ignored)] if query.ignored else []), *([renewing] if is_renewing else [])]


def matching_articles(viewer: Viewer, query: Query, filters: Filters | None = None) -> Iterator[int]:
    """The id of every article that matches, reprints too, newest first."""
    if query:
        hits, condition = Hits(viewer, filters or Filters()), widened(viewer, query).condition()
        yield from (hit.article for batch in hits.batches(condition, _COUNTING_BATCH, whole_days=True) for hit in batch)


def widened(viewer: Viewer, query: Query) -> Query:
    def is_used(condition: Condition) -> bool:
        return bool(open_index().positions(condition, 0, END, 1))

    def is_seen(condition: Condition) -> bool:
        return any(Hits(viewer, Filters()).batches(condition, 1))

    return Vocabulary(synonyms(), is_used, is_seen, bool(index_trouble())).widened(query)


def _search(viewer: Viewer, query: Query, filters: Filters, order: str, page: int, size: int) -> CardPage:
    if not query:
        return CardPage([], page, has_next=False, total=0, capped=False)
    query = widened(viewer, query)
    end = page * size
    ids, total = best_hits(viewer, query, filters, by_date=order == "date", end=end)
    cards, counted = explained(make_cards(viewer, ids[end - size : end]), query), max(COUNTED_STORIES, end)
    return CardPage(cards, page, has_next=total > end, total=min(total, counted), capped=total > counted)


def best_hits(viewer: Viewer, query: Query, filters: Filters, *, by_date: bool, end: int) -> tuple[list[int], int]:
    """The first `end` articles for a widened query, one a story; and how many there are, as far as they are counted."""
    hits, counted = Hits(viewer, filters), max(COUNTED_STORIES, end)
    ids = list(islice(_one_a_story(hits.batches(query.condition(), _COUNTING_BATCH, whole_days=by_date)), counted + 1))
    if by_date or len(ids) < 2:
        return ids[:end], len(ids)
    # The tiers of a single rare token are quicker to look up than its hits are to read.
    if len(ids) <= counted and sum(len(term.tokens) for term in query.terms()) > 1:
        hits.keep_to_found()
    possible = (tier for tier in tiers(query) if not (tier.within and hits.is_empty(tier.within, _TIER_BATCH)))
    ranked = chain.from_iterable(hits.batches(tier.condition, _TIER_BATCH) for tier in possible)
    return list(islice(_one_a_story(ranked), min(end, len(ids)))), len(ids)


def _one_a_story(batches: Iterable[list[Hit]]) -> Iterator[int]:
    """Of a story's hits in one batch, the first to arrive stands for it."""
    seen: set[int] = set()
    for batch in batches:
        firsts = {hit.story: hit.article for hit in sorted(batch, key=lambda hit: -hit.article)}
        yield from (hit.article for hit in batch if hit.story not in seen and firsts[hit.story] == hit.article)
        seen.update(firsts)
