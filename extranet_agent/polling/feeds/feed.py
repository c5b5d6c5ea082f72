"""The `feed` kind: RSS, Atom, RDF or JSON Feed, at an address or in a file."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from extranet_agent.fetching.access import Access
from extranet_agent.model.errors import SourceError
from extranet_agent.model.lead import Batch, Cursor
from extranet_agent.model.source import Source, zone_of
from extranet_agent.pages.source_access import access_for
from extranet_agent.polling.conditional import fetch_changed
from extranet_agent.polling.context import Context
from extranet_agent.polling.feeds.documents import MAX_DOCUMENT_BYTES, Listing, saved_document, served_document
from extranet_agent.polling.feeds.listing import read_listing
from extranet_agent.polling.feeds.shared_links import MAX_REMEMBERED, shared_links, with_own_pages
from extranet_agent.polling.locating import OPML_IS_NO_SOURCE
from shared.files import read_limited
from shared.messages import Message
from shared.urls import is_web_url


def poll(source: Source, context: Context) -> Iterator[Batch]:
    listing, mark = fetch_listing(source.location, context.cursor, access_for(source, context.home), source, context)
    # A link stays shared when the feed is down to one entry.
    shared = [*shared_links(listing.leads if listing else ()), *context.cursor.get("shared", ())]
    if shared:
        mark = {**mark, "shared": list(dict.fromkeys(shared))[:MAX_REMEMBERED]}
        listing = listing and replace(listing, leads=with_own_pages(listing.leads, set(shared)))
    yield _batch(listing, {**mark, "title": listing.title} if listing else mark)


def feed_batch(location: str, mark: Cursor, access: Access, source: Source, context: Context) -> Batch:
    return _batch(*fetch_listing(location, mark, access, source, context))


def _batch(listing: Listing | None, mark: Cursor) -> Batch:
    if listing is None:
        return Batch(cursor=mark)
    if listing.form == "sitemap-index":
        raise SourceError(
            Message(
                "This is a sitemap index, not a feed. Edit the source with --kind sitemap.",
                "这是站点地图索引，不是订阅源。请用 --kind sitemap 修改该信息源。",
            )
        )
    return Batch(listing.leads, mark, listing.notes)


def fetch_listing(
    location: str, mark: Cursor, access: Access, source: Source, context: Context, *, robots: bool = False
) -> tuple[Listing | None, Cursor]:
    """What `location` lists, or None if it has not changed, and the mark for next time."""
    zone = zone_of(source, context.home)
    if is_web_url(location):
        limit_bytes = MAX_DOCUMENT_BYTES if source.kind == "sitemap" else None
        response, mark = fetch_changed(location, mark, access, context, limit_bytes=limit_bytes, robots=robots)
        if response is None:
            return None, mark
        listing = read_listing(served_document(response), zone, response.url)
    else:
        listing = read_listing(saved_document(read_limited(Path(location), MAX_DOCUMENT_BYTES)), zone)
    if listing.form == "opml":
        raise SourceError(OPML_IS_NO_SOURCE)
    # With its validators kept, the missing end of a cut document would never be seen.
    return listing, {} if listing.cut_short else mark
