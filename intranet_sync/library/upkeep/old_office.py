"""Release 1.0 let .doc and .xls files in with their outside links. The backlog checks each again before reading it."""

from django.utils import timezone

from intranet_sync.audit.trail import record
from intranet_sync.library import file_texts
from intranet_sync.library.index.indexing import load_shown, rederive
from intranet_sync.library.models import Attachment, FileText, Quarantined
from intranet_sync.library.transactions import in_batches, writing
from intranet_sync.library.unused_blobs import discard
from shared.disarm.disarmer import Disarmer
from shared.disarm.filetypes import DOC, XLS
from shared.disarm.settings import Disarming
from shared.disarm.verdicts import Admitted, Withheld
from shared.home import Home


def replace_if_unsafe(home: Home, blob: str, data: bytes, disarmer: Disarmer) -> bool:
    """Returns whether readers now have other bytes, which are queued in their turn, or none."""
    rows = Attachment.objects.filter(blob=blob, media_type__in=(DOC, XLS))
    if not rows.exists():
        return False
    verdict = disarmer.attachment(data)
    if isinstance(verdict, Admitted) and verdict.data == data:
        return False
    with writing():
        articles = set(rows.values_list("revision__article", flat=True))
        if isinstance(verdict, Admitted):
            harmless = home.blobs.put(verdict.data)
            home.blobs.sync()
            rows.update(blob=harmless, note=verdict.note.to_json() if verdict.note else None)
            file_texts.queue([(harmless, verdict.media_type)])
            discard([blob])
        else:
            for row in rows.select_related("revision__article", "revision__copy"):
                _hold(row, verdict)
            rows.update(blob="", original=blob, withheld=verdict.reason.to_json())
        FileText.objects.filter(file=blob).delete()
        for batch in in_batches(articles):
            rederive(load_shown(batch))
    return True


def check_before_download(home: Home, file: Attachment) -> bool:
    """For a reader who comes before the backlog does. Returns as `replace_if_unsafe`."""
    waiting = FileText.objects.filter(file=file.blob, state=FileText.State.UNREAD)
    if file.media_type not in (DOC, XLS) or not waiting.exists() or not home.blobs.path(file.blob).exists():
        return False
    with Disarmer(home.settings(Disarming).model_copy(update={"clamd": ""})) as disarmer:
        return replace_if_unsafe(home, file.blob, home.blobs.get(file.blob), disarmer)


def _hold(row: Attachment, verdict: Withheld) -> None:
    article, copy = row.revision.article, row.revision.copy
    _, new = Quarantined.objects.get_or_create(
        item=article.item,
        blob=row.blob,
        defaults={
            "part": Quarantined.Part.ATTACHMENT,
            "article_url": article.url,
            "name": row.name,
            "media_type": verdict.media_type,
            "size": row.size,
            "reason": verdict.reason.to_json(),
            "sender": copy.sender,
            "bundle": copy.bundle,
            "at": timezone.now(),
        },
    )
    if new:
        record("quarantine", "held", url=article.url, name=row.name, blob=row.blob, reason=verdict.reason.en)
