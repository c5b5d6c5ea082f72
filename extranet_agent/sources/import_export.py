"""Lists of sources as OPML and CSV files, in and out."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from extranet_agent.model.clean_leads import one_line
from extranet_agent.model.errors import SourceError
from extranet_agent.model.mailbox import is_mailbox
from extranet_agent.model.options import OPTIONS, as_text
from extranet_agent.model.source import Source
from extranet_agent.polling.feeds.documents import is_cut_short, root_name, saved_document
from extranet_agent.polling.feeds.opml import Outline, read_outlines, write_outlines
from extranet_agent.polling.locating import WEB_KINDS, web_address
from shared.files import read_limited
from shared.messages import Message, operator_language
from shared.spreadsheets import csv_bytes, read_rows
from shared.text.decoding import decode_saved
from shared.urls import is_web_url

MAX_FILE_BYTES = 20_000_000
MAX_SOURCES_A_FILE = 20_000
MAX_TITLE_ROWS = 10

_OTHER_HEADINGS = {
    "location": "url link address feed feedurl xmlurl rss 网址 链接 網址 連結 信息源地址 订阅地址 rss地址",
    "name": "title 标题 名稱 网站名称 信息源名称",
    "kind": "type 種類 類型 种类",
    "category": "folder group 类别 分類 分组",
    "keyword": "keyword keywords query 关键词 关键字 關鍵詞 關鍵字",
    "zone": "timezone",
    "ends": "enddate 结束日期",
}


@dataclass(frozen=True)
class ListedSource:
    place: Message
    """Where it stands in the file."""
    given: dict[str, str]
    flaw: Message | None = None


@dataclass(frozen=True)
class SourceList:
    rows: list[ListedSource] = field(default_factory=list)
    notes: list[Message] = field(default_factory=list)
    problems: list[Message] = field(default_factory=list)


def read_list(path: Path) -> SourceList:
    """Raises GapferryError for a file that is no list of sources."""
    result = SourceList()
    result.rows.extend(_read_entries(read_limited(path, MAX_FILE_BYTES), result))
    if len(result.rows) > MAX_SOURCES_A_FILE:
        raise SourceError(
            Message(
                f"The file lists more than {MAX_SOURCES_A_FILE:,} sources. Split it.",
                f"文件中的信息源超过 {MAX_SOURCES_A_FILE:,} 个。请拆分后再导入。",
            )
        )
    return result


def _read_entries(data: bytes, result: SourceList) -> list[ListedSource]:
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise SourceError(
            Message(
                "This is a workbook. In Excel, use Save As and choose CSV, then import that file.",
                "这是工作簿文件。请在 Excel 中用“另存为”选择 CSV，再导入该文件。",
            )
        )
    text = decode_saved(data)
    if not text.lstrip().startswith("<"):
        return list(_csv_entries(read_rows(text), result))
    text = saved_document(data)
    if root_name(text) != "opml":
        raise SourceError(
            Message(
                "This is neither OPML nor CSV. For one feed, use `gapferry agent source add`.",
                "这既不是 OPML 也不是 CSV。如只有一个订阅源，请用 `gapferry agent source add`。",
            )
        )
    if is_cut_short(text):
        result.problems.append(
            Message(
                "The file ends early, so sources may be missing. Export it again.",
                "文件不完整，可能缺少信息源。请重新导出。",
            )
        )
    return [_outline_entry(number, outline) for number, outline in enumerate(read_outlines(text), 1)]


def _outline_entry(number: int, outline: Outline) -> ListedSource:
    url = web_address(outline.url)
    given = {"location": url or "", "name": one_line(outline.title, 120), "category": one_line(outline.category, 200)}
    # Such lists are passed around, so one must not name a file on this machine.
    flaw = None if url else Message("Its xmlUrl is not a web address.", "其 xmlUrl 不是网址。")
    return ListedSource(Message(f"Feed {number}:", f"第 {number} 个订阅源："), given, flaw)


def _key(heading: str) -> str:
    """A heading without its case, spacing, marks, or a remark in brackets."""
    return re.sub(r"\(.*\)|[\W_]", "", unicodedata.normalize("NFKC", heading).lower())


_HEADINGS = {
    **{heading: name for name, headings in _OTHER_HEADINGS.items() for heading in headings.split()},
    **{_key(heading): option.field for option in OPTIONS for heading in (option.name, option.chinese, option.field)},
}


def _csv_entries(rows: list[list[str]], result: SourceList) -> Iterator[ListedSource]:
    start, columns = _columns(rows, result)
    for number, row in enumerate(rows[start:], start + 1):
        given = {name: cell for name, cell in zip(columns, row, strict=False) if name and cell}
        if not given or (start and row == rows[start - 1]):
            continue
        flaw = None
        if keyword := given.pop("keyword", ""):
            # Beside an address, a keyword says what is wanted from that site.
            given = (
                {"any_terms": keyword} | given
                if "location" in given
                else given | {"location": keyword, "kind": "keyword"}
            )
        if "location" not in given:
            flaw = Message("It has no location. Fill that in, or delete the row.", "缺少地址。请填写，或删除该行。")
        elif any(row[len(columns) :]):
            flaw = Message(
                "It has more cells than there are headings. Put quotes around a cell that holds the separator.",
                "单元格数多于标题数。含有分隔符的单元格请加上引号。",
            )
        yield ListedSource(Message(f"Row {number}:", f"第 {number} 行："), given, flaw)


def _columns(rows: list[list[str]], result: SourceList) -> tuple[int, list[str]]:
    """The first row of sources, and each column's field. Without headings: the address, the name, the category."""
    filled = [(index, row) for index, row in enumerate(rows) if row][:MAX_TITLE_ROWS]
    for index, row in filled:
        columns = [_HEADINGS.get(_key(cell), "") for cell in row]
        addresses = [position for position, cell in enumerate(row) if web_address(cell) or is_mailbox(cell)]
        if addresses:
            if index != filled[0][0] and sum(map(bool, filled[0][1])) > 1:
                break
            others = iter(("name", "category"))
            return index, ["location" if at == addresses[0] else next(others, "") for at in range(len(row))][:3]
        if {"location", "keyword"} & set(columns):
            named = list(filter(None, columns))
            if twice := ", ".join(cell for cell, name in zip(row, columns, strict=True) if named.count(name) > 1):
                raise SourceError(
                    Message(
                        f"These columns mean the same: {twice}. Keep one.", f"以下各列含义相同：{twice}。请只保留一列。"
                    )
                )
            if unknown := ", ".join(cell for cell, name in zip(row, columns, strict=True) if cell and not name):
                result.notes.append(Message(f"Columns that were not used: {unknown}.", f"未使用的列：{unknown}。"))
            return index + 1, columns
    raise SourceError(
        Message(
            'No column is headed "location", "url" or "keyword". '
            "For a model, run `gapferry agent source export FILE.csv`.",
            "找不到标题为“地址”“网址”或“关键词”的列。可运行 `gapferry agent source export 文件.csv` 得到样表。",
        )
    )


def as_csv(sources: Sequence[Source]) -> bytes:
    headings = [option.chinese if operator_language() == "zh" else option.name for option in OPTIONS]
    return csv_bytes(
        [headings, *([as_text(getattr(source, option.field)) for option in OPTIONS] for source in sources)]
    )


def fits_opml(source: Source) -> bool:
    return source.kind in WEB_KINDS and is_web_url(source.location)


def as_opml(sources: Sequence[Source]) -> bytes:
    return write_outlines(Outline(source.location, source.name, source.category) for source in sources)
