"""Where a list's links stand in the markup, so that the list is known again on its next page and at the next poll.

A shape reads "div.main/ul.news > li/a": the end of the path to what holds the list, then the tags down to a link.
"""

from collections.abc import Collection, Sequence

from extranet_agent.extraction.templates.anchors import Box, Link

_HOLDER_LEVELS = 2
MAX_SHAPES = 10


def shapes_of(links: Sequence[Link]) -> tuple[str, ...]:
    holder = links[0].box.common(links[-1].box)
    return tuple(dict.fromkeys(_shape(link.box, link.box.depth - holder.depth) for link in links))[:MAX_SHAPES]


def shaped_like(links: Sequence[Link], shapes: Collection[str]) -> list[Link]:
    depths = set(map(depth_of, shapes))
    return [link for link in links if any(_shape(link.box, depth) in shapes for depth in depths)]


def depth_of(shape: str) -> int:
    """How far below the list's holder its links are."""
    return shape.rpartition(" > ")[2].count("/") + 1


def _shape(box: Box, depth: int) -> str:
    above = (_named(box.above(depth + level)) for level in reversed(range(_HOLDER_LEVELS)))
    below = (str(box.above(level).element.tag) for level in reversed(range(depth)))
    return f"{'/'.join(above)} > {'/'.join(below)}"


def _named(box: Box) -> str:
    # The classes of <body> often name the page.
    return str(box.element.tag) + (f".{box.style}" if box.style and box.depth > 1 else "")
