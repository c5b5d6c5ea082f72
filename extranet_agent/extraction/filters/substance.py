"""How a page's content divides between running text and links, with its menus set aside."""

import copy
import re
from collections import Counter

from lxml import etree
from lxml.html import HtmlElement

from extranet_agent.html.regions import MARGIN_TAGS

DATE = re.compile(
    r"20\d\d(?:[-/.]\d\d?[-/.]| ?年 ?\d\d? ?月 ?)\d"
    r"|20\d\d(?:(?<=\d, 20\d\d)|(?<=[dhst], 20\d\d)|(?<=\d[/.]20\d\d)|(?<=\d [A-Z][a-z]{2} 20\d\d))"
)
_CONTROLS = ("title", "select", "textarea")
_MENUS = (*MARGIN_TAGS, "dialog")
_INLINE = ("span", "font", "b", "strong", "i", "em", "u", "sup", "sub", "code", "small", "mark", "time")
_TITLES = ("h2", "h3", "h4", "h5")
_PARAGRAPH_BYTES = 100
_HEADLINE_BYTES = 28
_STORY_CHARACTERS = 1_000


def text_of(element: HtmlElement) -> str:
    return etree.tostring(element, method="text", encoding="unicode", with_tail=False)


def size_of(text: str) -> int:
    """In UTF-8 without spaces, where a Chinese character counts for three letters, which is about what it says."""
    return len(text.encode().translate(None, b" \t\r\n"))


def link_texts(root: HtmlElement) -> list[str]:
    return [text_of(link) if len(link) else link.text or "" for link in root.iter("a") if link.get("href") is not None]


class Substance:
    def __init__(self, root: HtmlElement) -> None:
        content = copy.deepcopy(root)
        # A menu whose end tag is missing holds the whole page.
        for heading in content.iter("h1", "main"):
            for menu in heading.iterancestors(*_MENUS):
                menu.tag = "div"
        self.body_classes = next((body.get("class", "")[:2_000].lower() for body in content.iter("body")), "")
        self.heading = max((text_of(heading).strip() for heading in content.iter("h1")), key=len, default="")
        etree.strip_elements(content, *_CONTROLS, *_MENUS, with_tail=False)
        etree.strip_tags(content, *_INLINE)
        self.text = text_of(content)
        self.linked_titles = sum(map(_leads_elsewhere, content.iter(*_TITLES)))
        """Headings that are links, as on the cards of a listing."""
        longer = [text for text in link_texts(content) if len(text) > _HEADLINE_BYTES // 3]
        sizes = [size for size in map(size_of, longer) if size >= _HEADLINE_BYTES]
        self.headline_links, self.headline_bytes = len(sizes), sum(sizes)
        """Links long enough to be another page's title."""
        etree.strip_elements(content, "a", with_tail=False)
        holders = _prose_holders(content)
        self.prose_bytes = holders.total()
        self._story, self.story_bytes = max(holders.items(), key=lambda pair: pair[1], default=(content, 0))
        """The running text of the one element that holds most. A listing's summaries lie each in its own."""

    def story_text(self) -> str:
        return " ".join(text_of(self._story)[:_STORY_CHARACTERS].split())


def _leads_elsewhere(title: HtmlElement) -> bool:
    link = next(title.iter("a"), None)
    if link is None:
        link = next(title.iterancestors("a"), None)
    return link is not None and not link.get("href", "#").startswith(("#", "javascript:"))


def _prose_holders(content: HtmlElement) -> Counter[HtmlElement]:
    holders: Counter[HtmlElement] = Counter()
    shortest = _PARAGRAPH_BYTES // 3
    for element in content.iter(etree.Element):
        text, tail = element.text, element.tail
        if text and len(text) > shortest and (size := size_of(text)) >= _PARAGRAPH_BYTES:
            parent = element.getparent()
            holders[element if parent is None or element.tag in ("li", "td") else parent] += size
        if tail and len(tail) > shortest and (size := size_of(tail)) >= _PARAGRAPH_BYTES:
            parent = element.getparent()
            holders[element if parent is None else parent] += size
    return holders
