import pytest

from tests.support.gathering import Agent


@pytest.fixture
def agent(agent_home, web):
    with Agent(agent_home, web) as opened:
        yield opened
