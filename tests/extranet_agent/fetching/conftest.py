from contextlib import ExitStack

import pytest

from extranet_agent.fetching.fetcher import Fetcher
from extranet_agent.settings.fetching import Fetching


@pytest.fixture
def fetcher(web):
    """Makes fetchers that may reach the `web` fixture's port, and no other."""
    usual = {"allow_hosts": [f"127.0.0.1:{web.port}"], "host_delay_seconds": 0}
    with ExitStack() as opened:
        yield lambda **settings: opened.enter_context(Fetcher(Fetching(**usual | settings)))
