"""Keeps addresses that act as passwords out of names, messages and exports."""

import hashlib
import re
from collections.abc import Iterable
from functools import lru_cache
from urllib.parse import unquote

from extranet_agent.links.unwrapping import GOOGLE, place_of
from shared.messages import Message
from shared.urls import canonical, host_of, is_web_url

_ADDRESS = re.compile(
    r"\b([a-z][a-z0-9]{1,9})://(?:[^\s/]*@)?([^\s/?#，。；）]*)[^\s，。；）]*?(?=[.,;:)]*(?:[\s，。；）]|$))", re.I
)
_PRIVATE_FEEDS = re.compile(rf"(?:www\.)?{GOOGLE}/alerts/feeds/.*|alerts\.talkwalker\.com/.*")
# A bare `key` or `code` is as often a search word or a share's number, so its value must look like a token.
_PRIVATE_PARAMETER = re.compile(
    r"[?&](?:[\w-]*(?:token|secret|signature|passw(?:or)?d|(?:api|access|auth|pass|feed|rss)[_-]?key)="
    r"|(?:[\w-]*[_-])?(?:key|code|auth|sig)=(?=[\w-]{8}))",
    re.IGNORECASE,
)
# A page of the console asks about every source, and parsing the address is most of its cost.
_REMEMBERED = 20_000
_TOKEN = re.compile(r"(?=[A-Za-z_-]*\d)[A-Za-z0-9_-]{12,}|[A-Za-z0-9]{20,}")
_LONG_TOKEN = re.compile(r"(?=[A-Za-z]*\d)[A-Za-z0-9]{24,}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


@lru_cache(_REMEMBERED)
def is_private(location: str) -> bool:
    """Whether knowing this address is enough to read somebody's feed."""
    if not is_web_url(location):
        return False
    return bool(
        _PRIVATE_FEEDS.fullmatch(place_of(location))
        or _PRIVATE_PARAMETER.search(location)
        or _LONG_TOKEN.search(location)
    )


def shown_location(location: str) -> str:
    return f"{location.partition(':')[0]}://{host_of(location)}/…" if is_private(location) else location


@lru_cache(_REMEMBERED)
def place_hash(location: str) -> str:
    """The same however one address is spelled, and whatever token it is opened with."""
    if is_web_url(location):
        path, _, query = canonical(location).partition("://")[2].removeprefix("www.").partition("?")
        kept = sorted(pair for pair in query.split("&") if not _PRIVATE_PARAMETER.match(f"?{pair}"))
        location = f"{path.rstrip('/')}?{'&'.join(kept)}"
    return hashlib.sha256(" ".join(location.casefold().split()).encode(errors="replace")).hexdigest()[:16]


def tokens_in(location: str) -> list[str]:
    """The parts of an address that might be a token."""
    if not is_web_url(location):
        return []
    tail = unquote(location.split("/", 3)[-1]) if location.count("/") > 2 else location.partition("?")[2]
    named = [re.split("[&#]", location[found.end() :])[0] for found in _PRIVATE_PARAMETER.finditer(location)]
    return [token for token in (*named, *_TOKEN.findall(tail)) if len(token) > 3]


def redact_text(text: str, secrets: Iterable[str]) -> str:
    """`text` with every address cut down to its host, and every secret starred out."""
    for secret in sorted(filter(None, secrets), key=len, reverse=True):
        text = text.replace(secret, "***")
    return _ADDRESS.sub(r"\2", text)


def redact(message: Message, secrets: Iterable[str]) -> Message:
    hidden = list(secrets)
    return Message(redact_text(message.en, hidden), redact_text(message.zh, hidden))
