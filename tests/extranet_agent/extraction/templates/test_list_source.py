import json
from datetime import UTC, datetime

import pytest

from extranet_agent.fetching.fetcher import Fetcher
from extranet_agent.model.errors import SourceError
from extranet_agent.model.source import Source
from extranet_agent.polling.context import Context
from extranet_agent.polling.detection import detect
from extranet_agent.polling.pollers import poll
from extranet_agent.settings.fetching import Fetching
from tests.extranet_agent.extraction.templates.government_lists import LISTS
from tests.extranet_agent.extraction.templates.pages import listing, page, publish, redesigned_listing, rows, title
from tests.support.needs import program


class Follower:
    """Polls one list again and again, and keeps its cursor as the store would."""

    def __init__(self, home, web):
        self.home, self.web, self.cursor = home, web, {}

    def poll(self, kind="list", **options):
        self.web.hits.clear()
        self.leads, self.notes, self.problems = [], "", ""
        source = Source(kind=kind, location=self.web.url("/list/"), zone="+08:00", **options)
        with Fetcher(self.home.settings(Fetching)) as fetcher:
            for batch in poll(source, Context(self.home, fetcher, self.cursor, datetime(2025, 3, 1, tzinfo=UTC))):
                self.leads += batch.leads
                self.notes += "".join(note.en for note in batch.notes)
                self.problems += "".join(problem.en for problem in batch.problems)
                self.cursor = self.cursor if batch.cursor is None else json.loads(json.dumps(batch.cursor))
        return {int(lead.url.rpartition("/")[2].removeprefix("t").removesuffix(".html")) for lead in self.leads}

    def pages_read(self):
        return sum(count for path, count in self.web.hits.items() if path.startswith("/list/"))


@pytest.fixture
def follower(agent_home, web):
    return Follower(agent_home, web)


def test_first_sight_reads_to_the_set_depth(follower, web):
    publish(web, range(40))
    assert follower.poll() == set(range(20, 40))
    assert (follower.leads[0].title, follower.leads[0].published.isoformat()) == (
        title(39),
        "2025-02-12T00:00:00+08:00",
    )
    assert not follower.notes


@pytest.mark.parametrize("name", LISTS)
def test_a_government_list_is_read_whole_from_its_address_alone(follower, web, name):
    for path, html in LISTS[name].items():
        web.put(f"/list/{path}", html)
    follower.poll("auto")
    assert list({lead.url: (lead.title, lead.published.day) for lead in follower.leads}.items()) == [
        (web.url(f"/list/202412/t{n}.html"), (title(n), 30 - n)) for n in range(30)
    ]
    assert (follower.notes, follower.problems) == ("", "")


def test_an_islands_first_group_may_repeat_the_island(follower, web):
    first, second, third = LISTS["XML island"].values()
    island = first[first.index("<datastore>") : first.index("</datastore>")]
    web.put("/list/", first.replace("page=2", "page=1"))
    for number, group in enumerate((island, second, third), 1):
        web.put(f"/list/proxy.jsp?page={number}&appid=1", f'<?xml version="1.0"?>{group}', "text/xml")
    assert follower.poll() == set(range(30))


def test_an_article_beside_a_dated_list_is_no_list(follower, web):
    story = "".join(
        f"<p>第{n}条 供水单位应当提前三日公告停水的范围和时间，并做好应急供水的各项准备工作。</p>" for n in range(12)
    )
    web.put("/list/", page(f"<h1>供水办法</h1><div>{story}</div>", side=f'<ul class="side">{rows(range(6))}</ul>'))
    with Fetcher(follower.home.settings(Fetching)) as fetcher:
        context = Context(follower.home, fetcher, {}, datetime(2025, 3, 1, tzinfo=UTC))
        assert detect(Source(kind="auto", location=web.url("/list/")), context).kind == "page"


def test_a_pager_that_an_unknown_script_writes_is_followed(follower, web):
    program("chromium", package="chromium")
    pager = '<div id="pages"></div><script src="/pager.js"></script><script>turn("pages", {})</script>'
    script = """function turn(id, n) {
        document.getElementById(id).innerHTML = n ? `<a href="p${n}">下一页</a>` : "1" }"""
    web.put("/pager.js", script, "text/javascript; charset=utf-8")
    web.put("/list/", listing(range(4, 8), pager.format(2)))
    web.put("/list/p2", listing(range(4), pager.format(0)))
    assert follower.poll() == set(range(8))
    assert not follower.notes


def test_a_last_page_with_one_record_is_read(follower, web):
    publish(web, range(9))
    assert follower.poll() == set(range(9))


def test_later_polls_stop_at_known_records_whatever_is_pinned(follower, web):
    publish(web, range(20), pinned=[0])
    follower.poll(list_depth=1)
    publish(web, range(30), pinned=[0])
    assert follower.poll(list_depth=1) >= set(range(20, 30))
    assert follower.pages_read() == 3
    follower.poll(list_depth=1)
    assert follower.pages_read() == 1


def test_raising_the_depth_reads_that_far_and_no_further(follower, web):
    publish(web, range(40))
    follower.poll(list_depth=1)
    assert follower.poll(list_depth=3) == set(range(28, 40))


def test_a_long_absence_is_told(follower, web, agent_home):
    agent_home.write_settings("lists", {"catch_up_pages": 2})
    publish(web, range(4))
    follower.poll(list_depth=1)
    publish(web, range(30))
    assert follower.poll(list_depth=1) == set(range(22, 30))
    assert "may have been missed" in follower.notes


def test_the_age_limit_ends_the_walk(follower, web):
    publish(web, range(40))
    assert follower.poll(max_age_days=23) == set(range(34, 40))
    assert follower.pages_read() == 2


def test_a_page_that_fails_once_loses_no_record(follower, web):
    publish(web, range(12))
    web.put("/list/index_1.html", "down", status=500)
    assert follower.poll() == set(range(8, 12))
    assert "later page" in follower.problems
    publish(web, range(12))
    assert follower.poll() == set(range(12))
    assert not follower.problems


def test_a_later_page_without_the_list_loses_no_record(follower, web):
    publish(web, range(12))
    web.put("/list/index_1.html", "<p>访问过于频繁，请稍后再试。</p>")
    follower.poll()
    publish(web, range(12))
    assert follower.poll() == set(range(12))


def test_a_dead_next_link_is_the_end_of_the_list(follower, web):
    web.put("/list/", listing(range(4), '<a href="gone.html">下一页</a>'))
    assert follower.poll() == set(range(4))
    assert "404" in follower.notes
    assert not follower.problems


def test_a_site_that_repeats_its_last_page_is_left(follower, web):
    web.route("/list/", lambda request: request.reply(listing(range(4), f'<a href="?{len(web.requests)}">下一页</a>')))
    assert follower.poll() == set(range(4))
    assert follower.pages_read() == 2


def test_an_unchanged_list_costs_one_conditional_request(follower, web):
    def answer(request):
        unchanged = request.headers.get("If-None-Match") == '"a"'
        request.reply("" if unchanged else listing(range(4)), status=304 if unchanged else 200, headers={"ETag": '"a"'})

    web.route("/list/", answer)
    assert (follower.poll(), follower.poll()) == (set(range(4)), set())


def test_a_redesigned_list_is_relearned_and_told_once(follower, web):
    publish(web, range(8))
    follower.poll()
    publish(web, range(14), lister=redesigned_listing)
    assert follower.poll() >= set(range(8, 14))
    assert "new design" in follower.notes
    follower.poll()
    assert not follower.notes


def test_a_maintenance_page_is_a_failure_and_no_redesign(follower, web):
    publish(web, range(8))
    follower.poll()
    web.put("/list/", page("<p>网站维护中</p>"))
    with pytest.raises(SourceError, match="No list"):
        follower.poll()
    publish(web, range(9))
    assert 8 in follower.poll()
    assert not follower.notes


def test_a_pager_that_needs_a_click_is_told(follower, web):
    web.put("/list/", listing(range(4), '<a href="javascript:turn(2)">下一页</a>'))
    assert follower.poll() == set(range(4))
    assert "by script" in follower.notes


def test_a_gbk_list_reads_like_any_other(follower, web):
    web.put("/list/", listing(range(4)).replace("utf-8", "gb2312").encode("gbk"), "text/html")
    follower.poll()
    assert [lead.title for lead in follower.leads] == [title(n) for n in range(4)]


def test_a_list_that_a_script_builds_is_rendered(follower, web):
    program("chromium", package="chromium")
    script = "fetch('/rows').then(r => r.text()).then(t => document.querySelector('.news').innerHTML = t)"
    web.put("/list/", listing([], f"<script>{script}</script>"))
    web.put("/rows", rows(range(12)))
    assert follower.poll() == set(range(12))
    web.put("/rows", rows(range(1, 13)))
    assert 12 in follower.poll()
