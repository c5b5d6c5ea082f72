"""Pages as Chromium leaves them, for sites that are empty without their scripts."""

import asyncio
import contextlib
import threading
import time
from typing import TYPE_CHECKING, Any, Protocol, Self

import httpx

from extranet_agent.fetching.access import DIRECT, Access
from extranet_agent.fetching.chromium import Chromium, find_chromium
from extranet_agent.fetching.errors import AddressRefused, BrowserUnavailable, FetchError, TimedOut, TooLarge
from extranet_agent.fetching.guard import REFUSAL_HEADER, Guard
from extranet_agent.fetching.pacing import Pacer
from extranet_agent.fetching.policy import Target, Vet, parse_target, private_address_refusal
from extranet_agent.fetching.response import Response
from extranet_agent.settings.fetching import Fetching
from shared.messages import Message

if TYPE_CHECKING:
    from playwright import async_api

_TABS = 2
_SETTLE_SECONDS = 15.0
_QUIET_SECONDS = 0.6
_UNNEEDED = ("Image", "Media", "Font")


class Politeness(Protocol):
    """What the browser shares with the `Fetcher`."""

    settings: Fetching
    pacer: Pacer

    def gap_seconds(self, target: Target, access: Access) -> float: ...


class Renderer:
    """Thread-safe. Chromium starts when first needed, and each page has a context of its own."""

    def __init__(self, fetcher: Politeness) -> None:
        self._fetcher = fetcher
        self._settings = fetcher.settings
        self._tabs = threading.Semaphore(_TABS)
        self._launching = asyncio.Lock()
        self._browsers: dict[str, tuple[async_api.Browser, Guard]] = {}
        self._opened = contextlib.ExitStack()
        self._chromium = self._opened.enter_context(Chromium(self._settings))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._opened.close()

    def render(
        self,
        url: str,
        *,
        access: Access = DIRECT,
        cookies: httpx.Cookies | None = None,
        vet: Vet | None = None,
        robots: bool = True,
    ) -> Response:
        """The document as UTF-8, whatever its status. `cookies` is given those that it set. Raises FetchError."""
        if not self._settings.use_browser:
            raise BrowserUnavailable(
                Message(
                    "The browser is off: see use_browser under [fetching].",
                    "浏览器已关闭：见 [fetching] 的 use_browser。",
                )
            )
        find_chromium(self._settings)
        target = parse_target(url)
        gap_seconds = self._fetcher.gap_seconds(target, access) if robots else self._settings.host_delay_seconds
        with self._tabs, self._fetcher.pacer.turn(target.host, gap_seconds):
            visit = self._visit(url, access, httpx.Cookies() if cookies is None else cookies, vet)
            return self._chromium.submit(visit).result()

    async def _browser(self, proxy: str) -> "tuple[async_api.Browser, Guard]":
        async with self._launching:
            if proxy not in self._browsers or not self._browsers[proxy][0].is_connected():
                guard = self._opened.enter_context(Guard(self._settings, proxy))
                self._browsers[proxy] = await self._chromium.launch(guard), guard
            return self._browsers[proxy]

    async def _visit(self, url: str, access: Access, jar: httpx.Cookies, vet: Vet | None) -> Response:
        from playwright.async_api import Error

        browser, guard = await self._browser(access.proxy)
        tab = _Tab(access, vet)
        host, context = parse_target(url).host, None
        try:
            async with asyncio.timeout(self._settings.timeout_seconds):
                context = await browser.new_context(
                    user_agent=self._settings.user_agent, accept_downloads=False, service_workers="block"
                )
                response = await tab.load(context, url, self._settings.max_page_bytes)
                for cookie in await context.cookies():
                    jar.set(cookie["name"], cookie["value"], cookie["domain"], cookie["path"])
        except TimeoutError as error:
            raise TimedOut(
                Message(f"The page on {host} did not load in time.", f"{host} 上的页面未在时限内加载完成。")
            ) from error
        except Error as error:
            response, failure = None, error
        finally:
            if context:
                with contextlib.suppress(Error, TimeoutError):
                    await asyncio.wait_for(context.close(), 10)
        if response and response.url.startswith("http") and REFUSAL_HEADER not in response.headers:
            return response
        if tab.last_host in guard.refused:
            raise private_address_refusal(tab.last_host)
        raise FetchError(
            Message(f"Chromium could not open the page on {host}.", f"Chromium 无法打开 {host} 上的页面。")
        ) from (None if response else failure)


class _Tab:
    """One visit. Chromium's own interception is used, since Playwright's would carry headers across a redirect."""

    def __init__(self, access: Access, vet: Vet | None) -> None:
        self._access = access
        self._vet = vet
        self._document: async_api.Response | None = None
        self._under_way: set[async_api.Request] = set()
        self._stirred_at = time.monotonic()
        self.last_host = ""

    async def load(self, context: "async_api.BrowserContext", url: str, limit_bytes: int) -> Response:
        await self._give_cookies(context, url)
        page = await context.new_page()
        session = await context.new_cdp_session(page)
        session.on("Fetch.requestPaused", lambda event: self._let_through(session, event))
        await session.send("Fetch.enable")
        page.on("request", lambda request: self._began(page, request))
        page.on("response", lambda response: self._answered(page, response))
        page.on("requestfinished", self._ended)
        page.on("requestfailed", self._ended)
        await page.goto(url, wait_until="commit", timeout=0)
        html = await self._settled(page, limit_bytes)
        if len(html) > limit_bytes:
            raise TooLarge(Message("The page grew larger than max_page_bytes.", "页面大小超过了 max_page_bytes。"))
        encoding = str(await page.evaluate("document.characterSet"))[:40]
        headers = {
            name: value
            for name, value in (self._document.headers if self._document else {}).items()
            if name == REFUSAL_HEADER
        }
        return Response(
            page.url,
            self._document.status if self._document else 200,
            httpx.Headers({**headers, "content-type": "text/html; charset=utf-8"}),
            html.encode(errors="replace"),
            rendered_from=encoding,
        )

    async def _settled(self, page: "async_api.Page", limit_bytes: int) -> str:
        """The document once neither it nor the network has stirred for a moment, or when patience runs out."""
        from playwright.async_api import Error

        give_up_at, shown = time.monotonic() + _SETTLE_SECONDS, -1
        while time.monotonic() < give_up_at:
            try:
                length = await page.evaluate("document.readyState == 'loading' ? 0 : document.body?.innerText.length")
            except Error:
                if page.is_closed():
                    raise
                length = None  # Between two documents.
            if length != shown or self._under_way:
                shown, self._stirred_at = length, time.monotonic()
            # A page that shows next to nothing is probably waiting on a timer.
            if time.monotonic() - self._stirred_at > _QUIET_SECONDS * (1 if (length or 0) > 200 else 5):
                break
            await asyncio.sleep(0.1)
        return str(await page.evaluate("limit => document.documentElement.outerHTML.slice(0, limit + 1)", limit_bytes))

    async def _give_cookies(self, context: "async_api.BrowserContext", url: str) -> None:
        target = parse_target(url)
        given = httpx.Headers(self._access.headers_for(target), encoding="utf-8").get("cookie", "")
        pairs = [pair.strip().partition("=") for pair in given.split(";") if "=" in pair]
        await context.add_cookies([{"name": name, "value": value, "url": target.origin} for name, _, value in pairs])

    async def _let_through(self, session: "async_api.CDPSession", event: dict[str, Any]) -> None:
        from playwright.async_api import Error

        request, answer = event["request"], {"requestId": event["requestId"]}
        try:
            target = parse_target(self._vet(request["url"]) if self._vet else request["url"])
        except AddressRefused:
            target = None
        with contextlib.suppress(Error):
            if target is None or event["resourceType"] in _UNNEEDED:
                await session.send("Fetch.failRequest", {**answer, "errorReason": "Aborted"})
                return
            own = {name: value for name, value in self._access.headers_for(target).items() if name.lower() != "cookie"}
            if own:
                answer["headers"] = [{"name": n, "value": v} for n, v in (request["headers"] | own).items()]
            await session.send("Fetch.continueRequest", answer)

    def _began(self, page: "async_api.Page", request: "async_api.Request") -> None:
        self._under_way.add(request)
        if request.is_navigation_request() and request.frame == page.main_frame:
            with contextlib.suppress(AddressRefused):
                self.last_host = parse_target(request.url).host

    def _answered(self, page: "async_api.Page", response: "async_api.Response") -> None:
        if response.request.is_navigation_request() and response.frame == page.main_frame:
            self._document = response

    def _ended(self, request: "async_api.Request") -> None:
        self._under_way.discard(request)
        self._stirred_at = time.monotonic()
