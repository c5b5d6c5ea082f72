import pytest

from tests.support.gathering import agent_on


@pytest.fixture
def agent(agent_home, web):
    with agent_on(agent_home, web) as opened:
        yield opened
