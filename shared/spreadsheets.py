"""CSV as Excel opens and saves it."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from shared.errors import InputError
from shared.messages import Message

# Excel also takes the full-width signs as a formula on an East Asian system.
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_SEPARATORS = ",;\t|，"


def _as_text(value: object) -> object:
    if isinstance(value, int | float):
        return value
    text = "" if value is None else str(value).replace("\0", "")
    return "'" + text if _FORMULA.match(text) else text


def csv_bytes(rows: Iterable[Sequence[object]]) -> bytes:
    """UTF-8 with the BOM that Excel needs. A cell that would run as a formula gets a leading apostrophe."""
    buffer = io.StringIO()
    # Every text is quoted, so that a semicolon cannot start a new cell where that is Excel's separator.
    csv.writer(buffer, quoting=csv.QUOTE_NONNUMERIC).writerows([_as_text(cell) for cell in row] for row in rows)
    return buffer.getvalue().encode("utf-8-sig", "replace")


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell[1:]) else cell


def _separator(text: str) -> str:
    """The one that splits the most of the first lines. Commas win a tie."""
    lines = re.sub(r'"[^"]*"', "", text[:65536]).splitlines()[:50]
    return max(_SEPARATORS, key=lambda mark: sum(mark in line for line in lines))


def read_rows(text: str) -> list[list[str]]:
    """Trimmed cells, whatever the separator. A blank row is an empty list, so that row numbers stay true."""
    if declared := re.match(r'"?sep=(.)"?\n', text):
        separator, text = declared[1], text[declared.end() - 1 :]
    else:
        separator = _separator(text)
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    try:
        rows = [[_unguarded(cell.strip()) for cell in row] for row in reader]
    except csv.Error as error:
        raise InputError(
            Message(
                f"Line {reader.line_num} is not valid CSV ({error}). Save the file again as CSV.",
                f"第 {reader.line_num} 行不是有效的 CSV（{error}）。请重新另存为 CSV。",
            )
        ) from error
    return [row if any(row) else [] for row in rows]
