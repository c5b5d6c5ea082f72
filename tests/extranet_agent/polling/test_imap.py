"""Against a real Dovecot."""

import json
import logging
from datetime import UTC, datetime, timedelta
from secrets import token_hex
from urllib.parse import parse_qs

import pytest

from extranet_agent import secrets
from extranet_agent.model.errors import SourceError
from extranet_agent.polling.mail import imap
from tests.support.dovecot import PASSWORD, running_dovecot
from tests.support.sources import SAMPLES, story, story_mail, urls
from tests.support.web import Web


class SignIn:
    """Issues tokens, and tells Dovecot whose they are. A refresh token and an access token each work once."""

    def __init__(self, site):
        self.url = site.route("/token", self._issue)
        self.introspection_url = site.route("/introspect", self._introspect)
        self.refresh_tokens, self.client_secrets, self._access_tokens = {}, {}, {}

    def _issue(self, request):
        form = {name: values[0] for name, values in parse_qs(request.body.decode()).items()}
        if form["grant_type"] == "refresh_token":
            user = self.refresh_tokens.pop(form["refresh_token"], None)
        else:
            user = self.client_secrets.get((form["client_id"], form["client_secret"], form["scope"]))
        answer = {"error": "invalid_grant", "error_description": f"not accepted: {form}"}
        if user:
            answer = {"access_token": token_hex(16), "refresh_token": token_hex(16)}
            self._access_tokens[answer["access_token"]] = self.refresh_tokens[answer["refresh_token"]] = user
        request.reply(json.dumps(answer), "application/json", status=200 if user else 400)

    def _introspect(self, request):
        user = self._access_tokens.pop(parse_qs(request.body.decode())["token"][0], "")
        request.reply(json.dumps({"active": "true" if user else "false", "email": user}), "application/json")


@pytest.fixture(scope="module")
def sign_in():
    with Web() as site:
        yield SignIn(site)


@pytest.fixture(scope="module")
def dovecot(sign_in):
    with running_dovecot(sign_in.introspection_url) as server:
        yield server


@pytest.fixture
def user():
    return f"clerk{token_hex(4)}@example.org"


@pytest.fixture
def mailbox(dovecot, user):
    with dovecot.client(user) as client:
        yield client


@pytest.fixture
def address(desk, dovecot, user):
    desk.home.write_settings("fetching", {"ca_files": [str(dovecot.certificate)]})
    secrets.put(desk.home, "mail", PASSWORD)
    return f"imaps://{user}@127.0.0.1:{dovecot.port}"


def test_each_mail_is_read_once_and_left_unread(desk, mailbox, address):
    source = desk.add(address, secret="mail")
    assert urls(desk.poll(source)) == []
    mailbox.append("INBOX", story_mail(1))
    mailbox.append("INBOX", story_mail(2), flags=[b"\\Seen"])
    assert urls(desk.poll(source)) == [story(1), story(2)]
    # The server answers "3:*" with mail 2.
    assert urls(desk.poll(source)) == []
    mailbox.append("INBOX", story_mail(3))
    assert urls(desk.poll(source)) == [story(3)]
    mailbox.select_folder("INBOX", readonly=True)
    assert mailbox.search("UNSEEN") == [1, 3]


def test_a_chinese_folder_over_starttls(desk, dovecot, mailbox, address, user):
    mailbox.create_folder("快讯")
    mailbox.append("快讯", (SAMPLES / "mail/google-zh-cn.eml").read_bytes())
    source = desk.add(f"imap://{user}@127.0.0.1:{dovecot.starttls_port}/快讯", secret="mail")
    assert desk.poll(source).leads[0].title == "示例市发行首批专项债"


def test_a_folder_made_anew_is_read_from_its_start(desk, mailbox, address):
    source = desk.add(f"{address}/Alerts", secret="mail")
    for number in (1, 2):
        mailbox.create_folder("Alerts")
        mailbox.append("Alerts", story_mail(number))
        assert urls(desk.poll(source)) == [story(number)]
        mailbox.delete_folder("Alerts")


def test_a_missing_folder_is_reported_with_those_that_exist(desk, mailbox, address):
    mailbox.create_folder("垃圾邮件")
    with pytest.raises(SourceError, match=r"Alerts cannot be opened.*垃圾邮件"):
        desk.poll(desk.add(f"{address}/Alerts", secret="mail"))


@pytest.mark.parametrize("starttls", [False, True])
def test_an_untrusted_certificate_is_refused(desk, dovecot, address, user, starttls):
    desk.home.write_settings("fetching", {"ca_files": []})
    location = f"imap://{user}@127.0.0.1:{dovecot.starttls_port}" if starttls else address
    with pytest.raises(SourceError, match=r"not trusted.*ca_files"):
        desk.poll(desk.add(location, secret="mail"))


def test_a_trusted_certificate_for_another_name_is_refused(desk, address):
    with pytest.raises(SourceError, match=r"not trusted.*mismatch"):
        desk.poll(desk.add(address.replace("127.0.0.1", "localhost"), secret="mail"))


@pytest.mark.parametrize("wrong", ["wrong-password", "错误的密码"])
def test_a_wrong_password_is_explained_and_never_repeated(desk, address, caplog, wrong):
    secrets.put(desk.home, "mail", wrong)
    with caplog.at_level(logging.DEBUG), pytest.raises(SourceError, match="authorisation code") as refusal:
        desk.poll(desk.add(address, secret="mail"))
    assert wrong not in repr(refusal.value.message) + caplog.text


def test_a_password_typed_in_the_address_works_but_is_not_kept_there(desk, mailbox, address, user):
    mailbox.append("INBOX", story_mail(1))
    source = desk.add(address.replace(user, f"{user}:{PASSWORD}"))
    assert urls(desk.poll(source)) == [story(1)]
    assert PASSWORD not in desk.database_text()


def test_an_oversized_mail_costs_only_itself(desk, mailbox, address, monkeypatch):
    monkeypatch.setattr(imap, "MAX_MAIL_BYTES", 2000)
    mailbox.append("INBOX", story_mail(1) + b"padding\n" * 500)
    mailbox.append("INBOX", story_mail(2))
    found = desk.poll(desk.add(address, secret="mail"))
    assert urls(found) == [story(2)]
    assert "UID 1 was not read" in found.problems[0].en


def test_a_backlog_is_read_over_several_polls(desk, mailbox, address, monkeypatch):
    monkeypatch.setattr(imap, "MAX_MAILS_A_POLL", 2)
    for number in range(3):
        mailbox.append("INBOX", story_mail(number))
    source = desk.add(address, secret="mail")
    assert [urls(desk.poll(source)), urls(desk.poll(source))] == [[story(0), story(1)], [story(2)]]


def test_mail_beyond_the_age_limit_or_from_strangers_is_passed_over(desk, mailbox, address):
    mailbox.append("INBOX", story_mail(1), msg_time=datetime.now(UTC) - timedelta(days=40))
    mailbox.append("INBOX", story_mail(2, sender="someone@example.net"))
    mailbox.append("INBOX", story_mail(3))
    source = desk.add(address, secret="mail", max_age_days=7, senders=["example.org"])
    assert urls(desk.poll(source)) == [story(3)]
    desk.edit(source, max_age_days=None, senders=None)
    assert urls(desk.poll(source)) == [story(1), story(2), story(3)]


def test_xoauth2_follows_a_rotating_refresh_token(desk, sign_in, mailbox, address, user):
    sign_in.refresh_tokens["first-token"] = user
    secrets.put(desk.home, "refresh", "first-token")
    source = desk.add(address, secret="refresh", oauth_url=sign_in.url, oauth_client="office")
    for number in (1, 2):
        mailbox.append("INBOX", story_mail(number))
        assert urls(desk.poll(source)) == [story(number)]
    assert sign_in.refresh_tokens[secrets.get(desk.home, "refresh")] == user


def test_xoauth2_by_the_clients_own_secret(desk, sign_in, mailbox, address, user):
    sign_in.client_secrets["office", "s3cret&+", "mail/.default"] = user
    secrets.put(desk.home, "client", "s3cret&+")
    mailbox.append("INBOX", story_mail(1))
    source = desk.add(
        address, oauth_url=sign_in.url, oauth_client="office", oauth_secret="client", oauth_scope="mail/.default"
    )
    assert urls(desk.poll(source)) == [story(1)]


def test_an_expired_refresh_token_is_explained_and_never_repeated(desk, sign_in, address):
    secrets.put(desk.home, "refresh", "expired-token")
    with pytest.raises(SourceError, match=r"invalid_grant.*secret set") as refusal:
        desk.poll(desk.add(address, secret="refresh", oauth_url=sign_in.url))
    assert "expired-token" not in repr(refusal.value.message)


def test_a_token_for_another_mailbox_is_a_refused_login(desk, sign_in, address):
    sign_in.refresh_tokens["other-token"] = "other@example.org"
    secrets.put(desk.home, "refresh", "other-token")
    with pytest.raises(SourceError, match="refused the login"):
        desk.poll(desk.add(address, secret="refresh", oauth_url=sign_in.url))


def test_from_a_mailbox_to_a_gathered_article_with_no_account_link_requested(desk, gapferry, web, mailbox, address):
    page = web.put(
        "/news/1.html", "<title>港口收费上调</title><h1>港口收费上调</h1><p>" + "港口收费自四月起上调。" * 40
    )
    tracked = web.put("/click/2", status=302, headers={"Location": "/unsubscribe?u=77"})
    body = f"港口收费上调\n{page}\n\n更多报道\n{tracked}\n\n如需退订，请访问 {web.url('/leave/77')}\n"
    mailbox.append("INBOX", f"From: news@example.org\nContent-Type: text/plain; charset=utf-8\n\n{body}".encode())
    agent = ("agent", "--home", desk.home.path)
    gapferry(*agent, "secret", "set", "box", input=PASSWORD + " \r\n")
    gapferry(*agent, "source", "add", address, "--secret", "box")
    gapferry(*agent, "gather", exits=(0, 3))
    assert (web.hits["/news/1.html"], web.hits["/unsubscribe"], web.hits["/leave/77"]) == (1, 0, 0)
    holders = [file for file in desk.home.path.rglob("*") if file.is_file() and PASSWORD.encode() in file.read_bytes()]
    assert {file.parent.name for file in holders} == {"secrets"}
