"""Finds a list's records on a single page.

Links that one piece of the template generated share a path. Each such group is a candidate for the list; a
record is the stretch of page round one of its links. The group whose records say the most wins.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from math import sqrt
from statistics import median
from urllib.parse import urlsplit

from lxml.html import HtmlElement

from extranet_agent.extraction.templates.links import Box, Link, find_links, visible_text
from extranet_agent.extraction.templates.tokens import DATE, kind_of, width

_DIGITS = re.compile(r"\d+")
_SHORT_DATE = re.compile(r"(?<![\d-])[01]\d[-/月][0-3]\d(?![\d-])|\d+ ?(?:小时|分钟|天)前|\d+ \w+ ago\b")
_MAX_SUMMARY_CHARACTERS = 500
_FINALISTS = 12


@dataclass(frozen=True)
class Record:
    title: str
    link: str
    date: str = ""
    """As the page writes it."""
    summary: str = ""


@dataclass(eq=False)
class _Item:
    link: Link
    box: Box
    """The widest element that holds no other item."""
    size: int = 0
    plain: int = 0
    """How much of its text is outside links."""


def find_records(root: HtmlElement, url: str = "") -> list[Record]:
    """The records of the page's main list, in order. Empty if it has none."""
    links, page = find_links(root, url)
    links = [link for link in links if link.title and link.url != url]
    scorer = _Scorer(links, page)
    groups = [_items(group) for group in _groups(links)]
    best = max(groups, key=scorer.score, default=[])
    return [_record(item) for item in best] if scorer.score(best) > 0 else []


def _groups(links: list[Link]) -> Iterator[list[Link]]:
    """Groups of every grain: by path, then also by style, by place in the parent, by address and by region."""
    by_path: dict[int, list[Link]] = defaultdict(list)
    for link in links:
        by_path[link.box.path].append(link)
    seen = set()
    for group in by_path.values():
        waiting = [group]
        for split in (_by_style, _by_rank, _by_address, _by_region):
            for whole in list(waiting):
                for part in split(whole) if len(whole) > 2 else ():
                    if len(part) > 1 and (key := tuple(part)) not in seen:
                        seen.add(key)
                        waiting.append(part)
        yield from (part for part in waiting if len(part) > 1)


def _split(links: list[Link], keys: list[object]) -> list[list[Link]]:
    parts: dict[object, list[Link]] = defaultdict(list)
    for link, key in zip(links, keys, strict=True):
        parts[key].append(link)
    return list(parts.values()) if len(parts) > 1 else []


def _style(link: Link) -> tuple[object, ...]:
    element, parent = link.box.element, link.box.element.getparent()
    assert parent is not None
    first = [_DIGITS.sub("", "".join(node.get("class", "").split()[:1])) for node in (element, parent)]
    return *first, parent.tag, parent.get("size")


def _by_style(links: list[Link]) -> list[list[Link]]:
    return _split(links, [_style(link) for link in links])


def _by_rank(links: list[Link]) -> list[list[Link]]:
    """The first, second... link of each parent, row or item."""
    parts = []
    for levels in (1, 2, 3, 4):
        counts: Counter[Box] = Counter()
        ranks: list[object] = []
        for link in links:
            above = _above(link.box, levels)
            counts[above] += 1
            ranks.append(counts[above])
        if len(counts) > 2:
            parts += _split(links, ranks)[:4]
    return parts


def _above(box: Box, levels: int) -> Box:
    for _ in range(levels):
        box = box.parent or box
    return box


def _address_shape(url: str) -> tuple[object, ...]:
    address = urlsplit(url)
    names = tuple(pair.partition("=")[0] for pair in address.query.split("&")[:2])
    return (_DIGITS.sub("", address.path), names) if address.query else ()


def _by_address(links: list[Link]) -> list[list[Link]]:
    return _split(links, [_address_shape(link.url) for link in links])


def _by_region(links: list[Link]) -> list[list[Link]]:
    """The group's links under each element at which their ancestries part, a few levels down."""
    parts, waiting = [], [links]
    for _ in range(3):
        waiting = [part for whole in waiting for part in _branches(whole) if len(part) > 2]
        parts += waiting
    return parts


def _branches(links: list[Link]) -> list[list[Link]]:
    top = _common(links[0].box, links[-1].box).depth + 1
    return _split(links, [_above(link.box, link.box.depth - top) for link in links])


def _common(one: Box, other: Box) -> Box:
    while one is not other:
        if one.depth < other.depth:
            one, other = other, one
        assert one.parent is not None
        one = one.parent
    return one


def _items(group: list[Link]) -> list[_Item]:
    links: list[Link] = []
    for link in group:
        if not links or links[-1].url != link.url:
            links.append(link)
        elif len(link.title) > len(links[-1].title):
            links[-1] = link
    if len(links) < 2:
        return []
    forks = [0, *(_common(a.box, b.box).depth for a, b in zip(links, links[1:], strict=False)), 0]
    items = [
        _Item(link, _above(link.box, link.box.depth - max(forks[index], forks[index + 1]) - 1))
        for index, link in enumerate(links)
    ]
    # Where records are runs of siblings, such as <dt> and <dd>, a record reaches to the next one.
    gaps = [b.box.start - a.box.end for a, b in zip(items, items[1:], strict=False)]
    usual = int(median(gaps))
    for item, gap in zip(items, [*gaps, usual], strict=True):
        item.size = item.box.end - item.box.start + max(0, min(gap, usual))
        item.plain = item.size - item.box.linked
    return list({item.link.url: item for item in reversed(items)}.values())[::-1]


class _Scorer:
    def __init__(self, links: list[Link], page: Box) -> None:
        self._page = page
        self._titles = Counter(link.title for link in links)
        self._dated: dict[Box, bool] = {}

    def score(self, items: list[_Item]) -> float:
        if not items:
            return 0
        values = [self._value(item) for item in items]
        # Links far poorer than their fellows count against the group, so that a purer one wins.
        floor = 0.35 * median(values)
        styles = Counter(_style(item.link) for item in items)
        purity = styles.most_common(1)[0][1] / len(items)
        return sum(value - floor - 0.6 for value in values) * (0.7 + 0.3 * purity) * (1 - 1 / len(items))

    def _value(self, item: _Item) -> float:
        link, box = item.link, item.box
        title = min(width(link.title), 70)
        if kind_of(link.title) not in ("text", "link") or (self._titles[link.title] > 3 and title < 25):
            title = 1
        value = (title / 20) ** 0.8 * (1 + sqrt(min(item.size, 600) / 60)) + sqrt(min(item.plain, 400) / 60) * min(
            1, title / 8
        )
        if box not in self._dated:
            text = visible_text(box.element) if box.end - box.start < 1500 else ""
            self._dated[box] = bool(DATE.search(text) or _SHORT_DATE.search(text))
        value *= 1.5 if self._dated[box] else 1
        value *= 1.3 if link.headed else 1
        value *= 0.8 if kind_of(link.title) == "link" else 1
        margin = link.box.margin
        if margin is not None and 2 * (margin.end - margin.start) < self._page.end:
            value *= 0.3
        return value * (0.5 if link.box.hidden else 1)


def _record(item: _Item) -> Record:
    return Record(item.link.title, item.link.url)
