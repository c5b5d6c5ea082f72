"""RSS, Atom, RDF and JSON Feed."""

import io
import json
from datetime import tzinfo
from typing import Any

import feedparser

from extranet_agent.links.unwrapping import google_news_id
from extranet_agent.model.clean_leads import one_line, without_markup
from extranet_agent.model.errors import NotAFeed
from extranet_agent.model.lead import Lead
from extranet_agent.polling.feeds.documents import Listing, is_cut_short, repaired_xml, skipped_note
from shared.messages import Message
from shared.text.dates import parse_date
from shared.urls import absolute, is_web_url

_UNREADABLE = Message(
    "The feed is damaged and no entry can be read. Try again later, or tell the site.",
    "订阅源已损坏，无法读取任何条目。请稍后再试，或告知该网站。",
)


def read_xml_feed(text: str, base: str, zone: tzinfo) -> Listing:
    # feedparser takes plain bytes for a path. It is given no base, or it would make a link of a guid such as 12345.
    try:
        parsed = feedparser.parse(io.BytesIO(repaired_xml(text)), sanitize_html=False, resolve_relative_uris=False)
    except (ValueError, LookupError, AttributeError, AssertionError, TypeError) as error:
        raise NotAFeed(_UNREADABLE) from error
    if not parsed.entries and (parsed.bozo or not parsed.get("version")):
        raise NotAFeed(_UNREADABLE)
    base = base or parsed.feed.get("link", "")
    leads = [lead for entry in parsed.entries if (lead := _xml_lead(entry, base, zone))]
    title = one_line(_text(parsed.feed.get("title_detail")))
    return Listing("feed", tuple(leads), title, skipped_note(len(parsed.entries) - len(leads)), is_cut_short(text))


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


def _xml_lead(entry: Any, base: str, zone: tzinfo) -> Lead | None:
    url = _xml_link(entry, base)
    if not url:
        return None
    title = _text(entry.get("title_detail"))
    snippet = _text(entry.get("summary_detail")) or _text(next(iter(entry.get("content", ())), None))
    publisher = entry.get("source", {}).get("title") or entry.get("news_source", "")
    if google_news_id(url):
        # Its description only repeats the headline.
        title, snippet = title.removesuffix(f" - {publisher}"), ""
    # The raw text, since feedparser's own reading of slashed and Chinese dates is silently wrong.
    dates = (dict.get(entry, key, "") for key in ("published", "updated", "created"))
    published = next(filter(None, (parse_date(date, zone) for date in dates if date)), None)
    return Lead(url, title, snippet, published, author=entry.get("author", ""), publisher=publisher)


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
    return Lead(
        url,
        _string(item, "title"),
        _string(item, "summary", "content_text") or without_markup(_string(item, "content_html")),
        parse_date(_string(item, "date_published", "date_modified"), zone),
        author=_string(authors[0] if isinstance(authors, list) and authors else item.get("author"), "name"),
    )
