"""The `page` kind: one address, watched for changes."""

from collections.abc import Iterator
from hashlib import sha256

from extranet_agent.sources.access import access_for
from extranet_agent.sources.conditional import fetch_changed
from extranet_agent.sources.lead import Batch, Context, Lead
from extranet_agent.sources.source import Source
from shared.urls import canonical


def poll(source: Source, context: Context) -> Iterator[Batch]:
    response, mark = fetch_changed(source.location, context.cursor, access_for(source, context.home), context)
    if response is None:
        yield Batch(cursor=mark)
        return
    digest = sha256(response.body).hexdigest()
    lead = Lead(canonical(source.location), page=response.body, content_type=response.content_type)
    yield Batch(() if digest == context.cursor.get("digest") else (lead,), mark | {"digest": digest})
