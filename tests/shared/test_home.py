"""Opening and locking a home."""

import json
import sqlite3
from contextlib import closing

import pytest

from extranet_agent.store.database import connect
from intranet_sync.database import DATABASE, open_portal
from shared.errors import HomeError
from shared.home import Home


def test_a_home_must_exist_and_be_the_right_sides(agent_home, tmp_path):
    with pytest.raises(HomeError, match="gapferry portal init"):
        Home.open("portal", tmp_path / "nowhere")
    with pytest.raises(HomeError, match="belongs to the agent"):
        Home.create("portal", agent_home.path)


def test_a_newer_home_or_database_is_refused(agent_home, portal_home):
    with closing(connect(agent_home)) as db:
        db.execute("INSERT INTO migrations VALUES (9999)")
    with pytest.raises(HomeError, match="newer"):
        connect(agent_home)
    with closing(sqlite3.connect(portal_home.path / DATABASE)) as db, db:
        db.execute("INSERT INTO django_migrations (app, name, applied) VALUES ('library', '0999_x', '2030-01-01')")
    with pytest.raises(HomeError, match="newer"):
        open_portal(portal_home)
    (agent_home.path / "home.json").write_text(json.dumps({"role": "agent", "format": 999}))
    with pytest.raises(HomeError, match="newer"):
        Home.open("agent", agent_home.path)


def test_a_lock_has_one_holder(agent_home):
    with agent_home.lock("work"), pytest.raises(HomeError, match="already working"), agent_home.lock("work"):
        pass
