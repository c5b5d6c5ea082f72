"""Deadlines as one reader has them: some dismissed, and some corrected."""

import datetime as dt
from collections.abc import Iterable
from dataclasses import dataclass

from django.contrib.auth.models import AnonymousUser, User
from django.db import transaction
from django.db.models import Q, QuerySet

from intranet_sync.library.models import Article, Deadline
from intranet_sync.library.reading.amendments import without_superseded
from intranet_sync.library.reading.deadlines import stated_between, visible_deadlines
from intranet_sync.library.visibility import Viewer
from intranet_sync.people.models import DeadlineMark
from shared.errors import InputError
from shared.messages import Message


@dataclass(frozen=True)
class OwnDeadline:
    stated: Deadline
    date: dt.date
    time: dt.time | None
    dismissed: bool = False

    @property
    def article(self) -> Article:
        return self.stated.article

    @property
    def key(self) -> str:
        return key_of(self.stated)

    @property
    def moment(self) -> str:
        return self.date.isoformat() + (f" {self.time:%H:%M}" if self.time else "")

    @property
    def corrected(self) -> bool:
        return (self.date, self.time) != (self.stated.date, self.stated.time)

    @property
    def is_in_news(self) -> bool:
        """A date that a report mentions is somebody else's to meet, unless the reader has taken it up."""
        return not (self.article.is_notice or self.corrected)


def key_of(deadline: Deadline) -> str:
    """What a mark holds on to. A revision that moves the deadline sheds the mark, so the new day is never hidden."""
    return deadline.date.isoformat() + (f"T{deadline.time:%H%M}" if deadline.time else "")


def of_article(user: User | AnonymousUser, article: Article) -> list[OwnDeadline]:
    return _marked(article.deadlines.all(), _marks(user).filter(article__story=article.story))


def between(user: User | AnonymousUser, viewer: Viewer, first: dt.date, last: dt.date) -> list[OwnDeadline]:
    """By the reader's own dates, the earliest first, with the dismissed ones and with each reprint's."""
    marks = _marks(user)
    stated = stated_between(viewer, first, last)
    if moved_in := list(marks.filter(date__range=(first, last)).values_list("article__story", flat=True)):
        outside = visible_deadlines(viewer).filter(~Q(date__range=(first, last)), article__story__in=moved_in)
        stated = [*stated, *without_superseded(viewer, list(outside))]
    return [one for one in _marked(stated, marks) if first <= one.date <= last]


def _marks(user: User | AnonymousUser) -> QuerySet[DeadlineMark]:
    return DeadlineMark.objects.filter(user=user.pk or 0)


def _marked(stated: Iterable[Deadline], marks: QuerySet[DeadlineMark]) -> list[OwnDeadline]:
    """A mark on one copy of a story holds for its reprints."""
    rows = marks.order_by("id").values_list("article__story", "stated", "date", "time", "dismissed")
    by_key = {(story, key): (day, clock, dismissed) for story, key, day, clock, dismissed in rows}
    own = []
    for one in stated:
        day, clock, dismissed = by_key.get((one.article.story, key_of(one)), (None, None, False))
        own.append(OwnDeadline(one, day or one.date, clock if day else one.time, dismissed))
    return sorted(own, key=lambda one: (one.date, one.time or dt.time.max, one.article.id))


def set_dismissed(user: User, article: Article, key: str, dismissed: bool) -> None:
    """Raises InputError if the article no longer has that deadline."""
    _change(user, article, key, {"dismissed": dismissed})


def correct(user: User, article: Article, key: str, day: dt.date | None, clock: dt.time | None) -> None:
    """Without `day`, back to what the notice says. Raises InputError if the article no longer has that deadline."""
    _change(user, article, key, {"date": day, "time": clock, "dismissed": False})


@transaction.atomic
def _change(user: User, article: Article, key: str, changes: dict[str, object]) -> None:
    if key not in map(key_of, article.deadlines.all()):
        raise InputError(
            Message(
                "The notice has been revised, and no longer has that deadline. Look at its deadlines again.",
                "该公文已修订，不再有这一截止日期。请重新查看其截止日期。",
            )
        )
    marks = DeadlineMark.objects.filter(user=user, article__story=article.story, stated=key)
    if not marks.update(**changes):
        DeadlineMark.objects.update_or_create(user=user, article=article, stated=key, defaults=changes)
