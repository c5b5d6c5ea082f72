"""Finding sources among thousands, and changing many at once."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

from bundle_format.payloads.health import HEALTH_WORDS
from extranet_agent.model.source import local_zone
from extranet_agent.operations import sources
from extranet_agent.operations.agent import Agent
from extranet_agent.operations.sources import ShownSource
from extranet_agent.sources import registry
from extranet_agent.store import audit, yields
from extranet_agent.store import sources as stored
from extranet_agent.store.database import transaction

_ORDER = {state: place for place, state in enumerate(HEALTH_WORDS)}


@dataclass(frozen=True)
class FoundSources:
    matching: list[ShownSource]
    """The failing ones first, then the newest."""
    states: dict[str, int]
    """Of those that match but for their state."""
    categories: list[str]
    total: int


def search(agent: Agent, words: str = "", state: str = "", category: str = "") -> FoundSources:
    every, wanted = sources.listing(agent)[::-1], words.casefold().split()

    def fits(one: ShownSource) -> bool:
        text = f"{one.source.name} {one.source.location} {one.source.category} {one.source.id}".casefold()
        return category in ("", one.source.category) and all(word in text for word in wanted)

    fitting = list(filter(fits, every))
    states = Counter(one.health.state for one in fitting)
    matching = [one for one in fitting if state in ("", one.health.state)]
    matching.sort(key=lambda one: one.health.state != "failing")
    return FoundSources(
        matching,
        dict(sorted(states.items(), key=lambda pair: _ORDER[pair[0]])),
        categories(agent),
        len(every),
    )


def categories(agent: Agent) -> list[str]:
    return stored.categories(agent.db)


def daily_yield(agent: Agent, source_id: str, days: int) -> list[tuple[date, int]]:
    """The articles of each day by this machine's clock, up to today."""
    zone, now = local_zone(), agent.clock()
    seen = yields.gathered_since(agent.db, source_id, now - timedelta(days))
    counts, today = Counter(moment.astimezone(zone).date() for moment in seen), now.astimezone(zone).date()
    return [(day, counts[day]) for day in (today - timedelta(ago) for ago in reversed(range(days)))]


def edit_many(agent: Agent, ids: Sequence[str], changes: Mapping[str, Any]) -> int:
    """All or none, of those that still exist. Returns how many."""
    with transaction(agent.db):
        found = [source for one in ids if (source := stored.get(agent.db, one))]
        for source in found:
            registry.edit(agent.db, agent.home, source, changes)
    return len(found)


def remove_many(agent: Agent, ids: Sequence[str]) -> int:
    found = [source for one in ids if (source := stored.get(agent.db, one))]
    for start in range(0, len(found), registry.SOURCES_A_COMMIT):
        registry.remove(agent.db, agent.home, *found[start : start + registry.SOURCES_A_COMMIT])
    return len(found)


def poll_now(agent: Agent, ids: Sequence[str] | None = None) -> int:
    """Make these, or all, due at once. Whoever keeps the schedule does the work. Returns how many are active."""
    now = agent.clock()
    with transaction(agent.db):
        chosen = stored.all_sources(agent.db) if ids is None else [stored.get(agent.db, one) for one in ids]
        active = [source for source in chosen if source and source.is_active(now)]
        for source in active:
            stored.poll_now(agent.db, source.id)
        audit.record(agent.db, "gather", "asked for", sources=len(active))
    return len(active)
