"""Keywords and Google News ids, with providers on loopback."""

import json
from urllib.parse import parse_qs, quote

import pytest

from extranet_agent.fetching.fetcher import Fetcher
from extranet_agent.gathering.run import gather
from extranet_agent.model.errors import SourceError
from extranet_agent.pages import google_news
from extranet_agent.polling.providers import available
from extranet_agent.settings.fetching import Fetching
from extranet_agent.settings.sources import Sources
from extranet_agent.store import log
from tests.support.sources import item, rss, story, urls

QUERY = '"专项债" R&D #1'


@pytest.fixture
def providers(desk, web):
    """Three that answer, of which the operator has chosen two."""
    for number, path in enumerate(("/own", "/search", "/unchosen"), 1):
        web.put(path, rss(item(story(number))), headers={"ETag": f'"{number}"'})
    templates = {"own": web.url("/own?word={query_gbk}"), "unchosen": web.url("/unchosen?q={query}")}
    chosen = {"providers": ["own", "searxng"], "provider_templates": templates, "searxng_url": web.url("/")}
    desk.home.write_settings("sources", chosen)


def test_each_chosen_provider_is_asked_and_each_lead_keeps_the_query(desk, web, providers):
    source = desk.add(QUERY, kind="keyword")
    assert [(lead.url, lead.query) for lead in desk.poll(source).leads] == [(story(1), QUERY), (story(2), QUERY)]
    own, searxng = (request.path.partition("?")[2] for request in web.requests)
    assert parse_qs(own, encoding="gbk") == {"word": [QUERY]}
    assert parse_qs(searxng) == {"q": [QUERY], "categories": ["news"], "format": ["rss"]}
    desk.poll(source)
    assert [request.headers["If-None-Match"] for request in web.requests[2:]] == ['"1"', '"2"']


def test_the_query_crosses_with_the_article_that_it_found(desk, web):
    page = web.put("/1.html", "<title>专项债发行</title><h1>专项债发行</h1><p>" + "示例市今天发行了首批专项债。" * 40)
    template = web.put("/q", rss(item(page))) + "?q={query}"
    desk.home.write_settings("sources", {"providers": ["own"], "provider_templates": {"own": template}})
    desk.add("专项债", kind="keyword", category="财经")
    gather(desk.home, desk.db)
    [article] = log.articles(desk.db)
    assert [(found.query, found.category) for found in article.findings] == [("专项债", "财经")]


def test_a_source_narrows_the_choice_of_providers_but_cannot_widen_it(desk, providers):
    assert urls(desk.poll(desk.add(QUERY, kind="keyword", providers=["searxng", "unchosen"]))) == [story(2)]


def test_one_failing_provider_stops_no_other(desk, web, providers):
    source = desk.add(QUERY, kind="keyword")
    web.put("/own", "<html>Are you a robot?</html>")
    found = desk.poll(source)
    assert urls(found) == [story(2)]
    assert found.problems[0].en.startswith("own: It answered with something other than results")
    web.put("/search", status=500)
    with pytest.raises(SourceError, match=r"own:.*searxng:"):
        desk.poll(source)


def test_a_provider_that_redirects_to_its_home_page_is_failing(desk, web, providers):
    source = desk.add(QUERY, kind="keyword", providers=["own"])
    desk.poll(source)
    web.put("/own", status=302, headers={"Location": web.put("/", "<html><title>Search</title></html>")})
    for _ in range(2):
        with pytest.raises(SourceError, match="such as its home page"):
            desk.poll(source)


def test_no_keyword_leaves_until_the_operator_chooses_a_provider(desk):
    with pytest.raises(SourceError, match="No search provider"):
        desk.poll(desk.add(QUERY, kind="keyword"))


def test_the_ready_providers_ask_in_the_querys_language():
    ready = available(Sources())
    assert ready["google-news"].address("债").endswith(f"?q={quote('债')}&hl=zh-CN&gl=CN&ceid=CN:zh-Hans")
    assert ready["google-news"].address("a b").endswith("?q=a%20b&hl=en-US&gl=US&ceid=US:en")
    assert ready["bing-news"].address("债").endswith("&mkt=en-HK")


def test_choosing_a_provider_shows_its_terms_and_asks(desk, gapferry, web):
    source = ("agent", "--home", desk.home.path, "source")
    assert "non-commercial" in gapferry(*source, "provider", "enable", "google-news", exits=1).stderr
    assert "{query}" in gapferry(*source, "provider", "enable", "own", "--url", web.url("/q"), "--yes", exits=1).stderr
    assert desk.home.settings(Sources).providers == ()
    web.put("/q", rss(item(story(1))))
    gapferry(*source, "provider", "enable", "own", "--url", web.url("/q?for={query}"), "--yes")
    [row] = gapferry(*source, "test", "专项债", "--kind", "keyword", "--json").rows
    assert (row["url"], row["query"]) == (story(1), "专项债")
    gapferry(*source, "provider", "disable", "own")
    rows = gapferry(*source, "provider", "list", "--json").rows
    assert [(row["name"], row["enabled"]) for row in rows][-1] == ("own", False)


def resolve(desk, url):
    with Fetcher(desk.home.settings(Fetching)) as fetcher:
        return google_news.resolve(url, fetcher)


def answer_with(web, reply):
    web.put("/_/DotsSplashUi/data/batchexecute", reply, "application/json")
    return web.put(
        "/rss/articles/CBMiAU?oc=5", '<c-wiz><div data-n-a-sg="signed" data-n-a-ts="1772674200"></div></c-wiz>'
    )


def calls(target):
    return ")]}'\n\n" + json.dumps([["wrb.fr", "Fbv4je", json.dumps(["garturlres", target, 1])]])


def test_a_new_google_news_id_is_resolved_by_its_signature(desk, web):
    assert resolve(desk, answer_with(web, calls(story(1) + "?utm_source=google"))) == story(1)
    [[[_, question]]] = json.loads(parse_qs(web.requests[-1].body.decode())["f.req"][0])
    assert json.loads(question)[-3:] == ["CBMiAU", 1772674200, "signed"]


@pytest.mark.parametrize("reply", ["", ")]}'\n[[]]", calls(None), calls("https://consent.google.com/m?continue=1")])
def test_an_odd_answer_or_the_consent_page_leaves_the_link_unresolved(desk, web, reply):
    with pytest.raises(SourceError, match="only the headline"):
        resolve(desk, answer_with(web, reply))
