"""The amendments that a reader may see."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from django.db.models import Exists, OuterRef, Q, QuerySet

from intranet_sync.library.amended import Amended
from intranet_sync.library.models import Amendment, Article, Deadline, Uncorrected
from intranet_sync.library.statements import given, statement
from intranet_sync.library.transactions import in_batches
from intranet_sync.library.visibility import Viewer


@dataclass(frozen=True)
class Told:
    """An amendment, with the copy that it was made to."""

    article: Article
    arrival: int
    at: datetime
    stored: object

    @cached_property
    def what(self) -> Amended:
        return Amended.of(self.stored)


def visible_amendments(viewer: Viewer) -> QuerySet[Amendment]:
    """Without a reprint's catching up with one that the viewer may see, or a split from one that they may not."""
    sees, has_heard, saw_as_one = (
        Exists(viewer.articles().filter(id=OuterRef(name))) for name in ("article", "echoes", "split_from")
    )
    amendments = Amendment.objects.filter(sees, ~has_heard)
    return amendments.filter(Q(split_from=None) | saw_as_one) if viewer.barred else amendments


def told(amendments: QuerySet[Amendment]) -> list[Told]:
    return [Told(one.article, one.arrival, one.at, one.what) for one in amendments.select_related("article")]


def of_stories(viewer: Viewer, stories: Iterable[int]) -> dict[int, list[Told]]:
    """Each story's amendments, the latest first."""
    found = defaultdict(list)
    for batch in in_batches(stories):
        if numbers := [number for (number,) in statement(_of_stories).rows(batch)]:
            for one in told(visible_amendments(viewer).filter(id__in=numbers).order_by("-arrival")):
                found[one.article.story].append(one)
    return dict(found)


def lacked_by(viewer: Viewer, articles: Iterable[int]) -> dict[int, list[Told]]:
    """The amendments of other copies that each article lacks, the latest first."""
    found = defaultdict(list)
    for batch in in_batches(articles):
        if pairs := statement(_lacked).rows(batch):
            visible = visible_amendments(viewer).filter(arrival__in={number for _, number in pairs})
            by_number = {one.arrival: one for one in told(visible)}
            for article, number in sorted(pairs, reverse=True):
                if number in by_number:
                    found[article].append(by_number[number])
    return dict(found)


def _of_stories() -> QuerySet[Amendment, tuple[int]]:
    return Amendment.objects.filter(article__in=Article.objects.filter(story__in=given()).values("id")).values_list(
        "id"
    )


def _lacked() -> QuerySet[Uncorrected, tuple[int, int]]:
    return Uncorrected.objects.filter(article__in=given()).values_list("article", "amendment__arrival")


def copies_concerned(arrivals: Collection[int]) -> list[tuple[int, int, int]]:
    """(arrival, article, story) for the copy that each of those amendments changed, and for each that lacks it."""
    made = Amendment.objects.filter(arrival__in=arrivals).values_list("arrival", "article", "article__story")
    lacking = Uncorrected.objects.filter(amendment__arrival__in=arrivals)
    return [*made, *lacking.values_list("amendment__arrival", "article", "article__story")]


def without_superseded(viewer: Viewer, deadlines: Sequence[Deadline]) -> list[Deadline]:
    """Leaves out a reprint's deadline that an amended copy has moved. That copy has the new one."""
    lacked = lacked_by(viewer, {one.article_id for one in deadlines})
    moved = {(article, old) for article, many in lacked.items() for one in many for old, _ in one.what.moved}
    return [one for one in deadlines if (one.article_id, (one.date, one.time)) not in moved]
