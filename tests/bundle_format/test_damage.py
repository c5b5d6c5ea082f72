"""Altered, mixed, cut and rotten sticks, and full disks."""

import errno
import io
import os
import random
import shutil
import subprocess
from types import SimpleNamespace

import pytest
from django.db import OperationalError, connection
from hypothesis import given
from hypothesis import strategies as st

from bundle_format import parity, writing
from bundle_format.errors import FerryError
from bundle_format.head import Manifest
from bundle_format.payloads.article import Article, Attachment, Picture, Revision, article_item
from bundle_format.reading import open_bundle, read_volume, stage_volume
from bundle_format.stick import Folder
from intranet_sync.ferry.importer import import_path
from intranet_sync.library import models
from tests.support.documents import picture_bytes
from tests.support.ferry import Agent, files_of, said, states, url_of
from tests.support.library import WHEN
from tests.support.needs import program


def flip(path, *offsets):
    data = bytearray(path.read_bytes())
    for offset in offsets or [len(data) // 2]:
        data[offset] ^= 0x10
    path.write_bytes(data)


def test_a_changed_byte_in_any_one_file_is_repaired_or_not_needed(agent, portal):
    exported = agent.ship("a")
    originals = files_of(exported.path)
    assert len(originals) == 6
    for path, data in originals.items():
        flip(path)
        twin, before = portal.copy(f"twin-{path.name}"), files_of(exported.path)
        assert (twin.take(exported).status, twin.names()) == ("done", "a"), path.name
        assert files_of(exported.path) == before
        path.write_bytes(data)


@pytest.mark.parametrize("fault", ["both heads changed", "unknown key", "oversized heads"])
def test_nothing_is_parsed_without_a_trusted_signature(agent, portal, tmp_path, monkeypatch, fault):
    if fault == "unknown key":
        (agent := Agent.new(tmp_path / "stranger")).trust(portal)
    exported = agent.ship("a")
    for head in exported.path.glob("head.*"):
        if fault == "both heads changed":
            flip(head)
        elif fault == "oversized heads":
            os.truncate(head, 1 << 26)
    monkeypatch.setattr(Manifest, "parse", lambda *args: pytest.fail("parsed before verifying"))
    report = portal.take(exported)
    assert (report.status, portal.state()) == ("refused", ({}, set(), ()))
    assert "No trusted key signed it" in said(report)
    assert portal.audited("import")[-1][0] == "refused"


def test_swapped_volumes_are_refused_and_the_intact_one_applies(portal, three_volumes):
    first, third = (three_volumes.path / name for name in ("v0001.age", "v0003.age"))

    def swap():
        held = first.read_bytes()
        first.write_bytes(third.read_bytes())
        third.write_bytes(held)

    swap()
    report = portal.take(three_volumes)
    assert (report.status, states(report), portal.names()) == ("attention", ["partial"], "b")
    assert "missing 1 (export 1), 3 (export 1)" in said(report)
    swap()
    assert (portal.take(three_volumes).status, portal.names()) == ("done", "abc")


def test_a_volume_and_its_parity_from_another_bundle_are_refused(agent, portal):
    first, second = agent.ship("a"), agent.ship("b")
    for name in ("v0001.age", "v0001.par", "blocks.bin"):
        shutil.copy(second.path / name, first.path)
    assert (portal.take(first).status, portal.names()) == ("refused", "")


def test_a_file_changed_after_hashing_does_not_matter(agent, portal, other_stick):
    first, second = agent.ship("a"), agent.ship("b")
    with portal.station() as station:
        bundle = open_bundle(Folder(first.path), list(station.peers))
        staged, _ = stage_volume(bundle, 1, other_stick)
        shutil.copy(second.path / "v0001.age", first.path)
        records = read_volume(bundle, 1, staged, station.keyring.age_identities()).records
    assert [record.item for record in records if record.kind == "article"] == [article_item(url_of("a"))]


@pytest.mark.parametrize("tail", ["empty", "cut", "zeroed"])
def test_a_stick_pulled_at_any_write_is_unfinished_or_whole(agent, portal, stick, other_stick, tail):
    order = []

    def note_new_file(done, total):
        new = files_of(stick).keys() - order
        assert len(new) <= 1
        order.extend(new)

    exported = agent.ship("a", progress=note_new_file)
    assert [path.name for path in order[-2:]] == ["head.sig", "head.bak"]
    (pulled := other_stick / exported.path.name).mkdir()
    for path in order:
        data = path.read_bytes()
        half = data[: len(data) // 2]
        (pulled / path.name).write_bytes({"empty": b"", "cut": half, "zeroed": half.ljust(len(data), b"\0")}[tail])
        expected = (["imported"], "a") if path.name == "head.bak" else (["unfinished"], "")
        assert (states(portal.take(other_stick)), portal.names()) == expected, path.name
        shutil.copy(path, pulled)


@pytest.mark.parametrize("fault", ["missing", "empty", "zeroed tail", "link", "fifo"])
def test_a_ruined_volume_is_a_gap_and_the_others_apply(agent, portal, three_volumes, tmp_path, fault):
    path = three_volumes.path / "v0002.age"
    data = path.rename(tmp_path / "elsewhere").read_bytes()
    if fault in ("link", "fifo"):
        path.symlink_to(tmp_path / "elsewhere") if fault == "link" else os.mkfifo(path)
    elif fault != "missing":
        path.write_bytes(b"" if fault == "empty" else data[: len(data) // 2].ljust(len(data), b"\0"))
    report = portal.take(three_volumes)
    assert (report.status, portal.names(), portal.standing().gaps) == ("attention", "ac", ((1, 2),))
    assert ("special file" if fault in ("link", "fifo") else "beyond repair") in said(report)
    assert dict(portal.audited("import"))["volume refused"]["volume"] == "v0002.age"
    assert (portal.take(agent.export(since=1)).status, portal.names()) == ("done", "abc")


def test_a_sector_that_cannot_be_read_is_repaired(portal, three_volumes, monkeypatch):
    class Failing(io.FileIO):
        def read(self, size):
            if self.tell() <= 100_000 < self.tell() + size:
                raise OSError(errno.EIO, "Input/output error")
            return super().read(size)

    monkeypatch.setattr(Folder, "open", lambda folder, name: Failing(folder.path / name))
    report = portal.take(three_volumes)
    assert (portal.names(), said(report).count("Replace the stick")) == ("abc", 3)


@pytest.mark.parametrize(
    ("beyond", "also", "names"), [(0, None, "abc"), (1, None, "bc"), (0, "v0001.par", "bc"), (0, "blocks.bin", "bc")]
)
def test_rot_is_repaired_up_to_the_parity_and_is_a_gap_past_it(portal, three_volumes, beyond, also, names):
    layout = three_volumes.head.volumes[0].layout
    flip(three_volumes.path / "v0001.age", *(3 * layout.block * number for number in range(layout.recovery + beyond)))
    if also:
        flip(three_volumes.path / also)
    portal.take(three_volumes)
    assert (portal.names(), bool(portal.standing().gaps)) == (names, names != "abc")


@given(size=st.integers(1, 300_000), seed=st.integers())
def test_parity_mends_any_one_sector_of_any_small_volume(tmp_path_factory, size, seed):
    folder, chance = tmp_path_factory.mktemp("parity"), random.Random(seed)
    data, start, layout = chance.randbytes(size), chance.randrange(size), parity.Layout.choose(size, 5)
    (volume := folder / "volume").write_bytes(data)
    hashes = parity.protect(volume, folder / "parity", layout)
    volume.write_bytes((data[:start] + bytes(4096) + data[start + 4096 :])[:size])
    assert parity.repair(volume, folder / "parity", hashes, layout)
    assert volume.read_bytes() == data


def test_a_long_run_of_damage_is_shared_among_stripes(tmp_path):
    data = random.Random(1).randbytes(20 << 20)
    layout = parity.Layout.choose(len(data), 5)
    (volume := tmp_path / "volume").write_bytes(data)
    hashes = parity.protect(volume, tmp_path / "parity", layout)
    volume.write_bytes(data[: 19 << 20])
    assert layout.stripes == 2
    assert parity.repair(volume, tmp_path / "parity", hashes, layout)
    assert volume.read_bytes() == data


def test_a_fat32_image_with_litter_and_changed_case_imports_read_only(
    portal, three_volumes, stick, other_stick, tmp_path
):
    image, mcopy = tmp_path / "stick.img", program("mcopy", package="mtools")
    subprocess.run([program("mkfs.vfat", package="dosfstools"), "-F", "32", "-C", image, "40000"], check=True)
    for path in list(three_volumes.path.iterdir()):
        path.rename(path.with_name(path.name.upper()))
    for litter in (".DS_Store", "._head.sig", "Thumbs.db"):
        (three_volumes.path / litter).write_bytes(b"\0\5\x16\7")
    (stick / "gapferry").rename(stick / "GAPFERRY")
    (stick / "System Volume Information").mkdir()
    (stick / "System Volume Information" / "WPSettings.dat").write_bytes(b"\x0c")
    subprocess.run([mcopy, "-s", "-i", image, *stick.iterdir(), "::"], check=True)
    subprocess.run([mcopy, "-s", "-i", image, "::*", other_stick], check=True)
    assert list(other_stick.glob("GAPFERRY/*/V0001.AGE"))
    for path in files_of(other_stick):
        path.chmod(0o444)
    before = {path: path.stat().st_mtime_ns for path in other_stick.rglob("*")}
    report = portal.take(other_stick)
    assert (report.status, said(report), portal.names()) == ("done", "", "abc")
    assert {path: path.stat().st_mtime_ns for path in other_stick.rglob("*")} == before


def leave_free(monkeypatch, place, free_bytes):
    usage = shutil.disk_usage
    monkeypatch.setattr(
        shutil,
        "disk_usage",
        lambda path: SimpleNamespace(free=free_bytes) if path.is_relative_to(place) else usage(path),
    )


@pytest.mark.parametrize("place", ["stick", "spool"])
def test_an_export_without_room_is_refused_before_it_writes(agent, portal, stick, monkeypatch, place):
    with monkeypatch.context() as patch:
        leave_free(patch, stick if place == "stick" else agent.home.path, 100_000)
        with pytest.raises(FerryError, match="too little free space"):
            agent.ship("a")
    assert (files_of(stick), agent.audited("export")[-1][0]) == ({}, "failed")
    assert (portal.take(agent.export()).status, portal.names()) == ("done", "a")


@pytest.mark.parametrize("fault", [errno.ENOSPC, errno.EROFS, "reads back wrong"])
def test_a_failed_write_leaves_no_bundle_and_loses_nothing(agent, portal, stick, monkeypatch, fault):
    copy = writing._copy

    def failing(source, target):
        copy(source, target)
        if fault == "reads back wrong":
            flip(target)
        elif target.suffix == ".par":
            raise OSError(fault, os.strerror(fault))

    with monkeypatch.context() as patch:
        patch.setattr(writing, "_copy", failing)
        with pytest.raises(FerryError, match="Nothing is lost"):
            agent.ship("a")
    assert not files_of(stick)
    assert (portal.take(agent.export()).status, portal.names()) == ("done", "a")


def test_an_import_without_staging_room_is_refused_early(agent, portal, monkeypatch):
    exported = agent.ship("a")
    with monkeypatch.context() as patch:
        leave_free(patch, portal.home.path, 100_000)
        assert "MiB of free space" in said(portal.take(exported))
    assert portal.names() == ""
    assert (portal.take(exported).status, portal.names()) == ("done", "a")


def test_a_full_database_rolls_the_volume_back(agent, portal):
    agent.gather("a", text="很长的通知。" * 20_000)
    exported = agent.ship("b")
    with portal.station():
        with connection.cursor() as cursor:
            pages = cursor.execute("PRAGMA page_count").fetchone()[0]
            cursor.execute(f"PRAGMA max_page_count = {pages + 10}")
        with pytest.raises(OperationalError, match="full"):
            import_path(portal.home, exported.path)
    assert portal.state() == ({}, set(), ())
    assert portal.audited("import")[-1][0] == "failed"
    assert (portal.take(exported).status, portal.names()) == ("done", "ab")


def test_signed_but_dangerous_content_is_disarmed_and_the_range_advances(agent, portal):
    put = agent.home.blobs.put
    current = Revision(
        title="a",
        body=put(b'<p>Text</p><script>planted()</script><img src="https://tracker.example/1.gif">'),
        fetched_at=WHEN,
        pictures=[Picture(url=url_of("cut.png"), blob=put(picture_bytes(size=(8, 8))[:40]))],
        attachments=[Attachment(name="report.pdf", url=url_of("report.pdf"), blob=put(b"%PDF-1.7 unreadable"))],
    )
    agent.put(Article(url=url_of("a"), current=current, first_seen=WHEN))
    [outcome] = portal.take(agent.ship("b")).outcomes
    assert (outcome.state, outcome.changes["quarantined"], portal.standing().held) == ("imported", 2, ((0, 2),))
    assert models.Revision.objects.get(title="a").html == "<p>Text</p>"
