"""Counts for the front and browse pages."""

from datetime import date, datetime, time, timedelta, tzinfo
from itertools import pairwise
from typing import NamedTuple

from django.db.models import Count, Exists, OuterRef, QuerySet

from intranet_sync.library.models import Article, Finding, Issuer, Source
from intranet_sync.library.reading.cached_counts import remembered
from intranet_sync.library.reading.filters import Filters
from intranet_sync.library.statements import statement
from intranet_sync.library.visibility import Viewer

MOST_DAYS = 366


class Totals(NamedTuple):
    articles: int
    stories: int


def totals(viewer: Viewer | None = None) -> Totals:
    """With no viewer, of everything, hidden articles too, and counted afresh."""
    return remembered(_totals, viewer) if viewer else _totals(Viewer(sees_hidden=True))


def volume(
    viewer: Viewer, filters: Filters | None, first_day: date, last_day: date, zone: tzinfo
) -> list[tuple[date, int]]:
    """The number of articles dated on each day, for at most the last MOST_DAYS of the span."""
    filters, span = filters or Filters(), min((last_day - first_day).days + 1, MOST_DAYS)
    starts = tuple(datetime.combine(last_day - timedelta(span - 1 - day), time(), zone) for day in range(span + 1))
    # A further condition may rest on tables whose changes the library does not hear of.
    counts = _volume(viewer, filters, starts) if filters.where else remembered(_volume, viewer, filters, starts)
    return [(start.date(), count) for start, count in zip(starts, counts, strict=False)]


def source_counts(viewer: Viewer) -> list[tuple[Source, int]]:
    """Each source that has found something, with its number of articles, largest first."""
    counts = remembered(_articles_by_source, viewer.sees_hidden)
    found = [(source, counts[source.id]) for source in statement(_named, viewer).objects() if counts.get(source.id)]
    return sorted(found, key=lambda pair: (-pair[1], pair[0].name))


def issuer_counts(viewer: Viewer) -> list[tuple[str, int]]:
    """Each issuer with its number of articles, largest first."""
    return remembered(_articles_by_issuer, viewer)


def category_counts(sources: list[tuple[Source, int]]) -> list[tuple[str, int]]:
    """From `source_counts`, largest first. An article counts once for each of the category's sources that found it."""
    counts: dict[str, int] = {}
    for source, count in sources:
        if source.category:
            counts[source.category] = counts.get(source.category, 0) + count
    return sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))


def _named(viewer: Viewer) -> QuerySet[Source]:
    return viewer.sources().only("name", "category")


def _totals(viewer: Viewer) -> Totals:
    return Totals(viewer.articles().count(), viewer.articles().values("story").distinct().count())


def _volume(viewer: Viewer, filters: Filters, starts: tuple[datetime, ...]) -> list[int]:
    articles = filters.articles(viewer, one_by_one=True)
    return [articles.filter(date__gte=start, date__lt=end).count() for start, end in pairwise(starts)]


def _articles_by_issuer(viewer: Viewer) -> list[tuple[str, int]]:
    issuers = Issuer.objects.filter(Exists(viewer.articles().filter(id=OuterRef("article"))))
    return sorted(issuers.values_list("name").annotate(Count("id")), key=lambda pair: (-pair[1], pair[0]))


def _articles_by_source(with_hidden: bool) -> dict[int, int]:
    findings = Finding.objects.all()
    if not with_hidden:
        findings = findings.exclude(article__in=Article.objects.filter(hidden=True).values("id"))
    return dict(findings.values_list("source").annotate(Count("article", distinct=True)))
