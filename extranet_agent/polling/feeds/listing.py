"""Tells what kind of document lists links, and reads it."""

from dataclasses import replace
from datetime import tzinfo

from lxml import etree

from extranet_agent.model.errors import NotAFeed
from extranet_agent.model.lead import Lead
from extranet_agent.polling.feeds.documents import (
    Listing,
    is_cut_short,
    parse_xml,
    root_name,
    skipped_note,
)
from extranet_agent.polling.feeds.opml import read_outlines
from extranet_agent.polling.feeds.syndication import read_json_feed, read_xml_feed
from shared.messages import Message
from shared.text.dates import parse_date
from shared.urls import absolute, is_web_url

_CUT_SHORT = Message(
    "The document ends early, so entries may be missing. It will be read again in full.",
    "文档不完整，可能缺少条目。下次将重新完整读取。",
)


def read_listing(text: str, zone: tzinfo, base: str = "") -> Listing:
    """Go by the content, since servers mislabel feeds. Raises NotAFeed; never falls back to scanning for URLs."""
    listing = _read(text, base, zone)
    return replace(listing, notes=(*listing.notes, _CUT_SHORT)) if listing.cut_short else listing


def _read(text: str, base: str, zone: tzinfo) -> Listing:
    root = root_name(text)
    if text.startswith("{"):
        return read_json_feed(text, base, zone)
    if root in ("rss", "feed", "rdf"):
        return read_xml_feed(text, base, zone)
    if root in ("urlset", "sitemapindex"):
        return _read_sitemap(text, base, zone)
    if root == "opml":
        return Listing("opml", tuple(Lead(outline.url, outline.title) for outline in read_outlines(text)))
    lines = text.split()
    if lines and all(map(is_web_url, lines)):
        return Listing("sitemap", tuple(map(Lead, lines)))
    if text.startswith("<"):
        raise NotAFeed(
            Message(
                "This is a web page, not a feed. Check the address; if a browser gets a feed there, "
                "the site may want another user_agent under [fetching].",
                "这是网页，不是订阅源。请检查地址；如果浏览器能在该地址打开订阅源，"
                "可尝试修改 [fetching] 下的 user_agent。",
            )
        )
    raise NotAFeed(
        Message(
            "This is empty, or is not a feed, sitemap, OPML file or mail. Check the address or file.",
            "内容为空，或者不是订阅源、站点地图、OPML 文件或邮件。请检查地址或文件。",
        )
    )


def _read_sitemap(text: str, base: str, zone: tzinfo) -> Listing:
    cut_short = is_cut_short(text)
    # Recovery would close a half-written <loc> and make a wrong address of it.
    root = parse_xml(text[: text.rfind(">") + 1] if cut_short else text)
    # The root's own namespace, which leaves out image:loc and video:loc.
    space = root.tag[: root.tag.find("}") + 1] if isinstance(root.tag, str) else ""
    entries = [*root.iterchildren(f"{space}url", f"{space}sitemap")]
    leads = [lead for entry in entries if (lead := _sitemap_lead(entry, space, base, zone))]
    notes = skipped_note(len(entries) - len(leads))
    return Listing("sitemap" if root_name(text) == "urlset" else "sitemap-index", tuple(leads), "", notes, cut_short)


def _sitemap_lead(entry: etree._Element, space: str, base: str, zone: tzinfo) -> Lead | None:
    location = entry.findtext(f"{space}loc", "").strip()
    url = absolute(location, base) if location else None
    if not url:
        return None
    date = entry.findtext("{*}news/{*}publication_date") or entry.findtext(f"{space}lastmod")
    return Lead(
        url,
        entry.findtext("{*}news/{*}title", ""),
        published=parse_date(date, zone) if date else None,
        publisher=entry.findtext("{*}news/{*}publication/{*}name", ""),
    )
