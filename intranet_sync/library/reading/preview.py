"""One screen of an attachment, as paragraphs and tables with the searched words marked."""

import re
from dataclasses import dataclass
from itertools import groupby

from intranet_sync.library.models import Attachment, FileText
from intranet_sync.library.reading.cards import Piece
from intranet_sync.library.reading.files import Gap, gap_in
from intranet_sync.library.reading.search.aliases import synonyms
from intranet_sync.library.reading.search.highlighting import Highlighter, Span
from intranet_sync.library.reading.search.passages import Screen, find, screens
from intranet_sync.library.reading.search.query import Query
from intranet_sync.library.reading.search.widening import Vocabulary
from shared.disarm.filetypes import PDF

Cell = tuple[Piece, ...]


@dataclass(frozen=True)
class Block:
    """A table, or a run of paragraphs: rows of one cell each."""

    is_table: bool
    rows: list[list[Cell]]


@dataclass(frozen=True)
class Preview:
    screen: Screen
    parts: int
    """Of its page."""
    titles: list[str]
    """One for each page, and empty unless the page is a sheet."""
    before: Screen | None
    after: Screen | None
    blocks: list[Block]
    has_picture: bool
    machine_read: bool
    gap: Gap | None
    missed: bool
    """Words were sought, and the file has none of them."""


def text_of(attachment: Attachment) -> FileText:
    return FileText.objects.filter(file=attachment.blob).first() or FileText()


def has_picture(text: FileText, page: int) -> bool:
    return 1 <= page <= len(text.titles) and (text.media_type == PDF or page - 1 in text.scanned)


def preview(attachment: Attachment, words: str = "", page: int = 0, part: int = 0) -> Preview | None:
    """With no page given, it opens where the words are. None if there is no such page."""
    text, terms = text_of(attachment), Vocabulary(synonyms()).widened(Query.parse(words)).terms()
    every = screens(text)
    found = None if page else find(every, terms)
    wanted = found[0][:2] if found else (page or 1, part or 1)
    place = next((place for place, screen in enumerate(every) if screen[:2] == wanted), None)
    if place is None:
        return None
    screen = every[place]
    return Preview(
        screen=screen,
        parts=sum(other.page == screen.page for other in every),
        titles=text.titles or [""],
        before=every[place - 1] if place else None,
        after=every[place + 1] if place + 1 < len(every) else None,
        blocks=_blocks(screen.text, Highlighter(terms).spans(screen.text) if terms else []),
        has_picture=has_picture(text, screen.page),
        machine_read=screen.page - 1 in text.scanned[: text.scans_done],
        gap=gap_in(text),
        missed=bool(terms) and not page and not found,
    )


def _blocks(text: str, spans: list[Span]) -> list[Block]:
    """A match may run on from one line to the next."""
    marked = bytearray(len(text))
    for span in spans:
        marked[span.start : span.end] = b"\1" * (span.end - span.start)

    def cell(start: int, end: int) -> Cell:
        runs = re.finditer(b"\0+|\1+", marked[start:end])
        return tuple(Piece(text[start + run.start() : start + run.end()], run[0][0] == 1) for run in runs)

    def row(line: re.Match[str]) -> list[Cell]:
        cells, start = [], line.start()
        for words in line[0].removesuffix("\t").split("\t"):
            cells.append(cell(start, start + len(words)))
            start += len(words) + 1
        return cells

    blocks = []
    for is_table, lines in groupby(re.finditer(".+", text), lambda line: "\t" in line[0]):
        rows = list(map(row, lines))
        width = max(map(len, rows))
        # A row of one cell is a heading, which the page spreads over the table's width.
        blocks.append(Block(is_table, [one if len(one) == 1 else one + [()] * (width - len(one)) for one in rows]))
    return blocks
