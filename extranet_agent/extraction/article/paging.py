"""The next page of an article that is split over several. The next *article* must never be taken for it."""

import re
from urllib.parse import urldefrag

from lxml.html import HtmlElement

from extranet_agent.html.parsing import absolute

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
# Two widespread publishing systems write their pager by script: (pages, this page, file name, ending). One counts
# from 0. The other counts from 1, and first names the element to write into.
_WRITTEN = re.compile(
    r"""createPageHTML\(\s*(?P<element>["'][A-Za-z_][\w-]*["']\s*,\s*)?["']?(?P<pages>\d{1,6})["']?\s*,\s*"""
    r"""["']?(?P<current>\d{1,6})["']?\s*,\s*["'](?P<name>[\w-]+)["']\s*,\s*["']\.?(?P<ending>\w+)["']"""
)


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
    written = written_next_page(root) or ""
    # A pager of another name belongs to a list beside the article.
    return absolute(base, written) if written.rpartition("_")[0] in base else ""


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


def written_next_page(root: HtmlElement) -> str | None:
    """The next page's file name, as createPageHTML would write it. "" on the last page; None without such a call."""
    calls = [call for script in root.iter("script") for call in _WRITTEN.finditer(script.text or "")]
    for call in calls:
        following = int(call["current"]) + 1
        if following < int(call["pages"]) + bool(call["element"]):
            return f"{call['name']}_{following}.{call['ending']}"
    return "" if calls else None
