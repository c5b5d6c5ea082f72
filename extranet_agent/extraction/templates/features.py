"""What token trees are compared by: tags, attributes, sizes and kinds of text."""

from extranet_agent.extraction.templates.tokens import kind_of
from extranet_agent.extraction.templates.tree import TEXT, Node

OWN = "^"
"""Marks a feature of a tree's root, which counts apart from the same feature further down."""
LABEL = "label="
# A tree is known by how it begins. Without a limit, the work would grow with a page's size times its depth.
MAX_FEATURES = 40


def add_features(node: Node) -> list[str]:
    """Give every node under `node` its features, and each element its label. Returns those that its parent inherits."""
    own = [node.tag, *(node.tag + mark for mark in node.marks)]
    inner: dict[str, None] = {}
    if node.tag == TEXT:
        if node.label:
            own.append(f"{LABEL}{node.label}" if node.names else f"value={node.label}")
        own.append(f"says={node.text}" if node.fixed else f"kind={kind_of(node.text)}")
    for child in node.children:
        inherited = add_features(child)
        if len(inner) < MAX_FEATURES:
            inner.update(dict.fromkeys([f"{node.tag}>{child.tag}", *inherited[1 : MAX_FEATURES // 2]]))
    labels = {child.label for child in node.children if child.label or child.children}
    if len(labels) == 1:
        node.label = labels.pop()
    kept = list(inner)[:MAX_FEATURES]
    node.features = frozenset([*(OWN + feature for feature in own), *kept])
    return own + kept


def size_features(node: Node) -> frozenset[str]:
    """The width and height of a tree's root, if a browser laid it out.

    They help to form the forests and are no part of the template, so that matching needs no browser.
    """
    across, _, down = node.size.partition("x")
    return frozenset((f"width={across}", f"height={down}") if node.size else ())


def labels_clash(one: str, other: str) -> bool:
    return bool(one and other and one != other)
