import pytest

from extranet_agent.operations import setup as agent_setup
from intranet_sync.operations import setup as portal_setup
from tests.support.ferry import Agent, Portal, pair
from tests.support.outbound import Circle, Person


@pytest.fixture
def circle(tmp_path, portal_home):
    agent = Agent(agent_setup.initialise(tmp_path / "agent", allow_hosts=["127.0.0.1"], host_delay_seconds=0))
    portal = Portal(portal_setup.initialise(portal_home.path))
    pair(agent, portal)
    return Circle(agent, portal)


@pytest.fixture
def reader(circle):
    return Person(circle.portal.home, "zhang.wei")


@pytest.fixture
def approver(circle):
    return Person(circle.portal.home, "wangfang", "approver")


@pytest.fixture
def operator(circle):
    return Person(circle.portal.home, "liuyang", "operator")
