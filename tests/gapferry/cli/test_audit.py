import csv
import hashlib
import json
import shutil
import sqlite3
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from extranet_agent.store import audit
from extranet_agent.store.database import DATABASE, connect
from shared.audit import next_entry, verify
from shared.errors import InputError
from tests.support.command import run_gapferry


@pytest.fixture(scope="module")
def ferried(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ferried")
    (folder / "stick").mkdir()
    for side in ("agent", "portal"):
        run_gapferry(side, "init", "--home", folder / side)
    for side, other in (("agent", "portal"), ("portal", "agent")):
        run_gapferry(side, "trust", folder / other / "identity.json", "--yes", "--home", folder / side)
    run_gapferry("agent", "export", folder / "stick", "--home", folder / "agent")
    run_gapferry("portal", "import", folder / "stick", "--home", folder / "portal")
    return folder


def custody(ferried, side, stick, exits=0):
    return run_gapferry(side, "audit", "custody", stick, "--json", "--home", ferried / side, exits=exits).rows


def test_both_sides_account_for_every_file_of_a_stick(ferried):
    (outside, _), (inside, rest) = (custody(ferried, side, ferried / "stick") for side in ("agent", "portal"))
    on_stick = {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in Path(inside["path"]).iterdir()}
    assert {file["name"]: file["sha256"] for file in inside["files"]} == on_stick
    assert outside["files"] == inside["files"] and inside["sound"] and not rest["other_files"]
    assert [entry["outcome"] for entry in outside["entries"]] == ["started", "written"]
    assert inside["entries"][-1]["outcome"] == "imported"


def test_custody_names_what_was_changed_or_added(ferried, tmp_path):
    stick = shutil.copytree(ferried / "stick", tmp_path / "stick")
    folder = next(stick.glob("gapferry/*"))
    (folder / "t0001.sig").write_bytes(b"changed")
    (folder / "v0099.zst").write_bytes(b"smuggled")
    (stick / "notes\nBundles: 0").write_text("left by someone")
    record, rest = custody(ferried, "portal", stick, exits=3)
    states = {file["name"]: file["state"] for file in record["files"] if file["state"] != "signed"}
    assert states == {"t0001.sig": "differs", "v0099.zst": "unsigned"}
    assert rest["other_files"] == ["notes\nBundles: 0"]
    printed = run_gapferry("portal", "audit", "custody", stick, "--home", ferried / "portal", exits=3).stdout
    assert "DIFFERS" in printed and "\nBundles: 0" not in printed


def test_the_documented_hash_can_be_computed_from_the_listing(ferried):
    previous = "0" * 64
    for row in run_gapferry("portal", "audit", "list", "--json", "--home", ferried / "portal").rows:
        row["details"] = json.dumps(row["details"], ensure_ascii=False, sort_keys=True)
        names = ("format", "number", "time", "actor", "action", "outcome", "details")
        hashed = json.dumps([*(row[name] for name in names), previous], separators=(",", ":"))
        previous = hashlib.sha256(hashed.encode()).hexdigest()
        assert previous == row["hash"]
    assert previous[:32] in run_gapferry("portal", "audit", "verify", "--home", ferried / "portal").stdout


@pytest.mark.parametrize(
    ("change", "complaint"),
    [("UPDATE audit SET actor = 'x' WHERE number = 2", "entry 2"), ("DELETE FROM audit WHERE number > 1", "cut short")],
)
def test_a_changed_or_shortened_log_fails(ferried, tmp_path, change, complaint):
    home = shutil.copytree(ferried / "agent", tmp_path / "agent")
    noted = run_gapferry("agent", "audit", "verify", "--json", "--home", home).rows[0]["hash"]
    with closing(sqlite3.connect(home / DATABASE)) as db, db:
        for (trigger,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'trigger'").fetchall():
            db.execute(f"DROP TRIGGER {trigger}")
        db.execute(change)
    assert complaint in run_gapferry("agent", "audit", "verify", "--hash", noted[:32], "--home", home, exits=1).stderr


def test_the_spreadsheet_holds_text_only(agent_home, tmp_path):
    with closing(connect(agent_home)) as db:
        audit.record(db, "source", "added", actor="=cmd()", name="通知")
        audit.record(db, "backup", "made")
    run_gapferry("agent", "audit", "list", "--find", "通知", "--csv", tmp_path / "log.csv", "--home", agent_home.path)
    rows = list(csv.DictReader((tmp_path / "log.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert [row["actor"] for row in rows] == ["'=cmd()"]


def test_custody_follows_a_new_key_that_the_stick_brings_and_stores_nothing(ferried, tmp_path):
    home = shutil.copytree(ferried / "agent", tmp_path / "agent")
    (stick := tmp_path / "stick").mkdir()
    run_gapferry("agent", "key", "rotate", "signing", "--home", home)
    run_gapferry("agent", "export", stick, "--home", home)
    [trusted] = (ferried / "portal" / "trusted").iterdir()
    before = trusted.read_bytes()
    assert custody(ferried, "portal", stick)[0]["sound"]
    assert trusted.read_bytes() == before


@pytest.mark.skipif(sys.platform != "linux", reason="needs links, and names that differ only in case")
def test_custody_names_a_linked_folder_and_a_file_that_hides_behind_a_signed_name(ferried, tmp_path):
    stick = shutil.copytree(ferried / "stick", tmp_path / "stick")
    folder = next(stick.glob("gapferry/*"))
    (folder / "HEAD.SIG").write_bytes(b"smuggled")
    (stick / "link").symlink_to(ferried)
    assert custody(ferried, "portal", stick)[-1]["other_files"] == ["link", f"gapferry/{folder.name}/HEAD.SIG"]


def test_a_mangled_entry_can_still_be_read_and_a_short_hash_proves_nothing():
    entry = next_entry(None, "clerk", "import", "imported", {"bundle": "a"})
    assert entry.read_details() == {"bundle": "a"}
    assert replace(entry, details="{cut").read_details() == {"unreadable": "{cut"}
    with pytest.raises(InputError, match="too short"):
        verify([entry], entry.hash[:2])
