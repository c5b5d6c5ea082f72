"""An account that is shut out stays out, and what readers take away is on record."""

import sqlite3
from contextlib import closing

from django.test import Client

from intranet_sync.audit import trail
from intranet_sync.database import DATABASE
from intranet_sync.library.models import Attachment
from intranet_sync.people import deferred_writes
from intranet_sync.people.accounts import management, tokens
from intranet_sync.people.models import Token
from tests.support.portal import PASSWORD, notices, sign_in


def logged(action):
    return [(entry.actor, entry.read_details()) for entry in trail.entries() if entry.action == action]


def test_enabling_an_account_does_not_sign_its_old_browsers_back_in(person):
    user, old_browser, new_browser = management.create_account("li", PASSWORD), person(), person()
    sign_in(old_browser, "li")
    management.change_account(user, active=False)
    management.change_account(user, active=True)
    sign_in(new_browser, "li")
    assert (old_browser.get("/account/").status_code, new_browser.get("/account/").status_code) == (302, 200)


def test_reloading_after_making_a_token_makes_no_second_one(person):
    client = person("li")
    client.post("/account/", {"purpose": "feeds"})
    assert "no other was made" in notices(client.post("/account/", {"purpose": "feeds"}))
    assert Token.objects.count() == 1


def test_downloads_and_the_use_of_a_token_are_audited_without_the_secret(person, rich):
    client, file = person("li"), Attachment.objects.get(name="通知.docx")
    secret, program = tokens.create_token(client.user, "feeds"), Client(headers={"Host": "localhost"})
    client.get(f"/attachments/{file.id}/").close()
    client.get(rich.link)
    client.post("/briefing/", {"action": "download", "title": "周报"})
    for _ in range(3):
        assert program.get(f"/feed.atom?token={secret}").status_code == 200
    program.get(f"/stories.csv?q=降准&token={secret}")
    taken = logged("download")
    assert [(who, what["name"].rpartition(".")[2]) for who, what in taken] == [
        ("li", "docx"),
        ("li", "docx"),
        ("li", "csv"),
    ]
    assert (taken[0][1]["name"], taken[0][1]["url"], taken[2][1]["query"]) == ("通知.docx", rich.url, {"q": ["降准"]})
    assert [(who, what["token"]) for who, what in logged("token-use")] == [("li", "feeds")]
    assert not any(secret in entry.details for entry in trail.entries())


def test_a_download_during_an_import_is_audited_once_though_the_portal_dies(portal_home, person, plain, monkeypatch):
    client = person("li")
    with closing(sqlite3.connect(portal_home.path / DATABASE)) as importing, monkeypatch.context() as dying:
        dying.setattr(deferred_writes, "catch_up", lambda: None)
        importing.execute("BEGIN IMMEDIATE")
        assert client.get("/stories.csv").status_code == 200
    assert logged("download") == []
    [waiting] = (portal_home.path / "writes-waiting").iterdir()
    saved = waiting.read_bytes()
    deferred_writes.catch_up()
    # As if it had died again, between the commit and the file's removal.
    waiting.write_bytes(saved)
    deferred_writes.catch_up()
    assert [(who, what["page"]) for who, what in logged("download")] == [("li", "/stories.csv")]
    assert not waiting.exists()
