"""Stories without a query: the front page and browsing."""

from typing import Literal

from django.db.models import Exists, OuterRef, QuerySet

from intranet_sync.library.models import Article
from intranet_sync.library.reading.amendments import visible_amendments
from intranet_sync.library.reading.cards import CardPage, make_cards
from intranet_sync.library.reading.filters import Filters
from intranet_sync.library.visibility import Viewer

COUNTED_STORIES = 300
LAST_PAGE = 100_000
_AMENDED = ("arrival", "article__story", "article")

Order = Literal["date", "arrival", "news"]


def list_stories(
    viewer: Viewer,
    filters: Filters | None = None,
    *,
    order: Order = "date",
    page: int = 1,
    size: int = 20,
) -> CardPage:
    """Newest first. Each story is shown by the first of its articles that passes the filters."""
    page = min(max(page, 1), LAST_PAGE)
    end = page * size
    counted = max(COUNTED_STORIES, end)
    ids = newest_stories(viewer, filters or Filters(), order, counted + 1)
    cards = make_cards(viewer, ids[end - size : end])
    return CardPage(cards, page, has_next=len(ids) > end, total=min(len(ids), counted), capped=len(ids) > counted)


def newest_stories(viewer: Viewer, filters: Filters, order: Order, most: int) -> list[int]:
    """The ids of the articles that stand for them."""
    earlier = filters.articles(viewer, one_by_one=True).filter(story=OuterRef("story"), id__lt=OuterRef("id"))
    firsts = (
        filters.articles(viewer).filter(~Exists(earlier)).order_by("-date" if order == "date" else "-arrival", "-id")
    )
    if order == "news":
        return _by_news(viewer, filters, firsts, most)
    return list(firsts.values_list("id", flat=True)[:most])


def _by_news(viewer: Viewer, filters: Filters, firsts: QuerySet[Article], most: int) -> list[int]:
    """A story stands where it arrived, or where it was last amended, and then by the amended copy."""
    rows = list(firsts.values_list("arrival", "story", "id")[:most])
    passing = Exists(filters.articles(viewer, one_by_one=True).filter(id=OuterRef("article")))
    amendments = visible_amendments(viewer).filter(passing, arrival__gt=rows[-1][0] if len(rows) == most else 0)
    latest: dict[int, tuple[int, int]] = {}
    for arrival, story, article in amendments.order_by("-arrival").values_list(*_AMENDED).iterator():
        if len(latest) == most:
            break
        latest.setdefault(story, (arrival, article))
    placed = {story: (arrival, article) for arrival, story, article in rows} | latest
    return [article for _, article in sorted(placed.values(), reverse=True)[:most]]
