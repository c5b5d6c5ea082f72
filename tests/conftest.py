import os
import shutil

import django
import pytest
from django.db import connections
from hypothesis import HealthCheck, settings

from intranet_sync.database import DATABASE, open_portal
from shared.home import Home
from tests.support.command import run_gapferry
from tests.support.postgres import each_database, postgres  # noqa: F401
from tests.support.tiers import is_slow
from tests.support.web import Web

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=50, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

os.environ["GAPFERRY_LANG"] = "en"
# So that test modules can import models at the top.
os.environ["DJANGO_SETTINGS_MODULE"] = "intranet_sync.django_settings"
django.setup()


def pytest_itemcollected(item):
    if is_slow(item):
        item.add_marker(pytest.mark.slow)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI") == "true":
        report.outcome = "failed"
        report.longrepr = f"A test may not be skipped under CI: {report.longrepr}"
    return report


@pytest.fixture(autouse=True)
def no_real_home(tmp_path_factory, monkeypatch):
    """A command that forgets --home must not touch the developer's own."""
    for role in ("agent", "portal"):
        monkeypatch.setenv(f"GAPFERRY_{role.upper()}_HOME", str(tmp_path_factory.getbasetemp() / f"unset-{role}"))


@pytest.fixture
def gapferry():
    return run_gapferry


@pytest.fixture
def web():
    with Web() as site:
        yield site


@pytest.fixture
def agent_home(tmp_path):
    """A home with no keys, which may fetch from loopback at once."""
    home = Home.create("agent", tmp_path / "agent")
    home.write_settings("fetching", {"allow_hosts": ["127.0.0.1"], "host_delay_seconds": 0})
    return home


@pytest.fixture(scope="session")
def blank_portal_database(tmp_path_factory):
    """Migrated once, since copying is much quicker."""
    home = Home.create("portal", tmp_path_factory.mktemp("blank-portal"))
    open_portal(home)
    connections.close_all()
    return home.path / DATABASE


@pytest.fixture
def portal_home(tmp_path, blank_portal_database):
    """A home with no keys, which this process's Django is pointed at."""
    home = Home.create("portal", tmp_path / "portal")
    shutil.copy(blank_portal_database, home.path)
    open_portal(home)
    yield home
    connections.close_all()
