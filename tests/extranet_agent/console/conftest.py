import pytest

from extranet_agent.operations.agent import Agent
from extranet_agent.operations.setup import initialise
from tests.support.console import PASSWORD, Clerk, first_run, origin_of


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return initialise(tmp_path_factory.mktemp("console") / "agent", allow_hosts=["127.0.0.1"], host_delay_seconds=0)


@pytest.fixture(scope="module")
def link(home):
    with first_run("agent", "console", home.path) as printed:
        yield printed


@pytest.fixture(scope="module")
def clerk(link):
    with Clerk(origin_of(link)) as client:
        client.submit(client.get(link), "//main//form", name="Li", password=PASSWORD, again=PASSWORD)
        yield client


@pytest.fixture
def opened(home):
    with Agent(home) as agent:
        yield agent
