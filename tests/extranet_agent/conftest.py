import pytest

from tests.support.gathering import Agent
from tests.support.sources import Desk


@pytest.fixture
def agent(agent_home, web):
    with Agent(agent_home, web) as opened:
        yield opened


@pytest.fixture
def desk(agent_home):
    with Desk(agent_home) as opened:
        yield opened
