from datetime import timedelta

import pytest

from bundle_format.payloads.article import Retraction
from intranet_sync.audit.trail import entries
from intranet_sync.library.index.inverted import open_index
from intranet_sync.library.upkeep import curation
from intranet_sync.library.upkeep.reindexing import reason_to_reindex, reindex
from shared.errors import InputError
from tests.support.library import WHEN, article, deliver, stored, stories
from tests.support.shelf import BRIDGE, ORCHARD, find, url

pytestmark = pytest.mark.usefixtures("each_database")

TEXTS = {"a": BRIDGE, "b": BRIDGE, "c": BRIDGE, "x": ORCHARD, "y": ORCHARD}


def send(home, names, addition=""):
    fetched_at = WHEN + timedelta(len(addition))
    deliver(home, *(article(url(name), "新闻", TEXTS[name] + addition, fetched_at=fetched_at) for name in names))


def test_a_split_survives_revisions_and_reindexing(portal_home):
    send(portal_home, "ab")
    curation.split(stored(url("b")), actor="li")
    send(portal_home, "abc", "完")
    assert stories() == [["a", "c"], ["b"]]
    reindex(portal_home)
    assert stories() == [["a", "c"], ["b"]]
    assert ("li", "curate", "split") in [(entry.actor, entry.action, entry.outcome) for entry in entries()]


@pytest.mark.parametrize("split", ["a", "b"])
def test_a_word_for_word_copy_follows_its_original_out_of_a_split_story(portal_home, split):
    def copies(**texts):
        deliver(portal_home, *(article(url(name), "新闻", text) for name, text in texts.items()))

    longer = BRIDGE + "\n两岸居民纷纷前来拍照留念。"
    copies(a=BRIDGE, b=longer, b2=longer)
    assert stories() == [["a", "b", "b2"]]
    curation.split(stored(url(split)))
    copies(a2=BRIDGE, b3=longer, b4=f"来源：晚报\n{longer}")
    assert stories() == [["a", "a2"], ["b", "b2", "b3", "b4"]]


def test_a_merge_takes_in_later_reprints_and_outlives_its_first_copy(portal_home):
    send(portal_home, "ax")
    curation.merge(stored(url("a")), stored(url("x")))
    send(portal_home, "by")
    assert stories() == [["a", "b", "x", "y"]]
    deliver(portal_home, Retraction(url=url("a")))
    assert stories() == [["b", "x", "y"]]
    reindex(portal_home)
    assert stories() == [["b", "x", "y"]]


def test_a_merge_can_be_split_again(portal_home):
    send(portal_home, "abx")
    curation.merge(stored(url("a")), stored(url("x")))
    curation.split(stored(url("x")))
    assert stories() == [["a", "b"], ["x"]]


def test_pointless_rulings_are_refused(portal_home):
    send(portal_home, "abx")
    with pytest.raises(InputError, match="nothing to split"):
        curation.split(stored(url("x")))
    with pytest.raises(InputError, match="already one story"):
        curation.merge(stored(url("a")), stored(url("b")))


def test_a_hidden_article_stays_hidden_and_a_reprint_stands_in(portal_home):
    send(portal_home, "ab")
    curation.hide(stored(url("a")))
    send(portal_home, "a", "完")
    reindex(portal_home)
    assert find("大桥") == find("") == ["b"]
    curation.hide(stored(url("a")), False)
    assert find("大桥") == find("") == ["a"]


def test_reindexing_mends_a_lost_index(portal_home):
    send(portal_home, "abx")
    open_index().clear()
    assert "0 entries for 3 articles" in reason_to_reindex(portal_home).en
    assert reindex(portal_home) == 3
    assert (find("苹果"), reason_to_reindex(portal_home)) == (["x"], None)
