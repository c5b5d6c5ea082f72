"""Redirects that come with a 200: the Refresh header, meta refresh, and a page that is one line of script."""

import re

from lxml import etree

from extranet_agent.fetching.response import Response

# A longer delay belongs to a page that is meant to be read first.
_LONGEST_DELAY_SECONDS = 5
_SCANNED_BYTES = 65_536
_STUB_BYTES = 2_048
_META_HINT = re.compile(rb"""http-equiv\s*=\s*["']?refresh""", re.IGNORECASE)
_REFRESH = re.compile(r"""\s*(\d{1,9})[\d.]*\s*[;,]\s*(?:url\s*=\s*)?["']?([^"']+)""", re.IGNORECASE)
_SCRIPT_HOP = re.compile(
    r"""\s*(?:(?:window|document|top|self)\.)?location(?:\.replace\(|(?:\.href)?\s*=)\s*["']([^"']+)["']\)?[\s;]*"""
)


def refresh_target(response: Response) -> str | None:
    """Where the page sends a browser at once, perhaps as a relative address."""
    if target := _target_of(response.headers.get("refresh", "")):
        return target
    head = response.body[:_SCANNED_BYTES]
    is_stub = len(head) <= _STUB_BYTES and b"location" in head
    if "html" not in (response.content_type.lower() or "html") or not (is_stub or _META_HINT.search(head)):
        return None
    from extranet_agent.extraction.decoding import decode

    # Parsed, not searched: a refresh inside a comment or <noscript> is not one that a browser follows.
    root = etree.fromstring(decode(head, response.content_type).encode(), etree.HTMLParser(encoding="utf-8"))
    if root is None:
        return None
    for meta in root.xpath("//meta[@http-equiv][not(ancestor::noscript or ancestor::template)]"):
        if meta.get("http-equiv").lower() == "refresh" and (target := _target_of(meta.get("content", ""))):
            return target
    for script in root.iter("script") if is_stub else ():
        if hop := _SCRIPT_HOP.fullmatch(script.text or ""):
            return hop[1].replace("\\/", "/")
    return None


def _target_of(value: str) -> str | None:
    found = _REFRESH.match(value)
    return found[2].strip() if found and int(found[1]) <= _LONGEST_DELAY_SECONDS else None
