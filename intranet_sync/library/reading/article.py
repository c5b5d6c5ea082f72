"""Everything that an article's page shows."""

from dataclasses import dataclass

from django.db.models import QuerySet

from intranet_sync.library.contents import load_contents
from intranet_sync.library.models import (
    Article,
    Attachment,
    Copy,
    Finding,
    Fingerprint,
    Picture,
    Revision,
    Source,
    stored_message,
)
from intranet_sync.library.reading.revisions import in_order
from intranet_sync.library.statements import given, statement
from intranet_sync.library.transactions import storable
from intranet_sync.library.visibility import Viewer
from shared.messages import Message

_MOST_REPRINTS = 200


@dataclass(frozen=True)
class FullArticle:
    article: Article
    revision: Revision
    copy: Copy
    """The one that `revision` came in."""
    pictures: list[Picture]
    attachments: list[Attachment]
    """These and the pictures include the withheld, which have no blob."""
    revisions: list[Revision]
    """Of every sender, oldest first, without those that say the same as the next."""
    reprints: list[Article]
    """The story's other articles, in order of arrival."""
    findings: list[Finding]
    copies: list[Copy]
    reprint_reason: Message | None
    """Why the article was taken for a reprint."""

    @property
    def sources(self) -> list[Source]:
        return sorted((finding.source for finding in self.findings), key=lambda source: source.name)


def read_article(viewer: Viewer, item: str) -> FullArticle | None:
    """None if there is no such article, or the viewer may not see it."""
    article = viewer.articles().filter(item=storable(item)).first()
    contents = load_contents(article.revisions.select_related("copy")) if article else []
    shown = next((content for content in contents if content.revision.shown), None)
    if article is None or shown is None:
        return None
    story = statement(_story, viewer).objects([article.story])
    reprints = [one for one in story if one.id != article.id][:_MOST_REPRINTS]
    return FullArticle(
        article=article,
        revision=shown.revision,
        copy=shown.revision.copy,
        pictures=shown.pictures,
        attachments=shown.attachments,
        revisions=in_order(contents),
        reprints=reprints,
        findings=list(viewer.findings().filter(article=article).select_related("source").order_by("id")),
        copies=statement(_copies).objects([article.id]),
        reprint_reason=_reprint_reason(article, reprints) if reprints else None,
    )


def _story(viewer: Viewer) -> QuerySet[Article]:
    return viewer.articles().filter(story__in=given()).order_by("id")[: _MOST_REPRINTS + 1]


def _copies() -> QuerySet[Copy]:
    return Copy.objects.filter(article__in=given()).order_by("id")


def _reprint_reason(article: Article, reprints: list[Article]) -> Message | None:
    placed = Fingerprint.objects.filter(item=article.item, story__in=[reprint.item for reprint in reprints])
    return stored_message(placed.values_list("reason", flat=True).first())
