"""Lost files, a restored agent and wrong clocks, over real ferries."""

import shutil
from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone

from bundle_format.engine.lineage import begin_epoch
from extranet_agent.operations import backups as agent_backups
from intranet_sync.library.models import Article, Picture
from intranet_sync.library.reading.article import read_article
from intranet_sync.library.upkeep.expiry import expire
from intranet_sync.library.visibility import Viewer
from intranet_sync.operations import backups as portal_backups
from intranet_sync.operations.status import portal_status
from shared.errors import GapferryError
from shared.messages import Message
from tests.support import library
from tests.support.documents import pdf_bytes, picture_bytes
from tests.support.ferry import said, states, url_of
from tests.support.library import WHEN, article, revision, stored
from tests.support.shelf import BRIDGE, ORCHARD, find

HOUR = timedelta(hours=1)
NO_PAGE = Message("No page.", "没有网页。")


def log(agent, name, title, text="", **more):
    payload = article(url_of(name), title, text, **more)
    for blob in payload.blobs():
        agent.home.blobs.put(library._BLOBS[blob])
    agent.put(payload)
    return payload


def read(name):
    return read_article(Viewer(), stored(url_of(name)).item)


def missing(portal):
    return portal_status(portal.home).missing_files


@pytest.fixture
def first(agent, portal):
    """An imported bundle with a picture and an attachment."""
    log(agent, "a", "通车", BRIDGE, pictures=[picture_bytes()], attachments={"a.pdf": pdf_bytes("Tolls")})
    portal.take(exported := agent.export())
    return exported


def test_a_backup_takes_lost_files_from_an_earlier_one(agent, portal, first, tmp_path):
    for side, backups in ((agent, agent_backups), (portal, portal_backups)):
        held = {listed for listed in backups.back_up(side.home, tmp_path / "b").backup.listing() if listed.is_blob}
        shutil.rmtree(side.home.blobs.folder)
        made = backups.back_up(side.home, tmp_path / "b", keep=1)
        assert held <= set(made.backup.listing()) and len(made.recovered) == len(held) and made.removed
        assert len(backups.back_up(side.home, tmp_path / "elsewhere").damaged) == len(held)


def test_any_stick_that_holds_a_file_mends_it(agent, portal, first):
    shutil.rmtree(portal.home.blobs.folder)
    assert missing(portal) == 2
    report = portal.take(first)
    assert (states(report), missing(portal)) == (["already"], 0) and "mended from it: 2" in said(report)
    portal.home.blobs.path(Picture.objects.get().blob).write_bytes(b"rot")
    assert portal.take(agent.export(kind="full")).outcomes[0].changes == {"mended": 1}
    assert all(portal.home.blobs.get(file.blob) for file in (*read("a").pictures, *read("a").attachments))


def test_the_agent_mends_its_files_from_its_own_stick(agent, first):
    held = set(agent.home.blobs)
    shutil.rmtree(agent.home.blobs.folder)
    agent.take(first)
    assert set(agent.home.blobs) == held


def test_a_receipt_asks_for_what_is_still_missing(agent, portal, first):
    agent.take(portal.export())
    shutil.rmtree(portal.home.blobs.folder)
    assert "missing or damaged: 2" in said(portal.take(agent.ship("b")))
    agent.take(portal.export())
    portal.take(agent.export())
    assert missing(portal) == 0
    agent.take(portal.export())
    assert not agent.export().resend


def test_a_file_that_the_agent_no_longer_has_is_asked_for_once(agent, portal, first):
    log(agent, "a", "丰收", ORCHARD, fetched_at=WHEN + HOUR)
    portal.take(agent.export())
    shutil.rmtree(portal.home.blobs.folder)
    for expected in (True, False):
        agent.take(portal.export())
        portal.take(exported := agent.export())
        assert exported.resend is expected and missing(portal) == 2


def test_a_restored_agent_takes_back_no_text(each_database, agent, portal):
    old = log(agent, "a", "申报通知", "请于3月1日前申报。")
    log(agent, "b", "通车", "摘要", snippet_only=NO_PAGE)
    restored = agent.copy("restored")
    log(agent, "a", "申报通知", "延至4月9日前申报。", fetched_at=WHEN + HOUR, earlier=[old.current])
    log(agent, "b", "通车", BRIDGE, fetched_at=WHEN + HOUR, pictures=[picture_bytes()], author="记者")
    portal.take(agent.export())
    restored.do(begin_epoch)
    portal.take(exported := restored.export())
    portal.adopt(exported)
    assert states(portal.take(exported)) == ["imported"]
    assert "4月9日" in read("a").revision.html and len(read("a").revisions) == 2
    assert (find("斜拉"), read("b").copy.snippet_only, read("b").copy.author) == (["b"], None, "记者")
    assert portal.home.blobs.get(read("b").pictures[0].blob)

    log(restored, "a", "申报通知", "再延至5月6日。", fetched_at=WHEN + 2 * HOUR, earlier=[old.current])
    portal.take(restored.export())
    assert [one.html[3:7] for one in read("a").revisions] == ["请于3月", "延至4月", "再延至5"]


def test_a_revision_follows_a_fetch_that_was_dated_ahead(agent, portal):
    ahead = log(agent, "a", "通车", BRIDGE, fetched_at=timezone.now() + timedelta(365))
    portal.take(agent.export())
    log(agent, "a", "更正", ORCHARD, earlier=[revision("最初", "初稿"), ahead.current])
    portal.take(agent.export())
    assert [one.title for one in read("a").revisions] == ["最初", "通车", "更正"]


@pytest.mark.parametrize("days", [-3650, -400, 365])
def test_times_heal_once_the_portals_clock_is_right(agent, portal, monkeypatch, days):
    now = datetime.now(UTC)
    log(agent, "a", "通车", BRIDGE, published=now - HOUR, first_seen=now, fetched_at=now)
    log(agent, "b", "丰收", ORCHARD, first_seen=now, fetched_at=now)
    with monkeypatch.context() as patch:
        patch.setattr(timezone, "now", lambda: now + timedelta(days))
        portal.take(agent.export())
    assert expire(portal.home, 30).articles == 0
    assert dict(Article.objects.values_list("title", "date")) == {"通车": now - HOUR, "丰收": now}
    assert all(abs(one.arrived_at - now) < HOUR for one in Article.objects.all())
    assert find("大桥") == ["a"] and abs(read("a").copy.imported_at - now) < HOUR


def test_a_clock_that_is_wrong_now_neither_rewrites_nor_expires(agent, portal, monkeypatch):
    portal.take(agent.ship("a"))
    before, now = Article.objects.values().get(), timezone.now()
    monkeypatch.setattr(timezone, "now", lambda: now - timedelta(400))
    portal.take(agent.export())
    assert expire(portal.home, 30).articles == 0
    monkeypatch.setattr(timezone, "now", lambda: now + timedelta(3650))
    with pytest.raises(GapferryError, match="clock"):
        expire(portal.home, 730)
    assert Article.objects.values().get() == before
