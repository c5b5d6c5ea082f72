"""A reader's marks outlast a long write, and the web process that took them."""

import sqlite3
from contextlib import closing, contextmanager
from itertools import count
from pathlib import Path
from unittest.mock import Mock

import pytest
from django.contrib.auth.models import User
from django.db import connection

from intranet_sync.database import DATABASE
from intranet_sync.library import waiting_writes
from intranet_sync.library.models import Article, Star
from intranet_sync.library.upkeep.expiry import expire
from intranet_sync.operations.backups import back_up, restore
from intranet_sync.operations.setup import initialise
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


def test_they_keep_their_order_when_the_clock_is_put_back(person, plain, busy_then_dead, monkeypatch):
    reader, times = person("li"), count(10**18, -(10**9))
    monkeypatch.setattr(waiting_writes, "time", Mock(time_ns=lambda: next(times)))
    with busy_then_dead():
        for on in (1, 1, 0):
            switch(reader, plain, "star", on)
    deferred_writes.catch_up()
    assert (Star.objects.count(), waiting_writes.waiting()) == (0, [])


def test_one_that_cannot_be_read_just_now_waits_on(person, plain, rich, busy_then_dead, monkeypatch):
    reader, read = person("li"), Path.read_bytes
    with busy_then_dead():
        switch(reader, rich, "star", 1)
        switch(reader, plain, "star", 1)
    first = waiting_writes.waiting()[0]

    def while_a_scanner_has_it(path):
        if path == first:
            raise PermissionError
        return read(path)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "read_bytes", while_a_scanner_has_it)
        deferred_writes.catch_up()
    assert [star.article for star in Star.objects.all()] == [plain]
    deferred_writes.catch_up()
    assert (Star.objects.count(), waiting_writes.waiting()) == (2, [])


def test_one_of_a_removed_account_is_dropped(person, plain, busy_then_dead):
    reader = person("li")
    with busy_then_dead():
        switch(reader, plain, "star", 1)
    User.objects.filter(username="li").delete()
    User.objects.create(username="li")
    deferred_writes.catch_up()
    assert (Star.objects.count(), waiting_writes.waiting()) == (0, [])


def test_a_backup_has_those_that_wait(portal_home, person, plain, busy_then_dead, tmp_path):
    initialise(portal_home.path)
    reader = person("li")
    with busy_then_dead():
        switch(reader, plain, "star", 1)
    restore(back_up(portal_home, tmp_path / "backups").backup.path, tmp_path / "restored")
    assert Path(connection.settings_dict["NAME"]).parent == tmp_path / "restored"
    deferred_writes.catch_up()
    assert Star.objects.count() == 1
