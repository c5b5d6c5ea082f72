from datetime import timedelta

import pytest

from intranet_sync.library.index.inverted import open_index
from intranet_sync.library.models import Article
from tests.support.library import WHEN, article, deliver, stored
from tests.support.shelf import BRIDGE, ORCHARD, find, url


@pytest.fixture
def portal(portal_home, gapferry):
    orchard = article(url("x"), "苹果丰收", ORCHARD, source="农报", published=WHEN - timedelta(30))
    deliver(portal_home, article(url("a"), "大桥通车", BRIDGE, attachments={"a.pdf": b"MZ" + bytes(99)}), orchard)
    return lambda *words, **options: gapferry("portal", *words, "--home", portal_home.path, **options)


def test_search_prints_links_and_takes_exclusions_and_filters(portal):
    (row,) = portal("search", "大橋", "OR", "苹果", "-冷库", "--json").rows
    assert (row["title"], row["url"], row["link"]) == ("大桥通车", url("a"), stored(url("a")).link)
    shown = portal("search", "大桥|苹果", "--source", "农报", "--until", "2024-03-01").stdout
    assert "[苹果]园" in shown
    assert "大桥" not in shown
    assert "Choose from: Daily, 农报" in portal("search", "桥", "--source", "晚报", exits=1).stderr


def test_expire_takes_its_limit_from_settings_and_needs_consent(portal, portal_home):
    Article.objects.filter(url=url("a")).update(arrived_at=WHEN)
    portal_home.write_settings("expiry", {"older_than_days": 30})
    assert "--yes" in portal("expire", exits=1).stderr
    assert portal("expire", "--yes", "--json").rows[0]["articles"] == 1
    assert find("") == ["x"]


def test_quarantine_lists_and_releases(portal):
    (row,) = portal("quarantine", "list", "--json").rows
    assert "Released a.pdf" in portal("quarantine", "release", row["number"], "--yes").stdout
    assert "Nothing in quarantine" in portal("quarantine", "delete", row["number"], "--yes", exits=1).stderr


def test_reindex_rebuilds_search(portal):
    open_index().clear()
    assert "reindexed: 2" in portal("reindex").stdout
    assert find("苹果") == ["x"]
