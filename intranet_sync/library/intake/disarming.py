"""The second security check. A signature says who sent an article, not that it is safe."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any

from bundle_format.engine.station import ReadBlob
from bundle_format.payloads import article as crossing
from intranet_sync.library.contents import RevisionContent
from intranet_sync.library.models import Attachment, Picture, Revision
from intranet_sync.library.transactions import storable
from shared.blobs import BlobStore
from shared.disarm.disarmer import Disarmer
from shared.disarm.filetypes import safe_name
from shared.disarm.markup import clean_body
from shared.disarm.verdicts import SIGNATURE_KEPT, Admitted, Verdict, Withheld
from shared.messages import Message

MAX_BODY_MEGABYTES = 8
MAX_LABEL = 500
MAX_URL = 8000
_THREADS = 4

_EARLIEST, _LATEST = datetime(1000, 1, 1, tzinfo=UTC), datetime(9000, 1, 1, tzinfo=UTC)
_NOT_SENT = Message("It was not sent across.", "该文件未被摆渡进来。")
_BODY_TOO_LARGE = Message(f"It is larger than {MAX_BODY_MEGABYTES} MB.", f"正文大于 {MAX_BODY_MEGABYTES} MB。")


def moment(claimed: datetime) -> datetime:
    """In UTC, and far enough from the ends of the calendar to be shown in any time zone."""
    return min(max(claimed, _EARLIEST), _LATEST).astimezone(UTC)


def reason_json(reason: Message | None) -> dict[str, str] | None:
    return {"en": storable(reason.en, MAX_URL), "zh": storable(reason.zh, MAX_URL)} if reason else None


@dataclass(frozen=True)
class Checked:
    """A verdict whose bytes are in the blob store: the harmless version, or for a withheld file the original."""

    verdict: Verdict
    blob: str
    size: int


class Disarmed:
    """Checks the blobs of some articles, each once. Raises ScannerUnreachable rather than let any in unscanned."""

    def __init__(
        self, articles: Sequence[crossing.Article], read_blob: ReadBlob, disarmer: Disarmer, blobs: BlobStore
    ) -> None:
        self._read, self._disarmer, self._blobs = read_blob, disarmer, blobs
        revisions = [revision for article in articles for revision in (article.current, *article.earlier)]
        self._bodies = {blob: self._body(blob) for blob in {revision.body for revision in revisions}}
        pictures = {picture.blob for revision in revisions for picture in revision.pictures if picture.blob}
        attachments = {file.blob for revision in revisions for file in revision.attachments if file.blob}
        self._pictures = self._files(pictures, disarmer.picture)
        self._attachments = self._files(attachments, disarmer.attachment)
        blobs.sync()

    def stored(self) -> set[str]:
        checks = (*self._bodies.values(), *self._pictures.values(), *self._attachments.values())
        return {checked.blob for checked in checks if checked.blob}

    def contents(self, article: crossing.Article) -> list[RevisionContent]:
        """New, unsaved rows for each revision, the current one first."""
        revisions = (article.current, *reversed(article.earlier))
        return [self._content(revision, age) for age, revision in enumerate(revisions)]

    def _body(self, blob: str) -> Checked:
        data = self._read(blob)
        too_large = len(data) > MAX_BODY_MEGABYTES << 20
        if objection := Withheld(_BODY_TOO_LARGE) if too_large else self._disarmer.scan(data):
            return Checked(objection, self._blobs.put(data), len(data))
        return Checked(Admitted(b"", "text/html", clean_body(data.decode(errors="replace"))), "", len(data))

    def _files(self, sent: set[str], check: Callable[[bytes], Verdict]) -> dict[str, Checked]:
        def checked(blob: str) -> Checked:
            data = self._read(blob)
            verdict = check(data)
            if isinstance(verdict, Admitted):
                data, verdict = verdict.data, replace(verdict, data=b"")
            return Checked(verdict, self._blobs.put(data), len(data))

        with ThreadPoolExecutor(_THREADS) as pool:
            return dict(zip(sent, pool.map(checked, sent), strict=True))

    def _content(self, sent: crossing.Revision, age: int) -> RevisionContent:
        body = self._bodies[sent.body]
        revision = Revision(
            age=age,
            title=" ".join(storable(sent.title, MAX_LABEL).split()),
            fetched_at=moment(sent.fetched_at),
            original=sent.body,
            size=body.size,
            html=body.verdict.text if isinstance(body.verdict, Admitted) else "",
            withheld=reason_json(body.verdict.reason) if isinstance(body.verdict, Withheld) else None,
        )
        content = RevisionContent(revision)
        for number, picture in enumerate(sent.pictures):
            checked = self._pictures.get(picture.blob or "")
            row = Picture(**_file_fields(number, picture, checked))
            if checked and isinstance(checked.verdict, Admitted):
                row.width, row.height = checked.verdict.width, checked.verdict.height
            revision.size += checked.size if checked else 0
            content.pictures.append(row)
        for number, attachment in enumerate(sent.attachments):
            checked = self._attachments.get(attachment.blob or "")
            file = Attachment(**_file_fields(number, attachment, checked), name=storable(attachment.name, MAX_LABEL))
            if checked and isinstance(checked.verdict, Admitted):
                file.name = safe_name(file.name, file.media_type)
                file.note = reason_json(_both(attachment.note, checked.verdict.note))
            file.archive = storable(attachment.archive, MAX_LABEL)
            file.size = checked.size if checked else 0
            revision.size += file.size
            content.attachments.append(file)
        return content


def _both(outside: Message | None, inside: Message | None) -> Message | None:
    """What each side's check did to a file."""
    if outside and inside and inside.en not in outside.en and inside != SIGNATURE_KEPT:
        return outside + inside
    return outside or inside


def _file_fields(number: int, sent: crossing.Picture | crossing.Attachment, checked: Checked | None) -> dict[str, Any]:
    fields = {"number": number, "url": storable(sent.url, MAX_URL), "original": sent.blob or "", "blob": ""}
    if checked is None:
        return {**fields, "media_type": "", "withheld": reason_json(sent.withheld or _NOT_SENT)}
    if isinstance(checked.verdict, Withheld):
        return {**fields, "media_type": checked.verdict.media_type, "withheld": reason_json(checked.verdict.reason)}
    return {**fields, "media_type": checked.verdict.media_type, "blob": checked.blob}
