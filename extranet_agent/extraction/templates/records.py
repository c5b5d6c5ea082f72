"""Finds a list's records on a single page."""

from collections.abc import Collection
from dataclasses import dataclass
from statistics import median

from lxml.html import HtmlElement

from extranet_agent.extraction.templates.anchors import Link, find_links
from extranet_agent.extraction.templates.choose_list import Judge
from extranet_agent.extraction.templates.items import Item, date_of, items_of, texts_of
from extranet_agent.extraction.templates.list_shape import MAX_SHAPES, depth_of, shaped_like, shapes_of
from extranet_agent.extraction.templates.tokens import kind_of, width
from extranet_agent.extraction.templates.xml_islands import unpacked

_MAX_TEXT_CHARACTERS = 500
_MIN_SUMMARY_WIDTH = 40
_MIN_HEADLINE_WIDTH = 20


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
    """Its records have dates or say enough, so it is no mere menu."""


def find_list(root: HtmlElement, url: str = "", shapes: Collection[str] = ()) -> RecordList:
    """The page's main list. Given the `shapes` that it had before, it is found even when only one record is left."""
    links, page = find_links(unpacked(root), url)
    links = [link for link in links if link.title and link.url != url]
    judge = Judge(links, page)
    best = judge.best(links)
    alike = shaped_like(links, shapes)
    same = _known_list(best, alike, judge, shapes) if alike else []
    # After a redesign, a menu may stand where the list stood.
    if len(same) > 2 and _is_convincing(best) and not _is_convincing(same):
        same = []
    best = same or best
    if not same and (
        not _is_convincing(best) or all(judge.in_margin(item.link) and not date_of(item) for item in best)
    ):
        best = _lone_or(best, judge.lone_record(links))
    if not best:
        return RecordList()
    records = tuple(_record(item, judge) for item in best)
    own = shapes_of([item.link for item in best]) if len(best) > 1 else ()
    known = tuple(dict.fromkeys([*shapes, *own]))[:MAX_SHAPES] if same else own
    return RecordList(records, known, bool(same), _is_convincing(best))


def _lone_or(group: list[Item], lone: list[Item]) -> list[Item]:
    """One dated record beats a menu, but not a group in which it is a record already."""
    return lone if lone and not any(item.link is lone[0].link and date_of(item) for item in group) else group


def _known_list(best: list[Item], alike: list[Link], judge: Judge, shapes: Collection[str]) -> list[Item]:
    """The records that stand where the list stood, whether or not they make the page's best group."""
    row = alike[0].box.above(min(map(depth_of, shapes)) - 1)
    holder, known = row.above(1).common(alike[-1].box), set(alike)
    if not any(item.link in known for item in best):
        return judge.best(alike) or items_of(alike) or [Item(alike[0], row, 0)]
    inside = [item.link for item in best if item.link.box.common(holder) is holder]
    return items_of(inside) or [Item(alike[0], row, 0)]


def _is_convincing(items: list[Item]) -> bool:
    if 2 * sum(bool(date_of(item)) for item in items) > len(items):
        return True
    return len(items) > 2 and median(item.box.end - item.box.start for item in items) >= _MIN_HEADLINE_WIDTH


def _record(item: Item, judge: Judge) -> Record:
    title = item.link.title
    texts = [text[:_MAX_TEXT_CHARACTERS] for text in texts_of(item) if kind_of(text) == "text"]
    if texts and judge.is_stock_phrase(title):
        title = next((text for text in texts if width(text) >= _MIN_HEADLINE_WIDTH), max(texts, key=len))
        texts.remove(title)
    summary = max(texts, key=len, default="")
    return Record(title, item.link.url, date_of(item), summary if width(summary) >= _MIN_SUMMARY_WIDTH else "")
