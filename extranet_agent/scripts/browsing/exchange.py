"""Answers the browser's requests: from the recording if it can, else through the agent's own fetcher."""

import asyncio
import hashlib
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from extranet_agent.fetching.access import Access
from extranet_agent.fetching.errors import FetchError, Hindered
from extranet_agent.fetching.fetcher import Fetcher
from extranet_agent.scripts.browsing.recording import Recording, Reply
from extranet_agent.scripts.vault import Vault
from shared.messages import Message

_ASSETS = ("Script", "Stylesheet")
# The fetcher has unpacked the body, and a reply that depends on the browser's own cache could not be replayed.
_REPLY_HEADERS_DROPPED = (b"content-encoding", b"content-length", b"transfer-encoding", b"connection", b"alt-svc")
_REQUEST_HEADERS_DROPPED = ("host", "content-length", "if-none-match", "if-modified-since")
_NOT_RECORDED = Reply(
    failure=Message(
        "The page asked for something that is not in the recording. If the script has changed, record it again.",
        "页面请求的内容不在录制文件中。如果脚本已修改，请重新录制。",
    )
)


@dataclass(frozen=True)
class Request:
    method: str
    url: str
    headers: Mapping[str, str] = field(repr=False)
    body: bytes = field(repr=False)
    kind: str
    """Chromium's resource type."""

    @property
    def content(self) -> str:
        """The body, without the boundary that Chromium draws anew each time it sends a form in parts."""
        return re.sub(r"----WebKitFormBoundary\w{16}", "", self.body.decode("latin-1"))


@dataclass
class Turn:
    """The requests that one action causes."""

    action: str
    live: bool
    """False in a replay, when nothing may reach the site."""
    history: int
    occurrences: Counter[str] = field(default_factory=Counter)


def _digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode(errors="replace")).hexdigest()


def asset_key(url: str) -> str:
    return _digest("GET", url, "")


class Exchange:
    def __init__(self, fetcher: Fetcher, access: Access, recording: Recording, vault: Vault) -> None:
        self.recording = recording
        self._fetcher = fetcher
        # The source's cookies are given to the browser, which sends them together with the site's own.
        self._access = access.model_copy(
            update={"headers": {name: value for name, value in access.headers.items() if name.lower() != "cookie"}}
        )
        self._vault = vault
        self.sent = 0
        self.has_session = len(self._access.headers) < len(access.headers)
        """The source gave cookies, or the site answered a form with some."""

    async def answer(self, request: Request, turn: Turn) -> tuple[int | None, Reply]:
        """The reply and its place in the recording. Raises LimitReached and Hindered."""
        place, reply = await self._answer(request, turn)
        if request.method == "POST" and request.kind == "Document" and reply.header("set-cookie"):
            self.has_session = True
        return place, reply

    async def _answer(self, request: Request, turn: Turn) -> tuple[int | None, Reply]:
        url, body = self._vault.named(request.url), self._vault.named(request.content)
        same, alike = _digest(request.method, url, body), _digest(request.method, url.partition("?")[0], "alike")
        turn.occurrences.update((same, alike))
        # A site may answer one request in two ways, after a choice that it keeps in the session.
        # So a key also holds the action, or else everything that the site had been asked before.
        exact, loose = (f"{turn.action} {key} {turn.occurrences[key]}" for key in (same, alike))
        if request.method == "GET" and request.kind in _ASSETS:
            indistinguishable = same
        else:
            indistinguishable = f"{turn.history:x} {same}"
            turn.history += int(same[:32], 16)
        if not turn.live:
            # A nonce may differ, or a timer may fire one action early or late.
            place = self.recording.find(exact, indistinguishable, loose, *([same] * (request.kind != "Document")))
            return place, _NOT_RECORDED if place is None else self.recording.reply(place)
        place = self.recording.find(indistinguishable)
        if place is None:
            self.sent += 1
            place = self.recording.add(request.method, await asyncio.to_thread(self._fetch, request))
        self.recording.file_under(place, exact, loose, indistinguishable, same)
        return place, self.recording.reply(place)

    def _fetch(self, request: Request) -> Reply:
        try:
            response = self._fetcher.request(
                request.method,
                request.url,
                access=self._access,
                headers={
                    name: text for name, text in request.headers.items() if name.lower() not in _REQUEST_HEADERS_DROPPED
                },
                content=request.body or None,
                robots=request.kind == "Document",
                follow=False,
            )
        except Hindered:
            raise
        except FetchError as error:
            return Reply(failure=error.message)
        kept = [b": ".join(pair) for pair in response.headers.raw if pair[0].lower() not in _REPLY_HEADERS_DROPPED]
        return Reply(response.status, b"\0".join(kept), response.body)
