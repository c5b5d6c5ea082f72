"""Who gets into the console, which holds the signing key."""

import re
from pathlib import Path

import pytest

from extranet_agent.store import audit
from tests.support.console import PASSWORD, Clerk, notices, origin_of, words

URLS = (Path(__file__).parents[3] / "extranet_agent" / "console" / "urls.py").read_text("utf-8")
ADDRESSES = ["/" + address for address in re.findall(r' path\("([^"<]*)"', URLS)]


@pytest.fixture
def stranger(clerk, link):
    with Clerk(origin_of(link)) as client:
        yield client


def test_every_address_needs_an_account(stranger):
    guarded = {*ADDRESSES, "/scripts/editor/", "/scripts/editor/start", "/sources/0123abcd/", "/outbox/a/1/"}
    assert len(guarded) > 40
    for address in guarded - {"/preferences/"}:
        assert stranger.get(address).url.path == stranger.press(address).url.path == "/sign-in/", address


@pytest.mark.parametrize("language", ["en", "zh"])
def test_every_page_opens(clerk, language):
    for address in ADDRESSES:
        assert clerk.get(address, headers={"Accept-Language": language}).status_code in (200, 204), address


def test_the_first_link_works_once(stranger, link):
    assert "has been used" in words(stranger.press(link, name="eve", password=PASSWORD, again=PASSWORD))
    assert "wrong" in notices(stranger.press("/sign-in/", name="eve", password=PASSWORD))


def test_another_host_name_or_a_form_from_elsewhere_is_refused(clerk, opened):
    assert clerk.get("/", headers={"Host": "elsewhere.test"}).status_code == 403
    assert clerk.post("/secrets/store/", data={"name": "a", "value": "b"}).status_code == 403
    clerk.headers["Origin"] = "http://127.0.0.1:1"
    refused = clerk.press("/secrets/store/", name="a", value="b")
    del clerk.headers["Origin"]
    assert refused.status_code == 403
    assert not (opened.home.path / "secrets").exists()


def test_guesses_are_throttled_and_audited_by_name(clerk, stranger, opened):
    clerk.press("/accounts/add/", name="wang", password=PASSWORD, again=PASSWORD)
    for _ in range(5):
        assert "wrong" in notices(stranger.press("/sign-in/", name="WANG", password="a guess"))
    assert "Too many" in notices(stranger.press("/sign-in/", name="wang", password=PASSWORD))
    entries = [(entry.actor, entry.action, entry.outcome) for entry in audit.entries(opened.db)]
    assert ("li", "console-account", "added") in entries
    assert entries.count(("wang", "console-sign-in", "refused")) == 5


def test_removal_is_asked_by_the_server_and_ends_the_session(clerk, stranger):
    clerk.press("/accounts/add/", name="zhao", password=PASSWORD, again=PASSWORD)
    stranger.press("/sign-in/", name="zhao", password=PASSWORD)
    question = clerk.press("/accounts/remove/", name="zhao", confirmed="yes")
    assert stranger.get("/").url.path == "/"
    clerk.agree(question)
    assert stranger.get("/").url.path == "/sign-in/"


def test_an_invitation_replaces_a_forgotten_password(clerk, stranger, home, gapferry):
    clerk.press("/accounts/add/", name="sun", password=PASSWORD, again=PASSWORD)
    path = (
        "/setup/" + gapferry("agent", "console", "--invite", "--home", home.path).stdout.strip().partition("/setup/")[2]
    )
    assert stranger.press(path, name="sun", password="a new one 电池", again="a new one 电池").url.path == "/"
    stranger.press("/sign-out/")
    assert "wrong" in notices(stranger.press("/sign-in/", name="sun", password=PASSWORD))
