"""What was typed is kept, a stale form is noticed, and removal is asked about or can be undone."""

import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from django.contrib.auth.models import Group, User
from django.core.files.uploadedfile import SimpleUploadedFile

from intranet_sync.database import DATABASE
from intranet_sync.library.models import Article, Quarantined, Source
from intranet_sync.library.reading.search.aliases import aliases_text
from intranet_sync.outbound.models import Submission
from intranet_sync.people.accounts.management import create_group, set_password
from intranet_sync.people.models import Briefing, Pick, SavedSearch, Tag, Token
from intranet_sync.web import middleware
from tests.support.library import stored
from tests.support.portal import PASSWORD, agree, fill, headlines, notices, submit, texts


@pytest.fixture
def li(person, plain):
    """An administrator with two stories in the briefing."""
    client = person("li", "administrator")
    for picked in (plain, stored("https://news.example/port")):
        client.post(picked.link + "pick/", {"on": "1"})
    return client


def remark(place, text):
    return {f"remark-{Pick.objects.all()[place].id}": text}


def remarks():
    return [pick.remark for pick in Pick.objects.all()]


def test_a_story_toggled_off_and_on_keeps_its_remark_and_place(each_database, li, plain):
    page = submit(li, li.get("/briefing/"), "Save", **remark(0, "请关注"))
    typed = remark(0, "请重点关注")
    for on in "01":
        li.post(plain.link + "pick/", {"on": on})
    assert remarks() == ["请关注", ""]
    submit(li, page, f"remove {Pick.objects.first().id}", **typed)
    li.post(plain.link + "pick/", {"on": "1"})
    assert remarks() == ["请重点关注", ""]


def test_an_older_tab_saves_only_what_was_typed_in_it(li):
    older = li.get("/briefing/")
    submit(li, li.get("/briefing/"), "Save", title="周报", full_text=[], **remark(0, "新标签页"))
    submit(li, older, f"up {Pick.objects.last().id}", **remark(1, "旧标签页"))
    assert remarks() == ["旧标签页", "新标签页"]
    assert (Briefing.objects.get().title, Briefing.objects.get().full_text) == ("周报", False)


def test_two_tabs_that_change_the_same_remarks_are_asked_about_each(li):
    older = li.get("/briefing/")
    submit(li, li.get("/briefing/"), "Save", **remark(0, "甲"), **remark(1, "丙"))
    asked = submit(li, older, "Save", **remark(0, "乙"), **remark(1, "丁"))
    assert (texts(asked, "//dd | //textarea"), remarks()) == (["甲", "乙"], ["甲", "丙"])
    asked = submit(li, asked, "Save mine", **remark(0, "甲乙"))
    assert texts(asked, "//dd | //textarea") == ["丙", "丁"]
    agree(li, asked)
    assert remarks() == ["甲乙", "丁"]


def test_a_page_that_stayed_open_over_a_download_is_not_stale(li):
    page = li.get("/briefing/")
    for text in ("一稿", "二稿", ""):
        assert "attachment" in submit(li, page, "download", **remark(0, text))["Content-Disposition"]
        assert remarks() == [text, ""]


def test_a_remark_on_a_story_that_has_gone_is_shown_before_it_is_dropped(li, plain):
    page, typed = li.get("/briefing/"), {**remark(0, "无处可存"), **remark(1, "保留")}
    Article.objects.filter(id=plain.id).delete()
    asked = submit(li, page, "Save", **typed)
    assert texts(asked, "//dd") == ["无处可存"]
    agree(li, asked)
    assert remarks() == ["保留"]


def test_a_form_waits_out_a_lapsed_sign_in_and_a_wrong_password(li):
    set_password(li.user, PASSWORD)
    li.force_login(User.objects.get())
    page = li.get("/briefing/")
    li.logout()
    waiting = submit(li, page, "Save", **remark(0, '第一行\r\n"<第二行>'))
    waiting = submit(li, waiting, "Sign in", name="li", password="wrong")
    agree(li, submit(li, waiting, "Sign in", name="li", password=PASSWORD))
    assert remarks() == ['第一行\n"<第二行>', ""]


def test_a_waiting_form_holds_no_password_and_asks_for_its_files_again(circle, person):
    client = person("li")
    set_password(client.user, PASSWORD)
    client.force_login(User.objects.get())
    account, release = client.get("/account/"), client.get("/releases/new/")
    client.logout()
    assert "hunter" not in submit(client, account, "Change the password", current="hunter1", password="hunter2").text
    waiting = submit(client, release, "Save", note="说明", files=SimpleUploadedFile("报告.txt", b"text"))
    again = submit(client, waiting, "Sign in", name="li", password=PASSWORD)
    assert texts(again, "//label[input[@type='file'][@required]]") == ["Choose these files again: 报告.txt"]


def test_an_expired_form_can_be_sent_again_unless_it_is_another_site_s(li):
    li.handler.enforce_csrf_checks = True
    address, fields = fill(li.get("/manage/aliases/"), "Save", aliases="央行 = PBOC", csrfmiddlewaretoken="a" * 64)
    assert "PBOC" not in li.post(address, fields, headers={"Origin": "http://other.example"}).text
    expired = li.post(address, fields, headers={"Origin": "http://localhost"})
    assert (expired.status_code, aliases_text()) == (403, "")
    submit(li, expired, "Send it again")
    assert aliases_text() == "央行 = PBOC"


def test_a_form_that_meets_an_import_or_a_missing_article_keeps_its_text(portal_home, li, plain, monkeypatch):
    monkeypatch.setattr(middleware, "WRITE_WAIT_MILLISECONDS", 10)
    page = li.get(plain.link)
    with closing(sqlite3.connect(portal_home.path / DATABASE, isolation_level=None)) as importer:
        importer.execute("BEGIN IMMEDIATE")
        busy = submit(li, page, "Save", tags="能源")
    submit(li, busy, "Send it again")
    assert Tag.objects.get().name == "能源"
    Article.objects.all().delete()
    assert "海上风电" in submit(li, page, "Save", tags="海上风电").text


def test_a_saved_search_never_replaces_another(li):
    for query in ("q=wind", "q=wind&show=unread", "q=wind&show=unread"):
        page = submit(li, li.get(f"/search/?{query}"), "Save")
    assert dict(SavedSearch.objects.values_list("name", "parameters")) == {
        "wind": "q=wind",
        "wind (2)": "q=wind&show=unread",
    }
    assert "unchanged" in notices(page)


def test_a_stale_aliases_form_shows_what_it_would_wipe(li):
    older = li.get("/manage/aliases/")
    submit(li, li.get("/manage/aliases/"), "Save", aliases="央行 = PBOC")
    submit(li, older, "Save")
    refused = submit(li, older, "Save", aliases="风电 = wind")
    assert (texts(refused, "//dd | //textarea"), aliases_text()) == (["央行 = PBOC", "风电 = wind"], "央行 = PBOC")
    mistyped = submit(li, refused, "Save mine", aliases="央行 = PBOC\n风电")
    assert "Line 2" in notices(mistyped)
    submit(li, mistyped, "Save", aliases="央行 = PBOC\n风电 = wind")
    assert aliases_text() == "央行 = PBOC\n风电 = wind"


def test_alias_lines_that_start_with_a_hash_are_kept(li, plain):
    page = submit(li, li.get("/manage/aliases/"), "Save", aliases='# 能源\n#海风 = wind\n"#风电" = wind')
    assert "kept as notes, for their #: 2" in notices(page)
    assert texts(submit(li, page, "Save"), "//textarea") == ["# 能源 #海风 = wind “#风电” = wind"]
    assert [headlines(li.get(f"/search/?q={word}")) for word in ("风电", "海风")] == [[plain.title], []]


def test_an_over_long_tag_leaves_the_box_to_correct_and_two_tabs_tags_are_merged(li, plain):
    older = submit(li, li.get(plain.link), "Save", tags="旧, 留")
    submit(li, older, "Save", tags="留, 新")
    asked = submit(li, older, "Save", tags="旧, 留, 能源, " + "长" * 41)
    assert texts(asked, "//textarea") == ["旧, 留, 能源, " + "长" * 41]
    submit(li, asked, "Try again", tags="旧, 留, 能源")
    assert {tag.name for tag in Tag.objects.all()} == {"留", "新", "能源"}


def access():
    return {one.name: [group.name for group in one.groups.all()] for one in Source.objects.filter(limited=True)}


def ticks(**groups):
    return {f"groups-{Source.objects.get(name=name).id}": [g.id for g in chosen] for name, chosen in groups.items()}


def test_source_access_saves_every_changed_row_and_no_other(li):
    one, two = create_group("甲"), create_group("乙")
    older = li.get("/manage/sources/")
    page = submit(li, older, "Save", **ticks(Daily=[one], Wire=[two]))
    submit(li, older, "Save")
    assert access() == {"Daily": ["甲"], "Wire": ["乙"]}
    asked = submit(li, older, "Save", **ticks(Daily=[two]))
    assert texts(asked, "//dt | //dd") == ["Daily", "甲"]
    agree(li, asked)
    asked = submit(li, page, "Save", **ticks(Wire=[]))
    assert access() == {"Daily": ["乙"], "Wire": ["乙"]}
    agree(li, asked)
    two.delete()
    submit(li, li.get("/manage/sources/"), "Save")
    assert access() == {"Daily": []}


def test_a_stale_account_form_does_not_quietly_give_a_role_back(li, person):
    path = f"/manage/accounts/{person('wang', 'approver').user.id}/"
    older = li.get(path)
    submit(li, li.get(path), "Save", roles=[], full_name="王")
    assert texts(submit(li, older, "Save", full_name="王五"), "//dd")[:2] == ["王", "Reader"]
    assert User.objects.get(username="wang").account.roles == ""


@pytest.mark.parametrize(("kind", "field"), [("subscriptions", "all_terms"), ("releases", "note")])
def test_a_stale_request_or_release_shows_the_later_version(circle, person, kind, field):
    client = person("li")
    submit(client, client.get(f"/{kind}/new/"), "Save", **{field: "一稿"})
    older = client.get(Submission.objects.get().link + "edit/")
    submit(client, older, "Save", **{field: "二稿"})
    asked = submit(client, older, "Save", **{field: "三稿"})
    assert any("二稿" in value for value in texts(asked, "//dd"))
    agree(client, asked)
    assert "三稿" in str(Submission.objects.get().content)


def test_the_server_asks_before_each_removal(li, rich):
    li.post(rich.link + "tags/", {"tags": "能源"})
    li.post("/saved/add/?q=wind", {"name": "风电"})
    li.post("/account/", {"purpose": "阅读器"})
    held = Quarantined.objects.filter(state="held")
    for rows, path, fields in (
        (Tag.objects, "/saved/forget/", {"tag": "能源"}),
        (SavedSearch.objects, "/saved/forget/", {"search": SavedSearch.objects.get().id}),
        (Token.objects, "/account/", {"revoke": Token.objects.get().id}),
        (Group.objects, "/manage/groups/", {"delete": create_group("甲").id}),
        (Pick.objects, "/briefing/", {"action": "clear"}),
        (held, f"/ferry/quarantine/{held.get().id}/", {"action": "delete"}),
    ):
        asked = li.post(path, {**fields, "confirmed": "1"})
        assert rows.exists(), path
        agree(li, asked)
        assert not rows.exists(), path


def test_a_question_is_asked_again_when_more_would_go(li, plain):
    asked = submit(li, li.get("/briefing/"), "clear")
    submit(li, li.get("/briefing/"), "Save", **remark(0, "后来写的"))
    assert "Empty the briefing" in notices(agree(li, asked))
    assert remarks() == ["后来写的", ""]


def test_no_page_leaves_a_question_to_a_script():
    root = Path(middleware.__file__).parent
    for path in (*root.glob("templates/**/*.html"), *root.glob("static/*.js")):
        assert not re.search(r"data-confirm|\bconfirm\(", path.read_text(encoding="utf-8")), path
