"""A release, from the form to the outbox and the hook, and all that must stop one."""

import json
import re
from contextlib import closing
from datetime import UTC, datetime, timedelta
from email import message_from_bytes

import pytest

from bundle_format.payloads.release import Parcel
from extranet_agent import secrets
from extranet_agent.returns import outbox
from extranet_agent.store.database import connect
from intranet_sync.ledger.outgoing import OutgoingLog
from intranet_sync.operations.backups import start_new_epoch
from intranet_sync.outbound.checking import approved_payload
from intranet_sync.outbound.models import Submission
from intranet_sync.people.accounts import management
from shared.errors import SettingsError
from tests.support.documents import docx_bytes, picture_bytes, zip_bytes
from tests.support.ferry import files_of
from tests.support.outbound import Person, fields_of
from tests.support.portal import notices, texts


def delivered(circle):
    return {path.name: data for path, data in files_of(circle.agent.home.path / "outbox").items()}


@pytest.mark.usefixtures("each_database")
def test_it_lands_in_the_outbox_once_and_the_confirmation_travels_back(circle, reader, approver):
    table = "名称,数量\r\n".encode("gbk")
    link = reader.release("开放日\u200b通知", {"清单.csv": table}, title="通知")
    assert approver.get(re.search(r'"([^"]+/files/[^"]+)"', approver.get(link).text)[1]).content == table
    approver.decide(link)
    assert b"zhang" not in circle.out()
    files = delivered(circle)
    manifest = json.loads(files.pop("manifest.json"))
    assert files == {"note.txt": "开放日通知".encode(), "1-清单.csv": table}
    circle.agent.take(circle.portal.export(kind="full"))
    circle.back()
    assert reader.standing(link) == "In the outbox"
    inside = circle.portal.audited("release")
    assert [outcome for outcome, _ in inside] == ["submitted", "approved", "reported"]
    assert (inside[1][1]["sha256"], inside[1][1]["grade"]) == (manifest["approved_hash"], manifest["grade"])
    assert [outcome for outcome, _ in circle.agent.audited("release")] == ["received", "in-outbox"]
    assert "left already" in notices(reader.fill(f"{link}edit/", note="Another"))


def test_the_hook_is_tried_until_it_takes_the_release(circle, reader, approver, web):
    home = circle.agent.home
    secrets.put(home, "hook", "opensesame")
    home.write_settings("fetching", {"allow_hosts": []})
    home.write_settings("returns", {"hook_url": web.put("/hook", status=500), "hook_secret": "hook"})
    approver.decide(link := reader.release("通知", {"a.txt": b"attached"}))
    circle.out()
    circle.back()
    assert (reader.standing(link), "note.txt" in delivered(circle)) == ("Failed", True)
    web.put("/hook", status=201)
    with closing(connect(home)) as db:
        for minutes in (1, 10, 20):
            outbox.pass_on(home, db, datetime.now(UTC) + timedelta(minutes=minutes))
    circle.back()
    assert reader.standing(link) == "Passed on"
    failed, taken = web.requests
    assert failed.headers["Idempotency-Key"] == taken.headers["Idempotency-Key"]
    assert taken.headers["Authorization"] == "Bearer opensesame"
    form = message_from_bytes(f"Content-Type: {taken.headers['Content-Type']}\r\n\r\n".encode() + taken.body)
    manifest, file = (part.get_payload(decode=True) for part in form.get_payload())
    assert (json.loads(manifest)["note"], file) == ("通知", b"attached")


def test_an_outbox_that_cannot_be_written_loses_nothing(circle, reader, approver, gapferry):
    (obstacle := circle.agent.home.path / "outbox").touch()
    approver.decide(reader.release("通知"))
    circle.out()
    command = ("agent", "outbox", "--home", circle.agent.home.path)
    assert "cannot be written" in gapferry(*command, exits=3).stderr
    obstacle.unlink()
    assert gapferry(*command, "--retry", "--json").rows[0]["state"] == "in-outbox"


def test_files_that_hit_or_cannot_be_read_block_it(circle, reader):
    marked = zip_bytes({"docProps/custom.xml": "<a>机密★1年</a>"}, docx_bytes("Plain"))
    link = reader.release(
        files={"a.docx": marked, "b.zip": zip_bytes({"a.exe": b"MZ" + bytes(200)}), "c.png": picture_bytes()}
    )
    reasons = reader.reasons(link)
    assert all(part in reasons for part in ("File 1: It bears", "File 2: It is a program", "File 3: It is or holds"))
    circle.portal.home.write_settings("outbound", {"allow_pictures": True})
    reader.fill(f"{link}edit/", remove=[file.blob for file in Submission.objects.get().parcel.files[:2]])
    assert reader.standing(link) == "Awaiting approval"


def test_it_needs_a_second_person_who_is_an_approver(circle, reader, approver, operator):
    link = approver.release("Mine")
    seen = {"hash": Submission.objects.get().content_hash, "grade": "public", "decision": "approve"}
    assert "other than its owner" in approver.decide(link, seen=seen)
    administrator = Person(circle.portal.home, "chief", "administrator")
    for person in (reader, operator, administrator):
        assert person.post(f"/approvals/{link.split('/')[2]}/", **seen).status_code == 403
        assert person.get(link).status_code == 404
    assert b"Mine" not in circle.out()


@pytest.mark.parametrize("change", [{"note": "Swapped"}, {"grade": "internal"}])
def test_an_approval_is_for_what_the_approver_saw(circle, reader, approver, change):
    circle.portal.home.write_settings("outbound", {"ceiling": "内部"})
    seen = fields_of(approver.get(link := reader.release("Shown")))
    reader.fill(f"{link}edit/", **change)
    assert "has changed" in approver.decide(link, seen=seen)
    assert reader.standing(link) == "Awaiting approval"


def test_a_rejection_has_a_reason_and_stands_until_the_owner_submits_again(circle, reader, approver):
    seen = fields_of(approver.get(link := reader.release("Draft")))
    assert "Give a reason" in approver.decide(link, "reject")
    approver.decide(link, "reject", reason="太早")
    approver.decide(link, seen=seen)
    assert (reader.standing(link), reader.reasons(link)) == ("Rejected", "太早")
    reader.fill(f"{link}edit/")
    assert texts(approver.get("/approvals/"), "//td/a") == ["Draft"]


def forge_log(circle):
    payload = approved_payload(Submission.objects.get()).model_copy(update={"parcel": Parcel(title="Canary 2")})
    OutgoingLog(circle.agent.statement.id).put(payload)


AFTER_APPROVAL = {
    "not what was approved": lambda circle, *_: forge_log(circle),
    "not authorised": lambda *_: Submission.objects.update(content={"title": "Canary 2"}),
    "above what": lambda circle, *_: circle.portal.home.write_settings("outbound", {"grades": ["open", "public"]}),
    "sensitive term": lambda circle, *_: circle.portal.home.write_settings("outbound", {"sensitive_terms": ["inner"]}),
    "not an approver": lambda circle, reader, approver: management.change_account(approver.user, roles=[]),
    "an approver now": lambda circle, reader, approver: (
        type(reader.user).objects.filter(pk=approver.user.pk).update(is_active=False)
    ),
    "account is closed": lambda circle, reader, approver: (
        type(reader.user).objects.filter(pk=reader.user.pk).update(is_active=False)
    ),
    "damaged": lambda circle, *_: circle.portal.home.blobs.path(
        Submission.objects.get().parcel.files[0].blob
    ).write_bytes(b"Canary 2"),
}


@pytest.mark.parametrize("reason", AFTER_APPROVAL)
def test_everything_is_checked_again_at_export(circle, reader, approver, operator, reason):
    approver.decide(reader.release("Canary", {"a.txt": b"inner text"}))
    AFTER_APPROVAL[reason](circle, reader, approver)
    assert reason in notices(operator.get("/ferry/return/"))
    assert not Submission.objects.get().blocked
    assert b"Canary" not in circle.out() + circle.plain(circle.portal.export(kind="full").path)
    assert reason in Submission.objects.get().blocks[0].en
    assert "held back" in dict(circle.portal.audited("export"))


def test_a_mistyped_ceiling_lets_nothing_out(circle, reader, approver):
    approver.decide(reader.release("Canary"))
    circle.portal.home.write_settings("outbound", {"ceiling": "publik"})
    with pytest.raises(SettingsError, match="ceiling"):
        circle.portal.export()


def test_withdrawing_tells_whether_it_was_in_time(circle, reader, approver):
    late, early = reader.release("Late"), reader.release("Early")
    approver.decide(late)
    circle.portal.export()
    approver.decide(early)
    assert ["already" in notices(reader.post(f"{link}state/", state="ended")) for link in (late, early)] == [
        True,
        False,
    ]
    assert circle.portal.export(kind="full").head.counts == {"receipt": 1}


def test_one_that_left_and_is_held_back_from_a_resend_still_says_that_it_left(circle, reader, approver):
    approver.decide(link := reader.release("Canary"))
    circle.portal.export()
    management.change_account(approver.user, roles=[])
    assert b"Canary" not in circle.plain(circle.portal.export(kind="full").path)
    assert "on a stick already" in reader.reasons(link)
    assert "has left already" in notices(reader.fill(f"{link}edit/", note="Another"))


def test_after_a_restore_what_had_not_left_is_approved_afresh(circle, reader, approver):
    approver.decide(reader.release("Earlier"))
    circle.portal.export()
    approver.decide(link := reader.release("Canary"))
    start_new_epoch(circle.portal.home)
    plain = circle.plain(circle.portal.export().path)
    assert (b"Earlier" in plain, b"Canary" in plain, reader.standing(link)) == (True, False, "Awaiting approval")
    approver.decide(link)
    assert b"Canary" in circle.plain(circle.portal.export().path)


def test_a_files_name_is_scanned(circle, reader):
    circle.portal.home.write_settings("outbound", {"sensitive_terms": ["蓝鲸计划"]})
    assert "sensitive term" in reader.reasons(reader.release(files={"藍 鯨_計畫.txt": b"plain"}, title="Plain"))


def test_a_personal_default_grade_fills_new_forms(reader, approver):
    reader.post("/releases/default-grade/", grade="internal")
    for link in ("/releases/new/", "/subscriptions/new/"):
        assert [fields_of(person.get(link))["grade"] for person in (reader, approver)] == [["internal"], [""]]


def test_the_ferry_page_writes_only_what_it_showed(circle, reader, approver, operator):
    stick = circle.portal.stick()
    shown = fields_of(operator.get("/ferry/return/")) | {"path": str(stick)}
    approver.decide(reader.release("Later"))
    assert "changed since it was shown" in notices(operator.post("/ferry/return/", **shown))
    assert "that exists" in notices(operator.fill("/ferry/return/", path=str(stick / "missing")))
    assert (files_of(stick), reader.get("/ferry/return/").status_code) == ({}, 403)
    assert "safe to remove" in notices(operator.fill("/ferry/return/", path=str(stick)))
    assert {entry.actor for entry in circle.portal.entries() if entry.action == "export"} == {"liuyang"}


def test_a_one_way_site_offers_none_of_it(circle, gapferry):
    person = Person(circle.portal.home, "chief", "administrator", "approver")
    link = person.subscribe(addresses="a.example")
    circle.portal.home.write_settings("ferry", {"one_way": True})
    ours = ("/subscriptions/", "/releases/", "/approvals/", "/ferry/return/")
    for page in ("/", "/search/?q=a", "/ferry/", "/link/?url=https://a.example/b"):
        response = person.get(page)
        assert (response.status_code, [one for one in ours if one in response.text]) == (200, [])
    for page in (*ours, link, "/releases/new/", "/subscriptions/page/"):
        assert {person.get(page).status_code, person.post(page).status_code} == {404}
    assert (
        "one-way" in gapferry("portal", "source", "add", "a.example", "--home", circle.portal.home.path, exits=1).stderr
    )
