"""The `page` kind: one address, watched for changes."""

from collections.abc import Iterator
from hashlib import sha256

from extranet_agent.extraction.article.extract import extract_article
from extranet_agent.extraction.article.obstacles import Obstacle
from extranet_agent.fetching.response import Response
from extranet_agent.model.errors import SourceError
from extranet_agent.model.lead import Batch, Lead
from extranet_agent.model.source import Source
from extranet_agent.pages.browser_fallback import is_shell, rendered
from extranet_agent.pages.source_access import access_for
from extranet_agent.polling.conditional import fetch_changed
from extranet_agent.polling.context import Context
from shared.urls import canonical


def poll(source: Source, context: Context) -> Iterator[Batch]:
    access = access_for(source, context.home)
    response, mark = fetch_changed(source.location, context.cursor, access, context)
    if response is None:
        yield Batch(cursor=mark)
        return
    obstacle = _obstacle(response)
    if is_shell(response, obstacle):
        # The shell stays the same while what it shows changes, so its validators say nothing.
        response, mark = rendered(context.fetcher, source.location, access, Obstacle.SCRIPT_SHELL), {}
        obstacle = _obstacle(response)
    if obstacle:
        # As a lead it would only fail, and the source would look healthy while nothing is watched.
        raise SourceError((Obstacle.EMPTY if obstacle is Obstacle.SCRIPT_SHELL else obstacle).reason)
    content_hash = sha256(response.body).hexdigest()
    lead = Lead(canonical(source.location), page=response.body, content_type=response.content_type)
    yield Batch(() if content_hash == context.cursor.get("digest") else (lead,), mark | {"digest": content_hash})


def _obstacle(response: Response) -> Obstacle | None:
    if not response.is_page:
        return None
    return extract_article(response.text, response.url).obstacle
