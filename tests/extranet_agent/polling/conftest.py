import pytest

from tests.support.sources import Desk


@pytest.fixture
def desk(agent_home):
    with Desk(agent_home) as opened:
        yield opened
