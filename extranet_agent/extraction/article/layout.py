"""A page as a reader sees it: lines of text, in nested boxes. One pass over the tree builds it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from lxml import etree
from lxml.html import HtmlElement

from extranet_agent.extraction.article.roles import BODY, CAPTION, FURNITURE, HIDDEN, role_of

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
_BLOCKS = HEADINGS | {
    "address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details", "dialog", "div", "dl",
    "dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hgroup", "hr", "li", "main", "menu", "nav",
    "noscript", "ol", "p", "pre", "section", "summary", "table", "tbody", "td", "tfoot", "th", "thead", "tr", "ul",
}  # fmt: skip
_UNSEEN = {
    "annotation", "iframe", "input", "link", "meta", "noembed", "noframes", "option", "rp", "rt", "script", "style",
    "template", "textarea", "title",
}  # fmt: skip
_WIDGETS = {"audio", "button", "canvas", "datalist", "map", "object", "select", "svg", "video"}
_EMPHASIS = {"b": "strong", "i": "em", "strike": "s", "del": "s"} | {
    tag: tag for tag in ("strong", "em", "u", "s", "sub", "sup", "code")
}
_INVISIBLE = re.compile("[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\u00ad\u200b\u202a-\u202e\u2060\ufeff\ufffd-\uffff]")
_SENTENCE_MARK = re.compile(r"[，。！？；、]|[,.!?;][\"”’')]?(?:\s|$|[^\x00-\x7f])")
_MAX_DEPTH = 150


class Run(NamedTuple):
    """A stretch of text in one style, or a picture."""

    text: str
    emphasis: tuple[str, ...]
    link: HtmlElement | None
    picture: HtmlElement | None = None


@dataclass(slots=True, eq=False)
class Box:
    """A block element. It holds `lines[start:end]` of its layout."""

    element: HtmlElement
    tag: str
    role: int
    parent: "Box | None"
    start: int
    end: int = 0
    children: list["Box"] = field(default_factory=list)
    size: int = 0
    linked: int = 0
    prose: int = 0
    tabular: bool | None = None

    def lineage(self) -> Iterator["Box"]:
        box: Box | None = self
        while box is not None:
            yield box
            box = box.parent

    def holds(self, line: "Line | None") -> bool:
        return line is not None and self.start <= line.number < self.end


@dataclass(slots=True, eq=False)
class Line:
    """A paragraph, or the part of one between line breaks. A line of pictures has no text."""

    number: int
    box: Box
    runs: list[Run]
    text: str
    size: int
    """Bytes of UTF-8, by which a Chinese character weighs as much as three letters: about what it says."""
    linked: int
    prose: int
    """The size outside links, if the line reads as sentences."""

    def nearby_role(self) -> int:
        """The roles of the line's box and of the two around it."""
        role = 0
        for box in islice(self.box.lineage(), 3):
            role |= box.role
        return role


@dataclass(frozen=True)
class Layout:
    lines: list[Line]
    boxes: list[Box]
    """Parents come before their children."""


def lay_out(root: HtmlElement) -> Layout:
    return _Walker(root).walk()


class _Walker:
    def __init__(self, root: HtmlElement) -> None:
        self.box = Box(root, "html", 0, None, 0)
        self.layout = Layout([], [self.box])
        self.runs: list[Run] = []
        self.emphasis: tuple[str, ...] = ()
        self.link: HtmlElement | None = None
        self.depth = 0
        self.preformatted = 0

    def walk(self) -> Layout:
        outer: list[tuple[tuple[str, ...], HtmlElement | None]] = []
        events = etree.iterwalk(self.box.element, events=("start", "end"))
        for event, element in events:
            if event == "start":
                outer.append((self.emphasis, self.link))
                if self._enter(element):
                    text = element.text
                else:
                    events.skip_subtree()
                    continue
            else:
                if element is self.box.element:
                    self._close()
                self.emphasis, self.link = outer.pop()
                text = element.tail
            if text and (self.runs or not text.isspace()):
                self.runs.append(Run(text, self.emphasis, self.link))
        return self.layout

    def _enter(self, element: HtmlElement) -> bool:
        tag = element.tag
        if tag in _UNSEEN or not isinstance(tag, str):
            return False
        # A folding section's heading is often a button.
        is_widget = tag in _WIDGETS and not (tag == "button" and self.box.tag in HEADINGS)
        if is_widget and not (next(element.iter("p", "br"), None) is not None and _is_left_open(element)):
            return False
        if tag == "br":
            self._end_line()
            return True
        role = role_of(element, tag) if tag not in ("body", "html") else 0
        if tag in ("img", "amp-img"):
            if not role & HIDDEN:
                self.runs.append(Run("", (), self.link, element))
            return False
        if tag == "a":
            leads_somewhere = element.get("href") is not None or element.get("onclick")
            if leads_somewhere and (self.link is not None or not _is_left_open(element)):
                self.link = element
        elif tag in _EMPHASIS and _EMPHASIS[tag] not in self.emphasis:
            self.emphasis += (_EMPHASIS[tag],)
        if tag in _BLOCKS or (tag != "html" and self._acts_as_block(element, role)):
            self._open(element, tag, role)
            return True
        return not role & HIDDEN

    def _acts_as_block(self, element: HtmlElement, role: int) -> bool:
        if role & (BODY | CAPTION) or (role & FURNITURE and self.box.tag != "p" and not self.runs):
            return True
        return len(element) > 0 and any(child.tag in _BLOCKS for child in element)

    def _open(self, element: HtmlElement, tag: str, role: int) -> None:
        self._end_line()
        if self.depth < _MAX_DEPTH:
            self.depth += 1
            self.preformatted += tag == "pre"
            box = Box(element, tag, role, self.box, len(self.layout.lines))
            self.box.children.append(box)
            self.layout.boxes.append(box)
            self.box = box

    def _close(self) -> None:
        self._end_line()
        box = self.box
        box.end = len(self.layout.lines)
        if box.parent is not None:
            self.depth -= 1
            self.preformatted -= box.tag == "pre"
            self.box = box.parent
            self.box.size += box.size
            self.box.linked += box.linked
            self.box.prose += box.prose

    def _end_line(self) -> None:
        runs = self.runs
        if not runs:
            return
        self.runs = []
        raw = visible("".join([run.text for run in runs]))
        text = raw.strip("\n").rstrip() if self.preformatted else " ".join(raw.split())
        if not text and all(run.picture is None for run in runs):
            return
        size = len(text.encode())
        linked = min(size, sum(len(" ".join(run.text.split()).encode()) for run in runs if run.link is not None))
        reads = size - linked >= 40 and linked < 0.6 * size and (size > 200 or _SENTENCE_MARK.search(text))
        line = Line(len(self.layout.lines), self.box, runs, text, size, linked, size - linked if reads else 0)
        self.layout.lines.append(line)
        self.box.size += size
        self.box.linked += linked
        self.box.prose += line.prose


def _is_left_open(element: HtmlElement) -> bool:
    """A link, button or player that was never closed swallows the paragraphs after it."""
    size = breaks = 0
    for count, inner in enumerate(element.iter() if len(element) else ()):
        text = (inner.text or "") + ("" if inner is element else inner.tail or "")
        size += len("".join(text[:100_000].split()).encode())
        breaks += inner.tag == "br" or inner.tag in _BLOCKS
        if size > 900 or breaks > 60 or count > 300:
            return True
    return False


def is_data_table(box: Box) -> bool:
    """Whether a table holds rows and columns of data. Older sites lay whole pages out with tables."""
    if box.tag != "table":
        return False
    if box.tabular is None:
        rows = [row for child in box.children for row in ([child] if child.tag == "tr" else child.children)]
        cells = [cell for row in rows for cell in row.children]
        box.tabular = (
            len(cells) > len(rows)
            and box.linked <= 0.7 * box.size
            and box.element.find(".//table") is None
            and (
                any(cell.tag == "th" for cell in cells)
                or (len(rows) > 1 and max(cell.size for cell in cells) <= max(300, 0.6 * box.size))
            )
        )
    return box.tabular


def visible(text: str) -> str:
    return _INVISIBLE.sub("", text)
