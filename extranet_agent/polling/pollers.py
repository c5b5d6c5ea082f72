"""Polls a source of any kind."""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from extranet_agent import secrets
from extranet_agent.extraction.filters.filter_file import load_filter
from extranet_agent.model.clean_leads import tidy
from extranet_agent.model.lead import Batch, Lead
from extranet_agent.model.privacy import redact, tokens_in
from extranet_agent.model.source import Kind, Source
from extranet_agent.model.terms import early_refusal
from extranet_agent.polling import keywords, list_page, page, script
from extranet_agent.polling.context import Context
from extranet_agent.polling.detection import detect
from extranet_agent.polling.feeds import feed, sitemap
from extranet_agent.polling.mail import files, imap
from shared.errors import GapferryError
from shared.messages import Message

Poller = Callable[[Source, Context], Iterable[Batch]]


def _poll_as_detected(source: Source, context: Context) -> Iterator[Batch]:
    """Each cursor carries what was detected, and the store applies it to the source along with the cursor."""
    found = detect(source, context)
    learned = {"kind": found.kind, "location": found.location, "title": found.title}
    resolved = source.changed(kind=found.kind, location=found.location, site=source.site or source.location)
    for batch in poll(resolved, replace(context, cursor={}, reply=found.reply)):
        yield (
            replace(batch, cursor={**(batch.cursor or {}), "detected": learned}) if batch.cursor is not None else batch
        )


POLLERS: dict[Kind, Poller] = {
    "auto": _poll_as_detected,
    "feed": feed.poll,
    "sitemap": sitemap.poll,
    "page": page.poll,
    "list": list_page.poll,
    "keyword": keywords.poll,
    "mail": files.poll,
    "imap": imap.poll,
    "script": script.poll,
}


def poll(source: Source, context: Context) -> Generator[Batch, None, None]:
    """Batches of tidy leads. Touches no database, so it may run in any thread.

    Raises GapferryError, perhaps after some batches. No error, note or problem holds a secret.
    """
    try:
        if source.filter_file:
            # A broken filter shows in the source's health, and its leads stay unread until it is mended.
            load_filter(Path(source.filter_file))
        for batch in POLLERS[source.kind](source, context):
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
