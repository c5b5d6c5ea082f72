"""Reads the file of documents that `inspect duplicates` groups."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from shared.errors import InputError
from shared.files import read_saved
from shared.messages import Message

MAX_FILE_BYTES = 1 << 30


@dataclass(frozen=True)
class Listed:
    line: int
    id: str | int | None = None
    title: str = ""
    text: str = ""
    fault: Message | None = None
    """Why the line cannot be used."""


def read_documents(path: Path) -> list[Listed]:
    """One for each line that is not blank. Raises InputError for a file in which no line can be used."""
    listed = list(_read_lines(read_saved(path, MAX_FILE_BYTES)))
    if not listed:
        raise InputError(Message(f"{path} is empty. Check that it was saved.", f"{path} 是空文件。请确认已保存。"))
    if listed[0].fault and all(document.fault for document in listed):
        raise InputError(Message(f"{path} holds no documents.", f"{path} 中没有文档。") + listed[0].fault)
    return listed


def _read_lines(text: str) -> Iterator[Listed]:
    lines_by_id: dict[str | int | None, int] = {}
    # Not splitlines: JSON may hold U+2028 unescaped.
    for number, line in enumerate(text.split("\n"), 1):
        # An array with one document on each line reads the same.
        if line.strip() in ("", "[", "]"):
            continue
        document = _read_line(number, line.rstrip().removesuffix(","))
        if not document.fault and (first := lines_by_id.setdefault(document.id, number)) != number:
            fault = Message(
                f"Line {number} has the same id as line {first}. Give each document its own.",
                f"第 {number} 行的 id 与第 {first} 行相同。请为每篇文档指定不同的 id。",
            )
            document = Listed(number, document.id, fault=fault)
        yield document


def _read_line(number: int, line: str) -> Listed:
    try:
        row = json.loads(line, strict=False)
    except (ValueError, RecursionError):
        row = None
    if isinstance(row, dict):
        name, title, text = row.get("id"), row.get("title") or "", row.get("text")
        if isinstance(name, str | int) and isinstance(title, str) and isinstance(text, str):
            return Listed(number, name, title, text)
    example = '{"id": 1, "title": "...", "text": "..."}'
    return Listed(
        number,
        fault=Message(
            f"Line {number} is not a document. Write each on one line, like this: {example}",
            f"第 {number} 行不是文档。请将每篇文档写成一行，例如：{example}",
        ),
    )
