"""An administrator's rulings. Each is audited, and binds later imports and reindexing."""

import uuid
from collections.abc import Iterable, Sequence
from operator import attrgetter

from django.contrib.auth.models import Group
from django.db.models import QuerySet
from django.utils import timezone

from intranet_sync.audit.trail import record
from intranet_sync.library.amended import Amended
from intranet_sync.library.arrivals import next_arrival
from intranet_sync.library.index.stories import assign_afresh, put_in_circles, story_label, wordings
from intranet_sync.library.limits import spread
from intranet_sync.library.models import Amendment, Article, Ruling, Source
from intranet_sync.library.models.staging import seeing_staged
from intranet_sync.library.transactions import writing
from intranet_sync.library.visibility import Viewer
from shared.errors import InputError
from shared.messages import Message


def hide(article: Article, hidden: bool = True, *, actor: str | None = None) -> None:
    """Take an article from every reader's sight, or give it back. Nothing is deleted."""
    with writing():
        Ruling.objects.update_or_create(item=article.item, defaults={"hidden": hidden})
        Article.objects.filter(item=article.item).update(hidden=hidden)
        record("curate", "hidden" if hidden else "shown", actor=actor, url=article.url)


def split(article: Article, *, actor: str | None = None) -> None:
    """Make an article a story of its own, with its word-for-word copies unless that is all of them.

    Raises InputError if it is one already.
    """
    with writing(), seeing_staged(False):
        others = _story_of(article).exclude(item=article.item)
        if not others.exists():
            raise InputError(
                Message("This article has no reprints, so there is nothing to split.", "这篇文章没有转载，无需拆分。")
            )
        members = list(_story_of(article).values_list("item", flat=True))
        texts = {item: text for item, (_, text) in wordings(members).items()}
        twins = [item for item, text in texts.items() if text == texts.get(article.item)]
        leaving = [article.item, *(twins if len(twins) < len(texts) else ())]
        parts = others.exclude(item__in=leaving), Article.objects.filter(item__in=leaving)
        _announce_split(parts)
        with seeing_staged():
            staged = set(_story_of(article).values_list("item", flat=True)).difference(members)
        for part in parts:
            _encircle(part)
        with seeing_staged():
            assign_afresh(staged)
        record("curate", "split", actor=actor, url=article.url)


def _announce_split(parts: Sequence[QuerySet[Article]]) -> None:
    """Readers were never shown the later part as new. Which that is depends on whether they see limited sources."""
    pairs = set()
    for viewer in (Viewer(sees_hidden=True), Viewer.of(None)):
        firsts = [viewer.articles().filter(id__in=part).order_by("id").first() for part in parts]
        if all(firsts):
            earlier, later = sorted(filter(None, firsts), key=attrgetter("id"))
            pairs.add((later.id, None if earlier.hidden else earlier.id))
    for article, other in pairs:
        Amendment.objects.create(
            article_id=article,
            split_from_id=other,
            arrival=next_arrival(),
            at=timezone.now(),
            what=Amended("split").to_json(),
        )


def merge(article: Article, other: Article, *, actor: str | None = None) -> None:
    """Make one story of the two that these articles are in. Raises InputError if they are one already."""
    with writing():
        if _story_of(article).filter(item=other.item).exists():
            raise InputError(
                Message(
                    "These two are already one story. Choose another article.",
                    "这两篇文章已属于同一报道。请选择其他文章。",
                )
            )
        _encircle(_story_of(article) | _story_of(other))
        members = _story_of(article)
        Amendment.objects.filter(article__in=members, split_from__in=members).delete()
        record("curate", "merged", actor=actor, url=article.url, other=other.url)


def limit_source(source: Source, groups: Iterable[Group] | None, *, actor: str | None = None) -> None:
    """Let only the members of `groups` see a source; None opens it to everyone."""
    chosen = list(groups or ())
    with writing():
        source.limited = groups is not None
        source.save(update_fields=["limited"])
        source.groups.set(chosen)
        outcome = "limited" if source.limited else "opened"
        record("source", outcome, actor=actor, source=source.name, groups=sorted(group.name for group in chosen))
        if source.limited:
            spread(source)


def _story_of(article: Article) -> QuerySet[Article]:
    """Read afresh: an import may have moved the article since the page was shown."""
    return Article.objects.filter(story__in=Article.objects.filter(item=article.item).values("story"))


def _encircle(articles: QuerySet[Article]) -> None:
    circle = uuid.uuid4().hex
    put_in_circles(dict.fromkeys(articles.values_list("item", flat=True), circle))
    articles.update(story=story_label(circle))
