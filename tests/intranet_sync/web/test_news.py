"""What is new to a reader, and what may be missing."""

from datetime import date, datetime, timedelta

import pytest
from django.contrib.auth.models import Group
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from bundle_format.payloads.health import SourceHealth
from intranet_sync.library.models import Source
from intranet_sync.library.upkeep.curation import limit_source
from intranet_sync.people.models import Account
from tests.support.library import WHEN, article, deliver, stored
from tests.support.morning import TOLD, ferry, report
from tests.support.news import catch_up, heading, new_on, next_page, pass_time, unlike
from tests.support.portal import headlines, submit, texts
from tests.support.shelf import BRIDGE, url

SHORTFALLS = "//*[contains(@class, 'shortfall')]"


@pytest.fixture
def reader(request, portal_home, person, plain):
    """An account or a visitor, who has seen all that there is."""
    portal_home.write_settings("web", {"open_reading": True})
    client = person(getattr(request, "param", "li"))
    assert heading(catch_up(client)) == "You are up to date"
    return client


@pytest.mark.parametrize("reader", ["li", None], indirect=True)
def test_a_long_stay_on_one_page_loses_nothing(portal_home, reader, monkeypatch):
    deliver(portal_home, *unlike(45))
    first = reader.get("/")
    pass_time(monkeypatch, minutes=31)
    second = next_page(reader, first)
    assert heading(second) == "45 new stories"
    pass_time(monkeypatch, days=1)
    rest = reader.get("/")
    assert heading(rest) == "5 new stories"
    assert sorted(new_on(first) + new_on(second) + new_on(rest)) == sorted(f"S{n}" for n in range(45))
    pass_time(monkeypatch, hours=1)
    assert heading(reader.get("/")) == "You are up to date"


def test_dismissing_spares_what_came_after_the_page_was_drawn(portal_home, reader):
    deliver(portal_home, *unlike(25))
    page = reader.get("/")
    deliver(portal_home, *unlike(1, first=25))
    reader.get("/?page=2")
    assert new_on(submit(reader, page, "Dismiss all, with 5 not yet shown")) == ["S25"]


def test_a_ferry_between_two_pages_skips_nothing_and_is_pointed_out(portal_home, reader):
    deliver(portal_home, *unlike(25))
    first = reader.get("/")
    deliver(portal_home, *unlike(3, first=25))
    second = next_page(reader, first)
    assert len({*new_on(first), *new_on(second)}) == len(new_on(first) + new_on(second)) == 25
    assert "3 on earlier pages have not been shown" in second.text


def test_a_page_that_nobody_looked_at_has_shown_nothing(portal_home, reader, monkeypatch):
    deliver(portal_home, *unlike(2))
    reader.get("/", headers={"Sec-Purpose": "prefetch;prerender"})
    reader.head("/")
    pass_time(monkeypatch, hours=1)
    assert heading(reader.get("/")) == "2 new stories"


def test_a_reprint_of_an_old_story_is_not_new(portal_home, reader):
    deliver(portal_home, article(url("a"), "通车", BRIDGE))
    catch_up(reader)
    deliver(portal_home, article(url("b"), "通车", BRIDGE))
    assert [heading(reader.get(path)) for path in ("/", "/?view=time")] == ["You are up to date"] * 2


def test_what_was_read_elsewhere_is_not_new_but_a_page_keeps_still(portal_home, person, plain):
    reader = person("li")
    catch_up(reader)
    deliver(portal_home, *unlike(3))
    reader.get(stored(url(0)).link)
    assert new_on(reader.get("/")) == ["S2", "S1"]
    reader.get(stored(url(1)).link)
    assert new_on(reader.get("/")) == ["S2", "S1"]


def test_an_event_that_was_shown_leads_again_only_with_its_new_report(portal_home, reader, monkeypatch):
    # These stay unshown, and hold the reader's place behind the event.
    ferry(portal_home, *unlike(25), "quake-1", "quake-2")
    assert "2 independent sources" in reader.get("/").text
    pass_time(monkeypatch, hours=1)
    ferry(portal_home, *unlike(25, first=25))
    assert "independent sources" not in reader.get("/").text
    ferry(portal_home, report("quake-3"))
    page = reader.get("/")
    assert headlines(page)[0] == TOLD["quake-3"][0]
    assert "3 independent sources · 1 new" in texts(page, "//*[contains(@class, 'why')]")[0]


def test_a_visit_of_release_1_0_and_a_spoilt_one_are_read(portal_home, person, plain):
    reader, then = person("li"), timezone.now()
    deliver(portal_home, *unlike(1))
    Account.objects.update(visit=f"1||{then.isoformat()}|{(then - timedelta(1)).isoformat()}")
    assert new_on(reader.get("/")) == ["S0"]
    for spoilt in ("3|x||||", "3|0|AAAA|é||", "1|2024|x|", f"3|{'9' * 40}||||", "3|0|||0001-01-01|"):
        Account.objects.update(visit=spoilt)
        assert len(headlines(reader.get("/"))) == 3


@pytest.mark.parametrize("reader", ["li", None], indirect=True)
def test_looking_again_writes_nothing(portal_home, reader):
    deliver(portal_home, *unlike(3))
    reader.get("/")
    with CaptureQueriesContext(connection) as queries:
        assert not reader.get("/").cookies.get("gapferry_visit")
    assert [one["sql"] for one in queries if one["sql"].startswith(("UPDATE", "INSERT", "BEGIN"))] == []


def health(name, state):
    return SourceHealth(source_id=name, name=name, source_kind="feed", state=state, last_success=WHEN, last_lead=WHEN)


def test_readers_hear_of_the_failing_and_silent_sources_that_they_may_see(portal_home, person, plain):
    member, other = person("m", groups=["研究室"]), person("o", language="zh-CN")
    states = {"科技局": "failing", "内参": "failing", "统计局": "quiet", "旧站": "removed", "Wire": "healthy"}
    deliver(portal_home, *(health(*pair) for pair in states.items()))
    limit_source(Source.objects.get(name="内参"), Group.objects.all())
    page = catch_up(member)
    assert heading(page) == "Nothing new has arrived"
    assert "2 sources are failing" in texts(page, SHORTFALLS)[0]
    assert texts(page, SHORTFALLS + "//a") == ["内参", "科技局", "统计局"]
    failing, wire = (Source.objects.get(name=name).id for name in ("科技局", "Wire"))
    lists = ("/search/?q=申报", f"/browse/?source={failing}")
    for path in ("/", "/deadlines/", *lists, "/feed.atom", "/api/v1/stories/"):
        shown = other.get(path).text
        assert "采集失败" in shown and "科技局" in shown and "内参" not in shown, path
    assert texts(other.get(f"/browse/?source={wire}"), SHORTFALLS) == []
    assert {one["name"]: one["state"] for one in other.get("/api/v1/sources/").json()["sources"]}["科技局"] == "failing"


def test_readers_hear_of_a_missing_and_a_late_ferry(circle, person, monkeypatch):
    agent, portal, reader = circle.agent, circle.portal, person("li")
    agent.gather(1)
    missed = agent.export()
    agent.gather(2)
    portal.take(agent.export())
    assert "A ferry is missing" in texts(reader.get("/"), SHORTFALLS)[0]
    portal.take(missed)
    assert texts(reader.get("/"), SHORTFALLS) == []
    pass_time(monkeypatch, days=4)
    assert "A ferry is late" in texts(reader.get("/"), SHORTFALLS)[0]
    portal.home.write_settings("ferry", {"late_after_hours": 170})
    assert texts(reader.get("/"), SHORTFALLS) == []


@pytest.mark.parametrize(
    ("days", "late_on"),
    [
        ([1], 2),
        ([1, 2, 3, 4, 5], 8),  # 1 June 2026 is a Monday.
        ([3, 4, 5, 6, 7, 8, 9, 10, 11, 12], 13),
        ([1, 8, 15], 22),
        ([1, 2, 3, 10, 11], 12),
    ],
)
def test_a_ferry_is_late_by_the_office_s_own_habit(days, late_on):
    from intranet_sync.ferry.shortfalls import due_by

    last = datetime(2026, 6, days[-1], 8, tzinfo=WHEN.tzinfo)
    assert due_by(last, [date(2026, 6, day) for day in days]) == last.replace(day=late_on, hour=10)
