import hashlib

import pytest

from bundle_format.payloads.article import Retraction
from intranet_sync.audit.trail import entries
from intranet_sync.library.intake import quarantine
from intranet_sync.library.models import Article, Attachment
from intranet_sync.library.visibility import Viewer
from shared.disarm.clamd import ScannerUnreachable
from shared.errors import InputError
from tests.support.clamav import MARKER, running_clamd
from tests.support.library import article, deliver
from tests.support.shelf import find, url
from tests.support.web import free_port

pytestmark = pytest.mark.usefixtures("each_database")

PROGRAM = b"MZ" + bytes(200)
NOTICE = article(url("a"), "通知", "见附件。", attachments={"名单.pdf": PROGRAM})


def test_a_disguised_program_is_held_and_its_article_gets_in(portal_home):
    assert deliver(portal_home, NOTICE).quarantined == 1
    assert deliver(portal_home, NOTICE).quarantined == 0
    (row,) = quarantine.held()
    assert (row.name, row.bundle, row.blob) == ("名单.pdf", "bundle-1", hashlib.sha256(PROGRAM).hexdigest())
    assert Attachment.objects.get().withheld_reason == row.reason_message
    assert (find("附件"), Viewer().attachments().count()) == (["a"], 0)


def test_a_release_is_audited_and_survives_later_imports(portal_home):
    deliver(portal_home, NOTICE)
    number = quarantine.held().get().id
    quarantine.release(portal_home, number, actor="li")
    for _ in range(2):
        file = Viewer().attachments().get()
        assert (portal_home.blobs.get(file.blob), file.media_type) == (PROGRAM, "application/octet-stream")
        deliver(portal_home, NOTICE)
    assert [(entry.outcome, entry.actor == "li") for entry in entries()] == [("held", False), ("released", True)]
    for gone in (number, 10**30):
        with pytest.raises(InputError, match="Nothing in quarantine"):
            quarantine.release(portal_home, gone)


def test_deleted_bytes_are_destroyed_each_time_they_come(portal_home):
    deliver(portal_home, NOTICE)
    quarantine.delete(portal_home, quarantine.held().get().id)
    for _ in range(2):
        assert (list(portal_home.blobs), quarantine.held().count()) == ([], 0)
        assert Attachment.objects.get().withheld_reason
        deliver(portal_home, NOTICE)


def test_a_released_picture_is_only_ever_a_download(portal_home):
    deliver(portal_home, article(url("a"), "图", pictures=[b"<svg onload='x()'/>"]))
    quarantine.release(portal_home, quarantine.held().get().id)
    assert (Viewer().pictures().count(), Viewer().attachments().get().name) == (0, "picture-1")


def test_a_retraction_takes_its_quarantined_files_too(portal_home):
    deliver(portal_home, NOTICE)
    deliver(portal_home, Retraction(url=url("a")))
    assert (list(portal_home.blobs), quarantine.held().count()) == ([], 0)


def test_a_body_that_the_scanner_objects_to_is_held_until_released(portal_home, tmp_path):
    with running_clamd(tmp_path / "clamd") as address:
        portal_home.write_settings("disarming", {"clamd": address})
        deliver(portal_home, article(url("a"), "通知", html=f"<p>正文 {MARKER.decode()}</p><script>x()</script>"))
    (row,) = quarantine.held()
    assert "Gapferry.Test" in row.reason_message.en
    assert (find("通知"), find("正文")) == (["a"], [])
    quarantine.release(portal_home, row.id)
    assert find("正文") == ["a"]
    assert "script" not in Viewer().revisions().get().html


def test_nothing_gets_in_while_the_scanner_is_unreachable(portal_home):
    portal_home.write_settings("disarming", {"clamd": f"127.0.0.1:{free_port()}"})
    with pytest.raises(ScannerUnreachable):
        deliver(portal_home, NOTICE)
    assert not Article.objects.exists()
