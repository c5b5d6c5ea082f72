"""The link to a list's next page."""

import re
from collections.abc import Iterator
from itertools import islice

from lxml.html import HtmlElement

from extranet_agent.extraction.article.paging import find_next_page
from extranet_agent.extraction.parsing import absolute, base_url
from extranet_agent.extraction.templates.links import link_target, visible_text

_MAX_LABEL_CHARACTERS = 40
_MAX_PAGER_WORDS = 40
_PLAINLY_NEXT = re.compile(
    r"\W*(?:[下后後] ?一? ?[页頁]|next (?:page|results|\d+(?: \w+)?)|older(?: \w+)?)\W*", re.IGNORECASE
)
_NEXT = re.compile(r"\W*(?:next|load more|more results|加载更多)\W*", re.IGNORECASE)
_ARROW = re.compile(r"[>›»→＞]+")
_NEXT_CLASS = re.compile(r"(?<![a-z])next|next(?![a-z])", re.IGNORECASE)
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
    # A folder's address stands for its index file, which is the name that the later pages are numbered from.
    return _written(root, base) or find_next_page(root, url, base + "index" if base.endswith("/") else base)


def has_scripted_pager(root: HtmlElement) -> bool:
    """Whether the page offers a next page that only a script can reach."""
    if any(_PLAINLY_NEXT.fullmatch(word) for script in root.iter("script") for word in _quoted_labels(script)):
        return True
    return any(
        _PLAINLY_NEXT.fullmatch(visible_text(link)) and "(" in _script_of(link) for link in root.iter("a", "button")
    )


def _quoted_labels(script: HtmlElement) -> list[str]:
    return re.findall(r">([^<>]{2,12})<", script.text or "")


def _script_of(link: HtmlElement) -> str:
    return re.sub(r"void\s*\(0?\)", "", link.get("href", "") + link.get("onclick", ""))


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
        if re.search("pag(?:e|in)|fenye", names) or (numbers > 1 and len("".join(text.split())) < 40 + 4 * numbers):
            return True
    return False


def _written(root: HtmlElement, base: str) -> str:
    for script in root.iter("script"):
        current, count = (counter.search(script.text or "") for counter in _COUNTERS)
        name = _WRITTEN_NAME.search(script.text or "")
        if current and count and name and int(current[1]) + 1 < int(count[1]):
            return absolute(base, f"{name[1]}_{int(current[1]) + 1}.{name[2]}")
    return ""
