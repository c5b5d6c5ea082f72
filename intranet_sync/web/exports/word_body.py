"""Writes a disarmed body into a Word document: paragraphs, headings, lists, tables and pictures."""

import io
from collections.abc import Sequence

from docx.document import Document
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.shared import Cm, Emu
from lxml import etree, html
from PIL import Image

from intranet_sync.library.models import Picture
from intranet_sync.web.exports.word_text import WordLine
from intranet_sync.web.forms import whole_number
from shared.blobs import BlobError, BlobStore
from shared.messages import Message
from shared.text.xml import xml_text
from shared.web.responses import said

_WIDEST, _TALLEST = Cm(15), Cm(16)
_EMU_PER_PIXEL = 9525
_LARGEST_PIXELS = (1600, 1600)
# Word's own limit, and the size past which building a table takes too long. Such a table becomes lines.
_MOST_COLUMNS, _MOST_CELLS = 63, 5000
_STYLES = {
    **dict.fromkeys(("h2", "h3", "h4", "h5", "h6"), "Heading 2"),
    **dict.fromkeys(("figcaption", "caption"), "Caption"),
    "li": "List Bullet",
    "blockquote": "Quote",
}
_BREAKS = {*_STYLES, "p", "div", "br", "hr", "pre", "dt", "dd", "figure", "ul", "ol"}


class BodyWriter:
    def __init__(self, document: Document, pictures: Sequence[Picture], blobs: BlobStore) -> None:
        self._document, self._blobs = document, blobs
        self._pictures: dict[int | None, Picture] = {picture.number: picture for picture in pictures if picture.blob}
        self._line = WordLine()
        self._styles = ["Normal"]

    def write(self, disarmed: str) -> None:
        # Otherwise the parser stops, without a word, at the 256th level of nesting.
        root = html.fragment_fromstring(xml_text(disarmed), create_parent="div", parser=html.HTMLParser(huge_tree=True))
        walk = etree.iterwalk(root, ("start", "end"))
        for event, element in walk:
            if element.tag in _BREAKS or element.tag in ("img", "table"):
                self._end_paragraph()
            if event == "end":
                if element.tag in _STYLES:
                    self._styles.pop()
                self._line.add(element.tail, element.getparent())
            elif element.tag == "table":
                walk.skip_subtree()
                self._html_table(element)
            elif element.tag == "img":
                self._picture(whole_number(element.get("data-picture", "")))
            else:
                self._open(element)
        for number in list(self._pictures):
            self._picture(number)

    def first_picture(self) -> None:
        self._picture(next(iter(self._pictures), None))

    def table(self, rows: Sequence[Sequence[str]]) -> None:
        self._table([[WordLine.plain(xml_text(text)) for text in row] for row in rows])

    def _table(self, rows: Sequence[Sequence[WordLine]]) -> None:
        if not (columns := max(map(len, rows), default=0)):
            return
        if columns > _MOST_COLUMNS or columns * len(rows) > _MOST_CELLS:
            self._document.add_paragraph("\n".join("\t".join(line.text for line in row) for row in rows))
            return
        table = self._document.add_table(len(rows), columns, "Table Grid")
        for row, lines in zip(table.rows, rows, strict=True):
            for cell, line in zip(row.cells, lines, strict=False):
                line.write(cell.paragraphs[0])
        self._document.add_paragraph()

    def _open(self, element: etree._Element) -> None:
        parent = element.getparent()
        if element.tag == "li" and parent is not None and parent.tag == "ol":
            # Word's own numbering would run on from one list to the next.
            self._line.add(f"{int(parent.get('start') or 1) + parent.index(element)}. ", parent)
            self._styles.append("List")
        elif element.tag in _STYLES:
            self._styles.append(_STYLES[element.tag])
        self._line.add(element.text, element)

    def _end_paragraph(self) -> None:
        if self._line.text:
            self._line.write(self._document.add_paragraph(style=self._styles[-1]))
        self._line = WordLine()

    def _html_table(self, table: etree._Element) -> None:
        """A spanning cell is followed by empty ones, so that each figure stays under its heading."""
        for caption in table.iterfind("caption"):
            WordLine.of(caption).write(self._document.add_paragraph(style="Caption"))
        rows: list[list[WordLine]] = []
        covered_until: dict[int, int] = {}
        for number, row in enumerate(table.xpath("tr|*/tr")):
            cells: list[WordLine] = []
            for cell in row.xpath("th|td"):
                while covered_until.get(len(cells), 0) > number:
                    cells.append(WordLine())
                width = min(int(cell.get("colspan") or 1) or 1, _MOST_COLUMNS)
                covered_until |= dict.fromkeys(
                    range(len(cells), len(cells) + width), number + int(cell.get("rowspan") or 1)
                )
                cells += [WordLine.of(cell), *[WordLine()] * (width - 1)]
            rows.append(cells)
        self._table(rows)

    def _picture(self, number: int | None) -> None:
        if (picture := self._pictures.pop(number, None)) is None:
            return
        # Word cannot show WebP, and a briefing must be small enough to send.
        data = io.BytesIO()
        try:
            with Image.open(io.BytesIO(self._blobs.get(picture.blob)), formats=("JPEG", "PNG", "GIF", "WEBP")) as image:
                image.thumbnail(_LARGEST_PIXELS)
                flat = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
            flat.convert("RGB").save(data, "JPEG", quality=88)
        except (OSError, BlobError, Image.DecompressionBombError):
            self._document.add_paragraph(
                said(Message("A picture could not be read.", "有一张图片无法读取。")), "Caption"
            )
            return
        width = min(flat.width * _EMU_PER_PIXEL, _WIDEST, _TALLEST * flat.width // flat.height)
        self._document.add_picture(data, width=Emu(width))
        self._document.paragraphs[-1].alignment = WD_ALIGN_PARAGRAPH.CENTER
