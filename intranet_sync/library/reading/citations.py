"""The notices that an article cites by number, and those that cite or repeal it."""

from dataclasses import dataclass
from datetime import date

from django.db.models import QuerySet
from django.utils import timezone

from intranet_sync.library.models import Article, Citation
from intranet_sync.library.statements import given, statement
from intranet_sync.library.visibility import Viewer
from shared.notices.facts import is_notice_title

MOST_CITING = 50
_DRAFT_WORDS = ("征求", "徵求", "草案", "送审稿")


@dataclass(frozen=True)
class Citing:
    newest: list[Article]
    """One for each story, up to MOST_CITING."""
    has_more: bool
    repealing: list[Article]


def cited_by_key(viewer: Viewer, article: Article) -> dict[str, Article]:
    """Where several articles have one number, the first notice to arrive."""
    return {one.number_key: one for one in statement(_cited, viewer).objects([article.id]) if one.id != article.id}


def _cited(viewer: Viewer) -> QuerySet[Article]:
    keys = Citation.objects.filter(article__in=given()).values("key")
    return viewer.articles().filter(number_key__in=keys).order_by("-id")


def citing(viewer: Viewer, article: Article) -> Citing:
    if not article.number_key:
        return Citing([], has_more=False, repealing=[])
    citations = Citation.objects.filter(key=article.number_key)
    others = viewer.articles().exclude(id=article.id).order_by("-date", "id")
    newest = _one_a_story(list(others.filter(id__in=citations.values("article"))[: 4 * MOST_CITING]))
    repealers = others.filter(id__in=citations.filter(repeals=True).values("article"))[: 4 * MOST_CITING]
    repealing = _one_a_story([one for one in repealers if _can_repeal(one, article)])
    return Citing(newest[:MOST_CITING], len(newest) > MOST_CITING, repealing)


def _can_repeal(later: Article, earlier: Article) -> bool:
    """A draft repeals nothing yet, and news only reports a repeal."""
    if any(word in later.title for word in _DRAFT_WORDS) or not (later.is_notice or is_notice_title(later.title)):
        return False
    # A site may post an old notice years late, so only the date of writing can prove it the later one.
    return earlier.written is None or _day_of(later) >= earlier.written


def _day_of(article: Article) -> date:
    return article.written or timezone.localdate(article.date)


def _one_a_story(articles: list[Article]) -> list[Article]:
    firsts: dict[object, Article] = {}
    for article in articles:
        firsts.setdefault((article.story, article.number_key), article)
    return list(firsts.values())
