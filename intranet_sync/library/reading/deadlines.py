"""The deadlines that a reader may see."""

from datetime import date, timedelta

from django.db.models import Exists, F, OuterRef, QuerySet

from intranet_sync.library.models import Deadline
from intranet_sync.library.visibility import Viewer

SOON_DAYS = 14


def visible_deadlines(viewer: Viewer) -> QuerySet[Deadline]:
    """Each with its article, the earliest first."""
    seen = Exists(viewer.articles().filter(id=OuterRef("article")))
    ordering = ("date", F("time").asc(nulls_last=True), "article_id")
    return Deadline.objects.filter(seen).select_related("article").order_by(*ordering)


def due_soon(viewer: Viewer, today: date, days: int = SOON_DAYS) -> list[Deadline]:
    """From today to `days` ahead, for the office as a whole. A notice and its reprints give a deadline once."""
    firsts: dict[object, Deadline] = {}
    for one in visible_deadlines(viewer).filter(date__range=(today, today + timedelta(days=days))):
        firsts.setdefault((one.article.story, one.date, one.time), one)
    return list(firsts.values())
