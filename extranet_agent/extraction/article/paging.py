"""The next page of an article that is split over several. The next *article* must never be taken for it."""

import re
from collections.abc import Iterator
from itertools import islice
from urllib.parse import urldefrag

from lxml import etree
from lxml.html import HtmlElement

from extranet_agent.extraction.article.layout import Box, Layout
from extranet_agent.extraction.article.roles import HIDDEN
from extranet_agent.html.parsing import absolute

_NEXT_PAGE = re.compile(r"\W*(?:下一?[页頁]|[后後]一?[页頁]|next page)\W*", re.IGNORECASE)
_NEXT = re.compile(r"\W*(?:next|continue(?: reading)?)\W*|[>›»→]+", re.IGNORECASE)
_NUMBER = re.compile(r"\W*(?:第|page )?(\d\d?)[页頁]?\W*", re.IGNORECASE)
_LABEL = re.compile("|".join(kind.pattern for kind in (_NEXT_PAGE, _NEXT, _NUMBER)), re.IGNORECASE)
_SIGN = re.compile(r"[\d页頁>›»→]|[Nn](?:ext|EXT)|[Cc](?:ontinue|ONTINUE)|^\s*$")
"""Every such label holds one, and few other links do."""
_PAGE_MARKS = tuple(
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"[?&](?:\w{0,10}page_?(?:no|num|number|index)?|pn|pg|p)=(\d\d?)(?=&|$)",
        r"[_-](?:p|page)?(\d\d?)(?=\.[a-z]{3,5}(?:\?|$))",
        r"/(?:page/?)?(\d\d?)/?(?=\?|$)",
    )
)
_PAGE_SUFFIX = re.compile(
    r"(?:[(（\[【]\s*(?:第?\d{1,3}[页頁]?|\d+/\d+|[一二三四五六七八九十]{1,3}|[续續])\s*[)）\]】]"
    r"|第?\s?\d{1,3}\s?[页頁]|(?:page|part) \d{1,3}(?: of \d+)?\W?|_\d{1,3})$",
    re.IGNORECASE,
)
_CALL = re.compile(r"\w(?<!void)(?<!alert)\(")
_NUMBERED_NAME = re.compile(r"([\w-]{2,}?)(?:[_-]\d\d?)?(\.[a-z]{3,5})")
_COUNTED = re.compile(r"var (currentPage|countPage) ?= ?(\d{1,4})")
# Two widespread publishing systems write their pager by script: (pages, this page, file name, ending). One counts
# from 0. The other counts from 1, and first names the element to write into.
_WRITTEN = re.compile(
    r"""createPageHTML\(\s*(?P<element>["'][A-Za-z_][\w-]*["']\s*,\s*)?["']?(?P<pages>\d{1,6})["']?\s*,\s*"""
    r"""["']?(?P<current>\d{1,6})["']?\s*,\s*["'](?P<name>[\w-]+)["']\s*,\s*["']\.?(?P<ending>\w+)["']"""
)

_TARGETS = {"a": ("href", "onclick"), "button": ("onclick",), "option": ("value",), "script": ()}
_MOST_PAGER_ELEMENTS = 400
_MAX_SCRIPT_CHARACTERS = 30_000

_Offer = tuple[HtmlElement, str, str]
"""A link that may turn the page, its label and its address."""


def find_next_page(root: HtmlElement, url: str, base: str) -> str:
    return next_pages(root, url, base)[0]


def next_pages(root: HtmlElement, url: str, base: str, body: Box | None = None) -> tuple[str, str]:
    """The address that is surely the next page's; or else one that may be, which only its headline can settle."""
    offers = [offer for offer in _offers(root, base) if offer[2] and offer[2] != urldefrag(url).url]
    if sure := _by_address(root, offers, url, base):
        return sure, ""
    possible = (
        address
        for link, label, address in offers
        if _NEXT_PAGE.fullmatch(label) or (_is_declared(link) and not link.get("title")) or _counts_on(url, address)
    )
    return "", next(possible, "") or (_by_file_name(body, url, base) if body else "")


def same_headline(one: str, other: str) -> bool:
    """Whether they differ at most by a page's number."""
    first, second = (re.sub(r"[\W_]+", "", _PAGE_SUFFIX.sub("", title.strip())) for title in (one, other))
    return bool(first) and first == second


def turns_by_script(layout: Layout, body: Box) -> bool:
    """Whether the body ends in a pager that works by a script, and the page does not already hold the rest."""
    return any(
        run.link is not None
        and (_NEXT_PAGE.fullmatch(run.text) or (run.text.strip() == "2" and not line.prose))
        and (_CALL.search(run.link.get("href", "") + run.link.get("onclick", "")) or run.link.get("data-page"))
        for line in layout.lines[max(body.start, body.end - 3) : body.end + 3]
        for run in line.runs
    ) and not any(box.role & HIDDEN and box.prose for box in body.children)


def _is_declared(link: HtmlElement) -> bool:
    return "next" in link.get("rel", "").lower().split()


def _offers(root: HtmlElement, base: str) -> Iterator[_Offer]:
    for link in root.iter("a", "link"):
        text = link.text
        if text and not len(link) and (len(text.strip()) >= 20 or not _SIGN.search(text)) and link.get("rel") is None:
            continue
        if link.tag == "link" or len(link) > 3 or (len(link) and next(link.iterdescendants("a"), None) is not None):
            label = "next" if _is_declared(link) else ""
        else:
            label = (_text_of(link) if len(link) else link.text or "").strip()
            label = label or link.get("title") or link.get("aria-label") or ("next" if _is_declared(link) else "")
            label = label or next((picture.get("alt", "") for picture in link.iter("img")), "")
        if 0 < len(label) < 20 and (_LABEL.fullmatch(label) or (_is_declared(link) and len(label.encode()) < 16)):
            reference = link.get("href", "")
            if not reference.startswith(("#", "javascript:")) and "comment" not in reference.lower():
                yield link, label, urldefrag(absolute(base, reference)).url


def _text_of(link: HtmlElement) -> str:
    return etree.tostring(link, method="text", encoding="unicode", with_tail=False)


def _counts_on(url: str, address: str) -> bool:
    """Whether the address is this one with a small number added, or raised by one."""
    here, there = (re.findall(r"\d+|[^\W\d_]+", urldefrag(one).url) for one in (url, address))
    start = next((at for at, pair in enumerate(zip(here, there, strict=False)) if pair[0] != pair[1]), len(here))
    here, there = here[start:], there[start:]
    while here and there and here[-1] == there[-1]:
        del here[-1], there[-1]
    if not here:
        return len(there) <= 3 and "2" in there
    is_number = len(here) == len(there) == 1 and here[0].isdecimal() and len(here[0]) < 3
    return is_number and there[0] == str(int(here[0]) + 1)


def _by_address(root: HtmlElement, offers: list[_Offer], url: str, base: str) -> str:
    here = _readings(url)
    for _, label, address in offers:
        says_page = _NEXT_PAGE.fullmatch(label) or _NUMBER.fullmatch(label)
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


def _by_file_name(body: Box, url: str, base: str) -> str:
    """From t7.html to t7_2.html, however the page offers it: in any language, by an icon, a menu or a script."""
    name = url.partition("#")[0].rpartition("/")[2]
    found = _NUMBERED_NAME.fullmatch(name)
    if found is None or found[1] == "index":
        return ""
    stem, ending = found.groups()
    offered = [text for text in _targets(body) if stem in text and len(text) < _MAX_SCRIPT_CHARACTERS]
    pattern = re.compile(rf"(?<![\w-]){re.escape(stem)}([_-]\d\d?)?{re.escape(ending)}")
    pages = {int(page[1][1:]) if page[1] else 0: page[0] for text in offered for page in pattern.finditer(text)}
    current = int(name[len(stem) + 1 : -len(ending)] or 0)
    for text in offered:
        counts = {key: int(number) for key, number in _COUNTED.findall(text)}
        if len(counts) == 2 and counts["currentPage"] == current < counts["countPage"] - 1:
            return absolute(base, f"{stem}_{current + 1}{ending}")
    following = (current + 1,) if current else (1, 2)
    return next((absolute(url, pages[number]) for number in following if number in pages), "")


def _targets(body: Box) -> Iterator[str]:
    """Where the links, buttons, menus and scripts in and around the body lead."""
    *_, frame = islice(body.lineage(), 3)
    for element in islice(frame.element.iter(*_TARGETS), _MOST_PAGER_ELEMENTS):
        if element.tag == "script":
            yield element.text or ""
        yield from (element.get(name, "") for name in _TARGETS[str(element.tag)])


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
