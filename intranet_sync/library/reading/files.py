"""What an article's page says of its files: how far each has been read."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from intranet_sync.library.models import Attachment, FileText
from shared.messages import Message


@dataclass(frozen=True)
class Backlog:
    files: int
    scanned_pages: int
    """Of those files that have been opened and found to be scans."""

    @property
    def summary(self) -> Message:
        return Message(
            f"Files waiting to be read: {self.files:,}; scanned pages among them: {self.scanned_pages:,}.",
            f"等待读取的文件 {self.files:,} 个，其中扫描页 {self.scanned_pages:,} 页。",
        )


@dataclass(frozen=True)
class Gap:
    """Says that a search does not cover all of a file, and why."""

    label: Message
    reason: Message


@dataclass(frozen=True)
class ListedFile:
    attachment: Attachment
    gap: Gap | None
    machine_read: bool
    has_preview: bool


_WAITING = Message("Not yet read", "尚未读取")
_UNREAD = Message("Not read", "未能读取")
_IN_PART = Message("Read in part", "仅读取部分")


def backlog() -> Backlog:
    scans = list(FileText.objects.filter(state=FileText.State.SCANNING).values_list("scanned", "scans_done"))
    unread = FileText.objects.filter(state=FileText.State.UNREAD).count()
    return Backlog(unread + len(scans), sum(len(pages) - done for pages, done in scans))


def gap_in(text: FileText | None) -> Gap | None:
    if text is None or text.state == FileText.State.UNREAD:
        reason = Message(
            "It waits to be read, so a search may miss its words.", "正在排队等待读取，搜索可能找不到其中的文字。"
        )
        return Gap(_WAITING, reason)
    if text.state == FileText.State.SCANNING:
        left = len(text.scanned) - text.scans_done
        reason = Message(f"Scanned pages that wait for OCR: {left}.", f"还有 {left} 个扫描页等待识别。")
        return Gap(_IN_PART if text.has_words else _WAITING, reason)
    why = text.shortfall_message
    if text.scans_missed:
        missed = Message(f"Scanned pages not read: {text.scans_missed}.", f"有 {text.scans_missed} 个扫描页未能识别。")
        why = missed + (
            why or Message("They are damaged, or too costly to read.", "页面已损坏，或识别所需的资源超过上限。")
        )
    if not text.has_words:
        return Gap(_UNREAD, why or Message("No words were found in it.", "其中没有找到文字。"))
    return Gap(_IN_PART, why) if why else None


def listed_files(attachments: Sequence[Attachment]) -> list[tuple[str, list[ListedFile]]]:
    """In order, each run under the name of the archive that it came in, or under ""."""
    texts = FileText.objects.defer("text").in_bulk({file.blob for file in attachments})

    def listed(file: Attachment) -> ListedFile:
        text = texts.get(file.blob)
        gap = gap_in(text) if file.blob else None
        return ListedFile(
            file, gap, bool(text and text.is_machine_read), bool(text and (text.titles or text.has_words))
        )

    return [(archive, list(map(listed, run))) for archive, run in groupby(attachments, lambda file: file.archive)]
