"""A page as a reader sees it: lines of text, in nested boxes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from lxml.html import HtmlElement

from extranet_agent.extraction.article.marks import Mark

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
_INVISIBLE = re.compile("[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\u00ad\u200b\u202a-\u202e\u2060\ufeff\ufffd-\uffff]")


@dataclass(slots=True)
class Run:
    """A stretch of text in one style, a picture, or a mark for what cannot be carried."""

    text: str
    emphasis: tuple[str, ...]
    link: HtmlElement | None
    picture: HtmlElement | None = None
    mark: Mark | None = None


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

    def nearby_role(self) -> int:
        """Its own roles, and those of the two boxes around it."""
        parent = self.parent or self
        return self.role | parent.role | (parent.parent or parent).role

    def holds(self, line: "Line | None") -> bool:
        return line is not None and self.start <= line.number < self.end


@dataclass(slots=True, eq=False)
class Line:
    """A paragraph, or the part of one between line breaks. A line of pictures or marks has no text."""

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
        return self.box.nearby_role()


@dataclass(frozen=True)
class Layout:
    lines: list[Line]
    boxes: list[Box]
    """Parents come before their children."""

    def close(self) -> None:
        """Without its cycles it is freed at once, with its page, and the next page reuses the memory."""
        for box in self.boxes:
            box.children.clear()


def is_data_table(box: Box) -> bool:
    """Whether a table holds rows and columns of data. Older sites lay whole pages out with tables."""
    if box.tag != "table":
        return False
    if box.tabular is None:
        rows = [row for child in box.children for row in ([child] if child.tag == "tr" else child.children)]
        cells = [cell for row in rows for cell in row.children]
        box.tabular = (
            len(cells) > len(rows)
            and (box.linked <= 0.7 * box.size or (len(rows) > 1 and all(cell.tag == "th" for cell in rows[0].children)))
            and box.element.find(".//table") is None
            and (
                any(cell.tag == "th" for cell in cells)
                or (len(rows) > 1 and max(cell.size for cell in cells) <= max(300, 0.6 * box.size))
            )
        )
    return box.tabular


def in_data_table(line: Line) -> bool:
    return any(is_data_table(box) for box in islice(line.box.lineage(), 6))


def visible(text: str) -> str:
    return _INVISIBLE.sub("", text)
