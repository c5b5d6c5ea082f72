"""An article's body as HTML from an allow-list, which can neither run nor load anything."""

import re
from collections.abc import Mapping
from html import escape, unescape

import nh3
from lxml import etree, html

from shared.text.xml import NOT_XML

_BLOCKS = (
    *("p", "div", "h2", "h3", "h4", "h5", "h6", "blockquote", "pre", "hr", "br"),
    *("ul", "ol", "li", "dl", "dt", "dd", "figure", "figcaption", "table", "caption", "tr"),
)
_INLINE = (
    *("thead", "tbody", "tfoot", "th", "td", "a", "img", "ruby", "rt", "rp"),
    *("b", "strong", "i", "em", "u", "s", "del", "ins", "sub", "sup", "code", "small", "mark", "q", "abbr"),
)
_ATTRIBUTES = {
    "a": {"data-url"},
    "img": {"data-picture", "alt"},
    "ol": {"start"},
    "td": {"colspan", "rowspan"},
    "th": {"colspan", "rowspan"},
}
_DROPPED = {"script", "style", "template", "iframe", "object", "svg", "title", "textarea", "select", "noembed"}
# The HTML5 algorithm is quadratic in nesting depth. Above this many tags, lxml's depth limit comes first.
_MANY_TAGS = 4000

_NEEDS_REWRITE = re.compile(r"\s(?:href|src)\s*=|<h1", re.IGNORECASE)
_WEB_URL = re.compile(r"https?://[^\x00-\x1f]{1,4000}", re.IGNORECASE)
_CONTROLS = re.compile(f"[{NOT_XML}\x7f]")
_TAG = re.compile(r"<(/?\w+)(?:[^<>\"]|\"[^\"]*\")*+>")
# Without a sign, 10<sup>4</sup> would read as 104.
_INDEX = re.compile(r"(?<=\d)((?:</?(?:strong|em|[bius])>){0,4})<su([pb])>(?=(?:<\w+>){0,4}(?:[-+−\d]|[a-z]<))")
_SEPARATORS = {**dict.fromkeys([*_BLOCKS, *(f"/{tag}" for tag in _BLOCKS)], "\n"), "/td": " ", "/th": " "}


def _checked_value(tag: str, name: str, value: str) -> str | None:
    if name == "data-url":
        return value if _WEB_URL.fullmatch(value) else None
    if name == "alt":
        return value[:500]
    return value if value.isascii() and value.isdigit() and len(value) <= 4 else None


_CLEANER = nh3.Cleaner(
    tags={*_BLOCKS, *_INLINE},
    clean_content_tags=_DROPPED,
    attributes={**_ATTRIBUTES, "*": set()},
    attribute_filter=_checked_value,
    link_rel=None,
)


def clean_body(markup: str, pictures: Mapping[str, int] | None = None) -> str:
    """Links become an inert `data-url`, and each picture in `pictures` its number. Other pictures go."""
    markup = _CONTROLS.sub("", markup)
    if _NEEDS_REWRITE.search(markup) or markup.count("<") > _MANY_TAGS:
        markup = _rewritten(markup, pictures or {})
    # The allow-list has the last word, whatever the rewriting did.
    cleaned = _CLEANER.clean(markup).strip()
    # A character reference can spell a control character.
    return _CONTROLS.sub("", cleaned) if "&#" in markup else cleaned


def _rewritten(markup: str, pictures: Mapping[str, int]) -> str:
    parser = html.HTMLParser(encoding="utf-8", remove_comments=True)
    root = html.document_fromstring(f"<html><body>{markup}".encode(), parser)
    if any(error.level == etree.ErrorLevels.FATAL for error in parser.error_log):
        # Too deep to parse whole. The words matter more than their structure.
        return f"<p>{escape(unescape(re.sub(r'<[^<>]*>', ' ', markup)))}</p>"
    for element in root.iter("a", "img", "h1"):
        if element.tag == "h1":
            element.tag = "h2"
        elif element.tag == "a":
            if address := element.attrib.pop("href", None):
                element.set("data-url", _CONTROLS.sub("", address).strip())
        elif (source := element.attrib.pop("src", None)) is not None:
            if source in pictures:
                element.set("data-picture", str(pictures[source]))
            else:
                element.tag = "span"
    return html.tostring(root, encoding="unicode")


def body_text(cleaned: str) -> str:
    """The words of a body that `clean_body` returned, one block a line."""
    if "<su" in cleaned:
        cleaned = _INDEX.sub(lambda index: "^" if index[2] == "p" else "_", cleaned)
    text = unescape(_TAG.sub(lambda tag: _SEPARATORS.get(tag[1], ""), cleaned))
    return "\n".join(filter(None, (" ".join(line.split()) for line in text.split("\n"))))
