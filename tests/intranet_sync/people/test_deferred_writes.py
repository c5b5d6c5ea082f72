"""A reader's marks outlast a long write, and the web process that took them."""

import sqlite3
from contextlib import closing, contextmanager

import pytest

from intranet_sync.database import DATABASE
from intranet_sync.library import waiting_writes
from intranet_sync.library.models import Article, Star
from intranet_sync.library.upkeep.expiry import expire
from intranet_sync.people import deferred_writes
from intranet_sync.people.models import ReadMark
from intranet_sync.web import middleware


@pytest.fixture
def busy_then_dead(portal_home, monkeypatch):
    @contextmanager
    def scene():
        with closing(sqlite3.connect(portal_home.path / DATABASE)) as importer, monkeypatch.context() as patch:
            patch.setattr(deferred_writes, "WAIT_MILLISECONDS", 1)
            patch.setattr(deferred_writes, "catch_up", lambda: None)
            importer.execute("BEGIN IMMEDIATE")
            yield

    return scene


def switch(reader, article, mark, on):
    assert reader.post(f"{article.link}{mark}/", {"on": on}, headers={"X-In-Place": "1"}).status_code == 204


def test_another_process_makes_them_in_order_before_any_later_one(person, plain, rich, busy_then_dead):
    reader = person("li")
    with busy_then_dead():
        for article, mark, on in ((plain, "star", 1), (rich, "star", 1), (rich, "star", 0), (plain, "read", 1)):
            switch(reader, article, mark, on)
    assert not Star.objects.exists()
    switch(reader, plain, "read", 0)
    assert ([star.article for star in Star.objects.all()], ReadMark.objects.count()) == ([plain], 0)
    assert waiting_writes.waiting() == []


def test_a_waiting_star_saves_its_story_from_expiry(portal_home, person, plain, busy_then_dead):
    reader = person("li")
    with busy_then_dead():
        switch(reader, plain, "star", 1)
    expire(portal_home, max_bytes=1)
    assert plain in Article.objects.all()


def test_one_that_cannot_be_made_holds_up_no_other(portal_home, person, plain, rich, busy_then_dead):
    reader = person("li")
    with busy_then_dead():
        switch(reader, rich, "star", 1)
        switch(reader, plain, "star", 1)
    Article.objects.filter(id=rich.id).delete()
    (portal_home.path / "writes-waiting" / "0-cut.json").write_text('["intranet_sync')
    (portal_home.path / "writes-waiting" / "0-other.json").write_text('["intranet_sync.database.attach", []]')
    deferred_writes.catch_up()
    assert ([star.article for star in Star.objects.all()], waiting_writes.waiting()) == ([plain], [])


def test_a_sign_in_waits_out_a_write_that_other_forms_do_not(person, monkeypatch):
    limits = []
    monkeypatch.setattr(middleware, "limit_waiting", limits.append)
    assert person().post("/sign-in/", {"name": "li", "password": "wrong"}).status_code < 500
    assert limits[0] > 10 * middleware.WRITE_WAIT_MILLISECONDS
