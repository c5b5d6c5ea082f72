"""The pages that an `inspect` command is given: files, or a --batch list."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

from gapferry.cli.terminal import tr
from gapferry.cli.wording import argument, option
from shared.errors import InputError
from shared.files import read_limited, read_saved
from shared.messages import Message

_MAX_PAGE_BYTES = 32 << 20
_MAX_LIST_BYTES = 1 << 30

PagesArgument = Annotated[list[Path] | None, argument("Saved HTML pages.", "已保存的 HTML 网页。", metavar="PAGE...")]
BatchOption = Annotated[
    Path | None,
    option('JSON Lines of {"file", "url"}.', '每行一个 {"file", "url"} 的 JSON 文件。', "--batch", metavar="LIST"),
]


@dataclass(frozen=True)
class PageFile:
    path: Path
    url: str

    def read(self) -> bytes:
        """Raises InputError when the file is missing or too big."""
        return read_limited(self.path, _MAX_PAGE_BYTES)


def json_lines(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each object in a JSON Lines file, with its line number. Raises InputError at a line that is not one."""
    for number, line in enumerate(read_saved(path, _MAX_LIST_BYTES).split("\n"), 1):
        if not line.strip():
            continue
        try:
            row = json.loads(line)
        except (ValueError, RecursionError):
            row = None
        if not isinstance(row, dict):
            raise InputError(
                Message(
                    f"{path}, line {number}, is not a JSON object. Put one whole object on each line.",
                    f"{path} 第 {number} 行不是 JSON 对象。请每行写一个完整的对象。",
                )
            )
        yield number, row


def listed_page(batch: Path, number: int, row: dict[str, Any]) -> PageFile:
    """One row of a list. A relative file is looked for beside the list, then in the current folder."""
    file, url = row.get("file"), row.get("url") or ""
    if not isinstance(file, str) or not isinstance(url, str) or "\0" in file:
        raise InputError(
            Message(
                f'{batch}, line {number}: "file" and "url" must be text, and "file" is required.',
                f'{batch} 第 {number} 行："file" 和 "url" 须为文字，且 "file" 必填。',
            )
        )
    beside = batch.parent / file
    return PageFile(beside if beside.exists() else Path(file), url)


def list_pages(files: list[Path] | None, batch: Path | None) -> list[PageFile]:
    if not files and not batch:
        raise typer.BadParameter(tr("give page files, or --batch LIST", "请给出网页文件，或使用 --batch LIST"))
    pages = [PageFile(path, "") for path in files or ()]
    if batch:
        from shared.processes.pool import collect_seldom

        collect_seldom()
        pages += [listed_page(batch, number, row) for number, row in json_lines(batch)]
    return pages
