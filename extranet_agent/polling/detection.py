"""Learns what kind of source is at a web address."""

from dataclasses import dataclass
from datetime import UTC

from lxml.html import HtmlElement

from extranet_agent.extraction.article.extract import extract_article
from extranet_agent.extraction.article.obstacles import Obstacle
from extranet_agent.extraction.templates.pager import next_list_page
from extranet_agent.extraction.templates.records import find_list
from extranet_agent.fetching.access import Access
from extranet_agent.fetching.errors import AddressRefused, RobotsRefused, StatusError, TooLarge, WrongCharset
from extranet_agent.fetching.response import Response
from extranet_agent.html.metadata import Metadata
from extranet_agent.html.parsing import base_url, parse_html
from extranet_agent.model.clean_leads import tidy
from extranet_agent.model.errors import NotAFeed, SourceError
from extranet_agent.model.source import Kind, Source
from extranet_agent.pages.browser_fallback import get_past_challenge
from extranet_agent.pages.source_access import access_for
from extranet_agent.polling.context import Context
from extranet_agent.polling.discovery import feed_candidates, is_front_page, is_under
from extranet_agent.polling.feeds.documents import MAX_DOCUMENT_BYTES, Listing, root_name, served_document
from extranet_agent.polling.feeds.listing import read_listing
from extranet_agent.polling.locating import OPML_IS_NO_SOURCE
from shared.urls import absolute, canonical

MIN_ARTICLE_BYTES = 400
NEWEST_COMPARED = 5
_TITLE_OPENING = 6


@dataclass(frozen=True)
class Detected:
    kind: Kind
    location: str
    title: str
    reply: Response


def detect(source: Source, context: Context) -> Detected:
    """Raises GapferryError when the address does not answer, or answers with something of no use."""
    access = access_for(source, context.home)
    reply = get_past_challenge(context.fetcher, source.location, access, limit_bytes=MAX_DOCUMENT_BYTES)
    text = served_document(reply)
    try:
        return _detected(source.location, _listing(reply), reply)
    except NotAFeed:
        if (
            not text
            or text.startswith(("{", "["))
            or root_name(text) in ("rss", "feed", "rdf", "urlset", "sitemapindex")
        ):
            raise
    if not text.startswith("<") and "html" not in reply.content_type:
        return Detected("page", source.location, "", reply)
    root = parse_html(text)
    article = extract_article(root, reply.url)
    # A challenge or error page says nothing of what is behind it, so the kind stays open.
    if article.obstacle in (Obstacle.CONSENT, Obstacle.CAPTCHA, Obstacle.LOGIN, Obstacle.NOT_FOUND):
        raise SourceError(article.obstacle.reason)
    if article.obstacle is Obstacle.MESSAGE and not reply.has_script:
        raise SourceError(article.obstacle.reason)
    is_list = bool(article.obstacle) or is_front_page(reply.url) or _is_dated_list(root, reply.url, article.text)
    if not is_list and _is_one_article(root, article.text):
        return Detected("page", source.location, article.title, reply)
    if feed := _own_feed(root, reply.url, access, context):
        return feed
    is_list = is_list or len(_headlines(root)) >= 3
    return Detected("list" if is_list else "page", source.location, root.findtext(".//title") or "", reply)


def _own_feed(root: HtmlElement, page_url: str, access: Access, context: Context) -> Detected | None:
    """Every page of a site may offer the whole site's feed, which is not what was asked for by naming one section."""
    base = base_url(root, page_url)
    linked = {canonical(absolute(anchor.get("href", ""), base) or "") for anchor in root.iter("a")}
    is_section = not is_front_page(page_url) and len(_headlines(root)) >= 3
    for url in feed_candidates(root, page_url):
        try:
            reply = context.fetcher.get(url, access=access, robots=False)
            listing = _listing(reply)
        except (SourceError, AddressRefused, RobotsRefused, TooLarge, WrongCharset):
            continue
        except StatusError as error:
            if error.status == 429 or error.status > 500:
                raise
            continue
        newest = tidy(listing.leads)[:NEWEST_COMPARED]
        shown = sum(lead.url in linked for lead in newest)
        if not is_section or is_under(url, page_url) or (newest and shown >= 0.8 * len(newest)):
            return _detected(url, listing, reply)
    return None


def _listing(reply: Response) -> Listing:
    listing = read_listing(served_document(reply), UTC, reply.url)
    if listing.form == "opml":
        raise SourceError(OPML_IS_NO_SOURCE)
    return listing


def _detected(location: str, listing: Listing, reply: Response) -> Detected:
    return Detected("feed" if listing.form == "feed" else "sitemap", location, listing.title, reply)


def _headlines(root: HtmlElement) -> list[str]:
    labels = (" ".join(anchor.text_content().split()) for anchor in root.iter("a"))
    return [label for label in dict.fromkeys(labels) if len(label.encode()) >= 18]


def _is_dated_list(root: HtmlElement, url: str, body: str) -> bool:
    """A table of documents reads as prose, and so does the footer of a list. A list beside an article is neither."""
    records = [record for record in find_list(root, url).records if record.date]
    if len(records) < 3:
        # A column that has just been opened says next to nothing besides its first records.
        return bool(records) and len(body) < sum(len(record.title + record.date) for record in records) + 20
    if sum(len(record.title + record.date) for record in records) > len(body) and next_list_page(root, url, 1):
        return True
    # The page may show a title cut short.
    openings = tuple({record.title[:_TITLE_OPENING] for record in records})
    rows = [line for line in body.split("\n") if any(record.date in line for record in records)]
    rows = [line for line in rows if any(opening in line for opening in openings)]
    return len(rows) >= 3 and 2 * sum(map(len, rows)) > len(body)


def _is_one_article(root: HtmlElement, body: str) -> bool:
    """A list's body, as the extractor sees it, is headlines and their summaries. An article's is prose."""
    lines = {" ".join(line.split()) for line in body.split("\n")}
    headlines = [
        label for label in _headlines(root) if any(line.startswith(label) or line.endswith(label) for line in lines)
    ]
    size = len(body.encode())
    teasers = len(root.xpath("//*[self::h1 or self::h2 or self::h3][.//a[@href] or parent::a]"))
    declared = Metadata(root).open_graph_type == "article"
    is_teaser_list = teasers >= 3 and not declared and (len(headlines) >= 3 or size < 600 * teasers)
    return (
        size >= MIN_ARTICLE_BYTES and sum(len(label.encode()) for label in headlines) * 4 < size and not is_teaser_list
    )
