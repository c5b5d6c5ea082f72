"""The words of one Word paragraph, with the emphasis that they have in the article."""

import re
from dataclasses import dataclass, field
from itertools import groupby
from operator import itemgetter

from docx.text.paragraph import Paragraph
from lxml import etree

_SPACES = re.compile(r"[ \t\r\n]+")
_FONT_SWITCHES = {
    **dict.fromkeys(("b", "strong", "th"), "bold"),
    **dict.fromkeys(("i", "em"), "italic"),
    **dict.fromkeys(("u", "ins"), "underline"),
    **dict.fromkeys(("s", "del"), "strike"),
    "sub": "subscript",
    "sup": "superscript",
}
_APART = {"p", "div", "br", "li", "td", "th"}


@dataclass
class WordLine:
    pieces: list[tuple[str, frozenset[str]]] = field(default_factory=list)
    """Each text with the switches of its font that are on."""

    @classmethod
    def plain(cls, text: str) -> "WordLine":
        return cls([(text, frozenset())])

    @classmethod
    def of(cls, root: etree._Element) -> "WordLine":
        """All that an element holds, as one line."""
        line = cls()
        for event, element in etree.iterwalk(root, ("start", "end")):
            if element.tag in _APART:
                line.add(" ", element)
            if event == "start":
                line.add(element.text, element)
            elif element is not root:
                line.add(element.tail, element.getparent())
        return line

    def add(self, text: str | None, within: etree._Element | None) -> None:
        """White space collapses as it does on a page."""
        text = _SPACES.sub(" ", text or "")
        if not self.pieces:
            text = text.lstrip()
        elif self.pieces[-1][0].endswith(" "):
            text = text.lstrip(" ")
        if text:
            tags = () if within is None else (element.tag for element in (within, *within.iterancestors()))
            self.pieces.append((text, frozenset(_FONT_SWITCHES[tag] for tag in tags if tag in _FONT_SWITCHES)))

    @property
    def text(self) -> str:
        return "".join(text for text, _ in self.pieces).rstrip()

    def write(self, paragraph: Paragraph) -> None:
        left = len(self.text)
        for switches, pieces in groupby(self.pieces, itemgetter(1)):
            if text := "".join(text for text, _ in pieces)[:left]:
                left -= len(text)
                font = paragraph.add_run(text).font
                for switch in sorted(switches):
                    setattr(font, switch, True)
