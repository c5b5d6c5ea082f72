"""Tells designs apart before any template is learned, by the outlines of their pages."""

from collections.abc import Iterable
from math import sqrt

from lxml.html import HtmlElement

from extranet_agent.extraction.templates.tree import TEXT, Node, build_tree

_SAME_DESIGN = 0.6
# What an editor types into an article varies from page to page, whatever the design.
_TYPED = frozenset({TEXT, "p", "span", "font", "b", "strong", "em", "u", "br", "img", "o:p"})


def largest_family(pages: Iterable[HtmlElement]) -> list[int]:
    """The indexes of the most pages that resemble one of them."""
    outlines = [_outline(build_tree(page)) for page in pages]
    families = (
        [
            index
            for index, other in enumerate(outlines)
            if len(one & other) >= _SAME_DESIGN * sqrt(len(one) * len(other))
        ]
        for one in outlines
    )
    return max(families, key=len, default=[])


def _outline(node: Node) -> set[str]:
    """Every element with its parent, and their classes."""
    found = set()
    for child in node.children:
        if child.tag not in _TYPED:
            found.add(f"{node.tag}{node.marks[:1]}>{child.tag}{child.marks[:1]}")
        found |= _outline(child)
    return found
