"""Keeps what the readers made of each file, once for all the articles that have it."""

from collections.abc import Collection, Iterable

from django.utils import timezone

from intranet_sync.library.models import FileText, Picture
from intranet_sync.library.transactions import in_batches
from shared.documents.document import PAGE_BREAK, Document

COVER_NOTE_CHARACTERS = 300
"""A body with fewer only introduces its pictures."""
LEAST_SCAN_SIDE = 300


def is_scan(picture: Picture) -> bool:
    """Whether it is large enough to be a page."""
    return bool(picture.blob) and min(picture.width, picture.height) >= LEAST_SCAN_SIDE


def known(blobs: Collection[str]) -> set[str]:
    rows = FileText.objects.values_list("file", flat=True)
    return {blob for batch in in_batches(blobs) for blob in rows.filter(file__in=batch)}


def queue(files: Iterable[tuple[str, str]]) -> None:
    """Put these (blob, media type) pairs in the backlog, unless they have been read."""
    rows = [FileText(file=blob, media_type=media_type, queued_at=timezone.now()) for blob, media_type in files]
    FileText.objects.bulk_create(rows, ignore_conflicts=True)


def row_of(blob: str, document: Document) -> FileText:
    """Unsaved. Its scanned pages are still to be read."""
    scanned = [number for number, page in enumerate(document.pages) if page.scanned]
    return FileText(
        file=blob,
        media_type=document.media_type,
        state=FileText.State.SCANNING if scanned else FileText.State.READ,
        queued_at=timezone.now(),
        titles=[page.title for page in document.pages],
        scanned=scanned,
        shortfall=document.shortfall.to_json() if document.shortfall else None,
        has_words=any(page.text for page in document.pages),
        text=PAGE_BREAK.join(page.text for page in document.pages),
    )
