"""The stretch of page round each link of a group, and what it says besides its title."""

import re
from dataclasses import dataclass
from itertools import islice, pairwise

from lxml.html import HtmlElement

from extranet_agent.extraction.templates.anchors import Box, Link
from extranet_agent.extraction.templates.link_groups import Group
from extranet_agent.extraction.templates.tokens import DATE, squeeze, width

_SHORT_DATE = re.compile(r"(?<![\d/-])[01]\d[-/月][0-3]\d日?(?![\d/-])|\d+ ?(?:小时|分钟|天)前|\b\d+ \w+ ago\b")
# A calendar leaf sets the day apart from the month, in either order.
_DAY_FIRST = re.compile(r"(?<!\S)([0-3]?\d) ((?:19|20)\d\d)[-/.年]([01]?\d)月?(?!\S)")
_MONTH_FIRST = re.compile(r"(?<!\S)((?:19|20)\d\d)[-/.年]([01]?\d)月? ([0-3]?\d)(?!\S)")
_YEAR_APART = re.compile(r"(?<!\S)(?:((?:19|20)\d\d) )?([01]\d)[-/.]([0-3]\d)(?(1)| ((?:19|20)\d\d))(?!\S)")
_PRICE = re.compile(r"[$€£¥￥] ?\d|\d ?[€元]")
_VARIANT = re.compile(r"(?<=[?&])(?:variant\w*|colou?r\w*|swatch\w*|dwvar_[^=&]*)=[^&]*&?", re.IGNORECASE)
_MAX_TEXTS = 60


@dataclass(frozen=True, slots=True)
class Item:
    link: Link
    box: Box
    """The widest element that holds no other item."""
    run_on: int
    """How much text follows the box and still belongs to the record, as a <dd> does to its <dt>."""


def items_of(group: Group) -> list[Item]:
    """One for each address. Empty if there are fewer than two."""
    links: list[Link] = []
    for link in group:
        if not links or _page_of(links[-1]) != _page_of(link):
            links.append(link)
        elif len(link.title) > len(links[-1].title):
            links[-1] = link
    if len(links) < 2:
        return []
    forks = [0, *(a.box.common(b.box).depth for a, b in pairwise(links)), 0]
    boxes = [link.box.above(link.box.depth - max(pair) - 1) for link, pair in zip(links, pairwise(forks), strict=True)]
    gaps = [max(0, b.start - a.end) for a, b in pairwise(boxes)]
    usual = sorted(gaps)[(len(gaps) - 1) // 2] if len(gaps) > 1 else 0
    items: dict[str, Item] = {}
    for link, box, gap in zip(links, boxes, [*gaps, usual], strict=True):
        items.setdefault(_page_of(link), Item(link, box, min(gap, usual)))
    return list(items.values())


def _page_of(link: Link) -> str:
    """A product's colours, and a story's comments, are no further records."""
    if "=" not in link.url and "#" not in link.url:
        return link.url
    return _VARIANT.sub("", link.url.removesuffix("#comments")).rstrip("?&")


def has_price(item: Item) -> bool:
    return any(len(text) < 40 and _PRICE.search(text) for text in texts_of(item))


def texts_of(item: Item) -> list[str]:
    """The record's pieces of text, less its title."""
    element = item.box.element
    pieces = [text for part in islice(element.iter(), _MAX_TEXTS) for text in _own_texts(part, element)]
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


def date_of(item: Item) -> str:
    text = " ".join(text for text in texts_of(item) if len(text) < 100)
    if found := DATE.search(text):
        return found[0]
    if found := _DAY_FIRST.search(text):
        return f"{found[2]}-{found[3]}-{found[1]}"
    if found := _MONTH_FIRST.search(text):
        return "-".join(found.groups())
    if found := _YEAR_APART.search(text):
        return f"{found[1] or found[4]}-{found[2]}-{found[3]}"
    return found[0] if (found := _SHORT_DATE.search(text)) else ""
