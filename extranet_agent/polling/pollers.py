"""Polls a source of any kind."""

from collections.abc import Generator
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from extranet_agent import secrets
from extranet_agent.extraction.filters.filter_file import load_filter
from extranet_agent.model.clean_leads import tidy
from extranet_agent.model.lead import Batch, Context, Lead
from extranet_agent.model.privacy import redact, tokens_in
from extranet_agent.model.source import Kind, Source
from extranet_agent.model.terms import early_refusal
from shared.errors import GapferryError
from shared.messages import Message

# Each module has `poll(source, context) -> Iterator[Batch]`, and is imported when first needed.
KINDS: dict[Kind, str] = {
    "auto": "extranet_agent.polling.detection",
    "feed": "extranet_agent.polling.feeds.feed",
    "sitemap": "extranet_agent.polling.feeds.sitemap",
    "page": "extranet_agent.polling.page",
    "list": "extranet_agent.polling.list_page",
    "keyword": "extranet_agent.polling.keywords",
    "mail": "extranet_agent.polling.mail.files",
    "imap": "extranet_agent.polling.mail.imap",
    "script": "extranet_agent.polling.script",
}


def poll(source: Source, context: Context) -> Generator[Batch, None, None]:
    """Batches of tidy leads. Touches no database, so it may run in any thread.

    Raises GapferryError, perhaps after some batches. No error, note or problem holds a secret.
    """
    try:
        if source.filter_file:
            # A broken filter shows in the source's health, and its leads stay unread until it is mended.
            load_filter(Path(source.filter_file))
        for batch in import_module(KINDS[source.kind]).poll(source, context):
            judged = [(lead, _refusal(source, lead, context)) for lead in tidy(batch.leads)]
            yield Batch(
                tuple(lead for lead, reason in judged if not reason),
                batch.cursor,
                tuple(_redacted(note, source, context) for note in dict.fromkeys(batch.notes)),
                tuple(_redacted(problem, source, context) for problem in dict.fromkeys(batch.problems)),
                (*batch.dropped, *((lead, reason) for lead, reason in judged if reason)),
            )
    except GapferryError as error:
        # In place, because callers tell a busy host from a broken one by the error's class.
        error.message = _redacted(error.message, source, context)
        error.args = (error.message,)
        raise error from None


def _refusal(source: Source, lead: Lead, context: Context) -> Message | None:
    return early_refusal(source, f"{lead.title}\n{lead.snippet}", lead.published, context.now)


def _redacted(message: Message, source: Source, context: Context) -> Message:
    hidden = tokens_in(source.location)
    for name in source.secret_names():
        with suppress(GapferryError):
            hidden.append(secrets.get(context.home, name))
    return redact(message, hidden)
