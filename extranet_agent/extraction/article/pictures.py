"""The address that a picture really has, when a script was meant to supply it."""

import re
from itertools import islice

from lxml.html import HtmlElement

from extranet_agent.html.parsing import absolute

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
_MAX_SOURCES = 10
_SMALLEST_PIXELS = 33
_WIDEST_PIXELS = 1_600


def picture_address(image: HtmlElement, base: str) -> str:
    """Empty for icons, counters and placeholders."""
    if _ORNAMENT.search(image.get("class", "")) or "/filetypeimages/" in image.get("src", "").lower():
        return ""
    choices = [image.get(name, "") for name in _LAZY]
    sides = [side for name in ("width", "height") if (side := image.get(name, "").removesuffix("px")).isdecimal()]
    if not any(choices) and sides and all(len(side) < 3 and int(side) < _SMALLEST_PIXELS for side in sides):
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
    return next(filter(None, addresses), "")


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
