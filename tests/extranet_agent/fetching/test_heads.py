"""Replies that a browser reads and a strict parser would not."""

import time

import pytest

from extranet_agent.fetching.errors import Unreachable

BODY = b"a: b\r\n\r\nnot a head"
LENGTH = b"Content-Length: %d\r\n" % len(BODY)
CHUNKS = b"%x\r\n%s\r\n0\r\n\r\n" % (len(BODY), BODY)
REPLIES = {
    "space before the colon": b"HTTP/1.1 200 OK\r\nX-Frame-Options : SAMEORIGIN\r\n%s\r\n%s" % (LENGTH, BODY),
    "no colon": b"HTTP/1.1 200 OK\r\nnosniff\r\n%s\r\n%s" % (LENGTH, BODY),
    "a Chinese name": "HTTP/1.1 200 成功\r\n服务器: 甲\r\n".encode("gbk") + LENGTH + b"\r\n" + BODY,
    "a control in a value": b"HTTP/1.1 200 OK\r\nServer: a\x00b\rc\r\n%s\r\n%s" % (LENGTH, BODY),
    "blank lines first": b"\r\n\r\nhttp/1.1  200\nServer: a\n b\n%s\n%s" % (LENGTH, BODY),
    "identity": b"HTTP/1.1 200 OK\r\nTransfer-Encoding: identity\r\n%s\r\n%s" % (LENGTH, BODY),
    "chunked twice": b"HTTP/1.1 200 OK\r\n" + b"Transfer-Encoding: chunked\r\n" * 2 + b"\r\n" + CHUNKS,
    "hints first": b"HTTP/1.1 103 Hints\r\nLink : a\r\n\r\nHTTP/1.1 200 OK\r\nA : b\r\n%s\r\n%s" % (LENGTH, BODY),
}


@pytest.mark.parametrize("piece", [7, 1000])
@pytest.mark.parametrize("reply", REPLIES.values(), ids=REPLIES)
def test_a_malformed_line_costs_only_itself(web, fetcher, reply, piece):
    def answer(request):
        for start in range(0, len(reply), piece):
            request.wfile.write(reply[start : start + piece])
            time.sleep(0.001)

    assert fetcher().get(web.route("/a", answer), robots=False).body == BODY


def test_the_field_with_the_stray_space_is_kept(web, fetcher):
    url = web.route("/a", lambda request: request.wfile.write(b'HTTP/1.0 200 OK\r\nETag : "7"\r\n\r\n'))
    assert fetcher().get(url, robots=False).etag == '"7"'


def test_a_head_without_end_is_refused(web, fetcher):
    url = web.route("/a", lambda request: request.wfile.write(b"HTTP/1.1 200 OK\r\n" + b"A: b\r\n" * 100_000))
    with pytest.raises(Unreachable, match="broken"):
        fetcher().get(url, robots=False)
