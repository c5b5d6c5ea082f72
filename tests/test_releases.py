"""What a release stored must open whole in every later one. Never regenerate a fixture.

Each holds the demo's two homes, a backup of each, and their stick, on which one bundle still waits. That brings
a new story, and a corrected figure which parts an article from its reprint.
"""

import sqlite3
import tarfile
import time
from contextlib import closing
from pathlib import Path

import pytest
from django.contrib.auth.models import User
from django.db import connections

from intranet_sync.database import DATABASE, open_portal
from intranet_sync.library.index.version import index_trouble
from intranet_sync.library.models import Article
from intranet_sync.library.reading.search.results import search
from intranet_sync.library.visibility import Viewer
from intranet_sync.people import personal
from intranet_sync.people.models import Pick
from shared.home import Home
from tests.support.portal import served

ARTICLES = {"1.0": 17, "1.1": 19}


@pytest.fixture(params=ARTICLES)
def version(request):
    return request.param


@pytest.fixture
def held(version):
    return ARTICLES[version]


@pytest.fixture
def released(tmp_path, version):
    with tarfile.open(Path(__file__).with_name("fixtures") / f"release-{version}.tar.xz") as archive:
        archive.extractall(tmp_path, **({"filter": "data"} if hasattr(tarfile, "data_filter") else {}))
    return tmp_path


def counts(gapferry, home):
    status = gapferry("portal", "status", "--json", "--home", home, exits=(0, 3)).rows[0]
    return status["articles"], status["stories"], status["gaps"]


def test_the_homes_carry_on_where_they_stopped(gapferry, released, held):
    agent, portal, stick = ("--home", released / "outside"), ("--home", released / "inside"), released / "stick"
    assert counts(gapferry, released / "inside") == (held, held - 2, [])
    assert len(gapferry("portal", "search", "海铁联运", "--json", *portal).rows) == 2
    assert len(gapferry("portal", "user", "list", "--json", *portal).rows) == 3
    assert len(gapferry("portal", "source", "list", "--json", *portal).rows) == 1
    assert len(gapferry("agent", "source", "list", "--json", *agent, exits=(0, 3)).rows) == 5
    assert len(gapferry("agent", "outbox", "--json", *agent).rows) == 1
    gapferry("portal", "import", stick, *portal, exits=(0, 3))
    gapferry("portal", "export", stick, *portal)
    gapferry("agent", "import", stick, *agent, exits=(0, 3))
    assert gapferry("agent", "export", stick, "--kind", "full", "--json", *agent).rows[0]["articles"] == held + 1
    gapferry("portal", "import", stick, *portal, exits=(0, 3))
    assert counts(gapferry, released / "inside") == (held + 1, held, [])
    for side, home in (("agent", agent), ("portal", portal)):
        assert gapferry(side, "audit", "verify", "--json", *home).rows[0]["entries"] > 10


def test_the_backups_restore(gapferry, released, held):
    for side in ("agent", "portal"):
        gapferry(side, "restore", released / "backups", "--home", released / side)
    assert counts(gapferry, released / "portal") == (held, held - 2, [])
    exported = gapferry("agent", "export", released / "stick", "--json", "--home", released / "agent")
    assert exported.rows[0]["articles"] == held + 1


def test_the_bundles_import_into_an_empty_library(gapferry, released, held):
    for name in ("portal.sqlite3", "portal.sqlite3-wal", "portal.sqlite3-shm"):
        (released / "inside" / name).unlink(missing_ok=True)
    gapferry("portal", "init", "--home", released / "inside")
    gapferry("portal", "import", released / "stick", "--home", released / "inside", exits=(0, 3))
    assert counts(gapferry, released / "inside") == (held + 1, held, [])


@pytest.mark.parametrize("version", ["1.0"])
def test_marks_on_copies_become_marks_on_their_story(released):
    with closing(sqlite3.connect(released / "inside" / DATABASE)) as old, old:
        twice = "SELECT min(id), max(id) FROM library_article GROUP BY story HAVING count(*) > 1"
        first, reprint = old.execute(twice).fetchone()
        [user] = old.execute("SELECT min(id) FROM auth_user").fetchone()
        old.execute("INSERT INTO library_star (user_id, article_id, at) VALUES (?, ?, '2025-01-01')", (user, reprint))
        old.execute("INSERT INTO portal_readmark (user_id, article_id) VALUES (?, ?)", (user, reprint))
        picks = [(user, reprint, 1, "重要"), (user, first, 2, "再看")]
        old.executemany("INSERT INTO portal_pick (user_id, article_id, position, remark) VALUES (?, ?, ?, ?)", picks)
    open_portal(Home.open("portal", released / "inside"))
    [marks] = personal.marks_on(User.objects.get(id=user), [Article.objects.get(id=first)])
    assert marks.starred and marks.picked and marks.read
    assert list(Pick.objects.values_list("article", "remark")) == [(reprint, "重要\n再看")]
    connections.close_all()


@pytest.mark.parametrize("version", ["1.0"])
def test_the_index_serves_as_it_is_and_then_renews_itself(released):
    open_portal(home := Home.open("portal", released / "inside"))
    queries = ("海鐵聯運", "澄政发202687号", "澄政发 2026 87", "澄政发[2026]99号")

    def titles(typed):
        return [card.article.title for card in search(Viewer(), typed).cards]

    assert index_trouble()
    before = list(map(titles, queries))
    assert before[1:] == [["关于调整住房公积金缴存基数的通知"]] * 2 + [[]] and len(before[0]) == 2
    with served(home):
        ends_at = time.monotonic() + 120
        while index_trouble() and time.monotonic() < ends_at:
            time.sleep(0.1)
    assert not index_trouble()
    assert list(map(titles, queries)) == before
    assert len(titles("文号：澄政发")) == 6
