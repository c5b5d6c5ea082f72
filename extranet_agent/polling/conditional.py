"""Fetches a source's document only when it has changed."""

from datetime import datetime, timedelta
from typing import Any

from extranet_agent.fetching.access import Access
from extranet_agent.fetching.errors import Challenged, StatusError
from extranet_agent.fetching.response import Response
from extranet_agent.model.lead import Cursor
from extranet_agent.pages.browser_fallback import get_past_challenge
from extranet_agent.polling.context import Context

# Some servers go on answering 304 after the document has changed.
TRUST_VALIDATORS_FOR = timedelta(days=1)


def fetch_changed(
    url: str, mark: Cursor, access: Access, context: Context, *, limit_bytes: int | None = None, robots: bool = False
) -> tuple[Response | None, dict[str, Any]]:
    """The reply, or None if nothing changed, and the mark to give next time.

    By default robots.txt is not asked: it speaks to crawlers, and the operator named this very address.
    """
    response = context.reply or _fetch(url, mark, access, context, limit_bytes, robots)
    moved_to = response.moved_to or mark.get("moved_to", "")
    if response.not_modified:
        return None, {**mark, "moved_to": moved_to}
    return response, {
        "etag": response.etag,
        "last_modified": response.last_modified,
        "fetched_at": context.now.isoformat(),
        "moved_to": moved_to if response.moved_to or response.url == moved_to else "",
    }


def _fetch(url: str, mark: Cursor, access: Access, context: Context, limit_bytes: int | None, robots: bool) -> Response:
    fetched_at = mark.get("fetched_at")
    # The full fetch also starts from the operator's own address, so a mistaken 301 does not last.
    if fetched_at and timedelta() <= context.now - datetime.fromisoformat(fetched_at) < TRUST_VALIDATORS_FOR:
        try:
            return context.fetcher.get(
                mark.get("moved_to") or url,
                access=access,
                etag=mark.get("etag", ""),
                last_modified=mark.get("last_modified", ""),
                limit_bytes=limit_bytes,
                robots=robots,
            )
        except Challenged:
            pass
        except StatusError as error:
            if not mark.get("moved_to") or error.status not in (401, 403, 404, 410):
                raise
    return get_past_challenge(context.fetcher, url, access, limit_bytes=limit_bytes, robots=robots)
