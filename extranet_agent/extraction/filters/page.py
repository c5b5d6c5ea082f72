"""A page as the models see it: parsed once, rid of redundant tags, and measured only as far as a model asks."""

import copy
import re
from functools import cached_property, lru_cache
from pathlib import Path

from lxml import etree
from lxml.html import HtmlElement

from extranet_agent.extraction.filters.clues import Clue, clues_in
from extranet_agent.extraction.filters.substance import Substance, link_texts, size_of, text_of
from extranet_agent.html.metadata import Metadata, linked_data
from extranet_agent.html.parsing import parse_html
from shared.files import read_limited
from shared.text.decoding import decode_foreign

_REDUNDANT = ("script", "style", "link", "svg", "template", "noscript", "canvas")
_HEADINGS = frozenset({"h1", "h2", "h3"})
_DIGITS = re.compile(r"\d+")
_MAX_NAME_CHARACTERS = 200
_MAX_FILE_BYTES = 32 << 20


def reduce_tags(root: HtmlElement) -> None:
    """Remove what no reader sees. `<tbody>` goes too, since a browser adds it and a plain request does not."""
    etree.strip_elements(root, *_REDUNDANT, with_tail=False)
    etree.strip_tags(root, "tbody")


class Page:
    def __init__(self, root: HtmlElement, url: str = "") -> None:
        """Reduces `root` in place, so whoever needs the whole tree goes first."""
        self.url = url
        self._linked_data = linked_data(root)
        reduce_tags(root)
        self.root = root

    @classmethod
    def from_bytes(cls, data: bytes, url: str = "") -> "Page":
        return cls(parse_html(decode_foreign(data)), url)

    @classmethod
    def from_file(cls, path: Path, url: str = "") -> "Page":
        """Raises InputError."""
        return cls.from_bytes(read_limited(path, _MAX_FILE_BYTES), url)

    def unmeasured(self) -> "Page":
        """The same tree with nothing remembered, for timing one model by itself."""
        fresh = copy.copy(self)
        fresh.__dict__ = {name: vars(self)[name] for name in ("url", "root", "_linked_data")}
        return fresh

    @cached_property
    def text(self) -> str:
        """The title and all that a reader sees, in lower case, with single spaces."""
        return " ".join(text_of(self.root).lower().split())

    @cached_property
    def link_ratio(self) -> float:
        """The share of the body's text that is inside links."""
        body = self.root.find("body")
        return 0.0 if body is None else min(1.0, size_of("".join(link_texts(body))) / max(1, size_of(text_of(body))))

    @cached_property
    def metadata(self) -> Metadata:
        return Metadata(self.root, self._linked_data)

    @cached_property
    def substance(self) -> Substance:
        return Substance(self.root)

    @cached_property
    def clues(self) -> list[Clue]:
        return clues_in(self.url, self.metadata, self.substance)

    @cached_property
    def landmarks(self) -> dict[str, list[HtmlElement]]:
        """Headings, and the elements that the designer named, by names such as "div.title"."""
        found: dict[str, list[HtmlElement]] = {}
        for element in self.root.iter(etree.Element):
            if (name := element.get("class")) is not None:
                key = _landmark(str(element.tag), ".", name[:_MAX_NAME_CHARACTERS])
            elif (name := element.get("id")) is not None:
                key = _landmark(str(element.tag), "#", name[:_MAX_NAME_CHARACTERS])
            elif (key := str(element.tag)) not in _HEADINGS:
                continue
            if key in found:
                found[key].append(element)
            else:
                found[key] = [element]
        return found


@lru_cache(maxsize=8192)
def _landmark(tag: str, sign: str, name: str) -> str:
    """Later classes tend to be states (active, odd), and digits to count rows or articles."""
    words = _DIGITS.sub("", name).split()
    return f"{tag}{sign}{words[0]}" if words else tag
