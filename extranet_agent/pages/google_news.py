"""Asks Google News what a link of 2024 or later points to. The route is private, so it may stop working any day."""

import json
from urllib.parse import urlencode, urljoin

from extranet_agent.fetching.access import DIRECT, Access
from extranet_agent.fetching.fetcher import Fetcher
from extranet_agent.html.parsing import parse_html
from extranet_agent.links.unwrapping import unwrap
from extranet_agent.model.errors import SourceError
from shared.messages import Message
from shared.urls import canonical, host_of, is_web_url, within

_UNRESOLVED = Message(
    "Google News did not say where this link leads, so only the headline was kept.",
    "Google 新闻未给出该链接的目标地址，因此只保留了标题。",
)
_LOCALE = ["X", "X", ["X", "X"], None, None, 1, 1, "US:en", None, 1, None, None, None, None, None, 0, 1]
_CLIENT = [_LOCALE, "X", "X", 1, [1, 1, 1], 1, 1, None, 0, 0, None, 0]


def resolve(url: str, fetcher: Fetcher, access: Access = DIRECT) -> str:
    """The publisher's address. Raises SourceError, or FetchError, which may be worth another try."""
    page = fetcher.request("GET", url, access=access, robots=False, follow=False)
    # Google first redirects to itself to add a locale. A hop elsewhere is the answer, or else a consent page.
    for _ in range(3):
        if "location" not in page.headers:
            break
        onward = urljoin(page.url, page.headers["location"])
        if host_of(onward) != host_of(url):
            return _checked(onward)
        page = fetcher.request("GET", onward, access=access, robots=False, follow=False)
    page.raise_for_status()
    signed = parse_html(page.text).find(".//*[@data-n-a-sg][@data-n-a-ts]")
    if signed is None or not (stamp := signed.get("data-n-a-ts", "")[:20]).isdecimal():
        raise SourceError(_UNRESOLVED)
    identifier = url.partition("?")[0].rpartition("/")[2]
    question = json.dumps(["garturlreq", _CLIENT, identifier, int(stamp), signed.get("data-n-a-sg")])
    reply = fetcher.request(
        "POST",
        urljoin(url, "/_/DotsSplashUi/data/batchexecute"),
        access=access,
        headers={"Content-Type": "application/x-www-form-urlencoded;charset=UTF-8"},
        content=urlencode({"f.req": json.dumps([[["Fbv4je", question]]])}).encode(),
        robots=False,
        follow=False,
    )
    reply.raise_for_status()
    try:
        # The JSON comes after a guard line, and holds more JSON as a string.
        text = reply.body.decode()
        calls, _ = json.JSONDecoder().raw_decode(text, text.index("["))
        return _checked(str(json.loads(calls[0][2])[1]))
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise SourceError(_UNRESOLVED) from error


def _checked(url: str) -> str:
    target = unwrap(url) if is_web_url(url) else ""
    if not target or within(host_of(target), "consent.google.com", "news.google.com", "www.google.com"):
        raise SourceError(_UNRESOLVED)
    return canonical(target)
