"""One bounded parse of a page, and its addresses."""

import re
from urllib.parse import quote, urljoin

from lxml import etree
from lxml.html import HtmlElement, HTMLParser

from shared.text.garbling import mended

MAX_CHARACTERS = 10_000_000
MAX_TAGS = 300_000
MAX_URL_CHARACTERS = 4_096
CUT = "gapferry-cut"
"""The element that stands where a page was cut to fit the limits, and an attribute of such a page's root."""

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
_PART_START = re.compile(r"<(?:(tr)|li|p)[\s>]", re.IGNORECASE)
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_MAX_PART_CHARACTERS = 20_000
_MAX_REFRESH_SECONDS = 10
_MAX_STREAMED_PARTS = 500
# By default lxml.html calls Python for each element visited, to give forms classes of their own, which nothing needs.
_ONE_CLASS = etree.ElementDefaultClassLookup(element=HtmlElement)


def parse_html(text: str) -> HtmlElement:
    """The page's `<html>` element, without comments. Never fails; see `CUT` for a page beyond the limits."""
    if is_cut := len(text) > MAX_CHARACTERS or (len(text) > MAX_TAGS and text.count("<") > MAX_TAGS):
        text = _without_middle(text)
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
    # libxml2 stops at its depth limit.
    if is_cut or parser.error_log.filter_from_fatals():
        root.set(CUT, "")
    return root


def _without_middle(text: str) -> str:
    """What makes a page too large is mostly one table, and a notice's deadline and signature come after that."""
    head, tail = text[: MAX_CHARACTERS * 9 // 10], text[-(MAX_CHARACTERS // 10) :]
    end = len("<".join(head.split("<", MAX_TAGS * 9 // 10)[: MAX_TAGS * 9 // 10]))
    start = max(end, len(text) - len("<".join(tail.rsplit("<", MAX_TAGS // 10)[1:])) - 1)
    # Between whole rows or paragraphs, where there are any.
    before = [*_PART_START.finditer(text, max(0, end - _MAX_PART_CHARACTERS), end + 4)]
    after = [*_PART_START.finditer(text, start, start + _MAX_PART_CHARACTERS)]
    last = max(reversed(before), key=lambda part: bool(part[1]), default=None)
    first = max(after, key=lambda part: bool(part[1] and last and last[1]), default=None)
    mark = f"<tr><td><{CUT}></{CUT}></td></tr>" if last and last[1] else f"<p><{CUT}></{CUT}></p>"
    return text[: last.start() if last else end] + mark + text[first.start() if first else start :]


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


def in_charset(address: str, encoding: str) -> str:
    """A browser writes a link's query in the page's own encoding, and its path in UTF-8."""
    target, anchor, name = address.partition("#")
    path, mark, query = target.partition("?")
    if query.isascii() or not mark:
        return address
    from w3lib.encoding import resolve_encoding

    codec = resolve_encoding(encoding)
    if codec is None or codec.startswith("utf"):
        return address
    query = _NOT_ASCII.sub(lambda run: quote(run[0], "", codec, "xmlcharrefreplace"), query)
    return path + mark + query + anchor + name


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
