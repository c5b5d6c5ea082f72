"""One replica's requests. Chromium's own interception is used, since Playwright's never sees a redirect's target."""

import base64
import contextlib
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from playwright.async_api import BrowserContext, CDPSession, Error

from extranet_agent.fetching.errors import StatusError
from extranet_agent.fetching.response import download_name
from extranet_agent.scripts.browsing.exchange import Exchange, Request, Turn
from extranet_agent.scripts.browsing.recording import Reply
from extranet_agent.scripts.snapshot import Download
from shared.errors import GapferryError
from shared.messages import Message
from shared.urls import host_of

_UNNEEDED = ("Image", "Media", "Font", "Ping", "Prefetch", "Manifest", "CSPViolationReport")
_PAGES = ("", "text/html", "application/xhtml+xml")
_TEXTS = ("text/plain", "text/xml", "application/xml", "application/json")


@dataclass
class ActionOutcome:
    """What the requests of one action came to."""

    failure: Message | None = None
    """Of the window's own document."""
    problems: list[Message] = field(default_factory=list)
    """Of data or frames that the page asked of its own site."""
    download: Download | None = None
    method: str = ""
    reply: int | None = None
    cookies: list[Any] = field(default_factory=list)
    """As they stood when the window's document was asked for."""


class Traffic:
    def __init__(self, exchange: Exchange, session: CDPSession, context: BrowserContext) -> None:
        self._exchange = exchange
        self._session = session
        self._context = context
        self.turn = Turn("", live=False, history=0)
        self.outcome = ActionOutcome()
        self.windows: set[str] = set()
        """Chromium's ids of the open windows, which are also those of their main frames."""
        self.staged: list[Reply] = []
        """Given for the next documents, whatever they ask."""
        self.origins: set[tuple[str, str]] = set()
        self.fatal: GapferryError | None = None
        self.under_way: list[str] = []
        self.stirs = 0
        self.loads = 0
        self._host = ""
        self._shown: tuple[str, ...] = _PAGES

    def begin(self, turn: Turn, *, wants_file: bool = False) -> None:
        self.turn, self.outcome = turn, ActionOutcome()
        self._shown = _PAGES if wants_file else _PAGES + _TEXTS

    async def serve(self, event: dict[str, Any]) -> None:
        kind, reply = event["resourceType"], None
        is_icon = kind == "Other" and event["request"]["headers"].get("Accept", "").startswith("image/")
        if kind not in _UNNEEDED and not is_icon:
            self.under_way.append(kind)
            try:
                reply = await self._reply(_request(event), kind == "Document" and event["frameId"] in self.windows)
            except GapferryError as error:
                self.fatal = error
            except Error:
                pass  # The replica was closed meanwhile.
            finally:
                self.under_way.remove(kind)
                self.stirs += 1
        await respond(self._session, event, reply)

    async def _reply(self, request: Request, is_window: bool) -> Reply:
        outcome, host = self.outcome, host_of(request.url)
        if request.kind == "Document":
            self.origins.add(urlsplit(request.url)[:2])
        if is_window:
            self.loads += 1
            self._host = host
            if self.staged:
                return self.staged.pop(0)
            outcome.cookies = list(await self._context.cookies())
        place, reply = await self._exchange.answer(request, self.turn)
        failure = reply.failure or (StatusError(host, reply.status).message if reply.status >= 400 else None)
        if is_window:
            outcome.failure, outcome.reply = failure, place
            outcome.method = outcome.method or request.method
        elif failure and host == self._host and self.turn.live and reply.status not in range(400, 429):
            outcome.problems.append(failure)
        if (
            request.kind == "Document"
            and reply.status == 200
            and (download := _download(request.url, reply, self._shown))
        ):
            outcome.download = download
            return Reply(204, reply.headers)
        return reply


async def respond(session: CDPSession, event: dict[str, Any], reply: Reply | None) -> None:
    answer = {"requestId": event["requestId"]}
    with contextlib.suppress(Error):
        if reply and not reply.failure:
            headers, body = (base64.b64encode(part).decode() for part in (reply.headers or b"x: x", reply.body))
            fields = {
                "responseCode": reply.status,
                "responsePhrase": "-",
                "binaryResponseHeaders": headers,
                "body": body,
            }
            with contextlib.suppress(Error):
                await session.send("Fetch.fulfillRequest", answer | fields)
                return
        await session.send("Fetch.failRequest", answer | {"errorReason": "Aborted"})


def _request(event: dict[str, Any]) -> Request:
    request = event["request"]
    body = b"".join(base64.b64decode(entry.get("bytes", "")) for entry in request.get("postDataEntries", ()))
    return Request(request["method"], request["url"], request["headers"], body, event["resourceType"])


def _download(url: str, reply: Reply, shown: tuple[str, ...]) -> Download | None:
    content_type = reply.header("content-type").decode("latin-1")
    disposition = reply.header("content-disposition")
    is_attachment = disposition.partition(b";")[0].strip().lower() == b"attachment"
    if content_type.partition(";")[0].strip().lower() in shown and not is_attachment:
        return None
    return Download(url, download_name(disposition, url), content_type, reply.body)
