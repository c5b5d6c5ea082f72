"""The browser as a script sees it: from any state that it has been given, an action gives a new state.

One context is alive at a time. An action on the state that it stands in goes straight on; an action on any other
state first builds that state again in a new context. So nothing is replayed for a page that is never returned to.
"""

import asyncio
import concurrent.futures
import contextlib
import json
import time
from collections.abc import Coroutine
from importlib.resources import files
from typing import Any, Self, TypeVar

from playwright import async_api
from playwright.async_api import Error

from extranet_agent.fetching.access import Access
from extranet_agent.fetching.chromium import Chromium
from extranet_agent.fetching.errors import Stopped
from extranet_agent.fetching.fetcher import Fetcher
from extranet_agent.fetching.guard import Guard
from extranet_agent.fetching.policy import parse_target
from extranet_agent.model.session import Session, SessionCookie
from extranet_agent.scripts.browsing.exchange import Exchange
from extranet_agent.scripts.browsing.recording import Recording
from extranet_agent.scripts.browsing.replica import Replica
from extranet_agent.scripts.browsing.traffic import Traffic, respond
from extranet_agent.scripts.browsing.trail import Action, PageState, Trail
from extranet_agent.scripts.errors import LimitReached, StepFailed
from extranet_agent.scripts.vault import Vault
from extranet_agent.settings.scripts import Scripts
from shared.messages import Message

_CLOSING_SECONDS = 30

_Result = TypeVar("_Result")


class Browser:
    def __init__(self, fetcher: Fetcher, access: Access, recording: Recording, vault: Vault, limits: Scripts) -> None:
        self.exchange = Exchange(fetcher, access, recording, vault)
        self.problems: list[Message] = []
        """Met by actions that nevertheless gave a page. The caller takes them away."""
        self.replicas = 0
        self._fetcher = fetcher
        self._access = access
        self.vault = vault
        self._limits = limits
        self._chromium = Chromium(fetcher.settings)
        self._opened = contextlib.ExitStack()
        self._running: tuple[async_api.Browser, async_api.CDPSession] | None = None
        self._replica: Replica | None = None
        self._earlier_loads = 0

    def __enter__(self) -> Self:
        self._guard = self._opened.enter_context(Guard(self._fetcher.settings, self._access.proxy))
        self._opened.enter_context(self._chromium)
        self._opened.callback(lambda: self._chromium.submit(self._let_go()).result())
        return self

    def __exit__(self, *error: object) -> None:
        self._opened.close()

    @property
    def loads(self) -> int:
        """Documents that a window has loaded, from the site or from the recording."""
        return self._earlier_loads + (self._replica.traffic.loads if self._replica else 0)

    @property
    def is_signed_in(self) -> bool:
        """Whether the site may show this browser what it would not show a plain request."""
        return self.vault.is_used or self.exchange.has_session

    def session(self) -> Session:
        """The cookies as they stand, once it has signed in."""
        return self._chromium.submit(self._cookies()).result() if self.is_signed_in else ()

    async def _cookies(self) -> Session:
        with contextlib.suppress(Error, TimeoutError):
            if self._replica:
                cookies = await asyncio.wait_for(self._replica.context.cookies(), _CLOSING_SECONDS)
                return tuple(map(SessionCookie.model_validate, cookies))
        return ()

    def perform(self, before: Trail | None, action: Action, deadline: float) -> PageState:
        """Raises StepFailed, or another GapferryError that ends the run. `deadline` is by `time.monotonic`."""
        future = self._chromium.submit(self._perform(before, action))
        try:
            while not concurrent.futures.wait([future], 0.2).done:
                if self._fetcher.stop.is_set():
                    raise Stopped
                if time.monotonic() > deadline:
                    raise LimitReached("max_seconds")
            return future.result()
        finally:
            future.cancel()

    async def _perform(self, before: Trail | None, action: Action) -> PageState:
        try:
            replica = await self._reach(before)
            state = await self._in_time(replica.perform(action), action)
        except BaseException as error:
            if self._replica:
                self._replica.trail = None  # It stands nowhere that is known.
            if isinstance(error, Error | TimeoutError):
                raise StepFailed(self._explained(error)) from None
            raise
        self.problems += replica.traffic.outcome.problems
        return state

    def _explained(self, error: Error | TimeoutError) -> Message:
        if isinstance(error, TimeoutError):
            return Message(
                "The page did not finish in time. If the site is slow, raise timeout_seconds under [fetching].",
                "页面未在时限内完成。如果网站较慢，请调高 [fetching] 中的 timeout_seconds。",
            )
        detail = self.vault.masked(error.message).partition("\n")[0][:200]
        return Message(
            f"The browser could not do this ({detail}). Check the step's XPath and type.",
            f"浏览器无法执行此步骤（{detail}）。请检查该步骤的 XPath 和类型。",
        )

    async def _in_time(self, work: Coroutine[Any, Any, _Result], action: Action) -> _Result:
        """Pacing makes a page of many parts slow, so each request that it sends earns it that much more time."""
        settings, sent, started = self._fetcher.settings, self.exchange.sent, time.monotonic()
        seconds = settings.timeout_seconds + self._limits.settle_seconds + action.seconds
        task = asyncio.ensure_future(work)
        try:
            while not (await asyncio.wait([task], timeout=0.5))[0]:
                if time.monotonic() - started > seconds + (self.exchange.sent - sent) * settings.host_delay_seconds:
                    raise TimeoutError
            return task.result()
        finally:
            task.cancel()

    async def _reach(self, trail: Trail | None) -> Replica:
        if self._replica and trail and self._replica.trail and self._replica.trail.id == trail.id:
            return self._replica
        way: list[Trail] = []
        while trail:
            way.append(trail)
            trail = trail.before
        replica = await self._new_replica()
        for step in reversed(way):
            if step.landing:
                await self._in_time(replica.land(step, step.landing), step.action)
            else:
                await self._in_time(replica.repeat(step), step.action)
        return replica

    async def _new_replica(self) -> Replica:
        settings, recording = self._fetcher.settings, self.exchange.recording
        await self._discard()
        chromium, session = await self._launched()
        context = await chromium.new_context(user_agent=settings.user_agent, service_workers="block")
        context.set_default_timeout(0)
        given = {"seed": recording.seed, "clock": recording.clock_milliseconds, "limit": settings.max_page_bytes}
        await context.add_init_script(_init_script(given))
        await context.add_cookies(self._source_cookies())
        traffic = Traffic(self.exchange, session, context)
        self._replica = Replica(
            context, traffic, recording, self.vault, self._limits.settle_seconds, settings.max_file_bytes
        )
        self.replicas += 1
        await context.new_page()
        return self._replica

    def _source_cookies(self) -> list[Any]:
        given = next((value for name, value in self._access.headers.items() if name.lower() == "cookie"), "")
        pairs = [pair.strip().partition("=") for pair in given.split(";") if "=" in pair]
        return [
            {"name": name, "value": value, "url": parse_target(self._access.site).origin} for name, _, value in pairs
        ]

    async def _discard(self) -> None:
        self._earlier_loads = self.loads
        replica, self._replica = self._replica, None
        if replica:
            with contextlib.suppress(Error, TimeoutError):
                await asyncio.wait_for(replica.context.close(), _CLOSING_SECONDS)

    async def _launched(self) -> tuple[async_api.Browser, async_api.CDPSession]:
        if not self._running or not self._running[0].is_connected():
            chromium = await self._chromium.launch(self._guard)
            # The browser's own session sees every window, frame and worker from its first request.
            session = await chromium.new_browser_cdp_session()
            session.on("Fetch.requestPaused", lambda event: self._serve(session, event))
            session.on("Target.targetCreated", self._window_opened)
            session.on("Target.targetDestroyed", self._window_closed)
            await session.send("Fetch.enable", {"patterns": [{"urlPattern": "http*"}]})
            await session.send("Target.setDiscoverTargets", {"discover": True})
            self._running = chromium, session
        return self._running

    async def _serve(self, session: async_api.CDPSession, event: dict[str, Any]) -> None:
        await (self._replica.traffic.serve(event) if self._replica else respond(session, event, None))

    def _window_opened(self, event: dict[str, Any]) -> None:
        if self._replica and event["targetInfo"]["type"] == "page":
            self._replica.traffic.windows.add(event["targetInfo"]["targetId"])

    def _window_closed(self, event: dict[str, Any]) -> None:
        if self._replica:
            self._replica.traffic.windows.discard(event["targetId"])

    async def _let_go(self) -> None:
        self._earlier_loads, self._replica = self.loads, None


def _init_script(given: dict[str, Any]) -> str:
    code = "\n".join(files(__package__).joinpath(name).read_text("utf-8") for name in ("steady.js", "probe.js"))
    start = "Object.defineProperty(window, 'gapferry', { value: probe(steady(given), given) });"
    return f"(given => {{\n{code}\n{start}\n}})({json.dumps(given)});"
