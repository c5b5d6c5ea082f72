"""Excel and WPS sheets, through calamine. Hidden sheets and rows are read too: a saved filter hides rows."""

import io
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from python_calamine import CalamineWorkbook

from shared.documents.document import Document, Page

# They stand in for tabs and line ends until those within cells have become spaces. Both count as white space.
_CELL, _ROW = "\x1f", "\x1e"


def read(data: bytes) -> Document:
    with CalamineWorkbook.from_filelike(io.BytesIO(data)) as workbook:
        return Document(tuple(_sheet(workbook, name) for name in workbook.sheet_names))


def _sheet(workbook: CalamineWorkbook, name: str) -> Page:
    columns = map(_texts, zip(*workbook.get_sheet_by_name(name).to_python(), strict=True))
    lines = filter(None, map(str.rstrip, map(_CELL.join, zip(*columns, strict=True))))
    text = _ROW.join([line if _CELL in line else line + _CELL for line in lines])
    return Page(text.replace("\n", " ").replace("\t", " ").replace(_CELL, "\t").replace(_ROW, "\n"), name)


def _texts(column: Sequence[Any]) -> Sequence[str]:
    """Most columns hold only text, which joining tells soonest."""
    with suppress(TypeError):
        "".join(column)
        return column
    # Excel keeps every number as a fraction, and shows fifteen digits.
    return [
        (str(int(cell)) if cell.is_integer() and -1e15 < cell < 1e15 else f"{cell:.15g}")
        if type(cell) is float
        else str(cell)
        for cell in column
    ]
