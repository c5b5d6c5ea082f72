"""The stored files that the portal has lost: which articles want them, and making them again from what crossed."""

from collections.abc import Iterator, Mapping

from bundle_format.engine.station import ReadBlob
from intranet_sync.library.models import Attachment, FileText, Mark, Picture
from intranet_sync.library.transactions import in_batches, set_mark, writing
from intranet_sync.library.unused_blobs import discard, named_blobs
from shared.disarm.disarmer import Disarmer
from shared.disarm.settings import Disarming
from shared.disarm.verdicts import Admitted
from shared.home import Home
from shared.losses import missing_files

_NOT_OUTSIDE = "not outside "


def lost_files(home: Home) -> set[str]:
    return missing_files(home, named_blobs())


def items_to_ask_for(home: Home, sender: str) -> set[str]:
    """Each is asked for until its record has come again without the file."""
    answered = Mark.objects.filter(name__startswith=_NOT_OUTSIDE, value=sender).values_list("name", flat=True)
    lost = lost_files(home) - {name.removeprefix(_NOT_OUTSIDE) for name in answered}
    return {item for _, item, its_sender in _rows(lost) if its_sender == sender}


def remake(home: Home, lost: set[str], originals: set[str], read_blob: ReadBlob) -> set[str]:
    """Disarm those of `originals` that lost files were made from. Returns the files mended. Hold the import lock."""
    rows = {(type(row), row.original, row.blob) for row, _, _ in _rows(lost) if row.original in originals}
    mended: set[str] = set()
    if not rows:
        return mended
    with Disarmer(home.settings(Disarming)) as disarmer:
        for model, original, blob in rows:
            verdict = (disarmer.picture if model is Picture else disarmer.attachment)(read_blob(original))
            if not isinstance(verdict, Admitted):
                continue
            mended.add(blob)
            Mark.objects.filter(name=_NOT_OUTSIDE + blob).delete()
            made = home.blobs.put(verdict.data)
            home.blobs.sync()
            # Disarming need not give the same bytes twice.
            if made != blob:
                with writing():
                    Picture.objects.filter(blob=blob).update(blob=made)
                    Attachment.objects.filter(blob=blob).update(blob=made, size=len(verdict.data))
                    if not FileText.objects.filter(file=made).exists():
                        FileText.objects.filter(file=blob).update(file=made)
                    discard([blob])
    return mended


def note_answered(lost: set[str], sender: str, newest: Mapping[str, tuple[str, ...]]) -> None:
    """`newest` has the blobs of some items' newest records."""
    for row, item, its_sender in _rows(lost):
        if its_sender == sender and item in newest and row.original not in newest[item]:
            set_mark(_NOT_OUTSIDE + row.blob, sender)


def _rows(blobs: set[str]) -> Iterator[tuple[Picture | Attachment, str, str]]:
    """Each with its item and sender."""
    for batch in in_batches(blobs):
        for rows in (Picture.objects.filter(blob__in=batch), Attachment.objects.filter(blob__in=batch)):
            columns = ("blob", "original", "revision__article__item", "revision__copy__sender")
            for row in rows.select_related("revision__article", "revision__copy").only(*columns):
                yield row, row.revision.article.item, row.revision.copy.sender
