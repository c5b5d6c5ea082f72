import re
import sqlite3
from pathlib import Path

import pytest
from django.db.backends.sqlite3.features import DatabaseFeatures

from extranet_agent.store.database import DATABASE, connect
from intranet_sync.database import open_portal
from shared.doctor.sqlite import check_sqlite
from shared.errors import HomeError
from shared.sqlite_version import OLDEST

ROOT = Path(__file__).parents[2]
NEWER_SQL = re.compile(
    r"ON CONFLICT DO UPDATE|\bRETURNING\b|DROP COLUMN|\) STRICT|MATERIALIZED|(RIGHT|FULL) JOIN|IS (NOT )?DISTINCT FROM"
    r"|sqlite_schema|contentless_delete|\b(iif|unixepoch)\(|->>"
)


def test_no_more_is_needed_than_django_needs():
    assert DatabaseFeatures.minimum_database_version == OLDEST
    files = (path for path in (ROOT / "extranet_agent").rglob("*") if path.suffix in (".py", ".sql"))
    assert [path.name for path in files if NEWER_SQL.search(path.read_text(encoding="utf-8"))] == []


def test_an_older_one_is_refused_by_name_on_both_sides_and_by_the_doctor(agent_home, portal_home, monkeypatch):
    connect(agent_home).close()
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 26, 0))
    for opening in (lambda: connect(agent_home), lambda: open_portal(portal_home)):
        with pytest.raises(HomeError, match=r"SQLite 3\.26\.0, and Gapferry needs 3\.31"):
            opening()
    state, message = check_sqlite(agent_home.path / DATABASE)
    assert state == "problem" and "3.26.0" in message.en
