"""Homes, settings, blobs, spreadsheets and sticks: what every command stands on."""

import json
import sqlite3
from contextlib import closing
from types import SimpleNamespace

import psutil
import pytest

from extranet_agent.store.database import connect, transaction
from intranet_sync.database import DATABASE, open_portal
from shared import media
from shared.blobs import BlobError
from shared.disarm.settings import Disarming
from shared.errors import HomeError, InputError, SettingsError
from shared.home import Home
from shared.settings import read_file
from shared.spreadsheets import csv_bytes, read_rows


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


def test_an_inner_transaction_fails_alone(agent_home):
    with closing(connect(agent_home)) as db:
        db.execute("CREATE TABLE numbers (number)")
        with transaction(db):
            db.execute("INSERT INTO numbers VALUES (1)")
            with pytest.raises(KeyError), transaction(db):
                db.execute("INSERT INTO numbers VALUES (2)")
                raise KeyError
        assert [row[0] for row in db.execute("SELECT * FROM numbers")] == [1]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gbk", "utf-16"])
def test_settings_read_as_notepad_saves_them_and_keep_their_comments(agent_home, encoding):
    agent_home.settings_file.write_bytes("# 备注\r\n[disarming]\r\nmax_megapixels = 9\r\n".encode(encoding))
    agent_home.write_settings("disarming", {"timeout_seconds": 5})
    assert agent_home.settings(Disarming) == Disarming(max_megapixels=9, timeout_seconds=5)
    assert "# 备注" in agent_home.settings_file.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("[disarming]\nclamdd = 'x'", "Did you mean: clamd"),
        ("[disarming]\nmax_megapixels = -1", "max_megapixels is wrong"),
        ("[disarming]\nclamd = “x”", "line 2"),
        ("format = 2", "Upgrade"),
    ],
)
def test_a_wrong_setting_is_named(agent_home, text, complaint):
    agent_home.settings_file.write_text(text, encoding="utf-8")
    with pytest.raises(SettingsError, match=complaint):
        agent_home.settings(Disarming)


def test_a_damaged_blob_is_noticed_and_healed_by_storing_it_again(agent_home):
    blobs = agent_home.blobs
    digest = blobs.put(b"whole")
    blobs.path(digest).write_bytes(b"")
    with pytest.raises(BlobError):
        blobs.get(digest)
    blobs.put(b"whole")
    blobs.sync()
    assert (blobs.get(digest), list(blobs)) == (b"whole", [digest])


def test_csv_runs_no_formula_and_reads_back():
    rows = [["=1+1", " @x", "＝2", "a;=b", '通知 "一"\n二']]
    written = csv_bytes(rows)
    assert written.startswith(b'\xef\xbb\xbf"\'=1+1","\' @x"')
    assert read_rows(written.decode("utf-8-sig")) == rows


@pytest.mark.parametrize("text", ["a;b\n\n1,5;2\n", "a\tb\n\t\n1,5\t2\n", 'a, b\n,\n"1,5", 2\n'])
def test_csv_reads_with_any_separator(text):
    assert read_rows(text) == [["a", "b"], [], ["1,5", "2"]]


def test_a_stick_is_told_from_a_fixed_disk(tmp_path):
    for name, place in {"sdb1": "pci0/usb2/2-1/block/sdb/sdb1", "sda1": "pci0/ata1/block/sda/sda1"}.items():
        (tmp_path / place).mkdir(parents=True)
        (tmp_path / name).symlink_to(tmp_path / place)
    assert media.is_removable("/dev/sdb1", "/mnt/x", "rw", tmp_path)
    assert media.is_removable("E:\\", "E:\\", "rw,removable", tmp_path)
    assert not media.is_removable("/dev/sda1", "/mnt/y", "rw", tmp_path)
    assert not media.is_removable("C:\\", "C:\\", "rw,fixed", tmp_path)


def test_one_stick_is_used_and_several_are_asked_about(tmp_path, monkeypatch):
    mounts = []
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: mounts)

    def plug_in(name):
        (tmp_path / name).mkdir()
        mounts.append(SimpleNamespace(device=name, mountpoint=str(tmp_path / name), opts="rw,removable"))

    with pytest.raises(InputError, match="No USB stick"):
        media.choose_media(None)
    plug_in("E")
    assert media.choose_media(None) == tmp_path / "E"
    plug_in("F")
    with pytest.raises(InputError, match="Several"):
        media.choose_media(None)
    answers = iter(["7", "2"])
    monkeypatch.setattr(media, "has_terminal", lambda: True)
    monkeypatch.setattr("typer.prompt", lambda *args, **options: next(answers))
    assert media.choose_media(None) == tmp_path / "F"


@pytest.mark.parametrize("text", ["[disarm]\nclamd = 'x'", "clamd = 'x'"])
def test_a_setting_in_the_wrong_section_stops_the_side(agent_home, text):
    agent_home.settings_file.write_text(text)
    with pytest.raises(SettingsError, match=r"Did you mean: \[?disarming"):
        connect(agent_home)


def test_the_format_may_be_typed_as_text(agent_home):
    agent_home.settings_file.write_text('format = "1"\n[fetching]\nhost_delay_seconds = 3\n')
    assert read_file(agent_home.settings_file)["fetching"] == {"host_delay_seconds": 3}
