"""Many pages' fields as one table."""

from collections.abc import Sequence
from pathlib import Path

from extranet_agent.extraction.templates.model import Fields
from shared.errors import InputError
from shared.files import write_atomic
from shared.messages import Message
from shared.spreadsheets import csv_bytes

VALUE_SEPARATOR = "; "


def fields_csv(headings: Sequence[str], rows: Sequence[tuple[Sequence[str], Fields]]) -> bytes:
    """One row a page: the cells that say which page it is, under `headings`, then a column for each field."""
    names = list(dict.fromkeys(name for _, fields in rows for name in fields))
    cells = ([*first, *(VALUE_SEPARATOR.join(fields.get(name, ())) for name in names)] for first, fields in rows)
    return csv_bytes([[*headings, *names], *cells])


def write_result(path: Path, data: bytes) -> None:
    """Raises InputError when the file cannot be written."""
    try:
        write_atomic(path, data)
    except OSError as error:
        raise InputError(
            Message(
                f"Cannot write {path}: {error.strerror}. Check the folder, and close the file if it is open.",
                f"无法写入 {path}：{error.strerror}。请检查文件夹；如该文件已打开，请先关闭。",
            )
        ) from error
