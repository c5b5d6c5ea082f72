"""From a source's leads to articles, and what becomes of those that fail."""

from datetime import timedelta

import pytest

from bundle_format.payloads.article import Retraction
from extranet_agent.fetching.fetcher import Fetcher
from extranet_agent.gathering.backlog import Backlog
from extranet_agent.gathering.new_leads import insist
from extranet_agent.gathering.run import gather
from extranet_agent.model.lead import Batch, Lead
from extranet_agent.model.source import Source
from extranet_agent.model.stored_lead import FileMark, Offer
from extranet_agent.pages.jobs import Job, JobOutcome
from extranet_agent.pages.work import LeadProcessor
from extranet_agent.settings.fetching import Fetching
from extranet_agent.settings.gathering import Gathering
from extranet_agent.store import log, sources, stories
from shared.disarm.settings import Disarming
from tests.support.gathering import page, prose
from tests.support.web import Web


def test_a_known_url_is_fetched_once_and_names_every_finder(agent, web):
    url = web.put("/a.html", page("Bridge opens"))
    agent.follow(url, url + "?utm_source=feed")
    assert agent.gather().articles == 1
    top = log.get(agent.db, agent.lead(url).item)
    assert agent.gather().leads == 0 and agent.article(url) == top
    agent.follow(url, name="second", category="Roads")
    agent.gather()
    assert [(each.source_id, each.category) for each in agent.article(url).findings] == [
        ("news", ""),
        ("second", "Roads"),
    ]
    assert agent.text(url).split("\n") == prose("Bridge opens") and web.hits["/a.html"] == 1


def test_a_reprint_joins_its_story_and_keeps_its_text(agent, web):
    text = prose("wire", 6)
    first = web.put("/a.html", page("Bridge opens", paragraphs=text))
    reprint = web.put("/b.html", page("Bridge opens", paragraphs=[*text, "The night desk added this sentence to it."]))
    agent.follow(first, reprint)
    tally = agent.gather()
    assert (tally.articles, tally.reprints, stories.count(agent.db)) == (2, 1, 1)
    assert "night desk" in agent.text(reprint)


def test_a_gb2312_page_is_read_in_its_sources_time_zone(agent, web):
    text = ["朱镕基同志出席会议并讲话，会议研究了今年的交通建设安排，要求各地抓紧落实。" * 4] * 3
    html = page(
        "交通建设会议召开",
        paragraphs=text,
        head='<meta charset="gb2312"><meta name="PubDate" content="2026-03-05 09:30">',
    )
    url = web.put("/a.html", html.encode("gb18030"), "text/html")
    agent.follow(url, zone="Asia/Shanghai")
    agent.gather()
    assert "朱镕基" in agent.text(url)
    assert agent.article(url).published.isoformat() == "2026-03-05T09:30:00+08:00"


def test_a_wrongly_labelled_page_is_marked_until_its_source_names_the_charset(agent, web):
    text = ["会议研究了今年的交通建设安排，要求各地抓紧落实。" * 4] * 3
    url = web.put("/a.html", page("交通建设会议召开", paragraphs=text).encode("gbk"), "text/html; charset=utf-8")
    agent.follow(url)
    assert agent.gather().failed == 1
    assert agent.text(url) == "Snippet 0" and "Set the source's charset" in agent.lead(url).reason.en
    agent.follow(url, charset="gbk")
    assert agent.gather(hours=1).articles == 1 and text[0] in agent.text(url)


def test_links_that_lead_to_one_page_are_one_article(agent, web):
    final = web.put("/7.html", page("Bridge opens"))
    old, new = (web.put(f"/7/{slug}", status=301, headers={"Location": final}) for slug in ("opens", "opened"))
    agent.follow(old)
    agent.gather()
    agent.follow(new, final, name="second")
    agent.gather()
    assert agent.urls() == [old] and agent.article(old).final_url == final
    assert [finding.source_id for finding in agent.article(old).findings] == ["news", "second"]


def test_one_bad_page_or_source_costs_only_itself(agent, web):
    agent.home.write_settings("fetching", {"timeout_seconds": 2, "max_page_bytes": 100_000})
    hanging = web.route("/hanging", lambda request: request.rfile.read(1))
    huge = web.put("/huge", headers={"Content-Length": 5 * 10**9})
    good = web.put("/a.html", page("Bridge opens"))
    agent.follow(hanging, huge, good)
    sources.save(agent.db, Source(id="b1", name="Broken", kind="feed", location=web.put("/broken", status=500)))
    tally = agent.gather()
    assert (tally.articles, tally.failed) == (1, 2) and agent.article(good).snippet_only is None
    assert [problem.en[:12] for problem in tally.problems] == ["Broken (b1):"]
    assert agent.lead(hanging).due_at and not agent.lead(huge).due_at


def test_a_bug_on_one_page_costs_only_that_page(agent, web):
    class Faulty(Fetcher):
        def request(self, method, url, **options):
            return 1 / 0 if "bad" in url else super().request(method, url, **options)

    urls = web.put("/bad", page("Canal shuts")), web.put("/good", page("Bridge opens"))
    jobs = [Job(url=url, offer=Offer(), sources=(Source(location=web.origin),)) for url in urls]
    with (
        Faulty(agent.home.settings(Fetching)) as fetcher,
        LeadProcessor(fetcher, Gathering(), Disarming()) as processor,
    ):
        assert [processor.work(job).outcome for job in jobs] == [JobOutcome.FAILED, JobOutcome.ARTICLE]


def test_a_lead_or_page_that_cannot_be_stored_costs_only_itself(agent, web):
    good, oversized = web.put("/a.html", page("Bridge opens")), web.put("/b.html", page("Canal shuts"))
    found = Lead(web.url("/c.html"), "\ud800"), Lead(oversized, fields={"notes": ("x" * 2_000_000,)}), Lead(good)
    agent.follow()
    tally = gather(agent.home, agent.db, poller=lambda source, context: [Batch(found)])
    assert (agent.urls(), tally.failed, len(tally.problems)) == ([good], 1, 1)
    assert agent.lead(oversized).reason and agent.lead(oversized).due_at is None


def test_a_failed_lead_is_listed_and_retried_from_the_command_line(agent, web, gapferry):
    url, home = web.put("/a.html", status=403), ("--home", agent.home.path)
    agent.follow(url)
    agent.gather()
    [row] = gapferry("agent", "lead", "list", "--json", *home).rows
    assert (row["url"], row["state"]) == (url, "failed") and "HTTP 403" in row["reason"]
    web.put("/a.html", page("Bridge opens"))
    assert gapferry("agent", "gather", "--retry", "--json", *home).rows[0]["articles"] == 1


def test_the_snippet_crosses_until_the_page_can_be_had(agent, web):
    url = web.put("/a.html", status=500)
    agent.follow(url)
    agent.gather()
    assert (agent.article(url).current.title, agent.text(url)) == ("Lead 0", "Snippet 0")
    assert "HTTP 500" in agent.article(url).snippet_only.en
    web.put("/a.html", page("Bridge opens"))
    assert agent.gather(minutes=5).articles == 0
    assert agent.gather(minutes=11).articles == 1
    article = agent.article(url)
    assert (article.current.title, article.snippet_only, article.earlier) == ("Bridge opens", None, ())


def test_tries_back_off_over_days_and_then_end(agent, web):
    url = web.put("/a.html", status=500)
    agent.follow(url)
    agent.gather()
    first, waits = agent.article(url), []
    while due_at := agent.lead(url).due_at:
        waits.append(round((due_at - agent.now()) / timedelta(hours=1)))
        agent.gather(hours=waits[-1] + 0.5)
    assert waits == [0, 1, 6, 24, 48, 96] and web.hits["/a.html"] == 7
    assert agent.article(url) == first


def test_a_pause_that_a_host_asks_for_outlasts_the_run(agent, web):
    agent.home.write_settings("fetching", {"allow_hosts": ["127.0.0.0/8"]})
    with Web("127.0.0.2") as busy:
        first, second = busy.put("/a", status=429, headers={"Retry-After": 1800}), busy.put("/b", page("Canal shuts"))
        agent.follow(first)
        agent.gather()
        agent.follow(first, second)
        assert agent.gather(minutes=20).postponed == 1
        assert not busy.hits["/b"] and agent.article(second) is None
        busy.put("/a", page("Bridge opens"))
        assert agent.gather(minutes=11).articles == 2


@pytest.mark.parametrize(
    ("title", "words", "reason"),
    [
        (
            "Before you continue",
            "We use cookies and data to deliver our services. Accept all or reject all.",
            "consent",
        ),
        ("安全验证", "请拖动滑块完成验证", "human"),
        ("Sign in", "Please sign in to continue. <input type=password>", "login"),
        ("页面不存在", "您访问的页面不存在或已删除", "does not exist"),
    ],
)
def test_a_page_in_the_articles_place_is_never_stored_and_both_urls_are_kept(agent, web, title, words, reason):
    wall = web.put("/wall", page(title, paragraphs=[words]))
    urls = [web.put(f"/{name}.html", status=302, headers={"Location": wall}) for name in "ab"]
    agent.follow(*urls)
    agent.gather()
    assert agent.urls() == urls
    article = agent.article(urls[0])
    assert reason in article.snippet_only.en and article.final_url == wall and agent.text(urls[0]) == "Snippet 0"


def test_a_redirect_to_an_unsubscribe_link_is_not_followed(agent, web):
    url = web.put("/a", status=302, headers={"Location": web.put("/unsubscribe?id=7")})
    agent.follow(url)
    assert agent.gather().dropped == 1
    assert not web.hits["/unsubscribe"] and not agent.urls()


@pytest.mark.parametrize("follows", [True, False])
def test_a_click_tracker_stands_for_its_target_if_it_may_be_followed(agent, web, follows):
    agent.home.write_settings("sources", {"follow_trackers": follows})
    target = web.put("/a.html", page("Bridge opens"))
    trackers = [web.put(f"/click/{number}", status=302, headers={"Location": target}) for number in (1, 2)]
    found = Batch(tuple(Lead(url, "Bridge", opaque="tracker") for url in trackers))
    agent.follow()
    gather(agent.home, agent.db, poller=lambda source, context: [found])
    assert agent.urls() == ([target] if follows else trackers)
    assert web.hits["/click/1"] == web.hits["/a.html"] == follows


def test_a_dropped_page_keeps_its_reason_and_comes_back_when_the_terms_change(agent, web):
    url = web.put("/a.html", page("Bridge opens"))
    agent.follow(url, all_terms=("光伏",))
    assert agent.gather().dropped == 1 and "光伏" in agent.lead(url).reason.zh
    agent.gather()
    assert web.hits["/a.html"] == 1 and not agent.urls()
    agent.follow(url, all_terms=("bridge",))
    assert agent.gather().articles == 1 and agent.article(url).findings


def test_an_article_names_only_the_sources_that_want_it(agent, web):
    url = web.put("/a.html", page("Bridge opens"))
    agent.follow(url, name="solar", all_terms=("solar",))
    agent.gather()
    agent.follow(url, name="everything")
    agent.gather()
    agent.follow(url, name="wind", all_terms=("wind",))
    agent.gather()
    assert [finding.source_id for finding in agent.article(url).findings] == ["everything"]


def test_a_lead_refused_by_its_title_is_listed_unfetched_and_can_be_insisted_on(agent, web):
    url = web.put("/a.html", page("Bridge opens"))
    agent.follow(url, none_terms=("lead",))
    assert agent.gather().dropped == 1 and not web.hits["/a.html"]
    insist(agent.db, agent.lead(url).item[:10], agent.now())
    assert agent.gather().articles == 1 and agent.article(url).findings


def test_a_term_is_met_by_its_other_spellings(agent, web):
    url = web.put("/a.html", page("隨著帳戶開放 at the harbour"))
    agent.follow(url, all_terms=("随着", "账户", "harbor"))
    assert agent.gather().articles == 1


def test_a_page_filter_drops_a_page_before_its_pictures_are_fetched(agent, web, tmp_path):
    (rules := tmp_path / "filter.toml").write_text('[models.words]\nkind = "strings"\nany = ["光伏"]\n', "utf-8")
    url = web.put("/a.html", page("Bridge opens", inside='<img src="/a.png" width="400" height="300">'))
    agent.follow(url, filter_file=str(rules))
    agent.gather()
    assert "page filter dropped it" in agent.lead(url).reason.en and not agent.urls() and not web.hits["/a.png"]


def test_nothing_is_fetched_for_a_paused_or_removed_source_or_a_retracted_article(agent, web):
    urls = {name: web.put(f"/{name}", status=500) for name in ("paused", "removed", "retracted")}
    for name, url in urls.items():
        agent.follow(url, name=name)
    agent.gather()
    agent.follow(urls["paused"], name="paused", paused=True)
    sources.delete(agent.db, sources.get(agent.db, "removed"), agent.now())
    log.put(agent.db, Retraction(url=urls["retracted"]))
    agent.gather(days=1)
    assert [web.hits[f"/{name}"] for name in urls] == [1, 1, 1]
    assert [bool(agent.lead(url).due_at) for url in urls.values()] == [True, False, False]


def test_an_attachments_mark_keeps_its_stored_form():
    stored = '{"digest":"ab","etag":"1","last_modified":""}'
    assert FileMark.model_validate_json(stored).content_hash == "ab"
    assert FileMark(content_hash="ab", etag="1").model_dump_json() == stored


def test_hosts_take_turns_and_a_slow_one_holds_only_its_share():
    backlog = Backlog(most_at_once=4, most_for_a_host=2)
    backlog.add((item, item[0]) for item in ["a1", "a2", "a3", "a1", "b1", "b2", "b3", "c1"])
    assert list(iter(backlog.take, None)) == ["a1", "b1", "c1", "a2"]
    backlog.done("b1")
    backlog.done("c1")
    assert list(iter(backlog.take, None)) == ["b2", "b3"]
    assert len(backlog) == 5
