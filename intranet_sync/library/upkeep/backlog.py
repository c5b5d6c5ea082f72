"""Reads the files that an import left for later: scans, released files, and those from before an upgrade.

Each file's text, and each scanned page, is saved by itself. So a kill costs one page, and no import waits for long.
"""

import logging
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace

from django.db import connection
from django.db.models import Q

from intranet_sync.library import file_texts
from intranet_sync.library.index.indexing import rederive_in_steps
from intranet_sync.library.models import Attachment, FileText, Picture
from intranet_sync.library.reading.files import backlog
from intranet_sync.library.transactions import writing
from intranet_sync.library.upkeep.old_office import replace_if_unsafe
from shared.disarm.disarmer import Disarmer
from shared.disarm.settings import Disarming
from shared.documents.confined import DocumentReader
from shared.documents.document import PAGE_BREAK, Document, Page
from shared.documents.settings import Attachments
from shared.errors import GapferryError, HomeError
from shared.home import Home
from shared.messages import Message
from shared.progress import Progress, unwatched

logger = logging.getLogger(__name__)

_LOCK = "backlog"
_IDLE_SECONDS = 5
_SECONDS_AFTER_FAILURE = 60
_PAGES_BETWEEN_INDEXINGS = 10
_SEARCHED = ("titles", "has_words", "text")
_MISSING = Message(
    "The file is missing from the portal's disk. Run `gapferry portal doctor`.",
    "门户的磁盘上缺少该文件。请运行 `gapferry portal doctor`。",
)


def read_backlog(home: Home, progress: Progress = unwatched) -> bool:
    """To its end, counting files. False if another process has the task, as a running portal does."""
    with ExitStack() as held:
        try:
            held.enter_context(home.lock(_LOCK))
        except HomeError:
            return False
        total = backlog().files
        for _ in _steps(home, patient=False):
            left = backlog().files
            total = max(total, left)
            progress(total - left, total)
    return True


def read_again() -> int:
    """Put the files that were not read in full back in the backlog, as after raising a limit. Returns how many."""
    fell_short = FileText.objects.filter(Q(shortfall__isnull=False) | Q(scans_missed__gt=0), state=FileText.State.READ)
    return fell_short.update(state=FileText.State.UNREAD)


@contextmanager
def reading_in_background(home: Home) -> Iterator[None]:
    """For a program that stays running. Its one reader has the lowest priority."""
    stop = threading.Event()
    threading.Thread(target=_keep_reading, args=(home, stop), name="backlog", daemon=True).start()
    try:
        yield
    finally:
        stop.set()


def _keep_reading(home: Home, stop: threading.Event) -> None:
    while not stop.is_set():
        try:
            with home.lock(_LOCK):
                while not stop.is_set():
                    for _ in _steps(home, patient=True):
                        if stop.is_set():
                            break
                    stop.wait(_IDLE_SECONDS)
        except HomeError:
            stop.wait(_IDLE_SECONDS)
        except Exception:
            # Such as a database that is busy or away. The backlog is as it was.
            logger.exception("reading attachments failed, and is tried again in a minute")
            stop.wait(_SECONDS_AFTER_FAILURE)
        finally:
            connection.close()


def _steps(home: Home, *, patient: bool) -> Iterator[None]:
    """Text before scans, the newest first; and scans in turn, so that a long one does not keep a notice waiting."""
    waiting = FileText.objects.order_by("-queued_at", "file").defer("text")
    unread = waiting.filter(state=FileText.State.UNREAD)
    scanning = waiting.filter(state=FileText.State.SCANNING).order_by("scans_done", "-queued_at", "file")
    if not (unread.exists() or scanning.exists()):
        return
    limits = home.settings(Attachments)
    # These files have passed the virus scanner, and need not wait for it.
    unscanned = home.settings(Disarming).model_copy(update={"clamd": ""})
    with DocumentReader(limits, processes=1, patient=patient) as reader, Disarmer(unscanned) as disarmer:
        while row := unread.first() or scanning.first():
            try:
                data = home.blobs.get(row.file)
            except (GapferryError, OSError):
                _save(row.file, state=FileText.State.READ, shortfall=_MISSING.to_json())
            else:
                if row.state == FileText.State.SCANNING:
                    _read_next_scan(row, data, reader, limits)
                elif not replace_if_unsafe(home, row.file, data, disarmer):
                    _read_text(row, reader.read(data, row.media_type))
            yield


def _read_text(row: FileText, document: Document) -> None:
    if not document.pages and (before := _text_of(row)):
        document = replace(document, pages=tuple(map(Page, before.split(PAGE_BREAK))))
    new = file_texts.row_of(row.file, document)
    names = ("media_type", "state", "titles", "scanned", "scans_done", "scans_missed", "shortfall", "has_words", "text")
    _save(row.file, **{name: getattr(new, name) for name in names})


def _read_next_scan(row: FileText, data: bytes, reader: DocumentReader, limits: Attachments) -> None:
    if row.scans_done >= (limits.max_scanned_pages if limits.ocr else 0):
        reason = Message(
            f"OCR reads at most {limits.max_scanned_pages} pages of a file.",
            f"OCR 对单个文件最多识别 {limits.max_scanned_pages} 页。",
        )
        reason = reason if limits.ocr else Message("OCR is turned off.", "OCR 已关闭。")
        shortfall = row.shortfall_message + reason if row.shortfall_message else reason
        missed = row.scans_missed + len(row.scanned) - row.scans_done
        _save(row.file, state=FileText.State.READ, scans_missed=missed, shortfall=shortfall.to_json())
        return
    number, done = row.scanned[row.scans_done], row.scans_done + 1
    words = reader.read_scanned(data, row.media_type, number)
    pages = _text_of(row).split(PAGE_BREAK)
    if words and number < len(pages):
        # A page's own few words, such as a watermark, are in its picture too.
        pages[number] = max(pages[number], words, key=len)
    finished = done == len(row.scanned)
    _save(
        row.file,
        indexed=finished or done % _PAGES_BETWEEN_INDEXINGS == 0,
        state=FileText.State.READ if finished else FileText.State.SCANNING,
        scans_done=done,
        scans_missed=row.scans_missed + (words is None),
        has_words=any(pages),
        text=PAGE_BREAK.join(pages),
    )


def _text_of(row: FileText) -> str:
    """Empty if its last article has gone meanwhile."""
    return FileText.objects.filter(file=row.file).values_list("text", flat=True).first() or ""


def _save(blob: str, *, indexed: bool = True, **values: object) -> None:
    """The words first and the progress last, so that after a kill the same page is read and indexed again."""
    row = FileText.objects.filter(file=blob)
    if indexed:
        with writing():
            row.update(**{name: values.pop(name) for name in _SEARCHED if name in values})
            users = (model.objects.filter(blob=blob, revision__shown=True) for model in (Attachment, Picture))
            articles = {article for rows in users for article in rows.values_list("revision__article", flat=True)}
        rederive_in_steps(articles)
    row.update(**values)
