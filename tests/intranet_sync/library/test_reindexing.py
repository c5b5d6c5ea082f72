"""The old index serves until the new one is whole."""

import pytest

from intranet_sync.library.index import analysis
from intranet_sync.library.index.inverted import IndexEntry, open_index
from intranet_sync.library.index.version import index_trouble
from intranet_sync.library.transactions import set_mark
from intranet_sync.library.upkeep import catching_up
from intranet_sync.library.upkeep.reindexing import reason_to_reindex, reindex, resume_reindex
from tests.support.library import article, deliver, revision
from tests.support.shelf import BRIDGE, ORCHARD, find, url

pytestmark = pytest.mark.usefixtures("each_database")


def test_search_and_imports_go_on_after_a_killed_reindex(portal_home, monkeypatch):
    deliver(portal_home, article(url("a"), "通车", BRIDGE))

    def killed(*arguments):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(analysis, "document_tokens", killed)
        reindex(portal_home)
    deliver(portal_home, article(url("b"), "丰收", ORCHARD))
    resume_reindex(portal_home, seconds=600)
    assert (find("大桥"), find("苹果"), reason_to_reindex(portal_home)) == (["a"], ["b"], None)


def test_an_older_index_serves_while_it_is_rebuilt_step_by_step(portal_home, monkeypatch):
    sent = [article(url(name), name, f"Plain {name}.", earlier=[revision(name, "Withdrawn words.")]) for name in "ab"]
    deliver(portal_home, *sent)
    index = open_index()
    index.put([IndexEntry(position, "plain") for position, _ in index.entries(range(99))])
    set_mark("index", "1")
    monkeypatch.setattr(catching_up, "_ARTICLES_A_STEP", 1)
    assert not catching_up.upgrade_index(seconds=0) and index_trouble()
    assert (find("plain"), find("withdrawn")) == (["b", "a"], ["b"])
    deliver(portal_home, article(url("c"), "丰收", ORCHARD))
    assert catching_up.upgrade_index(seconds=600) and not index_trouble()
    assert (find("withdrawn"), find("苹果")) == (["b", "a"], ["c"])
