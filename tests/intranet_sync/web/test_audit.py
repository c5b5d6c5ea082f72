"""The auditor's pages, over a month's ferrying."""

import csv
import io
import os
from datetime import UTC, datetime, timedelta

import pytest

from intranet_sync.audit import trail
from intranet_sync.audit.models import AuditEntry
from intranet_sync.ferry import sticks
from intranet_sync.operations import audit_words
from intranet_sync.web.application import configure
from tests.support.outbound import Person, fields_of
from tests.support.portal import chromium, notices, served, texts, visiting


@pytest.fixture
def auditor(circle):
    home, stick = circle.portal.home, circle.agent.stick()
    reader, approver = Person(home, "zhang.wei"), Person(home, "wangfang", "approver")
    sticks.register(home, stick, "一号盘", actor="root")
    circle.agent.ship("a", "b")
    (stick / "autorun.inf").touch()
    circle.portal.take(stick, actor="liuyang")
    os.remove(stick / "autorun.inf")
    link = reader.release("退款请汇至 4111111111111111 为盼", title="退款函")
    approver.decide(link, **{name: "对公账户" for name in fields_of(approver.get(link)) if name.startswith("clear-")})
    approver.decide(followed := reader.subscribe(all_terms="海上风电", alert="on"))
    reader.release("密级：工作秘密")
    circle.portal.export(actor="liuyang")
    reader.post(followed + "state/", state="paused")
    circle.portal.export(actor="liuyang")
    reader.get("/stories.csv")
    return Person(home, "chen", "auditor")


def deeds(page):
    return texts(page, "//table[contains(@class, 'log')]//td[4]/*[1]")


def test_only_an_auditor_reads_the_log_and_an_auditor_changes_nothing(circle, auditor):
    others = Person(circle.portal.home, "root", "administrator", "approver")
    pages = ("/audit/", "/audit/log.csv", "/audit/report/", "/audit/custody/")
    assert {(auditor.get(page).status_code, others.get(page).status_code) for page in pages} == {(200, 403)}
    assert {auditor.client.post(page).status_code for page in pages} == {405}
    changes = (
        "/manage/accounts/",
        "/manage/sources/",
        "/ferry/begin/",
        "/ferry/sticks/",
        "/ferry/return/",
        "/approvals/a/",
    )
    assert {auditor.client.post(page).status_code for page in changes} == {403}
    assert [
        entry
        for entry in trail.entries()
        if audit_words.deed(entry.action, entry.outcome).en.startswith(f"{entry.action}:")
    ] == []


def test_the_log_is_filtered_by_person_action_stick_and_local_day(circle, auditor):
    assert deeds(auditor.get("/audit/?person=wangfang&action=release")) == [
        "Approved a release",
        "Cleared a passage in a release",
    ]
    assert deeds(auditor.get("/audit/?action=alarms&stick=一号盘")) == ["Programs were found on a stick"]
    assert deeds(auditor.get("/audit/?stick=另一个")) == []
    AuditEntry.objects.filter(action="download").update(time="2026-03-31T17:30:00+00:00")
    circle.portal.home.write_settings("web", {"time_zone": "Asia/Shanghai"})
    configure(circle.portal.home)
    page = auditor.get("/audit/?from=2026-04-01&to=2026-04-01")
    assert (deeds(page), texts(page, "//time")) == (["Took a file away"], ["1 Apr 2026 01:30"])
    rows = list(csv.reader(io.StringIO(auditor.get("/audit/log.csv?to=2026-04-01").content.decode("utf-8-sig"))))
    assert [row[1:4] for row in rows[1:]] == [["2026-04-01 01:30:00", "zhang.wei", "Took a file away"]]


def test_the_chain_s_state_shows_a_changed_entry_and_a_cut_end(auditor):
    [noted] = texts(auditor.get("/audit/"), "//*[@id='chain']/code")
    assert "is in it" in notices(auditor.get(f"/audit/?hash={noted}"))
    AuditEntry.objects.order_by("number").last().delete()
    assert "cut short" in notices(auditor.get(f"/audit/?hash={noted}"))
    AuditEntry.objects.filter(outcome="approved").update(actor="nobody", details="{", time="?")
    assert all("breaks at entry" in notices(auditor.get(page)) for page in ("/audit/", "/audit/report/"))


def test_the_report_says_what_came_in_what_went_out_and_who_approved_it(auditor):
    page = auditor.get(f"/audit/report/?from={(datetime.now(UTC) - timedelta(2)).date()}")
    [came_in] = texts(page, "//*[@id='came-in']//tbody/tr")
    assert all(word in came_in for word in ("liuyang", "一号盘", "articles: 2"))
    release, subscription, pause = texts(page, "//*[@id='went-out']//tbody/tr")
    assert all(word in release for word in ("退款函", "zhang.wei", "wangfang", "bank-card", "对公账户"))
    assert ("海上风电" in subscription, "wangfang" in subscription, "pause" in pause) == (True, True, True)
    assert texts(page, "//*[@id='incidents']//td[4]/*[1]") == [
        "Programs were found on a stick",
        "A release was blocked",
    ]
    assert texts(page, "//*[@id='readers']//td") == ["zhang.wei", "1", "0", "0"]


def test_a_stick_s_custody_record_shows_a_file_that_has_changed_since(circle, auditor):
    configure(circle.portal.home, find_sticks=lambda: [circle.agent.stick()])
    next(circle.agent.stick().glob("gapferry/agent*/v0001.age")).write_bytes(b"other")
    page = auditor.get("/audit/custody/?stick=一号盘&check=1")
    assert texts(page, "//*[@id='files']//*[@class='badge bad']") == ["Not as signed", "Differs"]
    assert len(texts(page, "//*[@id='came-in' or @id='went-out']//tbody/tr")) == 4


def test_a_monthly_review_in_a_browser(circle, auditor):
    with (
        served(circle.portal.home) as origin,
        chromium() as browser,
        visiting(browser, origin, client=auditor.client, locale="zh-CN") as page,
    ):
        page.goto("/")
        page.get_by_role("link", name="审计", exact=True).click()
        page.get_by_label("事项").select_option(label="拒绝和告警")
        with page.expect_download() as download:
            page.get_by_role("button", name="CSV").click()
        assert "U 盘上发现程序" in download.value.path().read_text(encoding="utf-8-sig")
        page.get_by_role("link", name="审计报告").click()
        page.emulate_media(media="print")
        assert page.get_by_text("安全员", exact=True).is_visible()
        assert not page.get_by_role("button", name="查询").is_visible()
