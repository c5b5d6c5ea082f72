import pytest

from extranet_agent.operations.agent import Agent
from extranet_agent.store import audit


@pytest.fixture
def clerk(agent):
    """The agent as a named person opens it, with the same clock and sticks."""
    with Agent(agent.home, "李", agent.clock, agent.find_sticks) as opened:
        yield opened


@pytest.fixture
def audited(clerk):
    """Gives the actions that the log holds in the clerk's name."""
    return lambda: [entry.action for entry in audit.entries(clerk.db) if entry.actor == "李"]
