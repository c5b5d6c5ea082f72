"""Content that crossed but failed the security check here. Nobody can open it until an administrator releases it."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from bundle_format.payloads import article as crossing
from intranet_sync.audit.trail import record
from intranet_sync.database import IMPORT_LOCK
from intranet_sync.library import file_texts
from intranet_sync.library.contents import RevisionContent, attachment_label, load_contents
from intranet_sync.library.index import indexing
from intranet_sync.library.index.stories import open_finder
from intranet_sync.library.intake.disarming import MAX_URL
from intranet_sync.library.models import Article, Attachment, CheckedPart, Picture, Quarantined, Revision
from intranet_sync.library.transactions import storable, writing
from intranet_sync.library.unused_blobs import discard, sweep
from intranet_sync.library.visibility import Viewer
from shared.blobs import BlobStore
from shared.disarm.filetypes import UNKNOWN
from shared.disarm.markup import clean_body
from shared.errors import HomeError, InputError
from shared.home import Home
from shared.messages import Message

_RELEASED = Message(
    "An administrator released this file although it failed the security check.",
    "该文件未通过安全检查，已由管理员放行。",
)


def held() -> QuerySet[Quarantined]:
    return Quarantined.objects.filter(state=Quarantined.State.HELD).order_by("-id")


def held_for(viewer: Viewer) -> QuerySet[Quarantined]:
    """Even a file's name can tell what a limited source is about."""
    visible = viewer.articles().filter(item=OuterRef("item"))
    return held().filter(Exists(visible) | ~Exists(Article.objects.filter(item=OuterRef("item"))))


def hold(
    contents: Mapping[str, Sequence[RevisionContent]],
    sent: Mapping[str, crossing.Article],
    blobs: BlobStore,
    sender: str,
    bundle: str,
) -> int:
    """Quarantine what the check withheld from unsaved contents, and restore what was released. Returns the new."""
    count = 0
    for item, revisions in contents.items():
        for content in revisions:
            for part in [part for part in content.parts() if part.withheld and part.original]:
                kind, name, media_type = _label(part, content)
                row, new = Quarantined.objects.get_or_create(
                    item=item,
                    blob=part.original,
                    defaults={
                        "part": kind,
                        "article_url": storable(sent[item].url, MAX_URL),
                        "name": name,
                        "media_type": media_type,
                        "size": blobs.path(part.original).stat().st_size,
                        "reason": part.withheld,
                        "sender": sender,
                        "bundle": bundle,
                        "at": timezone.now(),
                    },
                )
                if new:
                    count += 1
                    _audit(row, None)
                elif row.state == Quarantined.State.RELEASED:
                    _restore(part, content, blobs)
    return count


def release(home: Home, number: int, *, actor: str | None = None) -> Quarantined:
    """Let readers have it, as a download; a body still passes the allow-list. Raises InputError unless it is held."""
    finder = open_finder(home)
    finder.wake()
    with writing():
        row = _decide(number, Quarantined.State.RELEASED, actor)
        home.blobs.get(row.blob)
        contents = load_contents(Revision.objects.filter(article__item=row.item))
        for content in contents:
            for part in [part for part in content.parts() if part.withheld and part.original == row.blob]:
                _restore(part, content, home.blobs).save()
        indexing.refresh({content.revision.article_id for content in contents}, finder)
    return row


def delete(home: Home, number: int, *, actor: str | None = None) -> Quarantined:
    """Destroy the bytes, and any that come again. The reason stays. Raises InputError unless it is held."""
    with writing():
        row = _decide(number, Quarantined.State.DELETED, actor)
        discard([row.blob])
    # An import that holds the lock sweeps when it ends.
    with suppress(HomeError), home.lock(IMPORT_LOCK):
        sweep(home)
    return row


def held_as(number: int) -> Quarantined:
    """Raises InputError if nothing that is held has this number."""
    row = held().filter(id=number).first()
    if row is None:
        raise InputError(
            Message(
                f"Nothing in quarantine has the number {number}. Look at the list again.",
                f"隔离区中没有编号为 {number} 的内容。请重新查看列表。",
            )
        )
    return row


def _decide(number: int, state: str, actor: str | None) -> Quarantined:
    row = held_as(number)
    row.state = state
    row.save()
    _audit(row, actor)
    return row


def _audit(row: Quarantined, actor: str | None) -> None:
    details = {"url": row.article_url, "name": row.name, "blob": row.blob, "reason": row.reason["en"]}
    record("quarantine", str(row.state), actor=actor, bundle=row.bundle, sender=row.sender, **details)


def _label(part: CheckedPart, content: RevisionContent) -> tuple[str, str, str]:
    if isinstance(part, Attachment):
        return Quarantined.Part.ATTACHMENT, attachment_label(part), part.media_type
    if isinstance(part, Picture):
        return Quarantined.Part.PICTURE, part.url, part.media_type
    return Quarantined.Part.BODY, content.revision.title, "text/html"


def _restore(part: CheckedPart, content: RevisionContent, blobs: BlobStore) -> CheckedPart:
    """Returns the row that changed. A picture that failed is never shown in a page, so it becomes an attachment."""
    if isinstance(part, Picture):
        part = Attachment(
            revision_id=part.revision_id,
            number=max((attachment.number for attachment in content.attachments), default=-1) + 1,
            url=part.url,
            name=f"picture-{part.number + 1}",
            original=part.original,
            size=blobs.path(part.original).stat().st_size,
        )
        content.attachments.append(part)
    if isinstance(part, Attachment):
        part.blob, part.media_type, part.note = part.original, UNKNOWN, _RELEASED.to_json()
        file_texts.queue([(part.blob, UNKNOWN)])
    else:
        content.revision.html = clean_body(blobs.get(part.original).decode(errors="replace"))
    part.withheld = None
    return part
