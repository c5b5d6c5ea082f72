"""Excel and WPS sheets, through calamine. Hidden sheets and rows are read too: a saved filter hides rows."""

import io

from python_calamine import CalamineWorkbook

from shared.documents.document import Document, Page, row_line


def read(data: bytes) -> Document:
    with CalamineWorkbook.from_filelike(io.BytesIO(data)) as workbook:
        return Document(tuple(_sheet(workbook, name) for name in workbook.sheet_names))


def _sheet(workbook: CalamineWorkbook, name: str) -> Page:
    lines = [
        # Excel keeps every number as a fraction, and shows fifteen digits.
        row_line([cell if type(cell) is str else f"{cell:.15g}" if type(cell) is float else str(cell) for cell in row])
        for row in workbook.get_sheet_by_name(name).to_python()
    ]
    return Page("\n".join(filter(None, lines)), name)
