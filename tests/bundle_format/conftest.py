import pytest

from intranet_sync.operations.setup import initialise
from tests.support.ferry import Agent, Portal, pair


@pytest.fixture
def agent(tmp_path):
    return Agent.new(tmp_path / "agent")


@pytest.fixture
def portal(portal_home, agent):
    """Paired with `agent`."""
    made = Portal(initialise(portal_home.path))
    pair(agent, made)
    return made


@pytest.fixture
def stick(agent, portal):
    return agent.stick()


@pytest.fixture
def other_stick(tmp_path):
    (path := tmp_path / "other-stick").mkdir()
    return path


@pytest.fixture
def three_volumes(agent, portal):
    """A full export of a, b and c, each in a volume of its own."""
    agent.home.write_settings("ferry", {"volume_mib": 1})
    agent.gather(*"abc", noise_bytes=600_000)
    exported = agent.export()
    assert len(exported.head.volumes) == 3
    return exported
