"""Finds a list's records on a single page.

A record is the stretch of page round one link of a group. Within a group, records unlike the rest are dropped, by
the cosine similarity that also forms equivalence forests. The group whose records say the most is the list.
"""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from itertools import islice, pairwise
from math import sqrt
from statistics import median

from lxml.html import HtmlElement

from extranet_agent.extraction.templates.link_groups import Group, address_shape, link_groups
from extranet_agent.extraction.templates.links import Box, Link, find_links
from extranet_agent.extraction.templates.list_shape import MAX_SHAPES, depth_of, shaped_like, shapes_of
from extranet_agent.extraction.templates.tokens import DATE, kind_of, squeeze, width

_SHORT_DATE = re.compile(r"(?<![\d/-])[01]\d[-/月][0-3]\d日?(?![\d/-])|\d+ ?(?:小时|分钟|天)前|\b\d+ \w+ ago\b")
_MAX_SUMMARY_CHARACTERS = 500
_MIN_SUMMARY_WIDTH = 40
_MAX_TEXTS = 60
_FINALISTS = 25
_MIN_LIKENESS = 0.6
_COST = 0.6
"""What a record must be worth to add to its group. A menu's entry is worth less."""


@dataclass(frozen=True)
class Record:
    title: str
    link: str
    date: str = ""
    """As the page writes it."""
    summary: str = ""


@dataclass(frozen=True)
class RecordList:
    records: tuple[Record, ...] = ()
    shapes: tuple[str, ...] = ()
    """To know the list again by."""
    familiar: bool = False
    """It has one of the shapes that were given."""
    convincing: bool = False
    """It has dates or headlines, so it is no mere menu."""


@dataclass(eq=False, slots=True)
class _Item:
    link: Link
    box: Box
    """The widest element that holds no other item."""
    run_on: int
    """How much text follows the box and still belongs to the record, as a <dd> does to its <dt>."""


def find_list(root: HtmlElement, url: str = "", shapes: Collection[str] = ()) -> RecordList:
    """The page's main list. Given the `shapes` that it had before, it is found even when only one record is left."""
    links, page = find_links(root, url)
    links = [link for link in links if link.title and link.url != url]
    judge = _Judge(links, page)
    best = judge.best(links)
    alike = shaped_like(links, shapes)
    if alike and not {item.link for item in best} & set(alike):
        best = judge.best(alike) or _items(alike) or [_Item(alike[0], _row_of(alike[0], shapes), 0)]
    if not best:
        return RecordList()
    records = tuple(map(_record, best))
    own = shapes_of([item.link for item in best]) if len(best) > 1 else ()
    known = tuple(dict.fromkeys([*shapes, *own]))[:MAX_SHAPES] if alike else own
    return RecordList(records, known, bool(alike), _is_convincing(records))


def _row_of(link: Link, shapes: Collection[str]) -> Box:
    return link.box.above(min(map(depth_of, shapes)) - 1)


def _is_convincing(records: tuple[Record, ...]) -> bool:
    dated = sum(bool(record.date) for record in records)
    return 2 * dated > len(records) or (len(records) > 2 and median(width(record.title) for record in records) >= 20)


def _items(group: Group) -> list[_Item]:
    links: list[Link] = []
    for link in group:
        if not links or links[-1].url != link.url:
            links.append(link)
        elif len(link.title) > len(links[-1].title):
            links[-1] = link
    if len(links) < 2:
        return []
    forks = [0, *(a.box.common(b.box).depth for a, b in pairwise(links)), 0]
    boxes = [link.box.above(link.box.depth - max(pair) - 1) for link, pair in zip(links, pairwise(forks), strict=True)]
    gaps = [max(0, b.start - a.end) for a, b in pairwise(boxes)]
    usual = sorted(gaps)[(len(gaps) - 1) // 2] if len(gaps) > 1 else 0
    items: dict[str, _Item] = {}
    for link, box, gap in zip(links, boxes, [*gaps, usual], strict=True):
        items.setdefault(link.url, _Item(link, box, min(gap, usual)))
    return list(items.values())


class _Judge:
    def __init__(self, links: list[Link], page: Box) -> None:
        self._page = page
        self._titles = Counter(link.title for link in links)
        self._values: dict[tuple[Link, Box, int], float] = {}

    def best(self, links: list[Link]) -> list[_Item]:
        groups = sorted(map(_items, link_groups(links)), key=self.score, reverse=True)[:_FINALISTS]
        best = max(map(self.alike, groups), key=self.score, default=[])
        return best if self.score(best) > 0 else []

    def score(self, items: list[_Item]) -> float:
        if len(items) < 2:
            return 0
        values = [self._value(item) for item in items]
        # Links far poorer than their fellows count against the group, so that a purer one wins.
        cost = _COST + 0.3 * sum(value * value for value in values) / sum(values)
        # A list's records are siblings; the odd links of a page's header and footer are not.
        together = sum(a.box.common(b.box).depth >= a.box.depth - 3 for a, b in pairwise(items)) / (len(items) - 1)
        parents = len({item.box.path for item in items})
        return sum(value - cost for value in values) * (1 - 1 / len(items)) * together * (0.8 + 0.2 / parents)

    def alike(self, items: list[_Item]) -> list[_Item]:
        """The items that resemble the group's richer ones."""
        shapes = [_features(item) for item in items]
        profile: dict[object, float] = {}
        for item, shape in zip(items, shapes, strict=True):
            for feature in shape:
                profile[feature] = profile.get(feature, 0) + self._value(item)
        length = sqrt(sum(weight * weight for weight in profile.values()))
        likeness = [sum(map(profile.__getitem__, shape)) / length / sqrt(len(shape)) for shape in shapes]
        least = _MIN_LIKENESS * median(likeness) if items else 0
        return [item for item, own in zip(items, likeness, strict=True) if own >= least]

    def _value(self, item: _Item) -> float:
        key = item.link, item.box, item.run_on
        if key not in self._values:
            self._values[key] = self._appraise(item)
        return self._values[key]

    def _appraise(self, item: _Item) -> float:
        link, box = item.link, item.box
        kind, title = kind_of(link.title), min(width(link.title), 70)
        if kind not in ("text", "link") or (self._titles[link.title] > 3 and title < 25):
            title = 1
        size = box.end - box.start + item.run_on
        plain = min(size - box.linked, 400)
        value = float((title / 20) ** 0.8) * (1 + sqrt(min(size, 600) / 60))
        if box.element.tag == "tr" and len(box.element) > 2:
            value += sqrt(plain / 20) * min(1, 0.4 + title / 8)
        else:
            value += sqrt(plain / 60) * min(1, title / 8)
        value *= 1.5 if _date(item) else 1
        value *= 1.3 if link.headed else 1
        value *= 0.8 if kind == "link" else 1
        margin = link.box.margin
        if margin is not None and 2 * (margin.end - margin.start) < self._page.end:
            value *= 0.3
        return value * (0.5 if link.box.hidden else 1)


def _features(item: _Item) -> set[object]:
    features: set[object] = {address_shape(item.link.url), ("dated", bool(_date(item))), ("depth", item.box.depth)}
    for levels in range(6):
        above = item.link.box.above(levels)
        features.add((levels, above.element.tag, above.style))
    for inner in islice(item.box.element.iter(), 30):
        features.add((inner.tag, inner.get("class", "").partition(" ")[0]))
    return features


def _texts(item: _Item) -> list[str]:
    """The record's pieces of text, less its title."""
    element = item.box.element
    pieces = [str(text) for part in islice(element.iter(), _MAX_TEXTS) for text in _own_texts(part, element)]
    room = item.run_on
    following: HtmlElement | None = element
    while following is not None and room > 0 and len(pieces) < 2 * _MAX_TEXTS:
        texts = [following.tail or ""]
        if (following := following.getnext()) is not None:
            texts += map(str, islice(following.itertext(), _MAX_TEXTS))
        for text in texts:
            pieces.append(text if room > 0 else "")
            room -= width(squeeze(text))
    return [text for text in map(squeeze, pieces) if text and (text not in item.link.title or text.isdigit())]


def _own_texts(part: HtmlElement, top: HtmlElement) -> tuple[str, str]:
    return (part.text or "") if part.tag not in ("script", "style") else "", (
        part.tail or ""
    ) if part is not top else ""


def _date(item: _Item) -> str:
    text = " ".join(text for text in _texts(item) if len(text) < 100)
    found = DATE.search(text) or _SHORT_DATE.search(text)
    return found[0] if found else ""


def _record(item: _Item) -> Record:
    summary = max(_texts(item), key=len, default="")[:_MAX_SUMMARY_CHARACTERS]
    return Record(item.link.title, item.link.url, _date(item), summary if width(summary) >= _MIN_SUMMARY_WIDTH else "")
