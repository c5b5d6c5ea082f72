"""A database that is lost is never replaced unasked, and rotation never deletes the only copy of anything."""

import sqlite3
from contextlib import closing

import pytest
from django.db import connection, connections

from extranet_agent.operations import backups as agent_backups
from extranet_agent.operations import setup as agent_setup
from intranet_sync.database import open_portal
from intranet_sync.library.models import Article
from intranet_sync.library.upkeep.expiry import expire
from intranet_sync.operations import backups as portal_backups
from intranet_sync.operations import setup as portal_setup
from shared.errors import GapferryError
from tests.support.ferry import Agent, Portal, pair, states, url_of
from tests.support.needs import program

BACKUPS = {"agent": agent_backups, "portal": portal_backups}
SETUP = {"agent": agent_setup, "portal": portal_setup}


@pytest.fixture
def sides(tmp_path, portal_home):
    agent, portal = Agent.new(tmp_path / "agent"), Portal(portal_setup.initialise(portal_home.path))
    pair(agent, portal)
    portal.take(agent.ship("a", "b", "c"))
    return {"agent": agent, "portal": portal}


def lose_database(home, how="deleted"):
    connections.close_all()
    for path in home.path.glob("*.sqlite3*"):
        path.unlink()
    database = home.path / f"{home.role}.sqlite3"
    if how == "emptied":
        database.touch()
    elif how == "without tables":
        with closing(sqlite3.connect(database)) as db:
            db.execute("PRAGMA journal_mode = WAL")


def back_up(side, **options):
    return BACKUPS[side.home.role].back_up(side.home, side.home.path.with_name("backups"), **options)


@pytest.mark.parametrize("role", BACKUPS)
def test_a_lost_database_is_refused_and_restore_is_named(sides, role):
    side = sides[role]
    good = back_up(side).backup
    for how in ("deleted", "emptied", "without tables"):
        lose_database(side.home, how)
        for attempt in (side.standing, lambda: back_up(side, keep=1)):
            with pytest.raises(GapferryError, match=f"gapferry {role} restore"):
                attempt()
        assert list(good.path.parent.iterdir()) == [good.path]
        assert (side.home.path / f"{role}.sqlite3").exists() == (how != "deleted")


def test_status_refuses_and_init_says_that_it_starts_afresh(gapferry, sides):
    home = sides["agent"].home
    lose_database(home)
    assert "gapferry agent restore" in gapferry("agent", "status", "--home", home.path, exits=1).stderr
    assert "gapferry agent restore" in gapferry("agent", "init", "--home", home.path).stderr


def test_an_agent_that_starts_afresh_begins_a_new_epoch(sides):
    agent, portal = sides.values()
    lose_database(agent.home)
    agent_setup.initialise(agent.home.path)
    exported = agent.ship("d")
    assert exported.head.epoch == 2 and states(portal.take(exported)) == ["quarantined"]


def test_an_emptied_postgresql_database_is_refused(portal_home, each_database):
    portal_setup.initialise(portal_home.path)
    if each_database == "postgresql":
        connection.cursor().execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
    else:
        lose_database(portal_home)
    with pytest.raises(GapferryError, match="gapferry portal restore"):
        open_portal(portal_home)


@pytest.mark.parametrize("role", BACKUPS)
def test_backups_of_a_new_database_never_rotate_the_old_one_away(sides, role):
    side = sides[role]
    good = back_up(side).backup
    lose_database(side.home)
    SETUP[role].initialise(side.home.path)
    first, second = back_up(side, keep=1), back_up(side, keep=1)
    assert (first.spared, first.removed) == ([good.path], [])
    assert (second.spared, second.removed) == ([good.path], [first.backup.path])


def test_rotation_goes_on_after_retraction_and_expiry_but_not_after_a_loss(
    tmp_path, portal_home, each_database, monkeypatch
):
    if each_database == "postgresql":
        monkeypatch.setenv("PATH", program("pg_dump", package="postgresql").rpartition("/")[0], prepend=":")
    agent, portal = Agent.new(tmp_path / "agent"), Portal(portal_setup.initialise(portal_home.path))
    pair(agent, portal)
    portal.take(agent.ship("a", "b", "c"))
    first = back_up(portal).backup
    agent.retract("a")
    portal.take(agent.export())
    assert expire(portal.home, max_bytes=50).articles == 1
    second = back_up(portal, keep=1)
    assert second.removed == [first.path]
    assert Article.objects.filter(url=url_of("c")).delete()[0]
    assert back_up(portal, keep=1).spared == [second.backup.path]


def test_a_backup_later_than_the_one_restored_is_spared(sides, tmp_path):
    agent = sides["agent"]
    first = back_up(agent).backup
    agent.gather("d")
    second = back_up(agent).backup
    made = back_up(Agent(agent_backups.restore(first.path, tmp_path / "copy").home), keep=1)
    assert (made.removed, made.spared) == ([first.path], [second.path])


def test_no_backup_goes_while_a_private_key_is_lost(sides):
    agent = sides["agent"]
    good = back_up(agent).backup
    agent.do(lambda station: station.keyring.age_file).unlink()
    assert back_up(agent, keep=1).spared == [good.path]
