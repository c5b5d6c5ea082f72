import pytest

from tests.support.sources import open_desk


@pytest.fixture
def desk(agent_home):
    with open_desk(agent_home) as opened:
        yield opened
