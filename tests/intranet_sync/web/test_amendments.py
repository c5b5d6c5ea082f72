"""A real revision is news, and every page, mail and feed says the same of it."""

from datetime import timedelta

import feedparser
import pytest
from django.contrib.auth.models import Group

from bundle_format.payloads.article import Retraction
from intranet_sync.library.models import Source
from intranet_sync.library.upkeep.curation import limit_source, split
from intranet_sync.library.upkeep.reindexing import reindex
from shared.messages import Message
from tests.support.library import WHEN, article, deliver, stored
from tests.support.morning import word_text
from tests.support.news import GRANT, catch_up, due_in, grant, heading, new_on, pass_time, unlike
from tests.support.portal import headlines, submit, texts
from tests.support.shelf import BRIDGE, url

NOTES = "//*[contains(@class, 'amendment')]"
LATER = WHEN + timedelta(1)


def moved(old=10, new=3):
    return f"A deadline moved from {due_in(old)} to {due_in(new)}."


def unread(reader):
    return headlines(reader.get("/browse/?show=unread"))


def test_a_moved_deadline_is_news_until_it_is_read(each_database, portal_home, person, monkeypatch):
    deliver(portal_home, grant())
    reader, link = person("li"), stored(url("grant")).link
    reader.get(link)
    reader.post(link + "star/", {"on": "1"})
    assert unread(reader) == []
    stale = reader.get("/browse/")
    reader.get("/")
    pass_time(monkeypatch, hours=1)
    assert heading(reader.get("/")) == "You are up to date"

    deliver(portal_home, grant(3, was=10), *unlike(2))
    page = reader.get("/")
    assert (heading(page), new_on(page)[0]) == ("2 new stories, 1 changed", GRANT)
    for path in ("/", "/?view=time", "/saved/", "/search/?q=申报"):
        assert moved() in texts(reader.get(path), NOTES)[0], path
    submit(reader, stale, "Mark page as read")
    assert GRANT in unread(reader)

    assert moved() in texts(reader.get(link), NOTES)[0]
    assert GRANT not in unread(reader)
    assert texts(reader.get("/saved/"), NOTES) == []
    assert "Changed on" in reader.get("/saved/").text
    pass_time(monkeypatch, hours=1)
    assert heading(reader.get("/")) == "You are up to date"


def test_an_uncorrected_reprint_says_so_and_its_old_deadline_is_not_due(each_database, portal_home, person):
    deliver(portal_home, grant(), grant(name="copy"))
    reader, copy = person("li"), stored(url("copy"))
    reader.post(copy.link + "star/", {"on": "1"})
    catch_up(reader)
    deliver(portal_home, grant(3, was=10))
    reindex(portal_home)
    assert "Changed" in texts(reader.get("/"), "//p[@class = 'divider']")
    catch_up(reader)
    deliver(portal_home, grant(name="late"))
    assert heading(reader.get("/")) == "You are up to date"
    page = reader.get(copy.link)
    assert "not a reprint" not in page.text and f"Now {due_in(3).day} " in texts(page, "//*[@class = 'due-day']")[0]
    reader.post(copy.link + "pick/", {"on": "1"})
    assert moved() in word_text(reader.post("/briefing/", {"action": "download"}).content)
    for link in (copy.link, stored(url("late")).link, "/saved/", "/briefing/"):
        [note] = texts(reader.get(link), NOTES)
        assert "A correction exists" in note and moved() in note, link
    assert texts(reader.get("/deadlines/"), "//li//time/@datetime/..") == [f"{due_in(3).day} {due_in(3):%b %Y}"]

    deliver(portal_home, grant(3, "copy", was=10))
    assert heading(reader.get("/")) == "You are up to date"
    assert "A correction exists" not in reader.get(copy.link).text


def test_a_late_reprint_of_the_old_text_is_told_from_another_notice_with_the_same_deadline(portal_home, person):
    deliver(portal_home, grant())
    deliver(portal_home, grant(3, was=10))
    reader = person("li")
    catch_up(reader)
    deliver(portal_home, grant(name="other", subject="生物医药"), grant(name="late"))
    assert new_on(reader.get("/")) == [GRANT] and str(due_in(10)) in reader.get("/deadlines/").text
    assert texts(reader.get(stored(url("other")).link), NOTES) == []
    assert moved() in texts(reader.get(stored(url("late")).link), NOTES)[0]


def test_a_change_that_is_taken_back_leaves_no_reprint_behind(portal_home, person):
    deliver(portal_home, grant(), grant(name="copy"))
    deliver(portal_home, grant(3, was=10))
    deliver(portal_home, grant(fetched_at=LATER + timedelta(1)))
    deliver(portal_home, grant(name="late"))
    reader = person("li")
    for name in ("copy", "late"):
        assert "A correction exists" not in reader.get(stored(url(name)).link).text


def test_a_limited_copy_s_change_is_told_to_nobody_else(portal_home, person):
    deliver(portal_home, grant(), grant(name="copy"))
    member, other, copy = person("m", groups=["研究室"]), person("o"), stored(url("copy"))
    limit_source(Source.objects.get(name="grant"), Group.objects.all())
    for reader in (member, other):
        catch_up(reader)
        reader.get(copy.link)
    deliver(portal_home, grant(3, was=10))
    assert heading(catch_up(member)) == heading(other.get("/")) == "You are up to date"
    for path in ("/", copy.link, "/browse/?order=news", "/feed.atom", "/api/v1/stories/", "/deadlines/"):
        assert str(due_in(3)) not in other.get(path).text and "A correction" not in other.get(path).text, path
    assert str(due_in(10)) in other.get("/deadlines/").text
    assert unread(other) == []
    deliver(portal_home, grant(3, "copy", was=10))
    assert (heading(member.get("/")), heading(other.get("/"))) == ("You are up to date", "1 story has changed")


def bridge(text=BRIDGE, title="通车", **more):
    return article(url("a"), title, text, **{"fetched_at": LATER, **more})


def test_only_what_a_reader_would_call_a_change_is_news(portal_home, person):
    files = {"表.txt": "甲".encode()}
    deliver(portal_home, bridge(BRIDGE[:20], fetched_at=WHEN, snippet_only=Message("Blocked.", "被拦截。")))
    reader = person("li")
    catch_up(reader)
    steps = [
        ({}, "The full text has arrived."),
        ({"source": "Another"}, None),
        ({"text": BRIDGE.replace("，", ", ").replace("\n", "") + "\n责任编辑：王五\n阅读量 55"}, None),
        ({"text": BRIDGE.replace("十分钟", "十五分钟")}, "缩短到十五分钟"),
        ({"text": BRIDGE + "\n造价1.5亿元。"}, "造价1.5亿元。"),
        ({"text": BRIDGE + "\n造价15亿元。"}, "造价1.5 → 15亿元。"),
        ({"title": "大桥通车"}, "The title was “通车”."),
        ({"attachments": files}, "Attachment added: 表.txt."),
        ({"attachments": {"表.txt": "乙".encode()}}, "Attachment replaced: 表.txt."),
        ({"withdrawn_at": LATER}, "Withdrawn at source.Attachment removed: 表.txt."),
        ({}, "Back on its site."),
    ]
    for hours, (change, told) in enumerate(steps):
        deliver(portal_home, bridge(**change, fetched_at=LATER + timedelta(hours=hours)))
        page = reader.get("/")
        assert heading(page) == ("1 story has changed" if told else "You are up to date"), change
        if told:
            assert told in texts(page, NOTES)[0]
            catch_up(reader)


def test_what_was_taken_for_a_reprint_is_news_once_it_is_split_off(portal_home, person):
    deliver(portal_home, bridge(), article(url("b"), "另一座桥", BRIDGE))
    reader = person("li")
    catch_up(reader)
    split(stored(url("a")))
    assert new_on(reader.get("/")) == ["另一座桥"]


def test_two_agents_that_read_a_page_differently_do_not_take_turns_to_change_it(portal_home, person):
    deliver(portal_home, bridge())
    deliver(portal_home, bridge(BRIDGE + "\n图为大桥。", fetched_at=LATER + timedelta(1)), sender="agent-2")
    reader = person("li")
    catch_up(reader)
    deliver(portal_home, bridge(fetched_at=LATER + timedelta(2)))
    assert heading(reader.get("/")) == "You are up to date"


def test_a_retracted_text_is_not_quoted_as_a_change(portal_home, person):
    deliver(portal_home, bridge())
    deliver(portal_home, bridge(BRIDGE + "\n误发的一句。", fetched_at=LATER + timedelta(1)), sender="agent-2")
    deliver(portal_home, Retraction(url=url("a"), reason="误发"), sender="agent-2")
    assert "误发的一句" not in person("li").get("/feed.atom").text


@pytest.mark.parametrize("query", ["", "?q=申报 OR S1"])
def test_the_feed_and_the_api_tell_of_a_change(portal_home, person, monkeypatch, query):
    monkeypatch.setattr("intranet_sync.web.views.api._FEED_ENTRIES", 1)
    deliver(portal_home, grant(published=WHEN), grant(name="copy", published=WHEN))
    deliver(portal_home, *unlike(2, published=LATER))
    reader, original = person("li"), stored(url("grant"))
    pass_time(monkeypatch, hours=1)
    deliver(portal_home, grant(3, was=10, published=WHEN))
    [entry] = feedparser.parse(reader.get("/feed.atom" + query).content).entries
    assert entry.id.endswith(original.item) and moved() in entry.summary
    assert entry.updated > original.arrived_at.isoformat()[:19] + "z"

    [change] = reader.get("/api/v1/stories/?order=news").json()["stories"][0]["changes"]
    assert (change["id"], change["told"][0]) == (original.item, moved())
    assert reader.get(f"/api/v1/articles/{stored(url('copy')).item}/").json()["corrections"] == [change]
    assert reader.get("/api/v1/stories/?order=arrival").json()["stories"][0]["title"] == "S1"
