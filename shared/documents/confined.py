"""The readers as the two sides call them: in a process of their own, under limits of time and memory."""

import io
import os
import sys
from dataclasses import replace
from typing import Any, Self

from shared.disarm.filetypes import UNKNOWN
from shared.disarm.verdicts import LOCKED, Unsafe
from shared.documents import readers
from shared.documents.document import PAGE_BREAK, Document, Page, printable, printable_bytes
from shared.documents.settings import Attachments
from shared.messages import Message
from shared.processes.confined import Confined, Packet, serve
from shared.processes.errors import Overrun
from shared.processes.pool import Pool

TOO_COSTLY = Message("Reading it took more time or memory than allowed.", "读取所需的时间或内存超过上限。")
DAMAGED = Message("It is damaged, or of a kind that its reader does not know.", "文件已损坏，或其格式无法识别。")
_MOST_PAGES = 10_000
_LONGEST_TITLE = 300
_PREVIEW_SIDE = 1400
_LOWEST_PRIORITY = 19


class DocumentReader:
    """Safe to share between threads. Every call may raise StartError. A `patient` one yields to all other work."""

    def __init__(self, limits: Attachments | None = None, *, processes: int = 0, patient: bool = False) -> None:
        self._limits = limits = limits or Attachments()
        self._patient = patient
        self._pool = Pool(lambda: Confined(__name__, limits.timeout_seconds, limits.memory_megabytes), processes)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self._pool.close()

    def read(self, data: bytes, media_type: str) -> Document:
        """All that needs no OCR. A file of type UNKNOWN is read as what its bytes say. A failure is a shortfall."""
        try:
            reply, text = self._ask("read", data, media_type, most_characters=self._limits.max_characters)
            texts = text.decode(errors="replace").split(PAGE_BREAK)
            pages = (
                Page(words.replace("\0", ""), printable(str(title)), bool(scanned))
                for words, (title, scanned) in zip(texts, reply["pages"], strict=False)
            )
            shortfall = Message(**reply["shortfall"]) if reply["shortfall"] else None
            return Document(tuple(pages), shortfall, str(reply["media_type"]))
        except (Overrun, KeyError, TypeError, ValueError):
            return Document(shortfall=TOO_COSTLY, media_type=media_type)

    def read_scanned(self, data: bytes, media_type: str, number: int) -> str | None:
        """One page by OCR, counted from 0. None if that failed."""
        text = self._page("read_scanned", data, media_type, number)
        return None if text is None else printable(text.decode(errors="replace"))

    def page_picture(self, data: bytes, media_type: str, number: int) -> bytes | None:
        """As JPEG. None if it could not be drawn."""
        return self._page("page_picture", data, media_type, number)

    def _page(self, task: str, data: bytes, media_type: str, number: int) -> bytes | None:
        try:
            reply, made = self._ask(task, data, media_type, number=number)
        except Overrun:
            return None
        return None if reply.get("shortfall") else made

    def _ask(self, task: str, data: bytes, media_type: str, **more: int) -> Packet:
        with self._pool.borrow() as child:
            return child.ask({"task": task, "media_type": media_type, "patient": self._patient, **more}, data)


def _answer(request: dict[str, Any], data: bytes) -> Packet:
    if request["patient"] and sys.platform != "win32":
        os.setpriority(os.PRIO_PROCESS, 0, _LOWEST_PRIORITY)
    media_type = request["media_type"]
    try:
        if request["task"] == "read_scanned":
            return {}, readers.read_scanned(data, media_type, request["number"]).encode(errors="replace")
        if request["task"] == "page_picture":
            return {}, _jpeg(data, media_type, request["number"])
        media_type = readers.identify(data) if media_type == UNKNOWN else media_type
        document = _within(readers.read(data, media_type), request["most_characters"])
    except Exception as error:
        # Each library raises its own errors on a bad file.
        document = Document(shortfall=_reason(error))
    reply = {
        "pages": [(page.title[:_LONGEST_TITLE], page.scanned) for page in document.pages],
        "shortfall": document.shortfall and document.shortfall.to_json(),
        "media_type": media_type,
    }
    return reply, PAGE_BREAK.encode().join(printable_bytes(page.text) for page in document.pages)


def _reason(error: Exception) -> Message:
    if isinstance(error, Unsafe):
        return error.reason
    name = type(error).__name__
    if isinstance(error, MemoryError) or "Limit" in name:
        return TOO_COSTLY
    return LOCKED if "Encrypted" in name or "Password" in name else DAMAGED


def _jpeg(data: bytes, media_type: str, number: int) -> bytes:
    picture, output = readers.page_picture(data, media_type, number, _PREVIEW_SIDE), io.BytesIO()
    picture.thumbnail((_PREVIEW_SIDE, 20 * _PREVIEW_SIDE))
    picture.save(output, "JPEG", quality=85)
    return output.getvalue()


def _within(document: Document, most_characters: int) -> Document:
    pages, left = [], most_characters
    for page in document.pages[:_MOST_PAGES]:
        if left >= 0:
            pages.append(page if len(page.text) <= left else replace(page, text=page.text[:left]))
            left -= len(page.text)
    if left < 0:
        cut = Message(
            f"Only its first {most_characters:,} characters were read.", f"仅读取了前 {most_characters:,} 个字。"
        )
    elif len(pages) < len(document.pages):
        cut = Message(f"Only its first {_MOST_PAGES:,} pages were read.", f"仅读取了前 {_MOST_PAGES:,} 页。")
    else:
        return document
    return Document(tuple(pages), document.shortfall + cut if document.shortfall else cut)


if __name__ == "__main__":
    serve(_answer)
