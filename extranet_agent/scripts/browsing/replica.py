"""One browser context, which performs actions for the first time or again."""

import asyncio
import contextlib
import mimetypes
import time
from typing import Any
from urllib.parse import urljoin

from playwright import async_api
from playwright.async_api import BrowserContext, Error, Page
from pydantic import TypeAdapter, ValidationError

from extranet_agent.scripts.browsing import actions
from extranet_agent.scripts.browsing.exchange import Turn
from extranet_agent.scripts.browsing.recording import Recording, Reply
from extranet_agent.scripts.browsing.traffic import Traffic
from extranet_agent.scripts.browsing.trail import Action, Landing, PageState, Trail, trail_id
from extranet_agent.scripts.errors import StepFailed
from extranet_agent.scripts.snapshot import Document, Download, Entry, Snapshot
from extranet_agent.scripts.vault import Vault
from shared.files import read_limited
from shared.messages import Message

_ALWAYS_REPLAYED = 4
"""A trail of up to so many actions is replayed whole. A longer one starts from its last landing, if it has one."""
_MAX_WINDOWS = 3
_MAX_FRAMES = 30
_STIRRING_SECONDS = 3.0
_BLANK = Reply(200, b"content-type: text/html")
_ENTRIES = TypeAdapter(list[Entry])
_UNREADABLE = Message(
    "The page cannot be read, or is larger than max_page_bytes under [fetching].",
    "页面无法读取，或大小超过了 [fetching] 中的 max_page_bytes。",
)


class Replica:
    def __init__(
        self,
        context: BrowserContext,
        traffic: Traffic,
        recording: Recording,
        vault: Vault,
        settle_seconds: float,
        file_bytes: int,
    ) -> None:
        self.context = context
        self.traffic = traffic
        self.trail: Trail | None = None
        """Where it stands."""
        self._recording = recording
        self._vault = vault
        self._settle_seconds = settle_seconds
        self._file_bytes = file_bytes
        self._windows_opened = 0
        self._saved: async_api.Download | None = None
        context.on("page", self._opened)
        context.on("dialog", _accept)

    def _opened(self, page: Page) -> None:
        self._windows_opened += 1
        page.on("download", lambda download: setattr(self, "_saved", download))

    @property
    def _page(self) -> Page:
        """The newest window: a link that opens one is followed there."""
        if not self.context.pages:
            raise StepFailed(Message("The page closed its own window.", "页面关闭了自己的窗口。"))
        return self.context.pages[-1]

    @property
    def _frames(self) -> dict[int, async_api.Frame]:
        """A lazy or refused frame has no document, and would be waited for without end."""
        return {place: frame for place, frame in enumerate(self._page.frames[:_MAX_FRAMES]) if frame.url or not place}

    async def perform(self, action: Action) -> PageState:
        """Raises GapferryError, or Playwright's Error."""
        identity = trail_id(self.trail, action)
        turn = Turn(identity, self._recording.begin(identity), self.trail.history if self.trail else 0)
        look = await self._do(action, turn)
        outcome = self.traffic.outcome
        if outcome.failure:
            raise StepFailed(outcome.failure)
        snapshot = Snapshot(await self._survey(identity), outcome.download or await self._made_in_page())
        is_new = snapshot.documents[0].born == identity
        length = self.trail.length + 1 if self.trail else 1
        landing = await self._landing() if is_new and length > _ALWAYS_REPLAYED and not outcome.download else None
        before, fetched = None if landing else self.trail, is_new and outcome.method == "GET"
        self.trail = Trail(identity, before, length, action, look, turn.history, fetched, landing)
        return PageState(self.trail, snapshot)

    async def repeat(self, trail: Trail) -> None:
        """Do the trail's last action again, asking the site nothing."""
        history = trail.before.history if trail.before else 0
        await self._do(trail.action, Turn(trail.id, live=False, history=history), trail.look)
        await self._arrive(trail)

    async def land(self, trail: Trail, landing: Landing) -> None:
        """Stand where the trail ends without walking it."""
        self.traffic.begin(Turn(trail.id, live=False, history=trail.history))
        self.traffic.staged = [_BLANK, self._recording.reply(landing.reply)]
        await self.context.clear_cookies()
        await self.context.add_cookies(landing.cookies)
        await self._page.goto(urljoin(landing.arrival["url"], "/?gapferry"))
        await self._page.evaluate("arrival => gapferry.inherit(arrival)", landing.arrival)
        await self._go(landing.arrival["url"], landing.arrival["referrer"])
        await self._settle(trail.look)
        await self._arrive(trail)

    async def _arrive(self, trail: Trail) -> None:
        for frame in self._frames.values():
            with contextlib.suppress(Error):
                await frame.evaluate("trail => void gapferry.survey(trail, false)", trail.id)
        self.trail = trail

    async def _do(self, action: Action, turn: Turn, look: str = "") -> str:
        self.traffic.begin(turn, wants_file=action.kind == "DOWNLOAD")
        self._saved = None
        is_address = action.kind in ("URL", "DOWNLOAD") and not action.target
        value = self._vault.expand(action.value, in_url=is_address) if action.has_secrets else action.value
        if action.kind == "WAIT":
            await self._wait(action)
        elif is_address:
            await self._go(value, action.referrer)
        else:
            await actions.act(self._page, action, value)
        look = await self._settle(look)
        deadline = time.monotonic() + self._settle_seconds
        while action.kind == "DOWNLOAD" and not (self._saved or self.traffic.outcome.download):
            if self.traffic.outcome.failure or time.monotonic() > deadline:
                break
            await asyncio.sleep(0.05)
        for page in self.context.pages[:-_MAX_WINDOWS]:
            await page.close()
        return look

    async def _go(self, url: str, referrer: str) -> None:
        try:
            await self._page.goto(url, referer=referrer or None, wait_until="commit")
        except Error:
            if not (self.traffic.outcome.failure or self.traffic.outcome.download or self.traffic.fatal):
                raise

    async def _wait(self, action: Action) -> None:
        deadline = time.monotonic() + action.seconds
        while time.monotonic() < deadline:
            await asyncio.sleep(0.1)
            with contextlib.suppress(Error):
                if action.value and Snapshot(await self._survey("")).select(action.value, action.frame):
                    return

    async def _settle(self, wanted: str = "") -> str:
        """Wait until the page has nothing under way, or in a replay looks as it did. Gives how it looks."""
        traffic = self.traffic
        loaded_at = answered_at = time.monotonic()
        while True:
            stirs, pulses = traffic.stirs, await self._pulses()
            if traffic.fatal:
                raise traffic.fatal
            now, look = time.monotonic(), " ".join(str(pulse.get("look")) for pulse in pulses)
            busy = {name for pulse in pulses for name, value in pulse.items() if value is True}
            if traffic.outcome.download or traffic.outcome.failure or self._saved:
                busy.discard("leaving")
            # Pacing lets a page that loads its code in many pieces have them only slowly.
            patience = self._settle_seconds * (4 if "Script" in traffic.under_way else 1)
            if not pulses or pulses[0].get("loading") or "Document" in traffic.under_way:
                loaded_at = answered_at = now
            elif now - loaded_at > patience and traffic.stirs == stirs:
                return look
            elif traffic.under_way or traffic.stirs != stirs or busy & {"asking", "loading"}:
                answered_at = now
            elif len(traffic.windows) == len(self.context.pages) and (
                now - answered_at > _STIRRING_SECONDS or (not busy and wanted in ("", look))
            ):
                return look

    async def _pulses(self) -> list[dict[str, Any]]:
        """Nothing while the window is between two documents."""
        page = self._page
        asked = (frame.evaluate("gapferry.pulse()") for frame in self._frames.values())
        pulses = await asyncio.gather(*asked, return_exceptions=True)
        if not pulses or not isinstance(pulses[0], dict) or page is not self._page:
            await asyncio.sleep(0.02)
            return []
        return [pulse if isinstance(pulse, dict) else {"stirring": True} for pulse in pulses]

    async def _survey(self, trail: str) -> list[Document]:
        documents = []
        for place, frame in self._frames.items():
            try:
                seen = await frame.evaluate("trail => gapferry.survey(trail, true)", trail)
                entries = _ENTRIES.validate_json(seen["entries"])
            except (Error, ValidationError) as error:
                if not place:
                    raise StepFailed(_UNREADABLE) from error
                continue
            for entry in entries:
                if len(entry) == 5 and entry[1] == "input" and "value" in entry[2]:
                    entry[2]["value"] = self._vault.masked(entry[2]["value"])
            url, base = (self._without_secrets(seen[name]) for name in ("url", "base"))
            documents.append(Document(place, frame.name, url, base, seen["born"], entries))
        return documents

    def _without_secrets(self, url: str) -> str:
        address, mark, query = url.partition("?")
        return address + mark + self._vault.masked(query)

    async def _made_in_page(self) -> Download | None:
        """A file that the page's own script put together."""
        if not self._saved:
            return None
        name, data = self._saved.suggested_filename, read_limited(await self._saved.path(), self._file_bytes)
        return Download("", name, mimetypes.guess_type(name)[0] or "application/octet-stream", data)

    async def _landing(self) -> Landing | None:
        """Only where one window has seen one origin can we be sure to know all that a document inherits."""
        outcome = self.traffic.outcome
        if outcome.reply is None or self._windows_opened > 1 or len(self.traffic.origins) > 1:
            return None
        with contextlib.suppress(Error):
            if arrival := await self._page.evaluate("gapferry.arrival()"):
                return Landing(outcome.reply, outcome.cookies, arrival)
        return None


async def _accept(dialog: async_api.Dialog) -> None:
    with contextlib.suppress(Error):
        await dialog.accept()
