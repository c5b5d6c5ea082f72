import gzip
import threading
import time
import tracemalloc
import zlib
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from extranet_agent.fetching import errors, network
from extranet_agent.fetching.access import Access
from tests.support.web import Web


def redirect(web, path, target, status=302):
    return web.put(path, status=status, headers={"Location": target})


@pytest.mark.parametrize(
    ("status", "is_remembered"), [(301, True), (302, False), (303, False), (307, False), (308, True)]
)
def test_every_redirect_is_followed_and_only_a_permanent_one_remembered(web, fetcher, status, is_remembered):
    target = web.put("/new", "here")
    response = fetcher().get(redirect(web, "/old", "/new", status))
    assert (response.body, response.url, response.moved_to) == (b"here", target, target if is_remembered else "")


def test_a_redirect_loop_ends(web, fetcher):
    with pytest.raises(errors.FetchError, match="redirects without end"):
        fetcher(max_redirects=3).get(redirect(web, "/a", "/a"))
    assert web.hits["/a"] == 4


def test_a_redirect_in_raw_gbk_is_sent_back_in_the_same_bytes(web, fetcher):
    web.put("/%D0%C2%CE%C5", "found")
    assert fetcher().get(redirect(web, "/a", "/新闻".encode("gbk").decode("latin-1"))).body == b"found"


@pytest.mark.parametrize(
    ("body", "headers", "is_followed"),
    [
        ("", {"Refresh": "0; url=/new"}, True),
        ('<meta http-equiv="Refresh" content="0;URL=\'/new\'">', {}, True),
        ('<script>window.location.href = "/new";</script>', {}, True),
        ('<!--[if IE]><meta http-equiv="refresh" content="0;url=/new"><![endif]--><p>Story</p>', {}, False),
        ('<noscript><meta http-equiv="refresh" content="0;url=/new"></noscript><p>Story</p>', {}, False),
        ('<meta http-equiv="refresh" content="300"><p>Story</p>', {}, False),
    ],
    ids=["header", "meta", "script", "in a comment", "in noscript", "reload"],
)
def test_a_refresh_is_a_hop_only_when_a_browser_would_take_it(web, fetcher, body, headers, is_followed):
    web.put("/new", "here")
    assert (fetcher().get(web.put("/old", body, headers=headers)).body == b"here") == is_followed


def test_a_private_address_is_refused_before_anything_is_sent(web, fetcher):
    with pytest.raises(errors.AddressRefused, match="allow_hosts"):
        fetcher(allow_hosts=[]).get(web.put("/a", "private"))
    assert not web.requests


@pytest.mark.parametrize("header", ["Location", "Refresh"])
def test_the_address_rule_holds_at_every_hop(web, fetcher, header):
    with Web() as private:
        target = private.put("/a", "private")
        status, value = (302, target) if header == "Location" else (200, f"0;url={target}")
        with pytest.raises(errors.AddressRefused):
            fetcher().get(web.put("/hop", status=status, headers={header: value}))
        assert not private.requests


def test_a_name_is_judged_by_the_address_that_it_resolves_to(web, fetcher, monkeypatch):
    monkeypatch.setattr(network, "resolve", lambda host, seconds: ["127.0.0.1"])
    web.put("/a", "private")
    with pytest.raises(errors.AddressRefused):
        fetcher(allow_hosts=[]).get(f"http://news.example:{web.port}/a")
    assert not web.requests
    assert fetcher(allow_hosts=["news.example"]).get(f"http://news.example:{web.port}/a").body == b"private"


def test_a_redirect_to_a_file_is_refused(web, fetcher, tmp_path):
    (tmp_path / "note.txt").write_text("private")
    with pytest.raises(errors.AddressRefused):
        fetcher().get(redirect(web, "/a", (tmp_path / "note.txt").as_uri()))


def test_a_sources_cookies_do_not_follow_a_redirect_elsewhere(web, fetcher):
    with Web() as other:
        url = redirect(web, "/a", other.put("/b", "here"))
        fetcher(allow_hosts=["127.0.0.1"]).get(url, access=Access(site=url, headers={"Cookie": "id=7"}))
        assert web.requests[-1].headers["Cookie"] == "id=7"
        assert not any(request.headers["Cookie"] for request in other.requests)


def test_a_cookie_set_by_a_redirect_is_returned(web, fetcher):
    web.route("/b", lambda request: request.reply(request.headers["Cookie"]))
    url = web.put("/a", status=302, headers={"Location": "/b", "Set-Cookie": "seen=1"})
    assert fetcher().get(url).body == b"seen=1"


def test_validators_and_the_user_agent_are_sent(web, fetcher):
    url = web.put("/a", status=304)
    assert fetcher(user_agent="Office/2").get(url, etag='"7"', last_modified="yesterday").not_modified
    sent = web.requests[-1].headers
    assert (sent["If-None-Match"], sent["If-Modified-Since"], sent["User-Agent"]) == ('"7"', "yesterday", "Office/2")


def endless(chunk, pause=0.0, head=b"HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n"):
    def answer(request):
        request.wfile.write(head)
        while True:
            request.wfile.write(chunk)
            time.sleep(pause)

    return answer


@pytest.mark.parametrize(
    "answer",
    [endless(b"x", 0.05), endless(b"x", 0.05, b"HTTP/1.0 200 OK\r\nSlow: "), lambda request: request.rfile.read(1)],
    ids=["dripping body", "dripping head", "silence"],
)
def test_one_deadline_covers_the_whole_request(web, fetcher, answer):
    with pytest.raises(errors.TimedOut):
        fetcher(timeout_seconds=0.4, obey_robots=False).get(web.route("/slow", answer))


def test_a_host_that_keeps_hanging_is_left_alone(web, fetcher):
    hanging, url = (
        fetcher(timeout_seconds=0.1, obey_robots=False),
        web.route("/a", lambda request: request.rfile.read(1)),
    )
    for _ in range(4):
        with pytest.raises(errors.TimedOut):
            hanging.get(url)
    with pytest.raises(errors.HostBusy):
        hanging.get(url)


def test_a_stop_ends_a_waiting_request(web, fetcher):
    stopping = fetcher(obey_robots=False)
    with pytest.raises(errors.Stopped):
        stopping.get(web.route("/a", lambda request: (stopping.stop.set(), request.rfile.read(1))))


def test_a_huge_reply_and_a_gzip_bomb_are_dropped_at_the_cap(web, fetcher):
    packer = zlib.compressobj(wbits=31)
    bomb = b"".join(packer.compress(bytes(1 << 20)) for _ in range(64)) + packer.flush()
    urls = [
        web.route("/endless", endless(bytes(65_536))),
        web.put("/declared", headers={"Content-Length": 5 * 10**9}),
        web.put("/bomb", bomb, headers={"Content-Encoding": "gzip"}),
        web.put("/twice", gzip.compress(bomb), headers={"Content-Encoding": "gzip, gzip"}),
    ]
    capped = fetcher(max_page_bytes=1_000_000)
    capped.get(web.put("/small", "fine"))
    tracemalloc.start()
    try:
        for url in urls:
            with pytest.raises(errors.TooLarge, match="max_page_bytes"):
                capped.get(url)
        assert tracemalloc.get_traced_memory()[1] < 16_000_000
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("encoding", "data"),
    [
        ("gzip", gzip.compress(b"ab") + gzip.compress(b"cd")),
        ("deflate", zlib.compress(b"abcd")),
        ("deflate", zlib.compress(b"abcd", wbits=-15)),
        ("utf-8", b"abcd"),
    ],
    ids=["two members", "zlib", "bare deflate", "a charset"],
)
def test_compression_is_read_as_servers_send_it(web, fetcher, encoding, data):
    assert fetcher().get(web.put("/a", data, headers={"Content-Encoding": encoding})).body == b"abcd"


@pytest.mark.parametrize("headers", [{"Content-Encoding": "gzip"}, {"Content-Length": 999}])
def test_a_reply_cut_short_is_not_taken_for_whole(web, fetcher, headers):
    with pytest.raises(errors.Unreachable):
        fetcher().get(web.put("/a", gzip.compress(bytes(range(256)))[:-30], headers=headers))


def test_robots_txt_is_read_once_with_its_wildcards(web, fetcher):
    web.put(
        "/robots.txt", "\ufeffUser-agent: *\r\nDisallow: /*.pdf$\r\nDisallow: /in/\r\nAllow: /in/open", "text/plain"
    )
    polite = fetcher()
    assert polite.get(web.put("/in/open", "yes")).body == b"yes"
    for url in (web.put("/a/b.pdf"), redirect(web, "/hop", web.put("/in/closed"))):
        with pytest.raises(errors.RobotsRefused):
            polite.get(url)
    assert (web.hits["/robots.txt"], web.hits["/a/b.pdf"], web.hits["/in/closed"]) == (1, 0, 0)
    assert fetcher(robots_exempt_hosts=["127.0.0.1"]).get(web.url("/in/closed")).status == 200


def test_a_failing_robots_txt_puts_the_site_off(web, fetcher):
    web.put("/robots.txt", status=500)
    with pytest.raises(errors.Unreachable) as caught:
        fetcher().get(web.put("/a"))
    assert not caught.value.lasting and not web.hits["/a"]


@pytest.mark.parametrize("by_robots", [False, True])
def test_requests_to_one_host_keep_their_distance(web, fetcher, by_robots):
    web.put("/robots.txt", f"User-agent: *\nCrawl-delay: {0.1 * by_robots}", "text/plain")
    paced, began = fetcher(host_delay_seconds=0.1 * (not by_robots)), time.monotonic()
    with ThreadPoolExecutor(6) as threads:
        list(threads.map(paced.get, [web.put("/a")] * 6))
    assert time.monotonic() - began >= 0.5


def test_few_requests_to_one_host_are_under_way_at_once(web, fetcher):
    pair, open_now, peaks = threading.Barrier(2), [], []

    def answer(request):
        open_now.append(1)
        pair.wait(30)
        peaks.append(len(open_now))
        open_now.pop()
        request.reply("done")

    with ThreadPoolExecutor(8) as threads:
        list(threads.map(fetcher(host_connections=2).get, [web.route("/a", answer)] * 8))
    assert max(peaks) == 2


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_pauses_the_whole_host(web, fetcher, as_date):
    value = format_datetime(datetime.now(UTC) + timedelta(hours=1), usegmt=True) if as_date else "3600"
    polite = fetcher()
    with pytest.raises(errors.StatusError):
        polite.get(web.put("/a", status=429, headers={"Retry-After": value}))
    with pytest.raises(errors.HostBusy) as caught:
        polite.get(web.put("/b"))
    assert 3500 < caught.value.seconds <= 3600 and not web.hits["/b"]


def test_a_proxy_carries_the_request_and_the_address_rule_still_holds(web, fetcher):
    with Web() as proxy, Web() as private:
        proxy.routes[web.url("/a")] = lambda request: request.reply(request.headers["Proxy-Authorization"])
        proxied = fetcher(proxy=f"http://clerk:word@127.0.0.1:{proxy.port}", obey_robots=False)
        assert proxied.get(web.url("/a")).body == b"Basic Y2xlcms6d29yZA=="
        with pytest.raises(errors.AddressRefused):
            proxied.get(private.url("/a"))
        assert len(proxy.requests) == 1 and not web.requests
