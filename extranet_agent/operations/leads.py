"""Gathering now, and the leads that did not become articles."""

from collections.abc import Sequence

from extranet_agent.gathering.new_leads import insist
from extranet_agent.model.stored_lead import LeadState, StoredLead
from extranet_agent.operations.agent import Agent
from extranet_agent.sources import registry
from extranet_agent.store import audit, leads
from extranet_agent.store.database import transaction


def listing(agent: Agent, states: Sequence[str], limit: int) -> list[StoredLead]:
    """The newest first."""
    return leads.newest(agent.db, [LeadState(state) for state in states], limit)


def retry(agent: Agent, names: Sequence[str]) -> list[str]:
    """Make these ids or addresses due, past all terms and filters. All or none. Returns their addresses."""
    with transaction(agent.db):
        found = [insist(agent.db, name, agent.clock()) for name in names]
        audit.record(agent.db, "lead-retry", "done", items=[lead.item for lead in found])
    return [lead.url for lead in found]


def rejudge(agent: Agent, reference: str) -> int:
    """Make due what a source dropped, to be judged by its rules as they are now. Returns how many."""
    with transaction(agent.db):
        return leads.reconsider(agent.db, registry.find(agent.db, reference).id, agent.clock())


def counts(agent: Agent) -> dict[str, int]:
    return leads.counts(agent.db)


def retry_failed(agent: Agent) -> None:
    """Make due every page that could not be had."""
    leads.retry_failed(agent.db, agent.clock())
