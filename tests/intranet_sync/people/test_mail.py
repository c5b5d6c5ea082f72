import ssl
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from datetime import timedelta
from email import message_from_bytes, policy

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from django.contrib.auth.models import Group
from django.db import connection
from django.utils import timezone

from bundle_format.payloads.health import SourceHealth
from bundle_format.payloads.request import Wish
from intranet_sync.database import IMPORT_LOCK
from intranet_sync.library.models import Source, Star
from intranet_sync.library.upkeep.curation import limit_source
from intranet_sync.operations import daily_mail
from intranet_sync.operations.daily_mail import send_due
from intranet_sync.outbound.models import SUBSCRIPTION, Submission
from intranet_sync.people import mail
from intranet_sync.people.digests import editing
from intranet_sync.people.digests.drafting import redraft
from intranet_sync.people.digests.office import Heading, set_up
from intranet_sync.people.digests.page import page_of
from intranet_sync.people.models import DailyMail
from shared.errors import InputError
from tests.support.certificates import self_signed
from tests.support.library import WHEN, stored
from tests.support.morning import ferry, notice, report, word_text
from tests.support.news import due_in, grant
from tests.support.portal import agree, notices, submit
from tests.support.web import free_port

# aiosmtpd's own use of a name that it has deprecated.
pytestmark = pytest.mark.filterwarnings("ignore:Session.login_data is deprecated")
LETTER = mail.Letter(["li@office.example"], "要情", "正文")


class Inbox(list):
    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("gone"):
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.append(message_from_bytes(envelope.content, policy=policy.default))
        return "250 OK"


@contextmanager
def mail_server(home, offers="starttls", **settings):
    certificate, key = self_signed(home.path)
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(certificate, key)
    how = {"starttls": {"tls_context": context, "require_starttls": True}, "tls": {"ssl_context": context}, "": {}}
    inbox, port = Inbox(), free_port()

    def check(server, session, envelope, mechanism, given):
        return AuthResult(success=given.password == b"secret", handled=False)

    server = Controller(inbox, "127.0.0.1", port, ready_timeout=60, authenticator=check, **how[offers])
    usual = {"host": "127.0.0.1", "port": port, "ca_file": certificate.name, "sender": "digest@office.example"}
    home.write_settings("mail", usual | settings)
    server.start()
    try:
        yield inbox
    finally:
        server.stop()


@pytest.mark.parametrize(
    ("offers", "settings", "objection"),
    [
        ("starttls", {"user": "digest", "password": "secret"}, None),
        ("tls", {"security": "tls"}, None),
        ("", {}, "offers TLS"),
        ("starttls", {"ca_file": ""}, "not trusted"),
        ("starttls", {"user": "digest", "password": "wrong"}, "refused the account"),
        ("starttls", {"host": ""}, "Mail is off"),
    ],
)
def test_mail_goes_only_over_trusted_tls(portal_home, offers, settings, objection):
    with mail_server(portal_home, offers, **settings) as inbox:
        if objection:
            with pytest.raises(mail.MailError, match=objection):
                mail.send(portal_home, LETTER)
        else:
            mail.send(portal_home, LETTER)
    assert [one["Subject"] for one in inbox] == ([] if objection else ["要情"])


def test_addresses_are_read_as_pasted_and_stay_in_the_office(portal_home):
    portal_home.write_settings("mail", {"host": "127.0.0.1", "sender": "digest@office.example"})
    pasted = "\ufeff李 明 <li@office.example>；wang@Office.example,\r\n\r\nli@office.example"
    assert mail.addresses_in(portal_home, pasted) == ["li@office.example", "wang@Office.example"]
    for address in ("li@elsewhere.example", "li%elsewhere.example@office.example", "李明"):
        with pytest.raises(InputError, match=address):
            mail.addresses_in(portal_home, address)


def test_an_issue_is_mailed_without_what_has_since_been_limited(portal_home, person):
    ferry(portal_home, "tea", "quake-1")
    editor = person("wang", "operator", groups=["研究室"])
    set_up(Heading(), [], ["director@office.example", "gone@office.example"], actor=None)
    draft = redraft(portal_home)
    editing.publish(draft.id, editing.wording_of(page_of(draft)))
    limit_source(Source.objects.get(name="tea"), Group.objects.all())
    with mail_server(portal_home) as inbox:
        assert "not to gone@office.example" in notices(agree(editor, editor.post(f"/digest/{draft.id}/send/")))
        assert "mailed already" in editor.post(f"/digest/{draft.id}/send/").text
    [sent] = inbox
    for text in (sent.get_body().get_content(), word_text(next(sent.iter_attachments()).get_content())):
        assert "地震" in text and "春茶" not in text


def test_a_stale_form_does_not_stop_the_daily_mail_unasked(portal_home, person):
    reader = person("li")
    with mail_server(portal_home):
        page = reader.get("/digest/mail/")
        submit(reader, page, "Save", address="li@office.example")
        asked = submit(reader, page, "Save")
        assert DailyMail.objects.get().address in asked.text
        agree(reader, asked)
    assert not DailyMail.objects.exists()


def test_a_reader_hears_once_of_matches_and_changes_and_never_of_a_limited_article(portal_home, person):
    ferry(portal_home, "tea", "quake-1", "quake-2", "other-quake", "strike-1", notice())
    reader, gone = person("li", groups=["研究室"]), person("gone")
    limit_source(Source.objects.get(name="other-quake"), Group.objects.all())
    Star.objects.create(user=reader.user, article=stored("https://news.example/tea"))
    content = Wish(any_terms=["地震"]).model_dump(mode="json")
    Submission.objects.create(owner=reader.user, kind=SUBSCRIPTION, name="灾情", token="t", content=content)
    with mail_server(portal_home) as inbox:
        reader.post("/digest/mail/", {"address": "li@office.example"})
        gone.post("/digest/mail/", {"address": "gone@office.example"})
        sent = send_due(portal_home)
        assert (sent.mails, len(sent.problems), send_due(portal_home).mails) == (1, 1, 0)
        assert "refused gone@" in notices(gone.get("/digest/mail/"))
        ferry(portal_home, report("tea", withdrawn_at=WHEN))
        for _ in range(2):
            DailyMail.objects.update(done_on=None)
            send_due(portal_home)
    first, second, third = (one.get_content() for one in inbox)
    assert "Subscription: 灾情" in first and first.count("https://news.example/quake") == 1 and "grant" in first
    assert "沙河" not in first and "春茶" not in first and "Dockers" not in first
    assert "Withdrawn at source: 春茶" in second and "地震" not in second
    assert "春茶" not in third


def test_the_daily_mail_gives_a_date_in_the_news_only_when_starred(portal_home, person):
    due = timezone.localdate() + timedelta(2)
    ferry(portal_home, notice(), report("cards", "旧版公交卡将停用", f"市民须在{due:%Y年%m月%d日}前办理换卡。"))
    reader = person("li")
    with mail_server(portal_home) as inbox:
        reader.post("/digest/mail/", {"address": "li@office.example"})
        send_due(portal_home)
        Star.objects.create(user=reader.user, article=stored("https://news.example/cards"))
        DailyMail.objects.update(done_on=None)
        send_due(portal_home)
    assert [("grant" in one.get_content(), "公交卡" in one.get_content()) for one in inbox] == [
        (True, False),
        (True, True),
    ]


def test_the_daily_mail_tells_of_a_failing_source_and_of_a_correction_to_a_starred_reprint(portal_home, person):
    ferry(portal_home, grant(40), grant(40, "copy"))
    reader = person("li")
    reader.post(stored("https://news.example/copy").link + "star/", {"on": "1"})
    with mail_server(portal_home) as inbox:
        reader.post("/digest/mail/", {"address": "li@office.example"})
        ferry(portal_home, SourceHealth(source_id="x", name="科技局", source_kind="list", state="failing"))
        assert [send_due(portal_home).mails for _ in range(2)] == [1, 0]
        content = Wish(any_terms=["申报"]).model_dump(mode="json")
        Submission.objects.create(owner=reader.user, kind=SUBSCRIPTION, name="项目", token="t", content=content)
        ferry(portal_home, grant(30, was=40))
        assert [send_due(portal_home).mails for _ in range(2)] == [1, 0]
    warning, daily = (one.get_content() for one in inbox)
    assert "may be missing: 科技局" in warning and "may be missing: 科技局" in daily
    assert f"A deadline moved from {due_in(40)} to {due_in(30)}." in daily
    assert "news.example/copy" not in daily


def test_a_subscriber_to_the_reprinting_source_hears_of_the_correction(portal_home, person):
    ferry(portal_home, grant(40), grant(40, "copy"))
    reader, content = person("li"), Wish().model_dump(mode="json")
    sources = [Source.objects.get(name="copy").id]
    Submission.objects.create(owner=reader.user, kind=SUBSCRIPTION, name="区", content=content, sources=sources)
    with mail_server(portal_home) as inbox:
        reader.post("/digest/mail/", {"address": "li@office.example"})
        send_due(portal_home)
        for payload in (grant(30, was=40), grant(40, "late", source="copy")):
            ferry(portal_home, payload)
            DailyMail.objects.update(done_on=None)
            send_due(portal_home)
    assert [f"to {due_in(30)}." in one.get_content() for one in inbox] == [False, True]


def test_the_daily_mail_waits_for_a_running_import_but_not_for_ever(portal_home, person, monkeypatch):
    ferry(portal_home, grant(3))
    reader, begun = person("li"), threading.Event()
    due = timezone.localdate() + timedelta(2)

    def importing():
        with portal_home.lock(IMPORT_LOCK), closing(connection):
            begun.set()
            time.sleep(0.5)
            ferry(portal_home, report("cards", "关于换卡的通知", f"市民须在{due:%Y年%m月%d日}前办理换卡。"))
            Star.objects.create(user=reader.user, article=stored("https://news.example/cards"))

    with mail_server(portal_home) as inbox, ThreadPoolExecutor(1) as pool:
        reader.post("/digest/mail/", {"address": "li@office.example"})
        running = pool.submit(importing)
        begun.wait()
        send_due(portal_home)
        running.result()
        DailyMail.objects.update(done_on=None)
        monkeypatch.setattr(daily_mail, "_IMPORT_WAIT_SECONDS", 0.01)
        with portal_home.lock(IMPORT_LOCK):
            send_due(portal_home)
    assert ["换卡" in one.get_content() for one in inbox] == [True, True]
