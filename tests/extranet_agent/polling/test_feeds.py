"""Feeds as servers really send them."""

import gzip
import json
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from extranet_agent.fetching.errors import WrongCharset
from extranet_agent.fetching.response import Response
from extranet_agent.model.clean_leads import tidy
from extranet_agent.model.errors import NotAFeed, SourceError
from extranet_agent.polling.feeds import documents
from extranet_agent.polling.feeds.documents import saved_document, served_document
from extranet_agent.polling.feeds.listing import read_listing
from tests.support.sources import SAMPLES, item, rss, story, urls

SHANGHAI = ZoneInfo("Asia/Shanghai")
TITLE = "示例镕喆公司获准发行绿色债券"
FEED = rss(item(story(1), TITLE))


def read(document, **options):
    data = document.encode() if isinstance(document, str) else document
    return read_listing(saved_document(data), SHANGHAI, **options)


def tidy_urls(document):
    return [lead.url for lead in tidy(read(document).leads)]


def test_a_feeds_other_dates_settle_an_ambiguous_one():
    entries = [item(story(n), extra=f"<pubDate>{day}/05/2026</pubDate>") for n, day in enumerate(("03", "21"))]
    assert [lead.published.month for lead in read(rss(*entries)).leads] == [5, 5]
    assert read(rss(entries[0])).leads[0].published is None


def test_a_new_headline_guid_or_wrapper_does_not_make_a_new_lead():
    wrapped = f"https://www.bing.com/news/apiclick.aspx?tid=9&amp;url={story(1)}"
    feed = rss(item(story(1), "Old", "<guid>old</guid>"), item(story(1) + "?utm_source=rss", "New"), item(wrapped))
    assert tidy_urls(feed) == [story(1)]


@pytest.mark.parametrize("guid", ["<guid>same</guid>", "<guid/>", f"<guid>{story(0)}</guid>"])
def test_items_that_share_a_guid_are_told_apart_by_their_links(guid):
    assert tidy_urls(rss(*(item(story(n), extra=guid) for n in (1, 2, 3)))) == [story(1), story(2), story(3)]


def test_an_entry_without_a_usable_link_is_skipped_and_counted():
    unusable = ["<item><title>None</title></item>", "<item><guid>12345</guid></item>", item("javascript:go()")]
    listing = read(rss(*unusable, item(story(1))), base="https://news.example.com/feed")
    assert urls(listing) == [story(1)]
    assert listing.notes[0].en.endswith(": 3.")


@pytest.mark.parametrize(
    "written",
    [
        "2026/3/5 09:30:00",
        "2026年3月5日 09:30",
        "2026.03.05 09:30",
        "1772674200",
        "星期四, 05 三月 2026 09:30:00 +0800",
        "jeu., 05 Mar 2026 02:30:00 +0100",
        "Thu, 05 Mar 2026 09:30:00 CST",
        "Thu, 05 Mar 2026 09:30:00 GMT+8",
        "Wed, 04 Mar 2026 20:30:00 -0500 (CST)",
        "2026-03-05T01:30:00Z",
    ],
)
def test_dates_are_read_from_their_raw_text_in_the_sources_zone(written):
    [lead] = read(rss(item(story(1), extra=f"<pubDate>{written}</pubDate>"))).leads
    assert lead.published == datetime(2026, 3, 5, 1, 30, tzinfo=UTC)


@pytest.mark.parametrize("extra", ["", "<pubDate>soon</pubDate>"])
def test_an_undated_entry_is_kept_and_given_no_date(extra):
    assert [lead.published for lead in read(rss(item(story(1), extra=extra))).leads] == [None]


def served(data, content_type, charset=""):
    response = Response("http://news.example/feed", 200, httpx.Headers({"content-type": content_type}), data, charset)
    return [lead.title for lead in read_listing(served_document(response), SHANGHAI).leads]


@pytest.mark.parametrize(
    "data",
    [
        FEED.encode(),
        b"\r\n\r\n" + FEED.encode(),
        FEED.encode("utf-8-sig"),
        FEED.encode("utf-16"),
        b"\n\n" + FEED.replace("utf-8", "gb2312").encode("gbk"),
        FEED.replace("公司", "公\x08司&#8;").encode(),
        gzip.compress(FEED.encode()),
    ],
    ids=range(7),
)
def test_charsets_marks_and_forbidden_characters(data):
    assert served(data, "text/html") == [lead.title for lead in read(data).leads] == [TITLE]


@pytest.mark.parametrize("codec", ["gbk", "utf-8"])
def test_a_damaged_character_spares_a_served_feed(codec):
    assert served(FEED.replace("utf-8", codec).encode(codec).replace(b"Example", b"\xff"), "") == [TITLE]


@pytest.mark.parametrize(
    ("codec", "content_type"),
    [("utf-8", "text/xml; charset=ISO-8859-1"), ("gbk", "text/xml; charset=ISO-8859-1"), ("gbk", "")],
)
def test_a_wrong_label_is_named_and_the_sources_charset_mends_it(codec, content_type):
    with pytest.raises(WrongCharset):
        served(FEED.encode(codec), content_type)
    assert served(FEED.encode(codec), content_type, codec) == [TITLE]
    assert [lead.title for lead in read(FEED.encode(codec)).leads] == [TITLE]


@pytest.mark.parametrize("link", ["{}", "<![CDATA[{}]]>"])
def test_bare_ampersands_in_a_link_stay_as_they_are(link):
    url = "https://news.example.com/show?id=1&copy=2&region=3&timestamp=4&section=5"
    assert urls(read(rss(item(link.format(url))))) == [url]


def test_relative_links_count_from_the_feeds_address():
    listing = read(rss(item("7.html"), item("/8.html"), item("//b.example/9")), base="https://a.example/news/feed")
    assert urls(listing) == ["https://a.example/news/7.html", "https://a.example/8.html", "https://b.example/9"]


def test_markup_in_an_entry_is_only_ever_text():
    summary = (
        f'<description><![CDATA[<p>Up <b>5%</b></p><script>go()</script><a href="{story(2)}">more</a>]]></description>'
    )
    [lead] = tidy(read(rss(item(story(1), extra=summary))).leads)
    assert (lead.url, lead.snippet) == (story(1), "Up 5% more")


@pytest.mark.parametrize(
    "document", ["", f'<html><a href="{story(1)}">x</a></html>', f"<rss><chan {story(1)}", '{"error": 1}', "{", "[]"]
)
def test_what_is_no_feed_is_reported_and_never_scanned_for_addresses(document):
    with pytest.raises(NotAFeed):
        read(document)


def test_a_path_as_the_body_is_not_opened():
    with pytest.raises(NotAFeed):
        read(str(SAMPLES / "feeds/rss1-rdf.xml"))


def test_entities_are_neither_expanded_nor_fetched(web):
    doctype = f'<!DOCTYPE rss [<!ENTITY a "xxxx"><!ENTITY b SYSTEM "{web.url("/entity")}">]>'
    [lead] = read(rss(item(story(1), "&a;&b;")).replace("<rss", doctype + "<rss")).leads
    assert "xxxx" not in lead.title
    assert not web.requests


def test_a_gzip_file_has_a_size_limit(monkeypatch):
    monkeypatch.setattr(documents, "MAX_DOCUMENT_BYTES", 10_000)
    with pytest.raises(SourceError, match="unpacks to more"):
        read(gzip.compress(b" " * 1_000_000))


def test_json_feed_with_odd_items():
    items = [{"id": 1, "url": story(1)}, {"external_url": story(2), "title": 7}, {"id": story(3)}, "text", {"url": []}]
    assert urls(read("\ufeff" + json.dumps({"items": items}))) == [story(1), story(2), story(3)]


def test_google_news_headlines_lose_their_publisher_and_stay_unresolved():
    lead = tidy(read((SAMPLES / "feeds/google-news-new-ids.xml").read_bytes()).leads)[0]
    assert (lead.opaque, lead.snippet) == ("google-news", "")
    assert lead.publisher and lead.publisher not in lead.title


@given(st.sampled_from(sorted((SAMPLES / "feeds").iterdir())), st.integers(0, 1500), st.binary(max_size=4))
def test_a_damaged_feed_is_read_or_refused(path, position, noise):
    data = path.read_bytes()
    try:
        listing = read(data[:position] + noise + data[position + 3 :])
    except SourceError as error:
        assert error.message.zh
    else:
        assert all(lead.url.startswith("http") for lead in tidy(listing.leads))


def test_a_feed_cut_anywhere_gives_no_half_address():
    whole = rss(item(story(1234)), item(story(5678)))
    for end in range(whole.index("</item>") + 7, len(whole)):
        listing = read(whole[:end])
        assert listing.cut_short
        assert urls(listing) in ([story(1234)], [story(1234), story(5678)])


@pytest.mark.parametrize(
    ("base", "head"), [("https://news.example/feed", ""), ("", '<link rel="self" href="https://news.example/feed"/>')]
)
def test_relative_bases_build_on_each_other_and_on_the_feeds_own_address(base, head):
    feed = (
        f'<feed xmlns="http://www.w3.org/2005/Atom" xml:base="/site/">{head}<link href="/blog/"/>'
        '<entry xml:base="2026/"><id>1</id><link xml:base="03/" href="a.html"/></entry>'
        '<entry><id>2</id><link href="b.html"/></entry><entry><id>3</id></entry></feed>'
    )
    links = [lead.url for lead in read_listing(feed, UTC, base).leads]
    assert links == ["https://news.example/site/2026/03/a.html", "https://news.example/site/b.html"]
