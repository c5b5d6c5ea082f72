"""The second time: a correction of a correction, and reprints that follow it late, partly or never."""

from datetime import timedelta
from itertools import count

import pytest
from django.contrib.auth.models import Group

from intranet_sync.library.models import Source
from intranet_sync.library.upkeep.curation import limit_source, merge, split
from intranet_sync.people.models import Pick
from tests.support.library import WHEN, article, deliver, stored, stories
from tests.support.news import GRANT, catch_up, due_in, grant, heading, new_on
from tests.support.portal import headlines, texts
from tests.support.shelf import BRIDGE, url

NOTES = "//*[contains(@class, 'amendment')]"


@pytest.fixture
def ferry(portal_home):
    """Brings the notice at an address with each of those deadlines in turn."""
    days = count()

    def bring(name, *deadlines):
        for due in deadlines:
            deliver(portal_home, grant(due, name, fetched_at=WHEN + timedelta(next(days))))

    return bring


def moves(reader, name):
    return texts(reader.get(stored(url(name)).link), NOTES + "//li/b")


def moved(old, new):
    return [f"A deadline moved from {due_in(old)} to {due_in(new)}."]


def due(reader):
    return texts(reader.get("/deadlines/"), "//li//time/@datetime/..")


def day(days):
    return f"{due_in(days).day} {due_in(days):%b %Y}"


@pytest.mark.parametrize("later", [(3, 5), (3, 10, 3), (5, 3, 5), (3, 5, 7)])
def test_every_copy_leads_to_the_latest_deadline(ferry, person, later):
    ferry("grant", 10)
    ferry("copy", 10)
    reader = person("li")
    reader.get(stored(url("grant")).link)
    ferry("grant", *later)
    ferry("late", 10)
    assert [moves(reader, name) for name in ("grant", "copy", "late")] == [moved(10, later[-1])] * 3
    assert due(reader) == [day(later[-1])]


@pytest.mark.parametrize(("later", "followed"), [((3, 5), (5,)), ((3, 5), (3, 5)), ((3, 5, 10), ())])
def test_a_reprint_that_says_what_the_original_now_says_lacks_nothing(ferry, person, later, followed):
    ferry("grant", 10)
    ferry("copy", 10)
    ferry("grant", *later)
    catch_up(reader := person("li"))
    ferry("copy", *followed)
    assert heading(reader.get("/")) == "You are up to date"
    for name in ("grant", "copy"):
        assert "A correction exists" not in reader.get(stored(url(name)).link).text
    assert due(reader) == [day(later[-1])]


def test_a_reprint_that_is_one_correction_behind_does_not_correct_the_original(portal_home, ferry, person):
    ferry("grant", 10)
    ferry("copy", 10)
    ferry("grant", 3, 5)
    merge(stored(url("grant")), stored(url("copy")))
    catch_up(reader := person("li"))
    ferry("copy", 3)
    assert heading(reader.get("/")) == "You are up to date"
    assert (moves(reader, "grant"), moves(reader, "copy"), due(reader)) == ([], moved(3, 5), [day(5)])


@pytest.mark.parametrize("ferries", ["copy+grant", "grant+copy", "copy grant"])
def test_a_correction_that_was_made_before_the_notice_crossed_reaches_its_reprint(portal_home, person, ferries):
    sent = {"copy": grant(name="copy"), "grant": grant(3, was=10)}
    for names in ferries.split():
        deliver(portal_home, *map(sent.get, names.split("+")))
    reader = person("li")
    assert (new_on(reader.get("/")), moves(reader, "copy"), due(reader)) == ([GRANT], moved(10, 3), [day(3)])


def test_a_correction_makes_a_read_reprint_unread_though_it_parts_the_two(ferry, person):
    ferry("grant", 10)
    ferry("copy", 10)
    reader, link = person("li"), stored(url("copy")).link
    reader.get(link)
    reader.post(link + "star/", {"on": "1"})
    ferry("grant", 3)
    assert stories() == [["copy"], ["grant"]]
    assert texts(reader.get("/saved/"), "//*[contains(@class, 'is-read')]") == []
    assert headlines(reader.get("/browse/?show=unread")) == [GRANT] * 2
    reader.get(link)
    assert headlines(reader.get("/browse/?show=unread")) == [GRANT]
    assert len(texts(reader.get("/saved/"), "//*[contains(@class, 'is-read')]")) == 1


def test_a_corrected_copy_takes_the_place_of_its_reprint_in_a_briefing(ferry, person):
    ferry("grant", 10)
    ferry("copy", 10)
    reader, original = person("li"), stored(url("grant"))
    reader.post(stored(url("copy")).link + "pick/", {"on": "1"})
    Pick.objects.update(remark="重要")
    ferry("grant", 3)
    reader.post(original.link + "pick/", {"on": "1"})
    assert list(Pick.objects.values_list("article", "remark")) == [(original.id, "重要")]


def test_a_limited_reader_s_unread_list_works_with_every_other_filter(each_database, ferry, person):
    """Its query comes near the depth that SQLite can parse."""
    for name in ("grant", "copy", "closed"):
        ferry(name, 10)
    limit_source(Source.objects.get(name="closed"), [])
    reader, copy = person("li"), stored(url("copy"))
    reader.get(copy.link)
    reader.post(copy.link + "tags/", {"tags": "项目"})
    ferry("grant", 3)
    filters = f"show=unread&tag=项目&type=notice&source={Source.objects.get(name='copy').id}"
    for query in ("", "&q=申报", "&order=news", "&order=arrival", "&q=申报&order=date"):
        assert headlines(reader.get(f"/browse/?{filters}{query}")) == [GRANT], query
        for path in ("/records/", "/feed.atom", "/api/v1/stories/", "/stories.csv"):
            assert reader.get(f"{path}?{filters}{query}").status_code == 200


def test_a_notice_is_new_when_an_open_source_finds_it_after_a_limited_one(portal_home, person):
    deliver(portal_home, first := grant())
    member, other = person("m", groups=["研究室"]), person("o")
    limit_source(Source.objects.get(name="grant"), Group.objects.all())
    member.get(stored(url("grant")).link)
    assert new_on(other.get("/")) == []
    both = first.model_copy(update={"findings": [*first.findings, *grant(source="open").findings]})
    deliver(portal_home, both)
    assert (new_on(other.get("/")), heading(member.get("/"))) == ([GRANT], "Latest stories")
    catch_up(other)
    deliver(portal_home, both.model_copy(update={"findings": [*both.findings, *grant(source="third").findings]}))
    assert heading(other.get("/")) == "You are up to date"


def bridges(home):
    deliver(home, article(url("a"), "通车", BRIDGE, source="a"), article(url("b"), "另一座桥", BRIDGE, source="b"))


def test_a_split_that_is_taken_back_is_no_news(portal_home, person):
    bridges(portal_home)
    catch_up(reader := person("li"))
    split(stored(url("a")))
    merge(stored(url("a")), stored(url("b")))
    assert heading(reader.get("/")) == "You are up to date"
    assert "Changed on" not in reader.get("/browse/").text


def test_a_split_from_a_limited_copy_is_no_news_to_those_who_never_saw_that(portal_home, person):
    bridges(portal_home)
    member, other = person("m", groups=["研究室"]), person("o")
    limit_source(Source.objects.get(name="a"), Group.objects.all())
    for reader in (member, other):
        catch_up(reader)
    split(stored(url("a")))
    assert (new_on(member.get("/")), heading(other.get("/"))) == (["另一座桥"], "You are up to date")
