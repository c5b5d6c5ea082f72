"""The next page of an article that is split over several. The next *article* must never be taken for it."""

import re
from urllib.parse import urldefrag

from lxml.html import HtmlElement

from extranet_agent.extraction.parsing import absolute

_NEXT_PAGE = re.compile(r"\W*(?:下一?[页頁]|[后後]一?[页頁]|next page)\W*", re.IGNORECASE)
_NEXT = re.compile(r"\W*(?:next|continue(?: reading)?)\W*|[>›»→]+", re.IGNORECASE)
_NUMBER = re.compile(r"\W*(?:第|page )?(\d\d?)[页頁]?\W*", re.IGNORECASE)
_PAGE_MARKS = tuple(
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"[?&](?:page|pageno|pagenum|pageindex|pn|pg|p|_page)=(\d\d?)(?=&|$)",
        r"[_-](?:p|page)?(\d\d?)(?=\.[a-z]{3,5}(?:\?|$))",
        r"/(?:page/?)?(\d\d?)/?(?=\?|$)",
    )
)
# A widespread publishing system writes its pager by script: (pages, this page from 0, file name, ending).
_SCRIPTED = re.compile(r"""createPageHTML\(\s*(\d{1,3})\s*,\s*(\d{1,3})\s*,\s*["']([\w-]+)["']\s*,\s*["'](\w+)["']""")


def find_next_page(root: HtmlElement, url: str, base: str) -> str:
    here = _readings(url)
    for link in root.iter("a", "link"):
        reference = link.get("href", "")
        if link.tag == "link" or len(link) > 3 or (len(link) and next(link.iterdescendants("a"), None) is not None):
            label = "next" if link.get("rel") == "next" else ""
        else:
            label = link.text_content().strip() or link.get("title", "")
        if not 0 < len(label) < 20:
            continue
        says_page = _NEXT_PAGE.fullmatch(label) or _NUMBER.fullmatch(label)
        if not (says_page or _NEXT.fullmatch(label)) or "comment" in reference.lower():
            continue
        address = urldefrag(absolute(base, reference)).url
        for stem, number in _readings(address).items():
            current = here.get(stem)
            if number is None or stem not in here:
                continue
            # Some sites count their second page as 1. A bare "Next" from /story/5 to /story/6 is another story.
            if current is None:
                shown = _NUMBER.fullmatch(label)
                follows = number == 2 or (number == 1 and not (shown and shown[1] == "1"))
            else:
                follows = number == current + 1 and bool(says_page or "page" in address)
            if follows:
                return address
    return _scripted(root, base)


def _readings(url: str) -> dict[str, int | None]:
    """The address as a first page, and as each numbered page that it could be."""
    url = url.partition("#")[0].partition("://")[2]
    readings: dict[str, int | None] = {_stem(url): None}
    for mark in _PAGE_MARKS:
        if found := mark.search(url):
            readings[_stem(url[: found.start()] + url[found.end() :])] = int(found[1])
    return readings


def _stem(url: str) -> str:
    return re.sub(r"/?[?&]", "?", url).rstrip("/")


def _scripted(root: HtmlElement, base: str) -> str:
    for script in root.iter("script"):
        if (found := _SCRIPTED.search(script.text or "")) and int(found[2]) + 1 < int(found[1]) and found[3] in base:
            return absolute(base, f"{found[3]}_{int(found[2]) + 1}.{found[4]}")
    return ""
