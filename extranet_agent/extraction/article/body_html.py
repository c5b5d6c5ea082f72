"""The story's lines as plain HTML: paragraphs, headings, lists, quotes, tables, captions and pictures."""

import re
from dataclasses import dataclass
from html import escape
from itertools import groupby, takewhile

from extranet_agent.extraction.article.attachments import lists_attachment, names_file
from extranet_agent.extraction.article.emphasis import PLAIN
from extranet_agent.extraction.article.layout import HEADINGS, Box, Line, Run, is_data_table, visible
from extranet_agent.extraction.article.marks import Gap
from extranet_agent.extraction.article.pictures import is_out_of_reach, picture_address
from extranet_agent.extraction.article.roles import CAPTION
from extranet_agent.html.parsing import MAX_URL_CHARACTERS, absolute, in_charset
from shared.disarm.markup import body_text

MAX_PICTURES = 200

_KEPT = HEADINGS | {"p", "ul", "ol", "li", "dl", "dt", "dd", "blockquote", "pre", "figure", "figcaption"}
_TABLE_PARTS = frozenset({"caption", "thead", "tbody", "tfoot", "tr", "td", "th"})
_HOLDS_TEXT = HEADINGS | {"p", "li", "dt", "dd", "pre", "figcaption", "caption", "td", "th"}
_NUMBERS = {"td": ("colspan", "rowspan"), "th": ("colspan", "rowspan"), "ol": ("start",)}
_ANCHOR = re.compile(r"#\w")
_SPACES = re.compile(r"\s+")


@dataclass(frozen=True)
class Rendered:
    html: str
    text: str
    pictures: tuple[str, ...]
    gaps: frozenset[Gap]
    """The kinds of mark in `html`."""


def render(
    body: Box, lines: list[Line], base: str, encoding: str = "utf-8", most_pictures: int = MAX_PICTURES
) -> Rendered:
    renderer = _Renderer(lines, base, encoding, most_pictures)
    summary = [f"<p>{renderer.inline(line)}</p>" for line in lines if not body.holds(line)]
    html = "".join(summary) + renderer.box(body, in_table=False, in_text=False)
    return Rendered(html, _text(lines), tuple(renderer.pictures), frozenset(renderer.gaps))


def _text(lines: list[Line]) -> str:
    """One line for each paragraph, and for each row of a table."""

    def row_or_line(line: Line) -> Box | Line:
        cell = line.box if line.box.tag in ("td", "th") else line.box.parent
        if cell is None or cell.tag not in ("td", "th") or cell.parent is None:
            return line
        table = next((box for box in cell.lineage() if box.tag == "table"), cell)
        return cell.parent if is_data_table(table) else line

    worded = (line for line in lines if line.size or _is_cut(line))
    return "\n".join("\t".join(map(_words, row)) for _, row in groupby(worded, row_or_line))


def _is_cut(line: Line) -> bool:
    return any(run.mark and run.mark.gap is Gap.PAST_LIMIT for run in line.runs)


def _words(line: Line) -> str:
    if not line.size:
        return Gap.PAST_LIMIT.text
    if len(line.runs) > 1 and any("sup" in run.emphasis or "sub" in run.emphasis for run in line.runs):
        styled = groupby(line.runs, lambda run: tuple(tag for tag in run.emphasis if tag in ("sup", "sub")))
        pieces = (_emphasised(escape(visible("".join(run.text for run in runs))), tags) for tags, runs in styled)
        return " ".join(body_text("".join(pieces)).split())
    return line.text


class _Renderer:
    def __init__(self, lines: list[Line], base: str, encoding: str, most_pictures: int) -> None:
        self.base, self.encoding, self.most_pictures = base, encoding, most_pictures
        self.gaps: set[Gap] = set()
        self.under_label = False
        self.pictures: dict[str, None] = {}
        self.own_lines: dict[Box, list[Line]] = {}
        for line in lines:
            self.own_lines.setdefault(line.box, []).append(line)
        self.filled: set[Box] = set()
        for box in self.own_lines:
            self.filled.update(takewhile(lambda outer: outer not in self.filled, box.lineage()))

    def box(self, box: Box, *, in_table: bool, in_text: bool) -> str:
        """`in_text` says that the element around this one takes bare text, as a cell or a list item does."""
        # An empty cell keeps the columns after it in their places.
        if box not in self.filled and not (in_table and box.tag in _TABLE_PARTS):
            return ""
        in_table = is_data_table(box) if box.tag == "table" else in_table
        tag = self._tag(box, in_table, in_text)
        in_text = tag in _HOLDS_TEXT if tag else in_text
        parts: list[tuple[int, int, Line | Box]] = [(child.start, 0, child) for child in box.children]
        parts += [(line.number, 1, line) for line in self.own_lines.get(box, ())]
        pieces: list[str] = []
        for _, _, part in sorted(parts, key=lambda part: part[:2]):
            if isinstance(part, Box):
                piece = self.box(part, in_table=in_table, in_text=in_text)
            elif (piece := self.inline(part)) and not in_text:
                piece = f"<p>{piece}</p>"
            if piece:
                if in_text and pieces and not _BLOCK_END.search(pieces[-1][-14:]) and not _BLOCK_START.match(piece):
                    pieces.append("<br>")
                pieces.append(piece)
        inner = "".join(pieces)
        if not tag or not (inner or tag in ("td", "th")) or (tag == "table" and not box.size and "<img" not in inner):
            return "" if tag else inner
        numbers = ((name, box.element.get(name, "").strip()) for name in _NUMBERS.get(tag, ()))
        attributes = "".join(f' {name}="{value}"' for name, value in numbers if value.isdecimal())
        return f"<{tag}{attributes}>{inner}</{tag}>"

    def _tag(self, box: Box, in_table: bool, in_text: bool) -> str:
        if box.tag == "table" or box.tag in _TABLE_PARTS:
            return box.tag if in_table else ""
        if box.tag == "p" and (in_text or box.children):
            return ""
        if box.tag in HEADINGS and box.prose and self._is_set_plain(box):
            return "" if in_text or box.children else "p"
        if box.tag in _KEPT:
            return "h2" if box.tag == "h1" else box.tag
        is_caption = box.role & CAPTION and box.size and not in_text and box.element.find(".//img") is None
        return "figcaption" if is_caption else ""

    def _is_set_plain(self, heading: Box) -> bool:
        """Editors leave whole paragraphs in a heading's tags, and undo its look by a style."""
        runs = [run for line in self.own_lines.get(heading, ()) for run in line.runs if run.text.strip()]
        return bool(runs) and all(PLAIN in run.emphasis for run in runs)

    def inline(self, line: Line) -> str:
        pieces = []
        self.under_label = lists_attachment(line) or (self.under_label and line.linked > line.size / 2)
        for link, runs in groupby(line.runs, lambda run: run.link):
            styled = groupby(runs, lambda run: run.emphasis)
            inner = "".join(_emphasised("".join(map(self._run, same)), emphasis) for emphasis, same in styled)
            reference = link.get("href", "") if link is not None else ""
            address = absolute(self.base, reference) if inner.strip() and not reference.startswith("#") else ""
            pieces.append(f'<a href="{escape(in_charset(address, self.encoding))}">{inner}</a>' if address else inner)
            if link is not None and not address and not link.get("href", "").startswith("mailto:"):
                is_file = names_file(f"{body_text(inner)} {reference[:MAX_URL_CHARACTERS]}") or self.under_label
                pieces.append(self._marked(Gap.FILE) if is_file and not _ANCHOR.match(reference) else "")
        html = "".join(pieces)
        preformatted = any(box.tag == "pre" for box in line.box.lineage())
        return html.strip("\n") if preformatted else _SPACES.sub(" ", html).strip()

    def _run(self, run: Run) -> str:
        if run.mark:
            return self._marked(run.mark.gap, absolute(self.base, run.mark.reference), run.mark.words)
        if run.picture is None:
            return escape(visible(run.text), quote=False)
        address = in_charset(picture_address(run.picture, self.base), self.encoding)
        described = visible(run.picture.get("alt", "")[:300])
        if address in self.pictures or not (address or is_out_of_reach(run.picture)):
            return ""
        if not address or len(self.pictures) >= self.most_pictures:
            return self._marked(Gap.PICTURE, absolute(self.base, address) if run.link is None else "", described)
        self.pictures[address] = None
        return f'<img src="{escape(address)}" alt="{escape(described)}">'

    def _marked(self, gap: Gap, address: str = "", words: str = "") -> str:
        self.gaps.add(gap)
        return f" {gap.markup(in_charset(address, self.encoding), visible(words))} "


_BLOCK_NAMES = "(?:h[2-6]|[uod]l|li|d[td]|blockquote|pre|figure|figcaption|table|p)"
_BLOCK_START = re.compile(rf"<{_BLOCK_NAMES}[ >]")
_BLOCK_END = re.compile(rf"</{_BLOCK_NAMES}>$")


def _emphasised(html: str, emphasis: tuple[str, ...]) -> str:
    for tag in emphasis if html.strip() else ():
        html = html if tag == PLAIN else f"<{tag}>{html}</{tag}>"
    return html
