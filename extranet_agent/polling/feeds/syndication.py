"""RSS, Atom, RDF and JSON Feed."""

import io
import json
from datetime import tzinfo
from functools import reduce
from html import escape
from typing import Any
from urllib.parse import urljoin

import feedparser
from lxml import etree

from extranet_agent.links.unwrapping import google_news_id
from extranet_agent.model.clean_leads import MAX_SNIPPET_CHARACTERS, one_line, without_markup
from extranet_agent.model.errors import NotAFeed
from extranet_agent.model.lead import Lead
from extranet_agent.polling.feeds.documents import Listing, is_cut_short, parse_xml, repaired_xml, skipped_note
from shared.messages import Message
from shared.text.dates import date_order, parse_date
from shared.urls import absolute, host_of, is_web_url

_XML_BASE = "{http://www.w3.org/XML/1998/namespace}base"
_UNREADABLE = Message(
    "The feed is damaged and no entry can be read. Try again later, or tell the site.",
    "订阅源已损坏，无法读取任何条目。请稍后再试，或告知该网站。",
)


def read_xml_feed(text: str, base: str, zone: tzinfo) -> Listing:
    # feedparser takes plain bytes for a path. It is given no base, or it would make a link of a guid such as 12345.
    data = _with_bases_applied(text, base) if "xml:base" in text else repaired_xml(text)
    try:
        parsed = feedparser.parse(io.BytesIO(data), sanitize_html=False, resolve_relative_uris=False)
    except (ValueError, LookupError, AttributeError, AssertionError, TypeError) as error:
        raise NotAFeed(_UNREADABLE) from error
    if not parsed.entries and (parsed.bozo or not parsed.get("version")):
        raise NotAFeed(_UNREADABLE)
    base = base or _own_address(parsed.feed)
    month_first = date_order(date for entry in parsed.entries for date in _xml_dates(entry))
    leads = [lead for entry in parsed.entries if (lead := _xml_lead(entry, base, zone, month_first))]
    title = one_line(_text(parsed.feed.get("title_detail")))
    return Listing("feed", tuple(leads), title, skipped_note(len(parsed.entries) - len(leads)), is_cut_short(text))


def _with_bases_applied(text: str, base: str) -> bytes:
    """feedparser drops an `xml:base` that is relative, unless it is told the feed's address."""
    root = parse_xml(text[: text.rfind(">") + 1])
    for link in root.iter("{*}link", "{*}enclosure"):
        bases = [outer.get(_XML_BASE, "") for outer in (link, *link.iterancestors())]
        start = reduce(_joined, reversed(bases), base)
        if name := next((name for name in ("href", "url") if link.get(name)), None):
            link.set(name, _joined(start, link.get(name, "")))
        else:
            link.text = link.text and link.text.strip() and _joined(start, link.text)
    etree.strip_attributes(root, _XML_BASE)
    return etree.tostring(root, encoding="utf-8", xml_declaration=True)


def _joined(base: str, reference: str) -> str:
    try:
        return urljoin(base, reference.strip())
    except ValueError:
        return reference


def _own_address(feed: Any) -> str:
    """Where a saved feed says that it came from. If a service on another host relays it, its links are the site's."""
    own = next((link.get("href", "") for link in feed.get("links", ()) if link.get("rel") == "self"), "")
    site = str(feed.get("link", ""))
    return own if is_web_url(own) and host_of(site) in ("", host_of(own)) else site


def _markup(detail: Any) -> str:
    value = str(detail.get("value", "")) if detail else ""
    return value if not value or "html" in detail.get("type", "") else _paragraphs(value)


def _paragraphs(text: str) -> str:
    return "".join(f"<p>{escape(line)}</p>" for line in text.splitlines() if line.strip())


def _fuller(markup: str, snippet: str) -> str:
    """`markup`, if it has more words or more paragraphs than the snippet keeps."""
    words = without_markup(markup)
    is_fuller = len(words.strip()) > min(len(snippet), MAX_SNIPPET_CHARACTERS) or markup.count("</p>") > 1
    return markup.encode(errors="ignore").decode() if is_fuller and 2 * len(words) > len(snippet) else ""


def _text(detail: Any) -> str:
    value = str(detail.get("value", "")) if detail else ""
    return without_markup(value) if value and "html" in detail.get("type", "") else value


def _xml_link(entry: Any, base: str) -> str | None:
    links = [link for link in entry.get("links", ()) if link.get("href", "").strip()]
    pages = sorted(
        (link for link in links if link.get("rel") == "alternate"), key=lambda link: "html" not in link.get("type", "")
    )
    guid = entry.get("id", "").strip()
    candidates = [
        entry.get("feedburner_origlink", ""),
        *(link["href"] for link in pages),
        guid if is_web_url(guid) else "",
        *(link["href"] for link in links if link.get("rel") == "enclosure"),
    ]
    return next(filter(None, (absolute(link, base) for link in candidates if link.strip())), None)


def _xml_dates(entry: Any) -> list[str]:
    # The raw text, since feedparser's own reading of slashed and Chinese dates is silently wrong.
    return [date for key in ("published", "updated", "created") if (date := dict.get(entry, key, ""))]


def _xml_lead(entry: Any, base: str, zone: tzinfo, month_first: bool | None) -> Lead | None:
    url = _xml_link(entry, base)
    if not url:
        return None
    title = _text(entry.get("title_detail"))
    snippet = _text(entry.get("summary_detail")) or _text(next(iter(entry.get("content", ())), None))
    publisher = entry.get("source", {}).get("title") or entry.get("news_source", "")
    if google_news_id(url):
        # Its description only repeats the headline.
        title, snippet = title.removesuffix(f" - {publisher}"), ""
    dates = (parse_date(date, zone, month_first=month_first, beside=url) for date in _xml_dates(entry))
    published = next(filter(None, dates), None)
    markup = max(map(_markup, (entry.get("summary_detail"), *entry.get("content", ()))), key=len)
    return Lead(
        url,
        title,
        snippet,
        published,
        author=entry.get("author", ""),
        publisher=publisher,
        content="" if google_news_id(url) else _fuller(markup, snippet),
        entry_id=entry.get("id", ""),
    )


def read_json_feed(text: str, base: str, zone: tzinfo) -> Listing:
    try:
        feed = json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        raise NotAFeed(_UNREADABLE) from error
    if not isinstance(feed.get("items"), list):
        raise NotAFeed(
            Message("This JSON is not a JSON Feed. Check the address.", "该 JSON 不是 JSON Feed。请检查地址。")
        )
    base = base or _string(feed, "feed_url", "home_page_url")
    leads = [lead for item in feed["items"] if (lead := _json_lead(item, base, zone))]
    return Listing(
        "feed", tuple(leads), one_line(_string(feed, "title")), skipped_note(len(feed["items"]) - len(leads))
    )


def _string(item: object, *keys: str) -> str:
    values = (item.get(key) for key in keys) if isinstance(item, dict) else ()
    return next((value for value in values if isinstance(value, str) and value.strip()), "")


def _json_lead(item: Any, base: str, zone: tzinfo) -> Lead | None:
    identifier = _string(item, "id")
    link = _string(item, "url", "external_url") or (identifier if is_web_url(identifier) else "")
    url = absolute(link, base) if link else None
    if not url:
        return None
    authors = item.get("authors")
    snippet = _string(item, "summary", "content_text") or without_markup(_string(item, "content_html"))
    return Lead(
        url,
        _string(item, "title"),
        snippet,
        parse_date(_string(item, "date_published", "date_modified"), zone, beside=url),
        author=_string(authors[0] if isinstance(authors, list) and authors else item.get("author"), "name"),
        content=_fuller(_string(item, "content_html") or _paragraphs(_string(item, "content_text")), snippet),
        entry_id=str(item.get("id", "")),
    )
