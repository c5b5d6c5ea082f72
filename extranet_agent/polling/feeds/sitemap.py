"""The `sitemap` kind, with the sitemaps that an index lists."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from extranet_agent.fetching.errors import Stopped
from extranet_agent.model.lead import Batch
from extranet_agent.model.source import Source
from extranet_agent.pages.source_access import access_for
from extranet_agent.polling.context import Context
from extranet_agent.polling.feeds.feed import fetch_listing
from shared.errors import GapferryError
from shared.messages import Message

MAX_SITEMAPS_A_POLL = 50
MAX_SITEMAPS = 2000
MAX_DEPTH = 3


def poll(source: Source, context: Context) -> Iterator[Batch]:
    """The cursor holds an entry for each sitemap: its mark, its date in the index, and when it was last tried."""
    access = access_for(source, context.home)
    known: dict[str, dict[str, Any]] = {url: dict(entry) for url, entry in context.cursor.get("sitemaps", {}).items()}
    known.setdefault(source.location, {"depth": 0})
    visited: set[str] = set()
    url: str | None = source.location
    while url and len(visited) < MAX_SITEMAPS_A_POLL:
        visited.add(url)
        entry, is_root = known[url], url == source.location
        entry["tried"] = context.now.isoformat()
        try:
            listing, entry["mark"] = fetch_listing(
                url, entry.get("mark", {}), access, source, context, robots=not is_root
            )
        except GapferryError as error:
            if is_root or isinstance(error, Stopped):
                raise
            batch = Batch(
                problems=(Message("A sitemap in the index failed.", "索引中的一个站点地图读取失败。") + error.message,)
            )
        else:
            entry["read"] = None if listing and listing.cut_short else entry.get("date")
            batch = Batch(listing.leads, notes=listing.notes) if listing else Batch()
            if listing and listing.form == "sitemap-index":
                batch = Batch(notes=listing.notes + _adopt(known, url, batch))
        yield replace(batch, cursor={"sitemaps": {address: dict(entry) for address, entry in known.items()}})
        context = replace(context, reply=None)
        url = _next_sitemap(known, visited, source, context)


def _adopt(known: dict[str, dict[str, Any]], index: str, children: Batch) -> tuple[Message, ...]:
    """Make `known` agree with what an index lists now. Gives a note if a limit left some out."""
    dates = {lead.url: lead.published.timestamp() if lead.published else None for lead in children.leads}
    for url in [url for url, entry in known.items() if entry.get("index") == index and url not in dates]:
        del known[url]
    depth = known[index]["depth"] + 1
    for url in sorted(dates, key=lambda url: dates[url] or 0, reverse=True):
        if url not in known and (depth > MAX_DEPTH or len(known) >= MAX_SITEMAPS):
            return (
                Message(
                    f"Only the newest {MAX_SITEMAPS} sitemaps, {MAX_DEPTH} levels deep, are read. "
                    "Add others as sources.",
                    f"最多读取最新的 {MAX_SITEMAPS} 个站点地图，深度不超过 {MAX_DEPTH} 层。其余的请单独添加为信息源。",
                ),
            )
        known.setdefault(url, {"depth": depth, "index": index})["date"] = dates[url]
    return ()


def _next_sitemap(known: dict[str, dict[str, Any]], visited: set[str], source: Source, context: Context) -> str | None:
    """The one that has waited longest, newest first among equals, so several polls cover a large index."""
    now = context.now.timestamp()
    oldest = now - source.max_age_days * 86_400 if source.max_age_days else float("-inf")

    def is_due(entry: dict[str, Any]) -> bool:
        date = entry.get("date")
        # A date may name only the day, so a recent sitemap can change while its date stays.
        return date is None or (date >= oldest and (date != entry.get("read") or date > now - 2 * 86_400))

    due = [url for url, entry in known.items() if url not in visited and is_due(entry)]
    return min(due, key=lambda url: (known[url].get("tried", ""), -(known[url].get("date") or 0)), default=None)
