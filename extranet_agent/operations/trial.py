"""Polls a source as if for the first time, and stores nothing."""

from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass
from typing import Any, Literal

from bundle_format.payloads.article import article_item
from extranet_agent.fetching.fetcher import Fetcher
from extranet_agent.model.clean_leads import one_for_each_url
from extranet_agent.model.lead import Batch, Lead, joined
from extranet_agent.model.source import Source
from extranet_agent.operations.agent import Agent
from extranet_agent.polling.context import Context
from extranet_agent.polling.pollers import poll
from extranet_agent.settings.fetching import Fetching
from extranet_agent.sources import registry
from extranet_agent.store import leads
from shared.errors import GapferryError
from shared.messages import Message

ENOUGH_LEADS = 1000

_STOPPED_EARLY = Message("The test stopped here; the source holds more.", "测试到此为止，该信息源还有更多内容。")
_TERMS_LATER = Message(
    "Included and required terms are looked for in each page once it is fetched, so fewer may be kept.",
    "包含词和必含词要在抓取页面后才能检查，因此实际保留的可能更少。",
)


@dataclass(frozen=True)
class TrialLead:
    lead: Lead
    outcome: Literal["new", "known", "dropped"]
    reason: Message | None = None


@dataclass(frozen=True)
class SourceTrial:
    kind: str
    leads: list[TrialLead]
    notes: list[Message]
    problems: list[Message]


def try_source(agent: Agent, reference: str, options: Mapping[str, Any]) -> SourceTrial:
    """A stored source, or else a location. Fetches no lead. Raises GapferryError when nothing can be read."""
    with Fetcher(agent.home.settings(Fetching)) as fetcher:
        return poll_once(agent, source_to_try(agent, reference, options), fetcher)


def source_to_try(agent: Agent, reference: str, options: Mapping[str, Any]) -> Source:
    if registry.matching(agent.db, reference):
        return registry.revised(registry.find(agent.db, reference), options)
    return registry.draft({"location": reference, **options})


def poll_once(agent: Agent, source: Source, fetcher: Fetcher, enough: int = ENOUGH_LEADS) -> SourceTrial:
    registry.check(source, agent.home)
    batches: list[Batch] = []
    with closing(poll(source, Context(agent.home, fetcher, trial=True))) as polled:
        try:
            for batch in polled:
                if sum(len(earlier.leads) for earlier in batches) >= enough:
                    batches.append(Batch(notes=(_STOPPED_EARLY,)))
                    break
                batches.append(batch)
        except GapferryError as error:
            if not batches:
                raise
            batches.append(Batch(problems=(error.message,)))
    detected = [batch.cursor["detected"]["kind"] for batch in batches if batch.cursor and "detected" in batch.cursor]
    whole = joined(batches, None)
    found = [
        TrialLead(lead, "known" if leads.get(agent.db, article_item(lead.url)) else "new")
        for lead in one_for_each_url(whole.leads)
    ]
    found += [TrialLead(lead, "dropped", reason) for lead, reason in whole.dropped]
    notes = [*whole.notes, *([_TERMS_LATER] if source.any_terms or source.all_terms else [])]
    return SourceTrial(
        detected[0] if detected else source.kind, found, list(dict.fromkeys(notes)), list(whole.problems)
    )
