"""An archive crosses as its members."""

from importlib.resources import files

import pytest

from extranet_agent.gathering import logged
from extranet_agent.operations import quarantine as decisions
from extranet_agent.store import quarantine
from extranet_agent.store.database import transaction
from shared.disarm.packages import ARCHIVE
from tests.support.documents import pdf_bytes, picture_bytes, zip_bytes
from tests.support.gathering import page
from tests.support.old_files import rtf_bytes

FORMS = zip_bytes({"材料/通知.rtf": rtf_bytes("请报送材料"), "安装.exe": b"MZ\x90"})
LINK = '<p>附件：<a href="/forms.zip">forms.zip</a></p>'
LISTED = [("forms.zip/材料", "通知.rtf.docx", True), ("forms.zip", "安装.exe", False)]


def listed(agent, url):
    return [(file.archive, file.name, bool(file.blob)) for file in agent.article(url).current.attachments]


@pytest.fixture
def url(agent, web):
    web.put("/forms.zip", FORMS, "application/zip")
    url = web.put("/notice.html", page("Tender notice", inside=LINK))
    agent.follow(url)
    return url


def test_clean_members_cross_and_a_bad_one_can_be_released_by_itself(agent, url):
    assert agent.gather().quarantined == 1
    assert listed(agent, url) == LISTED
    assert "RTF" in agent.article(url).current.attachments[0].note.en
    [entry] = quarantine.held(agent.db)
    assert entry.label == "forms.zip/安装.exe"
    decisions.release(agent, entry.number)
    assert agent.home.blobs.get(agent.article(url).current.attachments[1].blob) == b"MZ\x90"


def test_members_outlast_a_failed_download_and_follow_a_new_archive(agent, web, url):
    agent.gather()
    web.put("/notice.html", page("Tender notice", inside="<p>The closing day is now Friday.</p>" + LINK))
    web.put("/forms.zip", status=404)
    assert agent.gather(hours=2).revised == 1
    assert listed(agent, url) == LISTED
    web.put("/notice.html", page("Tender notice", inside="<p>The closing day is now Monday.</p>" + LINK))
    web.put("/forms.zip", zip_bytes({"新.pdf": pdf_bytes()}), "application/zip")
    agent.gather(days=1)
    assert listed(agent, url) == [("forms.zip", "新.pdf", True)]


def test_an_archive_that_is_the_lead_itself_is_opened(agent, web):
    url = web.put("/forms.zip", FORMS, "application/zip")
    agent.follow(url)
    agent.gather()
    assert listed(agent, url) == LISTED


def test_an_archive_held_before_the_upgrade_is_opened_once_with_no_new_fetch(agent, web, url):
    web.put("/forms.zip", status=404)
    agent.gather()
    article = agent.article(url)
    [file] = article.current.attachments
    with transaction(agent.db):
        place = (article.item(), "attachment", file.url, file.name)
        old, _ = quarantine.hold(agent.db, agent.home.blobs, *place, FORMS, ARCHIVE, article.first_seen)
        logged.replace_attachment(agent.db, article, 0, [file.model_copy(update={"withheld": ARCHIVE})])
    [migration] = (one for one in (files("extranet_agent.store") / "migrations").iterdir() if "rechecks" in one.name)
    agent.db.executescript("DROP TABLE rechecks;" + migration.read_text())
    agent.gather()
    assert listed(agent, url) == LISTED and web.hits["/forms.zip"] == 1
    assert [entry.label for entry in quarantine.held(agent.db)] == ["forms.zip/安装.exe"]
    assert not agent.home.blobs.has(old.blob) and not quarantine.due_for_recheck(agent.db)


def test_a_scan_that_is_offered_as_a_file_is_an_attachment_and_an_enlargement_is_not(agent, web):
    for name in ("scan.jpg", "2.png", "large.png"):
        web.put(f"/{name}", picture_bytes(), "image/png")
    links = '<p><a href="/large.png">Enlarge</a></p>'
    links += '<p>附件：<a href="/scan.jpg">批复</a></p><p><a href="/2.png">名单.png</a></p>'
    url = web.put("/a.html", page("Tender notice", inside=links))
    agent.follow(url)
    agent.gather()
    assert listed(agent, url) == [("", "批复.png", True), ("", "名单.png", True)]
