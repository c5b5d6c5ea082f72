"""A page as it stood at one moment. All reading is done here, so reading never needs a browser or a replay."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import cast

from lxml import etree
from lxml.html import HtmlElement, html_parser

from extranet_agent.html.parsing import absolute
from extranet_agent.scripts import xpaths
from shared.text.xml import xml_text

Entry = tuple[int, str] | tuple[int, str, dict[str, str], int, int]
"""In document order: (parent's index, text), or (parent's index, tag, attributes, number, signature)."""

_NAME = re.compile(r"[a-z_][a-z0-9_.-]*")
_UNSEEN = frozenset(("script", "style", "noscript", "template"))
_BLOCK_NAMES = "article br dd div dt h1 h2 h3 h4 h5 h6 li ol option p section table td th tr ul"
_BLOCKS = frozenset(_BLOCK_NAMES.split())


class Tree:
    """A document's elements, each known by its index among the entries."""

    def __init__(self, entries: Sequence[Entry], *, with_tbody: bool) -> None:
        self.root: HtmlElement = html_parser.makeelement("html")
        self.elements: dict[int, HtmlElement] = {0: self.root}
        self.indexes: dict[HtmlElement, int] = {self.root: 0}
        for index, entry in enumerate(entries):
            parent = self.elements.get(entry[0], self.root)
            if len(entry) == 2:
                _append_text(parent, xml_text(entry[1]))
            elif entry[1] == "tbody" and not with_tbody:
                self.elements[index] = parent
            else:
                element = (
                    etree.SubElement(parent, entry[1] if _NAME.fullmatch(entry[1]) else "span") if index else parent
                )
                element.attrib.update(
                    {name: xml_text(text) for name, text in entry[2].items() if _NAME.fullmatch(name)}
                )
                self.elements[index], self.indexes[element] = element, index


def _append_text(parent: HtmlElement, text: str) -> None:
    last = next(parent.iterchildren(reversed=True), None)
    if last is None:
        parent.text = (parent.text or "") + text
    else:
        last.tail = (last.tail or "") + text


def text_of(element: HtmlElement) -> str:
    """On one line, with a space wherever a block or cell ends."""
    if element.tag == "input":
        return element.get("value", "")
    return " ".join("".join(_pieces(element)).split())


def _pieces(element: HtmlElement) -> Iterator[str]:
    yield element.text or ""
    for child in element:
        gap = " " if child.tag in _BLOCKS else ""
        yield gap
        if child.tag not in _UNSEEN:
            yield from _pieces(child)
        yield gap + (child.tail or "")


@dataclass(frozen=True, eq=False)
class Document:
    """One frame's."""

    frame: int
    name: str
    url: str
    base: str
    born: str
    """The trail on which it was loaded. While this stays the same, so does each element's number."""
    entries: Sequence[Entry]

    @cached_property
    def plain(self) -> Tree:
        """Without the tbody that browsers insert."""
        return Tree(self.entries, with_tbody=False)

    @cached_property
    def full(self) -> Tree:
        return Tree(self.entries, with_tbody=True) if self._has_tbody else self.plain

    @cached_property
    def _has_tbody(self) -> bool:
        return any(len(entry) > 2 and entry[1] == "tbody" for entry in self.entries)

    @cached_property
    def numbered(self) -> dict[int, int]:
        return {entry[3]: index for index, entry in enumerate(self.entries) if len(entry) == 5}

    def select(self, xpath: str, index: int = 0) -> list["Found"]:
        """Raises StepFailed for a bad XPath."""
        if not xpaths.names_tbody(xpath):
            on_tbody = self.entries[index][1] == "tbody"
            # A * may stand for the tbody.
            if not on_tbody and ((found := self._select(self.plain, xpath, index)) or "*" not in xpath):
                return found
        return self._select(self.full, xpath, index)

    def _select(self, tree: Tree, xpath: str, index: int) -> list["Found"]:
        try:
            result = xpaths.compiled(xpath)(tree.elements[index])
        except etree.XPathError as error:
            raise xpaths.invalid(xpath) from error
        if isinstance(result, bool | float):
            return [Found(str(result).lower().removesuffix(".0"))]
        if isinstance(result, str):
            return [Found(result.strip(), Node(self, index))] if result.strip() else []
        found = []
        for each in result:
            if isinstance(each, HtmlElement):
                found.append(Found(text_of(each), Node(self, tree.indexes[each]), is_element=True))
            elif isinstance(each, etree._ElementUnicodeResult) and (each.is_attribute or each.strip()):
                owner = tree.indexes[cast(HtmlElement, each.getparent())]
                text = each.strip() if each.is_attribute else " ".join(each.split())
                found.append(Found(text, Node(self, self.entries[owner][0] if each.is_tail else owner)))
        return found


@dataclass(frozen=True)
class Node:
    document: Document
    index: int

    @property
    def element(self) -> HtmlElement:
        return self.document.full.elements[self.index]

    @property
    def identity(self) -> tuple[int, int]:
        """Its number and signature, by which the browser finds it."""
        entry = self.document.entries[self.index]
        assert len(entry) == 5
        return entry[3], entry[4]

    def lineage(self) -> list["Node"]:
        """From the root down to itself."""
        indexes = self.document.full.indexes
        return [*(Node(self.document, indexes[above]) for above in list(self.element.iterancestors())[::-1]), self]


@dataclass(frozen=True)
class Found:
    """An element, or a string with the element that it came from."""

    text: str
    node: Node | None = None
    is_element: bool = False

    @property
    def address(self) -> str:
        """As the page writes it. An element's is that of the link which it is, lies in or holds."""
        if not (self.node and self.is_element):
            return self.text
        element = self.node.element
        links = (element, *element.iterancestors("a"), *element.iterdescendants("a"))
        return next((link.get("href", "").strip() for link in links if link.get("href")), element.get("src", ""))

    @property
    def link(self) -> str:
        """The whole web address that it leads to, or nothing."""
        address = self.address
        if self.node and not self.is_element and address not in map(str.strip, self.node.element.attrib.values()):
            address = address if "://" in address else ""
        if not address or address == "#":
            return ""
        return absolute(self.node.document.base if self.node else "", address)


@dataclass(frozen=True)
class Download:
    url: str
    name: str
    content_type: str
    data: bytes = field(repr=False)


@dataclass(frozen=True, eq=False)
class Snapshot:
    documents: Sequence[Document]
    """The window's own, then its frames'."""
    download: Download | None = None

    @property
    def url(self) -> str:
        return self.documents[0].url

    def select(self, xpath: str, frame: str = "") -> list[Found]:
        """From the first document that has a match. `frame` is a frame's name, or a part of its address."""
        documents = self.documents
        if frame:
            documents = [each for each in documents[1:] if each.name == frame] or [
                each for each in documents[1:] if frame in each.url
            ]
        return next(filter(None, (document.select(xpath) for document in documents)), [])

    def same(self, node: Node) -> Node | None:
        """An element that was found earlier, as it is now; or None if it is no longer here."""
        if node.document in self.documents:
            return node
        for document in self.documents:
            if (document.born, document.frame) == (node.document.born, node.document.frame):
                index = document.numbered.get(node.identity[0])
                return None if index is None else Node(document, index)
        return None

    @cached_property
    def content_hash(self) -> bytes:
        """Of what a reader sees: the words and the pictures."""
        roots = [document.plain.root for document in self.documents]
        seen = [*map(text_of, roots), *(picture.get("src", "") for root in roots for picture in root.iter("img"))]
        return hashlib.sha256("\n".join(seen).encode() + (self.download.data if self.download else b"")).digest()
