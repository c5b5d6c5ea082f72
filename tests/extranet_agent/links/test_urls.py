"""Spelling, wrappers and account links. No test here makes a request."""

import base64
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from extranet_agent.links.account_links import is_account_label, is_account_link
from extranet_agent.links.unwrapping import MAX_WRAPPERS, opacity, unwrap
from extranet_agent.model.privacy import is_private, redact_text
from extranet_agent.pages.source_access import AccountLink, vet_hop
from shared.urls import canonical, is_web_url

TARGET = "https://news.example.com/a%20b/c++?id=7&region=2&copy=3"
ESCAPED = quote(TARGET, safe="")


def safe_link(url):
    return f"https://eur01.safelinks.protection.outlook.com/?url={quote(url, safe='')}&data=1"


def old_google_news(url):
    size = len(url)
    length = bytes([size]) if size < 128 else bytes([size & 0x7F | 0x80, size >> 7])
    identifier = base64.urlsafe_b64encode(b"\x08\x13\x22" + length + url.encode() + b"\xd2\x01\x00").rstrip(b"=")
    return f"https://news.google.com/rss/articles/{identifier.decode()}?oc=5"


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("HTTP://Example.COM:80/a/../b?utm_source=x&id=1&fbclid=2#top", "http://example.com/b?id=1"),
        ("https://user:word@example.com", "https://example.com/"),
        ("https://example.com/专项债?spm=a.b", "https://example.com/%E4%B8%93%E9%A1%B9%E5%80%BA"),
        ("https://example.com/%e4%b8%93%7Ea%2fb", "https://example.com/%E4%B8%93~a%2Fb"),
        ("https://example.com/s?q=%D7%A8&from=2020", "https://example.com/s?q=%D7%A8&from=2020"),
        ("https://example.com/#/news/7", "https://example.com/#/news/7"),
        ("https://示例.example/", "https://xn--fsq092h.example/"),
    ],
)
def test_one_spelling(written, expected):
    assert canonical(written) == expected


@given(st.text(alphabet="ab/%2E5.?&=#!专 \\+", max_size=25))
def test_a_canonical_address_stays_as_it_is(tail):
    once = canonical("https://example.com/" + tail)
    assert canonical(once) == once


@pytest.mark.parametrize(
    "text", ["12345", "javascript:go()", "file:///a", "http://", "https://a.example/" + "a" * 9000]
)
def test_what_is_no_web_address(text):
    assert not is_web_url(text)


@pytest.mark.parametrize(
    "wrapped",
    [
        f"https://www.google.com/url?rct=j&url={ESCAPED}&ct=ga",
        f"https://www.google.com.hk/url?q={ESCAPED.replace('%2B', '+')}",
        f"http://scholar.google.co.uk/scholar_url?url={ESCAPED}&hl=en",
        f"http://www.bing.com/news/apiclick.aspx?tid=1&url={ESCAPED.replace('%3A', '%3a')}",
        f"https://f5bot.com/url?u={ESCAPED}&i=1",
        f"https://x.r.us-east-1.awstrack.me/L0/{ESCAPED}/1/0100/abc",
        f"https://cn01.safelinks.protection.partner.outlook.cn/?url={ESCAPED}",
        "https://urldefense.proofpoint.com/v2/url?u=" + ESCAPED.replace("%2F", "_").replace("%", "-") + "&d=x",
        "https://urldefense.com/v3/__https:/news.example.com/a*20b/c**A?id=7&region=2&copy=3__;JSsr!!token$",
        safe_link(safe_link(f"https://www.google.com/url?url={ESCAPED}")),
        old_google_news(TARGET),
    ],
)
def test_each_wrapper_is_decoded_exactly_once(wrapped):
    assert unwrap(wrapped) == TARGET


def test_an_old_google_news_id_with_a_two_byte_length():
    url = "https://news.example.com/" + "long-" * 40
    assert unwrap(old_google_news(url)) == url


@pytest.mark.parametrize(
    "url",
    [
        f"https://google.com.example.net/url?url={ESCAPED}",
        f"https://notsafelinks.protection.outlook.com/?url={ESCAPED}",
        f"https://news.example.com/share?url={ESCAPED}",
        "https://www.google.com/url?url=javascript%3Ago()",
        "https://urldefense.com/v3/__https://news.example.com/*__;!!token$",
    ],
)
def test_a_look_alike_or_unreadable_wrapper_is_left_alone(url):
    assert unwrap(url) == url


def test_nesting_has_a_limit():
    url = "https://news.example.com/"
    for _ in range(MAX_WRAPPERS + 1):
        url = safe_link(url)
    assert unwrap(url) == safe_link("https://news.example.com/")


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("https://a.us1.list-manage.com/track/click?u=1&id=2", "tracker"),
        ("https://links.example.com/ls/click?upn=abc", "tracker"),
        ("https://url.uk.m.mimecastprotect.com/s/abc", "tracker"),
        ("https://www.baidu.com/link?url=token", "tracker"),
        ("https://weixin.sogou.com/link?url=token", "tracker"),
        (old_google_news("AU_yqLsomething"), "google-news"),
        ("https://news.example.com/link?url=token", ""),
    ],
)
def test_links_that_hide_their_target_are_marked(url, expected):
    assert opacity(unwrap(url)) == expected


@pytest.mark.parametrize(
    "url",
    [
        "https://www.google.com/alerts/remove?s=token",
        f"https://www.google.com/alerts/feedback?ffu={ESCAPED}",
        f"https://scholar.google.com/scholar_share?url={ESCAPED}",
        "https://scholar.google.de/citations?update_op=email_library_add",
        "https://alerts.talkwalker.com/alerts/unsubscribe/abc",
        "https://f5bot.com/disable-all?c=1",
        "https://f5bot.com/url?a=advert",
        "https://a.us1.list-manage.com/profile?u=1",
        "https://letters.example.org/unsubscribe",
        "https://letters.example.org/list/unsubscribe.php?id=7",
        "https://letters.example.org/index.php?action=optout&u=7",
        "https://letters.example.org/confirm/9f3a77c1",
    ],
)
def test_an_account_link_is_refused_bare_wrapped_or_as_a_redirect(url):
    assert is_account_link(url)
    with pytest.raises(AccountLink):
        vet_hop(safe_link(url))


@pytest.mark.parametrize(
    "path", ["tech/how-to-unsubscribe-from-spam", "markets/share-prices?id=1", "verify/20260305/a-claim-checked"]
)
def test_an_article_may_have_such_words_in_its_address(path):
    assert not is_account_link("https://news.example.com/" + path)


def test_account_labels_are_told_from_headlines():
    labels = ["Unsubscribe", "Update your preferences", "View in browser", "点击这里退订", "取消訂閱", "在浏览器中查看"]
    headlines = ["Why nobody can unsubscribe", "Browser wars return", "短信退订难问题调查", "订阅经济的兴起"]
    assert [text for text in labels + headlines if is_account_label(text)] == labels


def test_addresses_that_act_as_passwords_are_known():
    private = [
        "https://www.google.com/alerts/feeds/123/456",
        "https://alerts.talkwalker.com/alerts/rss/ABC",
        "https://example.org/feed?api_key=abc",
        "https://example.org/feed/0f8fad5b-d9cb-469f-a165-70867728950e",
    ]
    public = [
        "https://example.org/feed?cat=3",
        "https://example.org/2026/03/a-long-headline-of-24-words/feed",
        "https://example.org/zwgk/list.jsp?siteCode=1100000088&monkey=1",
    ]
    assert [url for url in private + public if is_private(url)] == private


def test_messages_keep_only_the_host_of_an_address():
    text = "Failed: https://u:p@example.org/feed?token=abc, with hunter2."
    assert redact_text(text, ["hunter2"]) == "Failed: example.org, with ***."


SESSION = "0f3a" * 8


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (f"/view;jsessionid={SESSION}.node1?id=7", "/view?id=7"),
        (f"/(S({SESSION}))/view.aspx?id=7", "/view.aspx?id=7"),
        (f"/view?PHPSESSID={SESSION}&id=7", "/view?id=7"),
        (f"/view?name=a&session_id={SESSION}", "/view?name=a"),
        (f"/viewtopic.php?t=7&sid={SESSION}", "/viewtopic.php?t=7"),
        *((same, same) for same in (f"/view?sid={SESSION}", f"/talk?sessionid={SESSION}", "/bill?id=7&session=108")),
    ],
)
def test_a_session_id_is_no_part_of_an_address(given, expected):
    assert canonical("https://news.example" + given) == "https://news.example" + expected
