import pytest

from extranet_agent.fetching.fetcher import Fetcher
from extranet_agent.scripts.running import open_browser
from extranet_agent.settings.fetching import Fetching
from shared.home import Home
from tests.support.needs import program
from tests.support.scripts import run_in


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    program("chromium", package="chromium")
    home = Home.create("agent", tmp_path_factory.mktemp("scripts") / "agent")
    home.write_settings("fetching", {"allow_hosts": ["127.0.0.1"], "host_delay_seconds": 0})
    return home


@pytest.fixture(scope="module")
def browser(home):
    with Fetcher(home.settings(Fetching)) as fetcher, open_browser(home, fetcher) as browser:
        yield browser


@pytest.fixture
def run(browser, home, web):
    """Serves `html` as the first page, and runs the steps `first` on it."""
    return lambda html, first, more="", **options: run_in(browser, home, web.put("/", html), first, more, **options)
