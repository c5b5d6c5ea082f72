"""Recent articles are checked again."""

import pytest

from extranet_agent.model.source import Source
from extranet_agent.store import log, sources
from tests.support.gathering import page, prose


@pytest.fixture
def url(agent, web):
    address = web.put("/a.html", page("Bridge opens", inside="<p>阅读量：120</p>"), headers={"ETag": "1"})
    agent.follow(address)
    agent.gather()
    return address


def test_checks_slow_down_and_end(agent, web, url):
    hits = []
    for hours in (0.9, 0.2, 4, 1, 18, 48, 96, 1000):
        agent.gather(hours=hours)
        hits.append(web.hits["/a.html"])
    assert hits == [1, 2, 2, 3, 4, 5, 6, 6]


def test_downtime_is_made_good_by_one_check(agent, web, url):
    agent.gather(days=4)
    agent.gather()
    assert web.hits["/a.html"] == 2


def test_a_real_change_is_a_revision_and_the_earlier_text_rides_along(agent, web, url):
    before = agent.article(url).current
    web.put(
        "/a.html",
        page("Bridge opens late", paragraphs=[*prose("Bridge opens"), "Correction: it opens in May, not April."]),
    )
    assert agent.gather(hours=2).revised == 1
    assert agent.urls() == [url] and agent.article(url).earlier == (before,) and "Correction" in agent.text(url)


def test_a_view_counter_is_no_revision_and_new_validators_are_kept(agent, web, url):
    before = agent.article(url)
    web.put(
        "/a.html", page("Bridge opens", inside="<p>阅读量：987</p>"), headers={"ETag": "2", "Last-Modified": "then"}
    )
    agent.gather(hours=2)
    web.put("/a.html", status=304)
    agent.gather(hours=6)
    sent = [request.headers for request in web.requests if request.path == "/a.html"]
    assert [(each["If-None-Match"], each["If-Modified-Since"]) for each in sent] == [
        (None, None),
        ("1", None),
        ("2", "then"),
    ]
    assert agent.article(url) == before


def test_a_page_that_has_gone_is_withdrawn_but_kept_and_may_come_back(agent, web, url):
    before = agent.article(url)
    web.put("/a.html", status=404)
    assert agent.gather(hours=2).withdrawn == 1
    assert agent.article(url).withdrawn_at and agent.article(url).current == before.current
    web.put("/a.html", page("Bridge opens", inside="<p>阅读量：121</p>"))
    agent.gather(hours=6)
    assert agent.article(url) == before


@pytest.mark.parametrize(
    ("body", "status"), [("", 500), (page("Sign in", paragraphs=["Please sign in."]), 200)], ids=["fault", "wall"]
)
def test_a_failed_check_changes_nothing(agent, web, url, body, status):
    before = agent.article(url)
    web.put("/a.html", body, status=status)
    agent.gather(hours=2)
    assert web.hits["/a.html"] == 2 and agent.article(url) == before


def test_an_old_article_is_not_checked(agent, web):
    url = web.put(
        "/old.html", page("Canal shuts", head='<meta property="article:published_time" content="2019-03-05">')
    )
    agent.follow(url)
    agent.gather()
    assert agent.lead(url).due_at is None


def test_a_pruned_article_is_not_gathered_again(agent, web, url):
    agent.db.execute("UPDATE log SET content = NULL WHERE kind = 'article'")
    agent.gather(hours=2)
    assert web.hits["/a.html"] == 1 and not list(log.articles(agent.db))


def test_a_watched_page_is_revised_whenever_its_source_sees_a_change(agent, web):
    url = web.put("/notice.html", page("Opening hours"))
    sources.save(agent.db, Source(kind="page", location=url))
    agent.gather()
    web.put("/notice.html", page("Opening hours", paragraphs=prose("winter")))
    assert agent.gather().revised == 1
    assert agent.text(url).split("\n") == prose("winter") and web.hits["/notice.html"] == 2


def test_a_watched_page_that_turns_into_a_login_is_a_failing_source(agent, web):
    url = web.put("/notice.html", page("Opening hours"))
    sources.save(agent.db, Source(kind="page", location=url))
    agent.gather()
    before = agent.article(url)
    web.put("/notice.html", page("Sign in", paragraphs=["Please sign in."]))
    assert "login" in agent.gather().problems[0].en and agent.article(url) == before


def test_a_pruned_watched_page_crosses_again_only_when_its_words_change(agent, web):
    url = web.put("/notice.html", page("Opening hours", inside="<p>阅读量：1</p>"))
    sources.save(agent.db, Source(kind="page", location=url))
    agent.gather()
    agent.db.execute("UPDATE log SET content = NULL WHERE kind = 'article'")
    web.put("/notice.html", page("Opening hours", inside="<p>阅读量：2</p>"))
    agent.gather()
    assert not agent.urls()
    web.put("/notice.html", page("Opening hours", paragraphs=prose("winter")))
    agent.gather()
    assert agent.urls() == [url]


def test_the_facts_on_a_later_page_cross(agent, web):
    ending = [*prose("Second half"), "请于3月20日前报送。", "河湾市财政局 河湾市教育局", "2026年3月2日"]
    web.put("/n_2.html", page("关于养护的通知", paragraphs=ending))
    address = web.put("/n.html", page("关于养护的通知", inside='<a rel="next" href="/n_2.html">下一页</a>'))
    agent.follow(address)
    agent.gather()
    crossed = agent.article(address)
    assert crossed.issuers == ("河湾市财政局", "河湾市教育局")
    assert [str(one.date) for one in crossed.deadlines] == ["2026-03-20"]
