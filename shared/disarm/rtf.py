"""RTF can hide objects and commands in many spellings. So its text, tables and pictures go into a new Word file."""

import io
import re
from contextlib import suppress
from typing import Any

import anydoc
import docx
from docx.shared import Cm
from PIL import Image

from shared.disarm import filetypes, packages
from shared.disarm.pictures import disarm_picture
from shared.disarm.settings import Disarming
from shared.disarm.verdicts import Admitted, Unsafe
from shared.messages import Message
from shared.text.xml import xml_text

_WIDEST_PICTURE = Cm(15)
_CONVERTED = Message(
    "It was an RTF file. Its text, tables and pictures were put into a Word file, without their layout.",
    "该文件原为 RTF 格式，其文字、表格和图片已转入 Word 文件，版式未保留。",
)
_LEFT_OUT = Message("Embedded objects or drawings were left out.", "内嵌的对象或图形已略去。")
_CAVEATS = {
    re.compile(rb"\\(header|footer)[lrf]?(?![a-z])"): Message(
        "Its headers and footers were left out.", "页眉和页脚已略去。"
    ),
    re.compile(rb"\\(deleted|v)(?![a-z0])"): Message(
        "Words that were hidden, or deleted as a tracked change, now show as ordinary text.",
        "原先隐藏或在修订中删除的文字，现显示为普通文字。",
    ),
}


def convert_rtf(data: bytes, limits: Disarming) -> Admitted:
    source, output = anydoc.to_document(data, "rtf"), io.BytesIO()
    document, writer = docx.Document(), _Writer(source.assets, limits)
    writer.blocks(document, [*source.blocks, *(block for note in source.notes for block in note.blocks)])
    document.save(output)
    note = _CONVERTED + _LEFT_OUT if writer.left_out or b"\\objdata" in data else _CONVERTED
    for pattern, caveat in _CAVEATS.items():
        if pattern.search(data):
            note += caveat
    # Packed again, so that no time of saving makes the same file differ.
    harmless = packages.pack(packages.unpack(output.getvalue()))
    return Admitted(harmless, filetypes.DOCX, note=note)


class _Writer:
    def __init__(self, assets: list[anydoc.Asset], limits: Disarming) -> None:
        self._assets, self._limits = assets, limits
        self.left_out = False

    def blocks(self, into: Any, blocks: list[anydoc.Block], marker: str = "") -> None:
        """`into` is the document, or a table's cell."""
        for block in blocks:
            if block.table:
                self._table(into, block.table.grid)
            elif listed := block.list:
                for number, item in enumerate(listed.items, listed.start):
                    label = item.marker_label or ("•" if listed.marker == "bullet" else f"{number}.")
                    self.blocks(into, item.blocks, f"{label} ")
            elif block.blocks:
                self.blocks(into, block.blocks)
            else:
                style = f"Heading {block.level}" if block.level else None
                self._inlines(into.add_paragraph(xml_text(marker + (block.text or "")), style), block.content or [])
            marker = ""

    def _table(self, into: Any, grid: list[list[anydoc.CellSlot]]) -> None:
        table = into.add_table(len(grid), max(map(len, grid), default=1))
        table.style = "Table Grid"
        for row, slots in zip(table.rows, grid, strict=True):
            for cell, slot in zip(row.cells, slots, strict=False):
                if slot.cell and slot.cell.blocks:
                    # A new cell comes with an empty paragraph.
                    cell._tc.clear_content()
                    self.blocks(cell, slot.cell.blocks)
                    if not cell.paragraphs:
                        cell.add_paragraph()

    def _inlines(self, paragraph: Any, content: list[anydoc.Inline]) -> None:
        for inline in content:
            if inline.content:
                self._inlines(paragraph, inline.content)
            elif inline.source:
                self.left_out |= not self._picture(paragraph, inline.source.asset_id)
            elif text := "\n" if inline.kind == "line_break" else inline.text:
                run = paragraph.add_run(xml_text(text))
                if style := inline.style:
                    run.bold, run.italic, run.font.strike = style.bold, style.italic, style.strike

    def _picture(self, paragraph: Any, asset: int | None) -> bool:
        with suppress(OSError, Unsafe, Image.DecompressionBombError):
            if asset is not None:
                pixels = disarm_picture(self._assets[asset].data, self._limits)
                width = min(Cm(pixels.width / 38), _WIDEST_PICTURE)
                paragraph.add_run().add_picture(io.BytesIO(pixels.data), width=width)
                return True
        return False
