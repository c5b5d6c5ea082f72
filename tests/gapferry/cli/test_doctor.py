import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest
from django.db import connections

from bundle_format.engine.doctor import station_checks
from bundle_format.payloads.article import Article, Attachment, Revision
from extranet_agent.operations import doctor as agent_doctor
from intranet_sync.operations import doctor as portal_doctor
from shared.doctor import machine
from tests.support.ferry import Agent, Portal, pair, url_of
from tests.support.library import WHEN
from tests.support.needs import program

DOCTORS = {"agent": agent_doctor, "portal": portal_doctor}
NOTICE = "附件：防汛值班表".encode("utf-8-sig")  # As the security check writes text, so both sides hold one blob.


@pytest.fixture
def sides(tmp_path, blank_portal_database, monkeypatch):
    """Paired, with one article and its attachment on both. The machine has room, and no browser."""
    monkeypatch.setattr(machine.shutil, "disk_usage", lambda path: SimpleNamespace(free=1 << 40, total=1 << 41))
    monkeypatch.setattr("extranet_agent.fetching.chromium._NAMES", ())
    agent, portal = Agent.new(tmp_path / "agent"), Portal.new(tmp_path / "portal", blank_portal_database)
    pair(agent, portal)
    put = agent.home.blobs.put
    attachment = Attachment(url=url_of("a.txt"), name="a.txt", blob=put(NOTICE))
    current = Revision(title="防汛通知", body=put("<p>防汛</p>".encode()), fetched_at=WHEN, attachments=(attachment,))
    agent.put(Article(url=url_of("a"), current=current, first_seen=WHEN))
    portal.take(agent.export())
    yield {"agent": agent, "portal": portal}
    connections.close_all()


@pytest.fixture(params=DOCTORS)
def side(request, sides):
    return sides[request.param]


def said(side, state="problem"):
    findings = DOCTORS[side.home.role].examine(side.home)
    return {finding.check: finding.message.en for finding in findings if finding.state == state}


def execute(side, script):
    connections.close_all()
    with closing(sqlite3.connect(side.home.path / f"{side.home.role}.sqlite3")) as db:
        db.executescript(script)


def attachment_of(side):
    return side.home.blobs.path(side.home.blobs.put(NOTICE))


def test_a_sound_home_has_no_problem(side):
    assert said(side) == {}
    assert {"keys", "database", "blobs", "index", "disk", "clock", "audit", "ferry"} <= said(side, "ok").keys()
    assert "backup FOLDER" in said(side, "note")["backups"]


def test_several_faults_are_each_named_with_their_fix(side, monkeypatch):
    next(side.home.path.glob("keys/signing-*")).unlink()
    (side.home.path / "keys" / "age.txt").chmod(0o644)
    attachment_of(side).unlink()
    monkeypatch.setattr(machine.shutil, "disk_usage", lambda path: SimpleNamespace(free=1 << 20, total=1 << 41))
    side.home.write_settings("disarming", {"clamd": str(side.home.path / "no.sock")})
    problems = said(side)
    assert problems.keys() == {"keys", "permissions", "blobs", "disk", "scanner"}
    assert "key rotate signing" in problems["keys"] and "chmod" in problems["permissions"]
    assert "--from-backup" in problems["blobs"] and url_of("a") in problems["blobs"]


def yesterday():
    return datetime.now(UTC) - timedelta(days=1)


def test_a_clock_that_is_behind_the_log_is_a_problem(side):
    with side.station() as station:
        [(state, message)] = station_checks(replace(station, clock=yesterday))["clock"]()
    assert (state, "Set the clock" in message.en) == ("problem", True)


@pytest.mark.parametrize("content", [b"", b"not a database" * 100])
def test_a_ruined_database_is_reported_and_not_replaced(side, content):
    connections.close_all()
    (database := side.home.path / f"{side.home.role}.sqlite3").write_bytes(content)
    assert "`restore`" in said(side)["database"]
    assert database.read_bytes() == content


def test_a_newer_programs_database_is_refused(sides):
    execute(sides["agent"], "INSERT INTO migrations VALUES (9999)")
    execute(sides["portal"], "INSERT INTO django_migrations VALUES (999, 'library', '0999_later', '2030-01-01')")
    assert all("newer Gapferry" in said(side)["database"] for side in sides.values())


def test_a_misspelt_setting_is_named(side):
    side.home.write_settings("ferry", {"one_wey": True})
    assert "one_way" in said(side)["settings"]


def test_a_gap_is_a_problem(sides):
    shutil.rmtree(sides["agent"].ship("lost").path)
    sides["portal"].take(sides["agent"].ship("next"))
    assert "--since" in said(sides["portal"])["ferry"]


def test_a_damaged_file_comes_back_from_the_backup_that_has_it_whole(side, gapferry, tmp_path):
    role, home, backups = side.home.role, ("--home", side.home.path), tmp_path / "backups"
    file = attachment_of(side)
    gapferry(role, "backup", backups, *home)
    [good] = backups.iterdir()
    rotten = shutil.copytree(good, good.with_name(good.name + "-2"))
    (rotten / "backup.json").write_text((good / "backup.json").read_text().replace('"number": 1', '"number": 2'))
    for path in (file, rotten / "files" / file.relative_to(side.home.path)):
        path.write_bytes(b"rot")
    if role == "agent":
        side.home.write_settings("fetching", {"browser_path": "absent"})
    rows = gapferry(role, "doctor", "--from-backup", backups, "--json", *home, exits=(0, 3)).rows
    assert [row["state"] for row in rows if row["check"] == "blobs"] == ["ok"]
    assert file.read_bytes() == NOTICE
    assert side.audited("doctor") == [("repaired", {"backup": str(backups), "blobs": [file.name]})]


def test_an_accepted_loss_keeps_the_remains_and_stays_in_view(side):
    (file := attachment_of(side)).write_bytes(b"rot")
    with DOCTORS[side.home.role].open_stock(side.home) as (_, stock):
        assert (stock.accept_loss(), stock.accept_loss()) == ([file.name], [])
    assert (side.home.path / "lost" / file.name).read_bytes() == b"rot"
    assert said(side) == {} and url_of("a") in said(side, "note")["blobs"]


@pytest.mark.parametrize(
    "damage", ["DELETE FROM library_entry", "UPDATE library_index_data SET block = x'0000ffff' WHERE id > 10"]
)
def test_a_damaged_search_index_is_rebuilt(sides, gapferry, damage):
    execute(portal := sides["portal"], damage)
    assert said(portal).keys() == {"index"}
    portal_doctor.rebuild(portal.home, lambda done, total: None)
    assert said(portal) == {}
    assert len(gapferry("portal", "search", "防汛", "--json", "--home", portal.home.path).rows) == 1


def test_a_portal_is_examined_on_either_database(each_database, portal_home):
    assert {"database", "audit", "blobs", "index"} <= said(Portal(portal_home), "ok").keys()


def test_the_browser_is_really_started(agent_home):
    agent = Agent.new(agent_home.path)
    agent.home.write_settings("fetching", {"browser_path": shutil.which("false")})
    assert "would not start" in said(agent)["browser"]
    agent.home.write_settings("fetching", {"browser_path": program("chromium", package="chromium")})
    assert "starts; version" in said(agent, "ok")["browser"]
