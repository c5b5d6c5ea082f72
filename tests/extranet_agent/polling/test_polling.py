"""Feeds, sitemaps, pages and detection, over loopback HTTP."""

import gzip
from datetime import UTC, date, datetime, timedelta

import pytest

from extranet_agent.fetching.errors import AddressRefused, StatusError
from extranet_agent.model.errors import NotAFeed
from extranet_agent.model.source import Source
from extranet_agent.model.terms import refusal
from extranet_agent.polling.feeds import sitemap
from extranet_agent.store import sources as stored
from shared.messages import Message
from tests.support.sources import item, rss, story, urls
from tests.support.web import Web

NOW = datetime(2026, 3, 5, 12, tzinfo=UTC)
FEED = rss(item(story(1)))
MODIFIED = "Thu, 05 Mar 2026 09:30:00 GMT"
PROSE = (
    "<p>" + "The harbour board raised its fees on Thursday, and shippers said that they would appeal. " * 12 + "</p>"
)


def notice_list(head=""):
    rows = "".join(
        f'<li><a href="/notices/{n}.html">关于开展第{n}批专项检查工作的通知</a> 2026-03-0{n}</li>' for n in range(1, 7)
    )
    return f"<html><head><title>通知公告</title>{head}</head><body><ul>{rows}</ul></body></html>"


def declared(path):
    return f'<link rel="alternate" type="application/rss+xml" href="{path}">'


def sitemap_of(*locations, index=False):
    root, entry = ("sitemapindex", "sitemap") if index else ("urlset", "url")
    entries = "".join(f"<{entry}><loc>{location}</loc></{entry}>" for location in locations)
    return f'<{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{root}>'


def test_adding_and_first_polling_a_feed_is_one_request(desk, web):
    source = desk.add(web.put("/feed", FEED))
    assert urls(desk.poll(source)) == [story(1)]
    assert len(web.requests) == 1
    assert (desk.get(source).kind, desk.get(source).name) == ("feed", "Example News")


def test_validators_are_stored_from_every_200_each_by_itself(desk, web):
    source = desk.add(web.url("/feed"))
    for etag in ('"a"', '"b"'):
        web.put("/feed", FEED, headers={"ETag": etag, "Last-Modified": MODIFIED})
        desk.poll(source, NOW)
    web.put("/feed", status=304)
    assert urls(desk.poll(source, NOW)) == []
    assert [request.headers["If-None-Match"] for request in web.requests] == [None, '"a"', '"b"']
    assert web.requests[-1].headers["If-Modified-Since"] == MODIFIED
    web.put("/feed", FEED)
    desk.poll(source, NOW + timedelta(days=2))
    assert web.requests[-1].headers["If-None-Match"] is None


def test_a_feed_that_was_cut_short_is_asked_for_in_full(desk, web):
    source = desk.add(web.put("/feed", FEED.removesuffix("</rss>"), headers={"ETag": '"a"'}))
    assert "ends early" in desk.poll(source).notes[0].en
    desk.poll(source)
    assert web.requests[-1].headers["If-None-Match"] is None


@pytest.mark.parametrize(("status", "asked"), [(301, 1), (308, 1), (302, 2), (303, 2), (307, 2)])
def test_every_redirect_is_followed_and_only_a_permanent_one_remembered(desk, web, status, asked):
    web.put("/new/feed", rss(item("7.html")))
    source = desk.add(web.put("/old", status=status, headers={"Location": "/new/feed"}))
    assert urls(desk.poll(source)) == urls(desk.poll(source)) == [web.url("/new/7.html")]
    assert web.hits["/old"] == asked


def test_a_page_in_place_of_the_feed_says_so_and_a_user_agent_header_cures_it(desk, web):
    url = web.route("/feed", lambda asked: asked.reply(FEED if asked.headers["User-Agent"] == "Reader" else "<html>"))
    source = desk.add(url, kind="feed")
    with pytest.raises(NotAFeed, match=r"not a feed.*user_agent"):
        desk.poll(source)
    desk.edit(source, headers={"User-Agent": "Reader"})
    assert urls(desk.poll(source)) == [story(1)]


def test_a_date_in_the_future_is_kept_and_hides_no_later_entry(desk, web):
    source = desk.add(web.put("/feed", rss(item(story(1), extra="<pubDate>2036-01-01</pubDate>"))))
    assert desk.poll(source).leads[0].published.year == 2036
    web.put("/feed", rss(item(story(2), extra="<pubDate>2026-01-01</pubDate>")))
    assert urls(desk.poll(source)) == [story(2)]


def test_the_sources_zone_reads_its_dates(desk, web):
    source = desk.add(web.put("/feed", rss(item(story(1), extra="<pubDate>2026/3/5 20:00</pubDate>"))), zone="+08:00")
    assert desk.poll(source).leads[0].published == NOW


def test_cookies_and_passwords_reach_the_site_and_no_other(desk, web):
    with Web() as other:
        web.put("/feed", status=302, headers={"Location": other.put("/feed", FEED)})
        source = desk.add(web.url("/feed").replace("//", "//clerk:open%20sesame@"), cookies="session=abc123")
        assert urls(desk.poll(source)) == [story(1)]
    sent = [(site.requests[0].headers["Cookie"], site.requests[0].headers["Authorization"]) for site in (web, other)]
    assert sent == [("session=abc123", "Basic Y2xlcms6b3BlbiBzZXNhbWU="), (None, None)]
    assert not any(word in desk.database_text() for word in ("abc123", "sesame", "Y2xlcms6"))


def test_a_source_goes_through_its_own_proxy(desk, web):
    with Web() as proxy:
        proxy.put(web.url("/feed"), FEED)
        source = desk.add(web.url("/feed"), proxy=proxy.origin.replace("//", "//clerk:gate-word@"))
        assert urls(desk.poll(source)) == [story(1)]
    assert proxy.requests[0].headers["Proxy-Authorization"]
    assert not web.requests
    assert "gate-word" not in desk.database_text()


def test_a_source_is_under_the_address_policy(desk, web):
    desk.home.write_settings("fetching", {"allow_hosts": []})
    with pytest.raises(AddressRefused, match="allow_hosts"):
        desk.poll(desk.add(web.put("/feed", FEED)))
    assert not web.requests


def test_a_private_feeds_token_is_in_no_name_error_or_health_record(desk, web):
    token = "k3y0123456789abcdef0123456789"
    source = desk.add(web.put(f"/feed?token={token}", rss(title=f"Feed for {token}")))
    desk.poll(source)
    web.put(f"/feed?token={token}", status=403)
    with pytest.raises(StatusError) as failure:
        desk.poll(source)
    stored.record_failure(desk.db, source.id, NOW, failure.value.message)
    assert token not in stored.health(desk.db, desk.get(source), NOW).model_dump_json()
    assert token not in str([tuple(row) for row in desk.db.execute("SELECT * FROM audit")])


def test_a_sitemap_index_is_walked_and_one_bad_child_costs_only_itself(desk, web):
    packed = web.put("/a.xml.gz", gzip.compress(sitemap_of(story(1)).encode()), "application/gzip")
    children = [web.url("/gone.xml"), packed, web.put("/b.txt", story(2), "text/plain"), web.url("/sitemap.xml")]
    source = desk.add(web.put("/sitemap.xml", sitemap_of(*children, index=True), "text/xml"))
    found = desk.poll(source)
    assert urls(found) == [story(1), story(2)]
    assert (desk.get(source).kind, len(found.problems), web.hits["/sitemap.xml"]) == ("sitemap", 1, 1)


def test_a_large_index_is_covered_over_several_polls(desk, web, monkeypatch):
    monkeypatch.setattr(sitemap, "MAX_SITEMAPS_A_POLL", 3)
    children = [web.put(f"/{number}.xml", sitemap_of(story(number))) for number in range(4)]
    source = desk.add(web.put("/sitemap.xml", sitemap_of(*children, index=True)))
    assert urls(desk.poll(source)) + urls(desk.poll(source)) == [story(number) for number in range(4)]


@pytest.mark.parametrize(
    ("head", "path"), [(declared("/comments/feed") + declared("news.rss"), "/news.rss"), ("", "/feed")]
)
def test_a_sites_feed_is_discovered_from_its_front_page(desk, web, head, path):
    web.put("/comments/feed", rss(item(story(2))))
    web.put(path, FEED)
    source = desk.add(web.put("/", notice_list(head)))
    assert urls(desk.poll(source)) == [story(1)]
    assert (desk.get(source).location, web.hits[path]) == (web.url(path), 1)
    assert stored.at_location(desk.db, web.url("/")) == [desk.get(source)]


def test_a_section_takes_its_own_feed_and_never_the_whole_sites(desk, web):
    web.put("/feed", FEED)
    web.put("/notices/feed", rss(item(story(2))))
    with_own = desk.add(web.put("/notices/", notice_list(declared("/feed") + declared("/notices/feed"))))
    without = desk.add(web.put("/tenders/", notice_list(declared("/feed"))))
    assert urls(desk.poll(with_own)) == [story(2)]
    assert urls(desk.poll(without))[0] == web.url("/notices/1.html")
    assert desk.get(without).kind == "list"


def test_one_article_becomes_a_page_that_is_given_again_only_when_it_changes(desk, web):
    page = f"<html><head><title>Fees rise</title>{declared('/feed')}</head><body><h1>Fees rise</h1>{PROSE}"
    source = desk.add(web.put("/2026/fees.html", page))
    assert [lead.page for lead in desk.poll(source).leads] == [page.encode()]
    assert (desk.get(source).kind, desk.get(source).name, urls(desk.poll(source))) == ("page", "Fees rise", [])
    web.put("/2026/fees.html", page + "<p>Corrected.</p>")
    assert urls(desk.poll(source)) == [source.location]


def test_an_address_that_is_down_keeps_its_kind_open(desk, web):
    source = desk.add(web.put("/feed", status=500))
    with pytest.raises(StatusError):
        desk.poll(source)
    web.put("/feed", FEED)
    assert urls(desk.poll(source)) == [story(1)]


def test_excluded_and_old_leads_are_dropped_with_their_reason(desk, web):
    feed = rss(item(story(1), "招聘啟事"), item(story(2), extra="<pubDate>2025-01-01</pubDate>"), item(story(3)))
    source = desk.add(web.put("/feed", feed), none_terms=["启事"], max_age_days=30, any_terms=["only in the page"])
    found = desk.poll(source, NOW)
    assert urls(found) == [story(3)]
    assert [reason.zh for _, reason in found.dropped] == ["含有排除词“启事”。", "已超过该信息源 30 天的时限。"]


@pytest.mark.parametrize(
    ("terms", "text", "wanted"),
    [
        ({"any_terms": ["AI", "专项债"]}, "发行專項債券", True),
        ({"any_terms": ["AI"]}, "he said so", False),
        ({"any_terms": ["AI"]}, "发展ＡＩ产业", True),
        ({"any_terms": ["tariff*"]}, "New Tariffs", True),
        ({"any_terms": ["C++"]}, "C is old", False),
        ({"all_terms": ["port fees", "April"]}, "Port\nfees rise in April", True),
        ({"all_terms": ["port fees", "April"]}, "Port fees rise", False),
        ({"any_terms": ["port"], "none_terms": ["wine"]}, "port wine", False),
    ],
)
def test_terms(terms, text, wanted):
    assert (refusal(Source(location="x", **terms), "", text, None, NOW) is None) == wanted


def test_the_last_day_ends_in_the_sources_own_zone():
    source = Source(location="x", ends=date(2026, 3, 5), zone="Asia/Shanghai")
    assert [source.is_active(NOW + timedelta(hours=hours)) for hours in (3, 4)] == [True, False]


def test_health_tells_a_quiet_source_from_a_broken_one(desk):
    source, later = desk.add("https://news.example.com/feed"), NOW + timedelta(days=8)
    states = [stored.health(desk.db, source, NOW).state]
    stored.record_success(desk.db, source.id, NOW, new_leads=1)
    states += [stored.health(desk.db, source, moment).state for moment in (NOW, later)]
    stored.record_failure(desk.db, source.id, later, Message("Down.", "故障。"))
    assert [*states, stored.health(desk.db, source, later).state] == ["new", "healthy", "quiet", "failing"]
    desk.edit(source, cookies="session=new")
    assert stored.state(desk.db, source.id).last_poll is None


@pytest.mark.parametrize("kind", ["auto", "feed"])
def test_a_feeds_title_replaces_the_host_but_never_the_operators_name(desk, web, kind):
    unnamed = desk.add(web.put("/a.xml", rss(title="Harbour News")), kind=kind)
    named = desk.add(web.put("/b.xml", rss(title="Harbour News")), kind=kind, name="Ours")
    assert unnamed.name == "127.0.0.1"
    desk.poll(unnamed)
    desk.poll(named)
    assert (desk.get(unnamed).name, desk.get(named).name) == ("Harbour News", "Ours")
