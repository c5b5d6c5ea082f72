import sqlite3
from contextlib import closing
from unittest.mock import patch

import pytest
from django.apps import apps
from django.contrib.auth.models import Group, User
from django.db import connection

from intranet_sync.audit.models import AuditEntry
from intranet_sync.database import DATABASE, open_portal
from intranet_sync.library.intake import staging
from intranet_sync.library.models import Source, Star
from intranet_sync.library.reading.search.aliases import set_aliases
from intranet_sync.library.upkeep import curation
from intranet_sync.library.upkeep.to_postgresql import LEFT_BEHIND, move_to_postgresql
from shared.errors import HomeError, InputError
from tests.support import documents
from tests.support.library import article, deliver, stored, stories
from tests.support.shelf import BRIDGE, ORCHARD, find, url


@pytest.fixture
def used_home(portal_home):
    files = {"attachments": {"a.docx": documents.docx_bytes("冷链补贴"), "b.pdf": b"MZ" + bytes(99)}}
    orchard = article(url("x"), "丰收\t\\N", ORCHARD, fields={"乙": ("1",), "甲": ("2",)}, **files)
    deliver(portal_home, article(url("a"), "通车", BRIDGE), article(url("b"), "通车", BRIDGE), orchard)
    user, group = User.objects.create(username="李"), Group.objects.create(name="analysts")
    user.groups.add(group)
    Star.objects.create(user=user, article=stored(url("x")))
    curation.limit_source(Source.objects.get(), [group])
    curation.split(stored(url("b")))
    set_aliases("林檎 = 苹果")
    return portal_home


def everything():
    models = apps.get_models(include_auto_created=True)
    return {model: {row.pk: _values(row) for row in model._base_manager.all()} for model in models}


def _values(row):
    return [getattr(row, field.attname) for field in row._meta.concrete_fields]


def assert_still_on_sqlite(home):
    open_portal(home)
    assert (connection.vendor, find("林檎")) == ("sqlite", ["x"])


def test_every_row_arrives_and_the_portal_goes_on(used_home, postgres, gapferry):
    before = everything()
    connection.close()
    gapferry("portal", "move-to-postgresql", postgres.new_database(), "--home", used_home.path)
    open_portal(used_home)
    after = everything()
    assert "moved to PostgreSQL" in after[AuditEntry].pop(max(after[AuditEntry]))
    assert (connection.vendor, after) == ("postgresql", before)
    assert [path.name for path in used_home.path.glob(f"{DATABASE}*")] == [LEFT_BEHIND]
    assert find("林檎") == find("冷链") == ["x"]
    deliver(used_home, article(url("c"), "通车", BRIDGE))
    assert stories() == [["a", "c"], ["b"], ["x"]]
    with pytest.raises(InputError, match="on PostgreSQL already"):
        move_to_postgresql(used_home, postgres.new_database())


def test_an_unusable_database_is_refused(used_home, postgres):
    taken = postgres.new_database(migrated=True)
    open_portal(used_home)
    for address, complaint in {taken: "has tables already", f"{taken}x": "does not exist", "db": "Write the"}.items():
        with pytest.raises(InputError, match=complaint):
            move_to_postgresql(used_home, address)
    assert_still_on_sqlite(used_home)


def test_a_running_portal_is_not_moved(used_home, postgres):
    with closing(sqlite3.connect(used_home.path / DATABASE)) as server:
        server.execute("SELECT count(*) FROM library_article").fetchall()
        with pytest.raises(HomeError, match="in use"):
            move_to_postgresql(used_home, postgres.new_database())
    assert_still_on_sqlite(used_home)


def test_an_interrupted_move_changes_nothing_and_can_be_repeated(used_home, postgres):
    def interrupt(done, total):
        if done > total // 2:
            raise KeyboardInterrupt

    address = postgres.new_database()
    with pytest.raises(KeyboardInterrupt):
        move_to_postgresql(used_home, address, progress=interrupt)
    assert_still_on_sqlite(used_home)
    move_to_postgresql(used_home, address)
    assert (connection.vendor, find("林檎")) == ("postgresql", ["x"])


def test_what_a_killed_import_left_stays_unseen_and_can_come_again(used_home, postgres):
    reprint = article(url("c"), "通车", BRIDGE)
    with pytest.raises(KeyboardInterrupt), patch.object(staging, "note_arrivals", side_effect=KeyboardInterrupt):
        deliver(used_home, reprint)
    move_to_postgresql(used_home, postgres.new_database())
    assert (stories(), sorted(find("大桥"))) == ([["a"], ["b"], ["x"]], ["a", "b"])
    deliver(used_home, reprint)
    assert stories() == [["a", "c"], ["b"], ["x"]]
