"""Stories without a query: the front page and browsing."""

from typing import Literal

from django.db.models import Exists, OuterRef

from intranet_sync.library.reading.cards import CardPage, make_cards
from intranet_sync.library.reading.filters import Filters
from intranet_sync.library.visibility import Viewer

COUNTED_STORIES = 300
LAST_PAGE = 100_000


def list_stories(
    viewer: Viewer,
    filters: Filters | None = None,
    *,
    order: Literal["date", "arrival"] = "date",
    page: int = 1,
    size: int = 20,
) -> CardPage:
    """Newest first. Each story is shown by the first of its articles that passes the filters."""
    filters, page = filters or Filters(), min(max(page, 1), LAST_PAGE)
    earlier = filters.articles(viewer, one_by_one=True).filter(story=OuterRef("story"), id__lt=OuterRef("id"))
    firsts = filters.articles(viewer).filter(~Exists(earlier))
    ordering = ("-date", "-id") if order == "date" else ("-arrival", "-id")
    end = page * size
    counted = max(COUNTED_STORIES, end)
    ids = list(firsts.order_by(*ordering).values_list("id", flat=True)[: counted + 1])
    cards = make_cards(viewer, ids[end - size : end])
    return CardPage(cards, page, has_next=len(ids) > end, total=min(len(ids), counted), capped=len(ids) > counted)
