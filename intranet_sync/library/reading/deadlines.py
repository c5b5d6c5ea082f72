"""The deadlines that a reader may see."""

from collections.abc import Sequence
from datetime import date, timedelta

from django.db.models import Exists, F, OuterRef, QuerySet

from intranet_sync.library.models import Article, Deadline
from intranet_sync.library.reading.amendments import without_superseded
from intranet_sync.library.reading.cached_counts import until_changed
from intranet_sync.library.transactions import in_batches
from intranet_sync.library.visibility import Viewer

SOON_DAYS = 14
_EARLIEST_FIRST = ("date", F("time").asc(nulls_last=True), "article_id")


def visible_deadlines(viewer: Viewer) -> QuerySet[Deadline]:
    """Each with its article, the earliest first."""
    seen = Exists(viewer.articles().filter(id=OuterRef("article")))
    return Deadline.objects.filter(seen).select_related("article").order_by(*_EARLIEST_FIRST)


def deadlines_of(articles: Sequence[Article]) -> dict[int, list[Deadline]]:
    """By each article's id, the earliest first."""
    found: dict[int, list[Deadline]] = {article.id: [] for article in articles}
    for batch in in_batches(found):
        for one in Deadline.objects.filter(article__in=batch).order_by(*_EARLIEST_FIRST):
            found[one.article_id].append(one)
    return found


def stated_between(viewer: Viewer, first: date, last: date) -> Sequence[Deadline]:
    """Without those that an amendment has superseded. Every front page asks for the coming days', so they are kept."""
    is_short = (last - first).days <= SOON_DAYS
    return (_kept_between if is_short else _stated_between)(viewer, first, last)


def _stated_between(viewer: Viewer, first: date, last: date) -> Sequence[Deadline]:
    return without_superseded(viewer, list(visible_deadlines(viewer).filter(date__range=(first, last))))


_kept_between = until_changed(16)(_stated_between)


def due_soon(viewer: Viewer, today: date, days: int = SOON_DAYS) -> list[Deadline]:
    """From today to `days` ahead, for the office as a whole. A notice and its reprints give a deadline once."""
    firsts: dict[object, Deadline] = {}
    for one in stated_between(viewer, today, today + timedelta(days=days)):
        firsts.setdefault((one.article.story, one.date, one.time), one)
    return list(firsts.values())
