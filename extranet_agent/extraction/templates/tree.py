"""A page as a token tree: start tags and texts, with all that cannot hold a field left out."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice

from lxml.html import HtmlElement

from extranet_agent.extraction.templates.tokens import squeeze, width
from extranet_agent.html.regions import UNSEEN_TAGS, is_marginal

TEXT = "#text"
Sizes = Mapping[HtmlElement, str]
"""Each element's "WIDTHxHEIGHT", as a browser laid it out."""
MAX_DEPTH = 60
MAX_NODES = 40_000

_ATTRIBUTES = ("itemprop", "name", "property", "rel", "align", "valign", "width", "colspan", "color", "size", "bgcolor")
_SERIAL = re.compile(r"\d{3,}")
_MAX_MARK_CHARACTERS = 40
_HEADLINE_WIDTH = 30
_META = re.compile(
    r"(?:og:|dc\.|citation_|article:)?(?:article)?(?:title|author|keywords|description|pub(?:lish)?_?date"
    r"|published_time|(?:content)?source|columnname)",
    re.IGNORECASE,
)


@dataclass(eq=False, slots=True)
class Node:
    tag: str
    parent: "Node | None" = None
    marks: tuple[str, ...] = ()
    """Classes as ".name", the id as "#name", other attributes as "@name=value"."""
    size: str = ""
    children: list["Node"] = field(default_factory=list)
    text: str = ""
    marginal: bool = False
    linked: bool = False
    label: str = ""
    """What this text is, or is the value of. For an element: the one label that all its text falls under."""
    fixed: bool = False
    """The text belongs to the template: a label, or words that most pages share."""
    names: bool = False
    """The text is a label."""
    implied: bool = False
    """Its label has no colon and no cell of its own: it may be only the heading of a box."""
    features: frozenset[str] = frozenset()

    def texts(self) -> Iterator["Node"]:
        waiting = [self]
        while waiting:
            node = waiting.pop()
            if node.tag == TEXT:
                yield node
            waiting.extend(reversed(node.children))

    def ancestors(self) -> Iterator["Node"]:
        """Nearest first."""
        node = self.parent
        while node is not None:
            yield node
            node = node.parent

    def lies_in(self, other: "Node | None") -> bool:
        return any(node is other for node in self.ancestors())

    def place(self, levels: int = 3) -> str:
        """The end of the node's path, such as "tr/td/b"."""
        tags = [node.tag for node in islice(self.ancestors(), levels)]
        return "/".join(reversed(tags))

    def landmark(self) -> str:
        """The nearest three tags with their attributes, which stay when the page round them is nested otherwise."""
        near = list(islice(self.ancestors(), 3))
        return "/".join(node.tag + "".join(node.marks) for node in reversed(near))

    def within(self, *tags: str) -> bool:
        return any(node.tag in tags for node in self.ancestors())


def build_tree(root: HtmlElement, sizes: Sizes | None = None) -> Node:
    """Elements beyond MAX_NODES are left out, and below MAX_DEPTH only the text is kept."""
    tree = Node("html")
    waiting, room = [(root, tree, 0)], MAX_NODES
    margins: list[Node] = []
    while waiting:
        element, node, depth = waiting.pop()
        if depth >= MAX_DEPTH:
            _add_text(node, " ".join(element.itertext()))
            continue
        _add_text(node, element.get("content") if element.tag == "meta" else element.text)
        below = []
        for child in element:
            if room > 0 and _is_shown(child):
                room -= 1
                branch = Node(str(child.tag), node, _marks(child), sizes.get(child, "") if sizes else "")
                branch.linked = node.linked or (child.tag == "a" and child.get("href") is not None)
                node.children.append(branch)
                below.append((child, branch, depth + 1))
                if is_marginal(child):
                    margins.append(branch)
            _add_text(node, child.tail)
        waiting.extend(reversed(below))
    _weigh(tree, margins)
    _mark_margins(tree, margins)
    return tree


def _is_shown(element: HtmlElement) -> bool:
    if element.tag == "meta":
        return bool(_META.fullmatch(element.get("name") or element.get("property") or ""))
    return isinstance(element.tag, str) and element.tag not in UNSEEN_TAGS and element.tag not in ("input", "noscript")


def _add_text(node: Node, text: str | None) -> None:
    if text and (text := squeeze(text)):
        node.children.append(Node(TEXT, node, text=text, linked=node.linked))


def _marks(element: HtmlElement) -> tuple[str, ...]:
    if not element.attrib:
        return ()
    marks = [f".{name}" for name in element.get("class", "").split()[:4]]
    if name := element.get("id"):
        marks.append(f"#{name}")
    marks = [_SERIAL.sub("0", mark) for mark in marks]
    marks += [f"@{name}={value}" for name in _ATTRIBUTES if (value := element.get(name))]
    return tuple(mark[:_MAX_MARK_CHARACTERS] for mark in marks)


def _weigh(node: Node, margins: list[Node]) -> tuple[int, int, int]:
    """(plain width, linked width, linked headlines). A block of little but headlines is a list of other pages."""
    if node.tag == TEXT:
        size = width(node.text)
        return (0, size, size >= _HEADLINE_WIDTH) if node.linked else (size, 0, 0)
    plain = linked = headlines = 0
    for child in node.children:
        more_plain, more_linked, more_headlines = _weigh(child, margins)
        plain, linked, headlines = plain + more_plain, linked + more_linked, headlines + more_headlines
    if headlines >= 3 and linked > 3 * plain:
        margins.append(node)
        return 0, 0, 0
    return plain, linked, headlines


def _mark_margins(tree: Node, margins: list[Node]) -> None:
    """Believe the markup, unless the region holds the headline or most of the page's own words."""
    total = sum(len(text.text) * (0.3 if text.linked else 1) for text in tree.texts())
    for region in margins:
        texts = list(region.texts())
        if not texts or texts[0].marginal:
            continue
        size = sum(len(text.text) * (0.3 if text.linked else 1) for text in texts)
        if 2 * size < total and not any(not text.linked and "h1" in text.place() for text in texts):
            for text in texts:
                text.marginal = True
