import json
import os
import shutil
import sqlite3
import threading
from contextlib import closing, nullcontext

import pytest

from extranet_agent.store import audit
from extranet_agent.store.database import DATABASE, connect
from shared.audit import verify
from shared.backups import contents
from shared.backups.contents import BackupError, Listed
from shared.backups.making import make_backup
from shared.backups.restoring import choose_backup, restore
from shared.backups.sqlite import snapshot_sqlite
from shared.errors import HomeError
from shared.home import Home
from tests.support.library import article, deliver
from tests.support.needs import program

OWNER = "ab" * 16


def quiet(done, total):
    pass


@pytest.fixture
def home(agent_home):
    connect(agent_home).close()
    agent_home.blobs.put(b"a picture")
    return agent_home


def back_up(home, folder, keep=None, owner=OWNER):
    def snapshot(target):
        snapshot_sqlite(home.path / DATABASE, target)

    return make_backup(home, owner, folder, snapshot=snapshot, still=nullcontext, keep=keep, progress=quiet)


def restored(folder, path, finish=lambda: None):
    lost = restore(folder, Home("agent", path), lambda backup: finish(), quiet).lost
    return Home.open("agent", path), lost


def held_blob(made):
    return next((made.backup.path / "files" / "blobs").glob("*/*"))


def test_a_backup_taken_during_writes_has_every_blob_that_its_rows_name(home, tmp_path):
    stop = threading.Event()

    def write():
        with closing(connect(home)) as db:
            while not stop.is_set():
                audit.record(db, "test", "stored", blob=home.blobs.put(os.urandom(64)))
                started.set()

    started, writer = threading.Event(), threading.Thread(target=write)
    writer.start()
    started.wait()
    try:
        back_up(home, tmp_path / "backups")
    finally:
        stop.set()
        writer.join()
    copy, lost = restored(tmp_path / "backups", tmp_path / "copy")
    with closing(connect(copy)) as db:
        assert verify(audit.entries(db)) and not lost
        assert all(copy.blobs.get(json.loads(entry.details)["blob"]) for entry in audit.entries(db))


def test_rotation_keeps_the_newest_and_shares_their_blobs(home, tmp_path):
    folder = home.path / "backups"
    other = back_up(home, folder, owner="cd" * 16)
    made = [back_up(home, folder, keep=2) for _ in range(4)]
    assert {path.name for path in folder.iterdir()} == {each.backup.path.name for each in (other, *made[2:])}
    assert held_blob(made[2]).samefile(held_blob(made[3]))
    assert not any(listed.name.startswith("backups") for listed in made[3].backup.listing())
    with pytest.raises(BackupError, match="several machines"):
        choose_backup(folder, "agent")


def test_a_damaged_blob_comes_from_the_previous_backup_or_stops_rotation(home, tmp_path):
    first = back_up(home, tmp_path / "backups")
    home.blobs.path(held_blob(first).name).write_bytes(b"rot")
    second = back_up(home, tmp_path / "backups")
    assert not second.damaged and held_blob(second).read_bytes() == b"a picture"
    home.blobs.path(late := home.blobs.put(b"another")).write_bytes(b"rot")
    third = back_up(home, tmp_path / "backups", keep=1)
    assert third.damaged == [late] and not third.removed


def test_an_unreadable_folder_fails_the_backup(home, tmp_path, monkeypatch):
    (closed := home.path / "secrets").mkdir(exist_ok=True)
    scandir = os.scandir

    # Root may read anything, so the system's refusal is played.
    def refusing(path):
        if str(path) == str(closed):
            raise PermissionError(13, "Permission denied", str(path))
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refusing)
    with pytest.raises(PermissionError, match="secrets"):
        back_up(home, tmp_path / "backups")
    assert not list((tmp_path / "backups").glob("*/backup.json"))


def test_a_damaged_database_makes_no_backup(home, tmp_path):
    first = back_up(home, tmp_path / "backups")
    with (home.path / DATABASE).open("rb+") as file:
        file.seek(8192)
        file.write(b"\xff" * 8192)
    with pytest.raises((BackupError, sqlite3.DatabaseError)):
        back_up(home, tmp_path / "backups", keep=1)
    assert list((tmp_path / "backups").iterdir()) == [first.backup.path]


def test_damage_in_a_backup_costs_a_blob_or_refuses_the_restore(home, tmp_path):
    made = back_up(home, tmp_path / "backups")
    held_blob(made).write_bytes(b"rot")
    copy, lost = restored(tmp_path / "backups", tmp_path / "copy")
    assert lost == [held_blob(made).name] and not list(copy.blobs)
    (made.backup.path / "files" / "settings.toml").write_text("format = 1")
    with pytest.raises(BackupError, match=r"settings\.toml"):
        restored(tmp_path / "backups", tmp_path / "second")
    assert not list((tmp_path / "second").iterdir())


def test_an_unfinished_backup_is_ignored_and_then_removed(home, tmp_path):
    first, second = back_up(home, tmp_path / "backups"), back_up(home, tmp_path / "backups")
    (second.backup.path / "backup.json").unlink()
    second.backup.path.rename(unfinished := second.backup.path.with_name(f"{first.backup.path.name}-99"))
    assert choose_backup(tmp_path / "backups", "agent") == first.backup
    back_up(home, tmp_path / "backups")
    assert not unfinished.exists()


@pytest.mark.parametrize(("label", "complaint"), [("{cut", "damaged"), ('{"format": 99}', "newer")])
def test_an_unreadable_newest_backup_is_not_passed_over_for_an_older_one(home, tmp_path, label, complaint):
    first, second = (back_up(home, tmp_path / "backups").backup for _ in range(2))
    (second.path / "backup.json").write_text(label)
    with pytest.raises(BackupError, match=complaint):
        choose_backup(tmp_path / "backups", "agent")
    assert choose_backup(first.path, "agent") == first
    third = back_up(home, tmp_path / "backups").backup
    assert choose_backup(tmp_path / "backups", "agent") == third


def test_a_restore_overwrites_nothing_but_its_own_killed_run(home, tmp_path):
    back_up(home, tmp_path / "backups")
    with pytest.raises(BackupError, match="not empty"):
        restored(tmp_path / "backups", home.path)
    restored(tmp_path / "backups", tmp_path / "copy", lambda: shutil.copytree(tmp_path / "copy", tmp_path / "killed"))
    with pytest.raises(HomeError):
        Home.open("agent", tmp_path / "killed")
    assert list(restored(tmp_path / "backups", tmp_path / "killed")[0].blobs) == list(home.blobs)


@pytest.mark.parametrize("name", ["../outside", "/outside", "C:outside", "keys\\..\\..\\outside"])
def test_a_listing_cannot_name_a_place_outside_the_home(home, tmp_path, name):
    backup = back_up(home, tmp_path / "backups").backup
    backup.label.listing_sha256 = contents.write_listing(backup.path, [Listed(name, "0" * 64)])
    with pytest.raises(BackupError, match="damaged"):
        list(backup.listing())


def test_a_newer_backup_is_refused(home, tmp_path):
    label = back_up(home, tmp_path / "backups").backup.path / "backup.json"
    label.write_text(json.dumps({"format": 2, "home_format": 1}))
    with pytest.raises(BackupError, match="newer"):
        choose_backup(label.parent, "agent")


def test_a_restored_agent_keeps_its_keys_and_is_adopted(gapferry, tmp_path):
    agent, portal, copy = (("--home", tmp_path / name) for name in ("agent", "portal", "copy"))
    (stick := tmp_path / "stick").mkdir()
    gapferry("agent", "init", *agent)
    gapferry("portal", "init", *portal)
    gapferry("agent", "trust", tmp_path / "portal", "--yes", *agent)
    gapferry("portal", "trust", tmp_path / "agent", "--yes", *portal)
    gapferry("agent", "backup", tmp_path / "backups", *agent)
    gapferry("agent", "export", stick, *agent)
    gapferry("portal", "import", stick, *portal)
    gapferry("portal", "restore", tmp_path / "backups", *copy, exits=1)
    gapferry("agent", "restore", tmp_path / "backups", *copy)
    assert all(path.stat().st_mode & 0o077 == 0 for path in (tmp_path / "copy" / "keys").iterdir())
    assert gapferry("agent", "export", stick, "--json", *copy).rows[0]["kind"] == "full"
    assert "epoch adopt" in gapferry("portal", "import", stick, *portal, exits=(1, 3)).stderr
    gapferry("portal", "epoch", "adopt", "--yes", *portal)
    gapferry("portal", "import", stick, *portal)


def test_a_portal_comes_back_whole_on_either_database(gapferry, portal_home, each_database, tmp_path, request):
    deliver(portal_home, article("https://news.example/a", "港口吞吐量创新高", "前三季度集装箱吞吐量增长。"))
    copy, elsewhere, env = ("--home", tmp_path / "copy"), (), {}
    if each_database == "postgresql":
        elsewhere = ("--database", request.getfixturevalue("postgres").new_database())
        env["PATH"] = os.path.dirname(program("pg_dump", package="postgresql"))
    gapferry("portal", "init", "--home", portal_home.path)
    gapferry("portal", "backup", tmp_path / "backups", "--home", portal_home.path, env=env)
    if elsewhere:
        assert "--database" in gapferry("portal", "restore", tmp_path / "backups", *copy, env=env, exits=1).stderr
    gapferry("portal", "restore", tmp_path / "backups", *copy, *elsewhere, env=env)
    assert [row["title"] for row in gapferry("portal", "search", "吞吐量", "--json", *copy).rows] == [
        "港口吞吐量创新高"
    ]
    assert gapferry("portal", "audit", "list", "--find", "backup", "--json", *copy).rows[-1]["outcome"] == "restored"
