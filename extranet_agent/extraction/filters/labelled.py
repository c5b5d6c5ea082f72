"""Pages that the operator has sorted into those to keep and those to drop."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from extranet_agent.extraction.filters.model import FilterError
from extranet_agent.extraction.filters.page import Page
from shared.files import read_saved
from shared.messages import Message
from shared.spreadsheets import read_rows

_MAX_LIST_BYTES = 64 << 20
_SUFFIXES = (".html", ".htm", ".shtml", ".xhtml")
_FOLDERS = {"keep": True, "保留": True, "drop": False, "筛除": False}
_ANSWERS = {
    **_FOLDERS,
    **dict.fromkeys(("true", "yes", "y", "1", "是"), True),
    **dict.fromkeys(("false", "no", "n", "0", "否"), False),
}
_HEADINGS = {"文件": "file", "网址": "url", "目标": "target"}


@dataclass(frozen=True)
class Labelled:
    path: Path
    url: str
    target: bool

    def page(self) -> Page:
        """Raises InputError."""
        return Page.from_file(self.path, self.url)


def pages_in(folder: Path) -> list[Path]:
    """Not those in its subfolders, where a browser puts a saved page's frames."""
    return sorted(path for path in folder.glob("*") if path.name.lower().endswith(_SUFFIXES))


def read_labelled(path: Path) -> list[Labelled]:
    """From a folder that holds keep/ and drop/, or a list with file, url and target. Raises InputError."""
    if path.is_dir():
        folders = [each for each in sorted(path.glob("*")) if each.name.lower() in _FOLDERS]
        pages = [Labelled(file, "", _FOLDERS[each.name.lower()]) for each in folders for file in pages_in(each)]
    else:
        pages = [_labelled(path, number, row) for number, row in _rows(read_saved(path, _MAX_LIST_BYTES))]
    if len({page.target for page in pages}) < 2:
        raise FilterError(
            Message(
                f"{path} must give both pages to keep and pages to drop. Put saved pages in its folders keep and "
                "drop, or give a CSV or JSON Lines list with the columns file, url and target.",
                f"{path} 须同时包含要保留和要筛除的页面。请把网页存入其中的“保留”和“筛除”文件夹，"
                "或提供含 file、url、target 的 CSV 或 JSON Lines 列表。",
            )
        )
    return pages


def _rows(text: str) -> Iterator[tuple[int, object]]:
    if text.lstrip().startswith("{"):
        for number, line in enumerate(text.split("\n"), 1):
            try:
                if line.strip():
                    yield number, json.loads(line)
            except (ValueError, RecursionError):
                yield number, None
        return
    headings: list[str] = []
    for number, row in enumerate(read_rows(text), 1):
        if not {"file", "target"} <= set(headings):
            # A title may stand above the headings.
            headings = [_HEADINGS.get(cell, cell.lower()) for cell in row]
        elif row:
            yield number, dict(zip(headings, row, strict=False))


def _labelled(path: Path, number: int, row: object) -> Labelled:
    values = row if isinstance(row, dict) else {}
    file, target = values.get("file"), _ANSWERS.get(str(values.get("target")).strip().lower())
    if not isinstance(file, str) or not file.strip() or "\0" in file or target is None:
        raise FilterError(
            Message(
                f"{path}, row {number}, needs a file, and a target that is true or false. Correct it.",
                f"{path} 第 {number} 行须有 file，且 target 须为 true 或 false（是或否）。请改正。",
            )
        )
    beside = path.parent / file.strip().replace("\\", "/")
    url = str(values.get("url") or "").strip().encode(errors="ignore").decode()
    return Labelled(beside if beside.exists() else Path(file), url, target)
