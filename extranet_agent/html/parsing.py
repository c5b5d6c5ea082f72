"""One bounded parse of a page, and its addresses."""

import re
from urllib.parse import urljoin

from lxml import etree
from lxml.html import HtmlElement, HTMLParser

from shared.text.garbling import mended

MAX_CHARACTERS = 10_000_000
MAX_TAGS = 300_000
MAX_URL_CHARACTERS = 4_096

# Characters that XML forbids, as UTF-8. One pattern over the text would cost half as much as the parse itself.
_CONTROLS = bytes([*range(9), 11, *range(14, 32), 127])
_HIGH_CONTROL = re.compile(b"\xc2[\x80-\x9f]")
_NON_CHARACTER = re.compile(b"\xef\xbf[\xbe\xbf]")
# A browser reads on after these; libxml2 would drop the rest, or move it out of the body.
_EARLY_END = re.compile(rb"</(?:html|body)\s*>", re.IGNORECASE)
_REFRESH = re.compile(r"""\s*(\d{1,9})(?:\.\d*)?\s*[;,\s]\s*(?:url\s*=\s*)?["']?([^"']+)""", re.IGNORECASE)
_SCRIPT_REDIRECT = re.compile(
    r"""(?:\w+\.)?location(?:\.href\s*=|\s*=|\.replace\(|\.assign\()\s*["']([^"']+)["']\s*\)?;?"""
)
_MAX_REFRESH_SECONDS = 10
_MAX_STREAMED_PARTS = 500
# By default lxml.html calls Python for each element visited, to give forms classes of their own, which nothing needs.
_ONE_CLASS = etree.ElementDefaultClassLookup(element=HtmlElement)


def parse_html(text: str) -> HtmlElement:
    """The page's `<html>` element, without comments. Never fails; what lies beyond the limits is left out."""
    text = text[:MAX_CHARACTERS]
    if len(text) > MAX_TAGS and text.count("<") > MAX_TAGS:
        text = "<".join(text.split("<", MAX_TAGS)[:MAX_TAGS])
    data = text.encode(errors="ignore").translate(None, _CONTROLS)
    if _HIGH_CONTROL.search(data):
        data = _HIGH_CONTROL.sub(b"", mended(data.decode()).encode())
    for unwanted in (_NON_CHARACTER, _EARLY_END):
        data = unwanted.sub(b"", data)
    # huge_tree lifts the depth limit from 256, which old pages reach by never closing <font>, to 2,048.
    parser = HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True, collect_ids=False)
    parser.set_element_class_lookup(_ONE_CLASS)
    root = etree.fromstring(data, parser) if data.strip() else None
    if root is None:
        return etree.fromstring(b"<html><body></body></html>", parser)
    if b'id="S:' in data:
        _place_streamed_parts(root)
    return root


def _place_streamed_parts(root: HtmlElement) -> None:
    """React sends the slow parts of a page last, hidden, and a script moves each to its placeholder."""
    places = {place.get("id", "")[2:]: place for place in root.iter("template") if place.get("id", "")[1:2] == ":"}
    for part in [part for part in root.iter("div") if part.get("id", "").startswith("S:")][:_MAX_STREAMED_PARTS]:
        place = places.pop(part.get("id", "")[2:], None)
        if place is not None and part.get("hidden") is not None and part not in place.iterancestors():
            del part.attrib["hidden"]
            place.addprevious(part)
            part.drop_tag()


def base_url(root: HtmlElement, url: str) -> str:
    """What the page's relative addresses start from."""
    base = root.find("head/base[@href]")
    return (absolute(url, base.get("href", "")) if base is not None else "") or url


def absolute(base: str, reference: str) -> str:
    """`reference` as an http(s) address, or "" if it is none. Without a base, a relative one is left as it is."""
    reference = reference.strip()
    if not reference or len(reference) > MAX_URL_CHARACTERS:
        return ""
    # A browser reads a backslash in the path as a slash, and pages made on Windows rely on it.
    path, mark, query = reference.partition("?")
    try:
        joined = urljoin(base, path.replace("\\", "/") + mark + query)
    except ValueError:
        return ""
    if joined[:8].lower().startswith(("http://", "https://")):
        return joined
    return "" if base or ":" in joined.partition("/")[0] else joined


def refresh_target(instruction: str, url: str) -> str:
    """Where a Refresh header or its meta tag leads. "" for a reload, or for a wait long enough to read the page."""
    found = _REFRESH.match(instruction)
    if found is None or int(found[1]) > _MAX_REFRESH_SECONDS:
        return ""
    target = absolute(url, found[2])
    return "" if target.partition("#")[0] == url.partition("#")[0] else target


def meta_refresh(root: HtmlElement, url: str) -> str:
    """Where the page sends its reader at once, or "". A refresh in a comment or `<noscript>` does not count."""
    for meta in root.iter("meta"):
        if (
            meta.get("http-equiv", "").strip().lower() == "refresh"
            and next(meta.iterancestors("noscript"), None) is None
        ):
            return refresh_target(meta.get("content", ""), base_url(root, url))
    return ""


def script_redirect(root: HtmlElement, url: str) -> str:
    """Where a script that does nothing else sends the reader, or ""."""
    for script in root.iter("script"):
        if found := _SCRIPT_REDIRECT.fullmatch((script.text or "")[:MAX_URL_CHARACTERS].strip()):
            return refresh_target("0;" + found[1].replace("\\/", "/"), url)
    return ""
