"""Adding, showing, changing and removing sources. A `reference` is an id, a name or a location."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from bundle_format.payloads.health import HEALTH_WORDS, SourceHealth
from extranet_agent.model.privacy import shown_location
from extranet_agent.model.source import Source
from extranet_agent.operations.agent import Agent
from extranet_agent.polling.advice import advice
from extranet_agent.sources import registry
from extranet_agent.store import sources
from shared.messages import Message


@dataclass(frozen=True)
class ShownSource:
    source: Source
    health: SourceHealth
    advice: Message | None = None
    """After a change: what will keep it from gathering."""

    @property
    def state(self) -> Message:
        return HEALTH_WORDS[self.health.state]

    def to_json(self) -> dict[str, Any]:
        health = {name: getattr(self.health, name) for name in ("state", "detail", "last_success", "last_lead")}
        return self.source.model_dump() | health


def fit_to_show(source: Source) -> Source:
    """With a location that acts as a password cut down to its host."""
    return source.model_copy(update={"location": shown_location(source.location)})


def _shown(agent: Agent, source: Source, warning: Message | None = None) -> ShownSource:
    return ShownSource(fit_to_show(source), sources.health(agent.db, source, agent.clock()), warning)


def listing(agent: Agent) -> list[ShownSource]:
    return [_shown(agent, source) for source in sources.all_sources(agent.db)]


def find(agent: Agent, reference: str) -> ShownSource:
    return _shown(agent, registry.find(agent.db, reference))


def add(agent: Agent, values: Mapping[str, Any]) -> ShownSource:
    """From `Source`'s fields. Makes no request. Raises AlreadyAdded, or another GapferryError."""
    source = registry.add(agent.db, agent.home, values)
    return _shown(agent, source, advice(source, agent.home))


def edit(agent: Agent, reference: str, changes: Mapping[str, Any]) -> ShownSource:
    """None returns a field to its default. Raises GapferryError, and then nothing has changed."""
    source = registry.edit(agent.db, agent.home, registry.find(agent.db, reference), changes)
    return _shown(agent, source, advice(source, agent.home))


def remove(agent: Agent, reference: str) -> str:
    """Returns its name. What it gathered stays."""
    source = registry.find(agent.db, reference)
    registry.remove(agent.db, agent.home, source)
    return source.name
