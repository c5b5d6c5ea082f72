"""The links on a list page, with what is known of each before they are grouped."""

import re
from dataclasses import dataclass

from lxml.html import HtmlElement

from extranet_agent.extraction.templates.tokens import DATE, squeeze, width
from extranet_agent.html.parsing import MAX_URL_CHARACTERS, absolute, base_url
from extranet_agent.html.regions import UNSEEN_TAGS, is_hidden, is_marginal

MAX_LINKS = 5_000
_MAX_DEPTH = 500
_MAX_TITLE_CHARACTERS = 500
_HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
# Unclosed ones nest deeper with each record, so they are no part of a path.
_STYLING = frozenset({"font", "b", "strong", "i", "em", "center", "nobr", "u", "small", "big", "form", "tbody"})
_SCRIPTED = re.compile(r"""(?:open\s*\(|location(?:\.href)?\s*=)\s*["']([^"']+)["']""")
# Without a digit it names no one page: the function will add the number from its other arguments.
_PASSED = re.compile(r"""[(,]\s*["']((?=[^"']{0,300}\d)[\w./:-]{0,300}\w\.[sj]?html?)["']\s*[,)]""")
_TITLE_CLASS = re.compile(r"tit|headline|subject|name", re.IGNORECASE)
_CLASS = re.compile(r"\s*([^\s\d]*)")
_ELLIPSIS = re.compile(r"\s?(?:\.{2,6}|…{1,2})$")
_BULLETS = "·•●▪■◆◇○►▶・ "
_TOOLTIP_LABEL = re.compile(r"^\w{0,2}(?:标题|標題)[:：] ?")


@dataclass(eq=False, slots=True)
class Box:
    """An element, with totals for all that it holds."""

    element: HtmlElement
    parent: "Box | None"
    path: int
    """Equal for elements that have the same tags above them."""
    depth: int
    start: int
    """How much text comes before it on the page."""
    end: int = 0
    linked: int = 0
    """How much of its text is in links."""
    margin: "Box | None" = None
    """The nearest navigation or advertising region that it lies in."""
    hidden: bool = False
    style: str = ""
    """Its first class without digits, or its font size."""

    def above(self, levels: int) -> "Box":
        box = self
        for _ in range(levels):
            box = box.parent or box
        return box

    def common(self, other: "Box") -> "Box":
        """The narrowest box that holds both."""
        one = self
        while one is not other:
            if one.depth < other.depth:
                one, other = other, one
            one = one.above(1)
        return one


@dataclass(eq=False, slots=True)
class Link:
    box: Box
    url: str
    title: str
    headed: bool
    """Its markup calls it a heading or title."""


def link_target(element: HtmlElement, base: str) -> str:
    """Where an element leads, by its href or by a script that only opens an address; else ""."""
    href = element.get("href", "").strip()
    if href and not href.lower().startswith("javascript:") and (href[0] != "#" or href.startswith(("#/", "#!"))):
        return absolute(base, href)
    script = f"{href} {element.get('onclick', '')}"[:MAX_URL_CHARACTERS]
    scripted = _SCRIPTED.search(script) or (_PASSED.search(script) if element.tag == "a" else None)
    return absolute(base, scripted[1]) if scripted else ""


def find_links(root: HtmlElement, url: str) -> tuple[list[Link], Box]:
    """The page's links in order, and the box of the whole page."""
    base = base_url(root, url)
    links: list[Link] = []
    paths: dict[tuple[int, str], int] = {}

    def visit(box: Box) -> None:
        element = box.element
        target = link_target(element, base) if element.tag == "a" or element.get("onclick") else ""
        if target and len(links) < MAX_LINKS:
            links.append(Link(box, target, _title(element), _is_headed(element)))
        box.end = box.start + _size(element.text)
        for child in element:
            tag = child.tag
            if isinstance(tag, str) and tag not in UNSEEN_TAGS and tag != "head" and box.depth < _MAX_DEPTH:
                same = tag in _STYLING or (tag == element.tag and tag in ("dl", "dd", "p", "span"))
                path = box.path if same else paths.setdefault((box.path, tag), len(paths) + 1)
                inner = Box(child, box, path, box.depth + 1, box.end, hidden=box.hidden or is_hidden(child))
                inner.margin = inner if is_marginal(child) or _is_banner(inner) else box.margin
                inner.style = _CLASS.findall(child.get("class") or "")[0] + child.get("size", "")
                visit(inner)
                box.end, box.linked = inner.end, box.linked + inner.linked
            box.end += _size(child.tail)
        if element.tag == "a" or target:
            box.linked = box.end - box.start

    page = Box(root, None, 0, 0, 0)
    visit(page)
    return links, page


def _is_banner(box: Box) -> bool:
    """The page's own header, which holds its menus. That of a record or a section has no <nav> and few links."""
    return box.element.tag == "header" and box.element.find(".//nav") is not None


def _size(text: str | None) -> int:
    return width(squeeze(text)) if text else 0


def visible_text(element: HtmlElement) -> str:
    return squeeze("".join(element.xpath(".//text()[not(parent::script or parent::style)]")))


def _title(link: HtmlElement) -> str:
    """A card's heading, the link's words, or its tooltip where the words were cut short."""
    text = visible_text(link)
    inner = next((part for part in link.iterdescendants() if _names_title(part) and visible_text(part)), None)
    text = (visible_text(inner) if inner is not None and text else _undated(link, text)).lstrip(_BULLETS) or text
    stem = _ELLIPSIS.sub("", text)
    # A tooltip may go on to give the author and the date, each on its own line.
    for line in link.get("title", "").splitlines() if text else ():
        tooltip = _TOOLTIP_LABEL.sub("", squeeze(line))
        if (tooltip in text or stem in tooltip) and 2 * len(tooltip) > len(text):
            return tooltip[:_MAX_TITLE_CHARACTERS]
    return text[:_MAX_TITLE_CHARACTERS]


def _undated(link: HtmlElement, text: str) -> str:
    """Where the whole row is one link, its date stands in an element of its own, first or last."""
    for part in (*link[:1], *link[-1:]):
        words = visible_text(part)
        if DATE.fullmatch(words.strip("[]()（）【】")):
            return text.removeprefix(words).removesuffix(words).strip() or text
    return text


def _names_title(element: HtmlElement) -> bool:
    return element.tag in _HEADINGS or bool(_TITLE_CLASS.search(element.get("class", "")))


def _is_headed(link: HtmlElement) -> bool:
    parent = link.getparent()
    return (
        _names_title(link) or (parent is not None and _names_title(parent)) or any(True for _ in link.iter(*_HEADINGS))
    )
