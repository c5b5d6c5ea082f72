"""What a source would gather, with one article made as for the ferry. Nothing is stored."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from extranet_agent.fetching.errors import Stopped
from extranet_agent.fetching.fetcher import Fetcher
from extranet_agent.gathering.new_leads import stored_form
from extranet_agent.model.errors import SourceError
from extranet_agent.model.source import Source, zone_of
from extranet_agent.operations.agent import Agent
from extranet_agent.operations.trial import SourceTrial, poll_once
from extranet_agent.pages.jobs import Content, Job
from extranet_agent.pages.source_access import access_for
from extranet_agent.pages.work import LeadProcessor
from extranet_agent.settings.fetching import Fetching
from extranet_agent.settings.gathering import Gathering
from extranet_agent.settings.sources import Sources
from extranet_agent.sources import registry
from extranet_agent.store import sources
from shared.disarm.settings import Disarming
from shared.messages import Message

_SECONDS = 90
_ENOUGH_LEADS = 20
_SAMPLE_TRIES = 3
# Each file costs a pause at its host. Attachments are only named.
_SAMPLE_LIMITS = {"max_pictures": 4, "max_attachments": 0}
_TOO_SLOW = Message(
    f"The preview stopped after {_SECONDS} seconds. A real gathering has more time.",
    f"预览已在 {_SECONDS} 秒后停止。正式采集不受此限制。",
)


@dataclass(frozen=True)
class Preview:
    trial: SourceTrial
    sample: Content | None
    """Disarmed, as it would cross."""
    sample_url: str
    failures: list[tuple[str, Message]]
    """The pages that were tried before it, and why each gave no article."""
    twin: str
    """The id of a stored source at this location."""


def preview_new(agent: Agent, values: Mapping[str, Any]) -> Preview:
    """Raises GapferryError when nothing can be read."""
    source = registry.draft(values)
    twins = [one.id for one in sources.at_location(agent.db, source.location) if not one.request]
    return _preview(agent, source, next(iter(twins), ""))


def preview_stored(agent: Agent, reference: str, changes: Mapping[str, Any]) -> Preview:
    return _preview(agent, registry.revised(registry.find(agent.db, reference), changes), "")


def _preview(agent: Agent, source: Source, twin: str) -> Preview:
    with _hurried_fetcher(agent) as fetcher:
        try:
            trial = poll_once(agent, source, fetcher, _ENOUGH_LEADS)
        except Stopped:
            raise SourceError(_TOO_SLOW) from None
        if fetcher.stop.is_set():
            trial.problems[:] = [problem for problem in trial.problems if problem != Stopped().message]
            trial.notes.append(_TOO_SLOW)
            return Preview(trial, None, "", [], twin)
        return _with_sample(agent, source.changed(kind=trial.kind), trial, fetcher, twin)


def _with_sample(agent: Agent, source: Source, trial: SourceTrial, fetcher: Fetcher, twin: str) -> Preview:
    home, now, failures = agent.home, agent.clock(), list[tuple[str, Message]]()
    zone, limits = zone_of(source, home), home.settings(Gathering).model_copy(update=_SAMPLE_LIMITS)
    with LeadProcessor(fetcher, limits, home.settings(Disarming)) as processor:
        for found in [found for found in trial.leads if found.outcome != "dropped"][:_SAMPLE_TRIES]:
            lead = stored_form(found.lead, now)
            job = Job(
                url=lead.url,
                offer=lead.offer,
                page=lead.page,
                sources=(source,),
                zone=getattr(zone, "key", None) or f"{now.astimezone(zone):%z}",
                access=access_for(source, home),
                session=found.lead.session,
                follow_trackers=home.settings(Sources).follow_trackers,
                may_move=False,
            )
            result = processor.work(job)
            if result.content and not result.content.body_withheld:
                return Preview(trial, result.content, lead.url, failures, twin)
            reason = result.content.body_withheld if result.content else result.reason
            failures.append((lead.url, reason if reason and not fetcher.stop.is_set() else _TOO_SLOW))
    return Preview(trial, None, "", failures, twin)


@contextmanager
def _hurried_fetcher(agent: Agent) -> Iterator[Fetcher]:
    late = threading.Event()
    timer = threading.Timer(_SECONDS, late.set)
    timer.daemon = True
    timer.start()
    try:
        with Fetcher(agent.home.settings(Fetching), stop=late) as fetcher:
            yield fetcher
    finally:
        timer.cancel()
