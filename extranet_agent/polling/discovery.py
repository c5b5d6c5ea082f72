"""Finds the feeds that a web page offers."""

import re

from lxml.html import HtmlElement

from extranet_agent.html.parsing import base_url
from shared.urls import absolute, host_of

MAX_CANDIDATES = 3

_FEED_TYPES = ("application/rss+xml", "application/atom+xml", "application/rdf+xml", "application/feed+json")
_FEED_PATH = re.compile(r"[/.](?:rss|atom|feed)(?:\.xml|\.json|/)?$|/(?:rss|feeds?)/[^?]*\.xml$", re.IGNORECASE)
_COMMENTS = re.compile(r"comments?\b|评论", re.IGNORECASE)
_USUAL_PATHS = ("/feed", "/rss.xml", "/atom.xml", "/index.xml")


def is_front_page(url: str) -> bool:
    return bool(re.fullmatch(r"https?://[^/]+(?:/(?:(?:index|default)\.\w+)?)?", url))


def is_under(feed_url: str, page_url: str) -> bool:
    """Whether the feed's address carries on from the page's, as /news/feed does from /news/index.html."""
    section = re.sub(r"/(?:(?:index|default)\.\w+)?$", "", page_url)
    return feed_url.startswith(tuple(section + mark for mark in "/?&."))


def feed_candidates(root: HtmlElement, url: str) -> list[str]:
    """Addresses to try, best first: declared feeds, links that look like feeds, then a front page's usual paths."""
    base = base_url(root, url)
    declared = [
        link
        for link in root.iter("link")
        if "alternate" in link.get("rel", "").lower().split()
        and link.get("type", "").lower().partition(";")[0].strip() in _FEED_TYPES
        and not _COMMENTS.search(f"{link.get('title', '')} {link.get('href', '')}")
    ]
    anchors = [anchor for anchor in root.iter("a") if _FEED_PATH.search(anchor.get("href", ""))]
    own = [found for a in anchors if (found := absolute(a.get("href", ""), base)) and host_of(found) == host_of(url)]
    named = [*filter(None, (absolute(link.get("href", ""), base) for link in declared)), *own]
    named = sorted(dict.fromkeys(named), key=lambda feed: not is_under(feed, url))[:MAX_CANDIDATES]
    usual = [absolute(path, url) for path in _USUAL_PATHS] if is_front_page(url) else []
    return [candidate for candidate in dict.fromkeys([*named, *usual]) if candidate and candidate != url]
