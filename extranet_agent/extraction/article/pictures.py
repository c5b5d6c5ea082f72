"""The address that a picture really has, when a script was meant to supply it."""

import re
from itertools import islice

from lxml.html import HtmlElement

from extranet_agent.html.parsing import absolute
from shared.text.normalising import has_han

_LAZY = (
    "data-src", "data-original", "data-lazy-src", "data-actualsrc", "data-original-src", "data-lazyload", "data-lazy",
    "data-echo", "data-url", "zoomfile", "file", "_src", "real_src",
)  # fmt: skip
_SETS = ("data-srcset", "data-lazy-srcset", "srcset")
_CANDIDATE = re.compile(r"[\s,]*(\S+?)(?:\s+(\d{1,5})(?:\.\d+)?[wx]\s*(?:,|$)|,\s|\s*$)")
_PLACEHOLDER = re.compile(
    r"(?:^|/)(?:blank|spacer|pixel|placeholder|loading|lazy\w*|transparent|gr[ae]y|1x1)\.(?:gif|png|svg|jpg)",
    re.IGNORECASE,
)
_ORNAMENT = re.compile(r"\b(?:avatar|emoji|wp-smiley|icon)\b", re.IGNORECASE)
_RASTER_DATA = re.compile(r"data:image/(?!svg)[\w.+-]+[;,]")
_SHORT_DATA, _LONG_DATA = 160, 500
_MAX_SOURCES = 10
_SMALLEST_PIXELS = 33
_WIDEST_PIXELS = 1_600


def picture_address(image: HtmlElement, base: str) -> str:
    """Empty for icons, counters and placeholders. A picture that the page holds as data gives its data: URI."""
    choices = [image.get(name, "") for name in _LAZY]
    if _is_ornament(image) or (not any(choices) and _is_small(image)):
        return ""
    choices += [image.get("src", ""), *(_widest(image.get(name, "")) for name in _SETS)]
    # libxml2 does not know that <source> is empty, and puts the <img> inside it.
    for outer in islice(image.iterancestors(), _MAX_SOURCES):
        if outer.tag == "picture":
            sources = (part for part in islice(outer.iter(), _MAX_SOURCES) if part.tag == "source")
            choices += [_widest(source.get(name, "")) for source in sources for name in _SETS]
            break
    if (standby := image.getnext()) is not None and standby.tag == "noscript":
        choices += [plain.get("src", "") for plain in standby.iter("img")]
    addresses = (absolute(base, choice) for choice in choices if choice and not _PLACEHOLDER.search(choice[:500]))
    return next(filter(None, addresses), "") or _as_data(image, choices)


def is_out_of_reach(image: HtmlElement) -> bool:
    """A picture that has no address: one pasted from the writer's own disk, say, or a drawing given as data."""
    source = image.get("src", "")
    if _is_ornament(image) or _is_small(image):
        return False
    return source.startswith(("file:", "blob:", "cid:")) or (source.startswith("data:") and len(source) > _LONG_DATA)


def _as_data(image: HtmlElement, choices: list[str]) -> str:
    """Not one of a few dozen bytes, which is a placeholder."""
    shortest = _SHORT_DATA if image.get("width") else _LONG_DATA // 2
    return next((choice for choice in choices if len(choice) > shortest and _RASTER_DATA.match(choice)), "")


def _is_ornament(image: HtmlElement) -> bool:
    return bool(_ORNAMENT.search(image.get("class", ""))) or "/filetypeimages/" in image.get("src", "")[:500].lower()


def _is_small(image: HtmlElement) -> bool:
    sides = [side for name in ("width", "height") if (side := image.get(name, "").removesuffix("px")).isdecimal()]
    is_small = bool(sides) and all(len(side) < 3 and int(side) < _SMALLEST_PIXELS for side in sides)
    return is_small and not _is_character(image)


def _is_character(image: HtmlElement) -> bool:
    """A rare character in a name is set as a picture, between the others."""
    previous, parent = image.getprevious(), image.getparent()
    before = previous.tail if previous is not None else parent.text if parent is not None else ""
    return bool(has_han((before or "")[-1:]) and has_han((image.tail or "")[:1]))


def _widest(candidates: str) -> str:
    if candidates.startswith("data:") or len(candidates) > 8_000:
        return ""
    widths: dict[str, int] = {}
    at = 0
    while found := _CANDIDATE.match(candidates, at):
        widths[found[1]], at = int(found[2] or 0), found.end()
    return max(
        widths, key=lambda address: widths[address] * (1 if widths[address] <= _WIDEST_PIXELS else -1), default=""
    )
