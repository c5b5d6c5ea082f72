"""Chooses among a page's groups of links. The list is the group whose records say the most and are most alike."""

import re
from collections import Counter
from functools import cache
from itertools import islice, pairwise
from math import sqrt
from statistics import mean, median

from lxml.html import HtmlElement

from extranet_agent.extraction.templates.anchors import Box, Link
from extranet_agent.extraction.templates.items import Item, date_of, has_price, items_of
from extranet_agent.extraction.templates.link_groups import address_shape, link_groups
from extranet_agent.extraction.templates.tokens import kind_of, width

_FINALISTS = 30
_MIN_LIKENESS = 0.6
_MIN_OUTSIDE_LIKENESS = 0.75
_COST = 0.6
"""What a record must be worth to add to its group. A menu's entry is worth less."""
_MIN_THUMBNAIL_PIXELS = 40
_PIXELS = re.compile(r"\d{1,5}")
_FULL_PAGE = 50
"""Past so many records, more are hardly more evidence: only a menu of the whole site has hundreds."""
_MIN_LONE_TITLE_WIDTH = 12
_MAX_LONE_ROW_WIDTH = 600


class Judge:
    def __init__(self, links: list[Link], page: Box) -> None:
        self._page = page
        self._titles = Counter(link.title for link in links)
        self._pictures = Counter(picture.get("src") for picture in page.element.iter("img"))
        centres = islice(page.element.iter("h1", "main"), 10)
        self._centre = {outer for centre in centres for outer in (centre, *centre.iterancestors())}
        self._value = cache(self._appraise)
        self._features = cache(_features)

    def best(self, links: list[Link]) -> list[Item]:
        """Empty when no group is worth more than a menu."""
        ranked = self.ranked(links)
        return ranked[0][1] if ranked and ranked[0][0] > 0 else []

    def ranked(self, links: list[Link]) -> list[tuple[float, list[Item]]]:
        groups = sorted(filter(None, map(items_of, link_groups(links))), key=self._score, reverse=True)[:_FINALISTS]
        purified = filter(None, (self._without_strays(self._without_side_lists(items)) for items in groups))
        scored = ((self._score(items) * mean(self._likeness(items)) ** 3, items) for items in purified)
        return sorted(scored, key=lambda pair: -pair[0])

    def is_stock_phrase(self, title: str) -> bool:
        """A link such as "Details" or "查看", which many records have and which says nothing of any."""
        return self._titles[title] > 3 and width(title) < 25

    def _score(self, items: list[Item]) -> float:
        if len(items) < 2:
            return 0
        values = [self._value(item) for item in items]
        # Links far poorer than their fellows count against the group, so that a purer one wins.
        cost = _COST + 0.3 * sum(value * value for value in values) / sum(values)
        # A list's records are siblings; the odd links of a page's header and footer are not.
        together = sum(a.box.common(b.box).depth >= a.box.depth - 3 for a, b in pairwise(items)) / (len(items) - 1)
        parents = len({item.box.path for item in items})
        worth = sum(value - cost for value in values) * min(1, float((_FULL_PAGE / len(items)) ** 0.8))
        return worth * (1 - 1 / len(items)) * together * (0.8 + 0.2 / parents)

    def _likeness(self, items: list[Item]) -> list[float]:
        """Each item's cosine similarity to the group, in which the richer items weigh more."""
        profile: dict[object, float] = {}
        for item in items:
            for feature in self._features(item):
                profile[feature] = profile.get(feature, 0) + self._value(item)
        length = sqrt(sum(weight * weight for weight in profile.values()))
        return [sum(map(profile.__getitem__, own)) / length / sqrt(len(own)) for own in map(self._features, items)]

    def _without_side_lists(self, items: list[Item]) -> list[Item]:
        """Beside a list with dates, a list without any is "most read" or a menu, though its tags be the same."""
        dated = {item.box.parent for item in items if date_of(item)}
        kept = [item for item in items if item.box.parent in dated]
        all_dated = sum(bool(date_of(item)) for item in kept) >= max(2, 0.9 * len(kept))
        return kept if all_dated and 3 * sum(map(self._value, kept)) > sum(map(self._value, items)) else items

    def _without_strays(self, items: list[Item]) -> list[Item]:
        likeness = self._likeness(items)
        usual = median(likeness)
        holder, held = Counter(item.box.parent for item in items).most_common(1)[0]
        # When one element holds nearly all the records, a link from elsewhere must resemble them closely.
        outside = _MIN_OUTSIDE_LIKENESS if held >= 0.75 * len(items) else _MIN_LIKENESS
        least = (usual * (_MIN_LIKENESS if item.box.parent is holder else outside) for item in items)
        return items_of([item.link for item, own, bar in zip(items, likeness, least, strict=True) if own >= bar])

    def _appraise(self, item: Item) -> float:
        link, box = item.link, item.box
        kind, title = kind_of(link.title), min(width(link.title), 70)
        if kind not in ("text", "link") or self.is_stock_phrase(link.title):
            title = 1
        size = box.end - box.start + item.run_on
        plain = min(size - box.linked, 400)
        value = float((title / 20) ** 0.8) * (1 + sqrt(min(size, 600) / 60))
        if box.element.tag == "tr" and len(box.element) > 2:
            value += sqrt(plain / 20) * min(1, 0.7 + title / 8)
        else:
            value += sqrt(plain / 60) * min(1, 0.3 + title / 8)
        value += 1.5 * any(map(self._is_thumbnail, islice(box.element.iter("img"), 5)))
        value *= 1.5 if date_of(item) or has_price(item) else 1
        value *= 1.3 if link.headed else 1
        value *= 0.8 if kind == "link" else 1
        return value * (0.3 if self.in_margin(link) else 1) * (0.5 if link.box.hidden else 1)

    def in_margin(self, link: Link) -> bool:
        """A wrapper round the whole page may be named like a margin. A menu may be most of a page, too."""
        margin = link.box.margin
        if margin is None or 2 * (margin.end - margin.start) < self._page.end:
            return margin is not None
        return bool(self._centre) and margin.element not in self._centre

    def lone_record(self, links: list[Link]) -> list[Item]:
        """A newly opened column holds one record, which only its date tells from the page's other links."""
        rows = (_row(link) for link in links if not link.box.hidden and not self.in_margin(link))
        dated = [
            item
            for item in rows
            if width(item.link.title) >= _MIN_LONE_TITLE_WIDTH and kind_of(item.link.title) == "text" and date_of(item)
        ]
        return [max(dated, key=self._value)] if dated else []

    def _is_thumbnail(self, picture: HtmlElement) -> bool:
        """A picture of the record's own, and no icon."""
        sides = [_PIXELS.match(picture.get(side, "")) for side in ("width", "height")]
        return self._pictures[picture.get("src")] == 1 and all(
            side and int(side[0]) >= _MIN_THUMBNAIL_PIXELS for side in sides
        )


def _row(link: Link) -> Item:
    """The link with the line that it stands in."""
    box = link.box
    for outer in map(link.box.above, range(1, 5)):
        if box.element.tag in ("li", "tr") or outer.end - outer.start > _MAX_LONE_ROW_WIDTH or outer.depth < 2:
            break
        if outer.linked > 2 * link.box.linked or date_of(Item(link, box, 0)):
            break
        box = outer
    return Item(link, box, 0)


def _features(item: Item) -> frozenset[object]:
    box = item.box
    features: set[object] = {address_shape(item.link.url), ("dated", bool(date_of(item)))}
    features |= {("depth", box.depth), ("root", box.element.tag), ("below", item.link.box.depth - box.depth)}
    for levels in range(6):
        above = item.link.box.above(levels)
        features.add((levels, above.element.tag, above.style))
    for inner in islice(box.element.iter(), 30):
        features.add((inner.tag, inner.get("class", "").partition(" ")[0]))
    return frozenset(features)
