"""Candidates for a page's list: groups of links that one piece of its template may have generated."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator

from extranet_agent.extraction.templates.anchors import Box, Link

_DIGITS = re.compile(r"\d+")
_MAX_GROUPS_A_PATH = 150

Group = list[Link]


def link_groups(links: list[Link]) -> Iterator[Group]:
    """Groups of every grain: by path, then also by style, by place in the parent, by address and by region."""
    seen: set[tuple[Link, ...]] = set()
    classed = [link for link in links if link.box.style or link.box.above(1).style]
    for group in (*_split(links, lambda link: link.box.path), *_split(classed, lambda link: _styles(link.box, 4))):
        found = [group]
        for split in (_by_style, _by_rank, _by_address, _by_region):
            parts = (part for whole in found if len(whole) > 2 for part in split(whole) if len(part) > 1)
            found = list({tuple(part): part for part in (*found, *parts)}.values())[:_MAX_GROUPS_A_PATH]
        for part in found:
            if len(part) > 1 and tuple(part) not in seen:
                seen.add(tuple(part))
                yield part


def _split(links: Group, key: Callable[[Link], object]) -> list[Group]:
    parts: dict[object, Group] = defaultdict(list)
    for link in links:
        parts[key(link)].append(link)
    return list(parts.values())


def _styles(box: Box, levels: int) -> tuple[tuple[object, str], ...]:
    return tuple((above.element.tag, above.style) for above in map(box.above, range(levels)))


def _by_style(links: Group) -> list[Group]:
    return _split(links, lambda link: _styles(link.box, 2))


def _by_rank(links: Group) -> Iterator[Group]:
    """The first, second... link of each parent, cell or row."""
    for levels in (1, 2, 3, 4):
        counts: Counter[Box] = Counter()
        ranks: dict[Link, int] = {}
        for link in links:
            above = link.box.above(levels)
            ranks[link] = counts[above] = counts[above] + 1
        if len(counts) > 2:
            yield from _split(links, ranks.get)[:4]


def address_shape(url: str) -> tuple[str, ...]:
    """The script that an address calls, and its first parameter. Empty for a plain path."""
    path, mark, query = url.partition("?")
    return (_DIGITS.sub("", path), query.partition("=")[0]) if mark else ()


def _by_address(links: Group) -> list[Group]:
    return _split(links, lambda link: address_shape(link.url))


def _by_region(links: Group) -> Iterator[Group]:
    """The links under each branch of the element at which their ancestries part, and so on a few levels down."""
    regions = [links]
    for _ in range(3):
        regions = [part for whole in regions for part in _branches(whole) if len(part) > 2]
        yield from regions


def _branches(links: Group) -> list[Group]:
    depth = links[0].box.common(links[-1].box).depth + 1
    return _split(links, lambda link: link.box.above(link.box.depth - depth))
