"""The one way in which the agent asks the web for something."""

import base64
import threading
import time
from collections.abc import Mapping
from dataclasses import replace
from typing import Self

import httpx
import lxml.html

from extranet_agent.fetching.access import DIRECT, Access
from extranet_agent.fetching.body import read_body
from extranet_agent.fetching.connections import Connections
from extranet_agent.fetching.errors import (
    AddressRefused,
    FetchError,
    Hindered,
    HostBusy,
    StatusError,
    TooLarge,
    UnknownIssuer,
    Unreachable,
)
from extranet_agent.fetching.hops import next_hop
from extranet_agent.fetching.pacing import LocalTimetable, Pacer, Timetable
from extranet_agent.fetching.policy import Target, Vet, names_any, parse_target
from extranet_agent.fetching.renderer import Renderer
from extranet_agent.fetching.response import Response
from extranet_agent.fetching.robots import Robots
from extranet_agent.fetching.tls import issuer_address, reach_a_root
from extranet_agent.settings.fetching import Fetching
from shared.messages import Message

_UNSTATED_PAUSE_SECONDS = 60.0
_MOST_INTERMEDIATES = 3
_CERTIFICATE_BYTES = 64 * 1024


class Fetcher:
    """Synchronous and thread-safe. Every failure is a FetchError."""

    def __init__(
        self, settings: Fetching, *, timetable: Timetable | None = None, stop: threading.Event | None = None
    ) -> None:
        self.settings = settings
        self.stop = stop or threading.Event()
        self.pacer = Pacer(timetable or LocalTimetable(), settings.host_connections, self.stop)
        self._connections = Connections(settings, self.stop)
        self._robots = Robots()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._connections.close()

    def get(
        self,
        url: str,
        *,
        access: Access = DIRECT,
        headers: Mapping[str, str] | None = None,
        etag: str = "",
        last_modified: str = "",
        limit_bytes: int | None = None,
        robots: bool = True,
        vet: Vet | None = None,
    ) -> Response:
        """A 2xx, or a 304 when a validator was given. Any other status raises StatusError."""
        headers = {**(headers or {}), **conditions(etag, last_modified)}
        response = self.request(
            "GET", url, access=access, headers=headers, limit_bytes=limit_bytes, robots=robots, vet=vet
        )
        response.raise_for_status()
        return response

    def request(
        self,
        method: str,
        url: str,
        *,
        access: Access = DIRECT,
        headers: Mapping[str, str] | None = None,
        content: bytes | None = None,
        cookies: httpx.Cookies | None = None,
        limit_bytes: int | None = None,
        robots: bool = True,
        follow: bool = True,
        vet: Vet | None = None,
    ) -> Response:
        """The reply, whatever its status.

        `headers` go to every hop, so credentials belong in `access`. `cookies` is a jar that is read and filled.
        Without `limit_bytes`, text is held to max_page_bytes and anything else to max_file_bytes.
        """
        first = target = parse_target(url)
        jar = httpx.Cookies() if cookies is None else cookies
        seconds_left, moved_to, permanent = self.settings.timeout_seconds, "", True
        for _ in range(self.settings.max_redirects + 1):
            gap_seconds = self.gap_seconds(target, access) if robots else self.settings.host_delay_seconds
            credentials = first.credentials if target.origin == first.origin else None
            request = self._build(
                method, target, credentials, {**(headers or {}), **access.headers_for(target)}, content
            )
            _add_cookies(request, jar)
            with self.pacer.turn(target.host, gap_seconds):
                started = time.monotonic()
                try:
                    response = self._send(request, target, access, jar, seconds_left, limit_bytes)
                except UnknownIssuer:
                    if not self._complete_chain(target, access, seconds_left):
                        raise
                    response = self._send(request, target, access, jar, seconds_left, limit_bytes)
                seconds_left -= time.monotonic() - started
            onward = next_hop(response) if follow else None
            if onward is None:
                return replace(response, moved_to=moved_to)
            target = parse_target(vet(onward.url)) if vet else onward
            permanent = permanent and response.status in (301, 308)
            moved_to = target.url if permanent else moved_to
            if response.status not in (307, 308) and method != "HEAD":
                method, content = "GET", None
        raise FetchError(
            Message(
                f"{first.host} redirects without end. It may need cookies; open the address in a browser to see.",
                f"{first.host} 不断重定向，可能需要 Cookie。请用浏览器打开该地址查看。",
            )
        )

    def gap_seconds(self, target: Target, access: Access = DIRECT) -> float:
        """The gap to keep after asking for `target`. Raises RobotsRefused when it must not be asked for."""
        if not self.settings.obey_robots or names_any(self.settings.robots_exempt_hosts, target.host):
            return self.settings.host_delay_seconds
        crawl_delay = self._robots.check(target, lambda url: self._robots_file(url, access))
        return max(self.settings.host_delay_seconds, crawl_delay)

    def _robots_file(self, url: str, access: Access) -> Response:
        """A site that sets a cookie by script before it shows anything does so for this file too."""
        cookies = httpx.Cookies()
        response = self.request("GET", url, access=access, robots=False)
        if not response.is_challenge:
            return response
        try:
            with Renderer(self) as renderer:
                shown = renderer.render(url, access=access, cookies=cookies, robots=False)
        except (HostBusy, Hindered):
            raise
        except FetchError as error:
            if response.status < 500:
                return response
            raise Unreachable(StatusError(parse_target(url).host, response.status).message + error.message) from error
        plain = self.request("GET", url, access=access, cookies=cookies, robots=False)
        if not plain.is_challenge:
            return plain
        # The cookie opens the site to the browser alone, which wraps a text in a page.
        return replace(shown, body=lxml.html.fromstring(shown.text).text_content().encode())

    def _complete_chain(self, target: Target, access: Access, seconds: float) -> bool:
        """Fetches the certificates that a server leaves out, as browsers do. Whether that mended its chain."""
        proxy = access.proxy or self.settings.proxy
        found: list[bytes] = []
        certificate = self._connections.certificate(target, proxy, seconds)
        while len(found) < _MOST_INTERMEDIATES and (address := issuer_address(certificate)):
            try:
                place = parse_target(address)
                request = self._build("GET", place, None, {}, None)
                reply = self._send(request, place, Access(proxy=proxy), httpx.Cookies(), seconds, _CERTIFICATE_BYTES)
            except Hindered:
                raise
            except FetchError:
                break
            found.append(certificate := reply.body)
            if reach_a_root(found, self.settings.ca_files):
                self._connections.supply(target, b"".join(found))
                return True
        return False

    def _build(
        self,
        method: str,
        target: Target,
        credentials: tuple[str, str] | None,
        headers: Mapping[str, str],
        content: bytes | None,
    ) -> httpx.Request:
        fields = {"user-agent": self.settings.user_agent, "accept": "*/*"}
        if credentials:
            fields["authorization"] = "Basic " + base64.b64encode(":".join(credentials).encode()).decode()
        fields |= {name.lower(): value.strip() for name, value in headers.items()}
        fields["accept-encoding"] = "gzip, deflate"
        try:
            encoded = [(name.title().encode(), value.encode()) for name, value in fields.items()]
            return httpx.Request(method, target.url, headers=encoded, content=content)
        except (httpx.InvalidURL, ValueError) as error:
            raise AddressRefused(
                Message(f"An address on {target.host} is malformed.", f"{target.host} 上的地址格式有误。")
            ) from error

    def _send(
        self,
        request: httpx.Request,
        target: Target,
        access: Access,
        jar: httpx.Cookies,
        seconds: float,
        limit_bytes: int | None,
    ) -> Response:
        with self._connections.exchange(request, target, access.proxy or self.settings.proxy, seconds) as reply:
            if "set-cookie" in reply.headers:
                jar.extract_cookies(reply)
            kind = reply.headers.get("content-type", "").lower()
            is_text = kind.startswith("text/") or kind.partition(";")[0].endswith(("xml", "json"))
            limit_bytes = limit_bytes or (self.settings.max_page_bytes if is_text else self.settings.max_file_bytes)
            try:
                bodiless = request.method == "HEAD" or reply.status_code == 304
                body = read_body(reply, target.host, limit_bytes) if not bodiless else b""
            except TooLarge:
                if reply.status_code < 300:
                    raise
                body = b""
        response = Response(target.url, reply.status_code, reply.headers, body, access.charset)
        if response.status == 429 or (response.status == 503 and response.retry_after_seconds):
            self.pacer.timetable.pause(target.host, response.retry_after_seconds or _UNSTATED_PAUSE_SECONDS)
        return response


def conditions(etag: str, last_modified: str) -> dict[str, str]:
    """The headers of a conditional request."""
    return {name: value for name, value in (("If-None-Match", etag), ("If-Modified-Since", last_modified)) if value}


def _add_cookies(request: httpx.Request, jar: httpx.Cookies) -> None:
    if jar:
        given = request.headers.pop("cookie", None)
        jar.set_cookie_header(request)
        if given:
            request.headers["Cookie"] = "; ".join(filter(None, (given, request.headers.get("cookie"))))
