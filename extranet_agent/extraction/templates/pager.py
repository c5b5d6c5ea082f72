"""The link to a list's next page."""

import re
from collections.abc import Iterator
from itertools import islice

from lxml.html import HtmlElement

from extranet_agent.extraction.article.paging import find_next_page, written_next_page
from extranet_agent.extraction.templates.anchors import link_target, visible_text
from extranet_agent.extraction.templates.xml_islands import next_group
from extranet_agent.html.parsing import absolute, base_url

_MAX_LABEL_CHARACTERS = 40
_MAX_PAGER_WORDS = 40
_PLAINLY_NEXT = re.compile(
    r"\W*(?:[下后後] ?一? ?[页頁]|next (?:page|results|\d+(?: \w+)?)|older(?: \w+)?)\W*", re.IGNORECASE
)
_NEXT = re.compile(r"\W*(?:next|load more|more results|加载更多)\W*", re.IGNORECASE)
_ARROW = re.compile(r"[>›»→＞]+")
_NEXT_CLASS = re.compile(r"(?<![a-z])next|next(?![a-z])", re.IGNORECASE)
_PAGER_NAME = re.compile("pag(?:e|in)|fenye", re.IGNORECASE)
_NUMBER = re.compile(r"\W*第?(\d{1,4})[页頁]?\W*")
# A widespread publishing system sets these, and has a script write links to index_1.html and so on.
_COUNTERS = tuple(re.compile(rf"\bvar\s+{name}\s*=\s*['\"]?(\d{{1,5}})") for name in ("currentPage", "countPage"))
_WRITTEN_NAME = re.compile(r"""\\?["'](\w+)["']\s*\+\s*["']_["']\s*\+\s*nextPage\s*\+\s*["']\.["']\s*\+\s*["'](\w+)""")


def next_list_page(root: HtmlElement, url: str, number: int) -> str:
    """The address of the page after this one, which is the `number`th of the walk; or ""."""
    base = base_url(root, url)
    offers = [
        (rank, target)
        for link in root.iter("a", "link", "button")
        if (target := link_target(link, base)) and target != url and (rank := _rank(link, number))
    ]
    if offers:
        return max(offers, key=lambda offer: offer[0])[1]
    return absolute(base, _written(root) or next_group(root)) or find_next_page(root, url, base)


def has_scripted_pager(root: HtmlElement) -> bool:
    """Whether the page offers a next page that only a click can reach."""
    return any(_PLAINLY_NEXT.fullmatch(visible_text(link)) and _is_live(link) for link in root.iter("a", "button"))


def awaits_pager(root: HtmlElement) -> bool:
    """Whether a script that is not understood here may write a pager when the page is shown."""
    if _written(root) is not None:
        return False
    scripts = list(root.iter("script"))
    if any(_PLAINLY_NEXT.fullmatch(word) for script in scripts for word in _quoted_labels(script)):
        return True
    quoted = {word for script in scripts for word in re.findall(r"""["']#?([\w-]{4,40})["']""", script.text or "")}
    return any(
        _PAGER_NAME.search(f"{box.get('class', '')} {box.get('id', '')}")
        and all(child.tag == "script" for child in box)
        and (len(box) or box.get("id") in quoted)
        and not visible_text(box)
        for box in root.iter("div", "ul", "td", "span")
    )


def _quoted_labels(script: HtmlElement) -> list[str]:
    return re.findall(r">([^<>]{2,12})<", script.text or "")


def _is_live(link: HtmlElement) -> bool:
    """It calls a script, or holds a page number for one. The last page's dead link does neither."""
    if "disabled" in " ".join(link.xpath("@class | ../@class")) or link.get("disabled") is not None:
        return False
    script = re.sub(r"void\s*\(0?\)", "", link.get("href", "") + link.get("onclick", ""))
    return "(" in script or any("page" in name and value.isdigit() for name, value in link.items())


def _labels(link: HtmlElement) -> Iterator[str]:
    pictures = (picture.get("alt", "") for picture in link.iter("img"))
    for label in (visible_text(link), link.get("title", ""), link.get("aria-label", ""), *pictures):
        if 0 < len(label) <= _MAX_LABEL_CHARACTERS:
            yield label


def _rank(link: HtmlElement, number: int) -> int:
    """How surely this is the link, from 0 for not at all."""
    if "next" in link.get("rel", "").lower().split():
        return 5
    labels = list(_labels(link))
    if any(map(_PLAINLY_NEXT.fullmatch, labels)):
        return 6
    if any(map(_NEXT.fullmatch, labels)):
        return 4
    rank = _sign_rank(link, number)
    return rank if rank and _stands_in_pager(link) else 0


def _sign_rank(link: HtmlElement, number: int) -> int:
    """Signs that mean "next" only inside a pager."""
    text = visible_text(link)
    if (shown := _NUMBER.fullmatch(text)) and int(shown[1]) == number + 1:
        return 3
    if len(text) < 3 and _NEXT_CLASS.search(" ".join(link.xpath("@class | ../@class"))):
        return 2
    # Where both are there, "»" leads to the last page and "›" to the next. The first of equals is taken.
    return 1 if _ARROW.fullmatch(text) else 0


def _stands_in_pager(link: HtmlElement) -> bool:
    """Among other page numbers or in something called a pager, and not in a calendar or a carousel."""
    near = {one: f"{one.get('class', '')} {one.get('id', '')}".lower() for one in islice(link.iterancestors(), 5)}
    if any("calendar" in names for names in near.values()):
        return False
    for above, names in islice(near.items(), 3):
        text = " ".join(map(str, islice(above.itertext(), 8 * _MAX_PAGER_WORDS)))
        if above.tag in ("body", "html") or len(text.split()) > _MAX_PAGER_WORDS:
            return False
        numbers = len(re.findall(r"(?<![\d:/.-])\d{1,4}(?![\d:/.-])", text))
        if _PAGER_NAME.search(names) or (numbers > 1 and len("".join(text.split())) < 40 + 4 * numbers):
            return True
    return False


def _written(root: HtmlElement) -> str | None:
    """The next page's file name by a script that is understood here. "" on the last page; None without one."""
    for script in root.iter("script"):
        current, count = (counter.search(script.text or "") for counter in _COUNTERS)
        name = _WRITTEN_NAME.search(script.text or "")
        if current and count and name:
            following = int(current[1]) + 1
            return f"{name[1]}_{following}.{name[2]}" if following < int(count[1]) else ""
    return written_next_page(root)
