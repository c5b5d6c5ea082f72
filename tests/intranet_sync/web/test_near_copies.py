"""An article's page shows how it differs from those that are nearly the same."""

import pytest

from intranet_sync.library.upkeep import curation
from intranet_sync.library.upkeep.reindexing import reindex
from tests.support.library import WHEN, article, deliver, stored, stories
from tests.support.notices import PORT, RAIL, notice
from tests.support.portal import texts
from tests.support.shelf import url

WATER = notice(1)


def shown(reader, name, tag):
    return texts(reader.get(stored(url(name)).link), f"//*[contains(@class, 'near-copy')]//li/{tag}")


@pytest.mark.parametrize("sentence", ["会议地点改在市民中心二楼报告厅。", "本通知不适用于民营企业。"])
def test_a_notice_with_one_more_sentence_stays_apart_and_both_pages_show_it(portal_home, person, sentence):
    deliver(portal_home, article(url("a"), WATER.title, WATER.text))
    deliver(portal_home, article(url("b"), WATER.title, f"{WATER.text}{sentence}\n责任编辑：甲"))
    reader = person("li")
    assert stories() == [["a"], ["b"]]
    assert (shown(reader, "a", "ins"), shown(reader, "a", "del")) == ([sentence], [])
    assert (shown(reader, "b", "ins"), shown(reader, "b", "del")) == ([], [sentence])
    curation.hide(stored(url("b")))
    assert shown(reader, "a", "*") == []


def test_a_changed_figure_is_marked_until_a_revision_mends_it(each_database, portal_home, person):
    deliver(portal_home, article(url("a"), "通车", RAIL), article(url("b"), "通车", RAIL.replace("24座", "25座")))
    reindex(portal_home)
    reader = person("li")
    assert (shown(reader, "a", "del"), shown(reader, "a", "ins")) == (["24"], ["25"])
    deliver(portal_home, article(url("b"), "通车", RAIL, fetched_at=WHEN.replace(day=6)))
    assert (stories(), shown(reader, "a", "*")) == ([["a", "b"]], [])


def test_a_folded_report_shows_the_sentence_that_a_reprint_adds_and_not_its_rewording(portal_home, person):
    added = "Fishermen gathered on the quay to watch the first ship arrive."
    reprint = f"By Ann Roe\n{PORT.replace('said', 'stated')}\n{added}"
    deliver(portal_home, article(url("a"), "Port", PORT), article(url("b"), "Port", reprint))
    assert (stories(), shown(person("li"), "a", "*")) == ([["a", "b"]], [added])
