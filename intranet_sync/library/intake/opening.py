"""An article that only limited sources had found is new again when another source shows it to more readers."""

from collections.abc import Collection

from django.db.models import Exists, OuterRef
from django.utils import timezone

from intranet_sync.library.arrivals import next_arrival
from intranet_sync.library.models import Article, Finding
from intranet_sync.library.visibility import Viewer

Audiences = dict[int, set[int]]
"""The groups that may see each article."""


def closed_among(articles: Collection[int]) -> Audiences:
    """Those of at most a few hundred that are of a story with no copy open to all."""
    if not (anyone := Viewer.of(None)).barred:
        return {}
    is_open = Exists(anyone.articles().filter(story=OuterRef("story")))
    closed = Article.objects.filter(~is_open, id__in=articles, hidden=False)
    groups: Audiences = {number: set() for number in closed.values_list("id", flat=True)}
    findings = Finding.objects.filter(article__in=list(groups), source__limited=True, source__groups__isnull=False)
    for article, group in findings.values_list("article", "source__groups"):
        groups[article].add(group)
    return groups


def announce_opened(before: Audiences) -> None:
    """Inside the `writing()` that changed their findings. `before` is what `closed_among` gave."""
    if not before:
        return
    now = closed_among(before)
    opened = Viewer.of(None).articles().filter(id__in=before).values_list("id", flat=True)
    for article in sorted({*opened, *(one for one in now if not now[one] <= before[one])}):
        Article.objects.filter(id=article).update(arrival=next_arrival(), arrived_at=timezone.now())
