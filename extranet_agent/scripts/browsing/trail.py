"""How a page was reached. A trail is all that is needed to build the page again."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from extranet_agent.scripts.snapshot import Snapshot


@dataclass(frozen=True)
class Action:
    kind: str
    """An event type, or WAIT."""
    value: str = ""
    """With any secret still by name."""
    target: tuple[int, int, int] | None = None
    """The element's frame, number and signature."""
    referrer: str = ""
    frame: str = ""
    seconds: float = 0
    has_secrets: bool = False
    """Only a script's own words may name a secret. The same words from a page are just text."""


@dataclass(frozen=True)
class Landing:
    """All that a new document inherits from the pages before it, taken before its own scripts ran."""

    reply: int
    """The document's place in the recording."""
    cookies: Sequence[Any] = field(repr=False)
    arrival: Mapping[str, Any] = field(repr=False)
    """Its address, referrer, window name, localStorage and sessionStorage."""


@dataclass(frozen=True, eq=False)
class Trail:
    id: str
    before: "Trail | None" = field(repr=False)
    """None at the start, and at a landing, which makes what came before needless."""
    length: int
    action: Action
    look: str
    """A digest of the page that the action left, which a replay waits for."""
    history: int
    """A digest of all that the site has been asked on the way here."""
    fetched: bool
    """The action loaded a new document by a plain GET."""
    landing: Landing | None


def trail_id(before: Trail | None, action: Action) -> str:
    return hashlib.sha256(f"{before.id if before else ''} {action!r}".encode(errors="replace")).hexdigest()[:32]


@dataclass(frozen=True)
class PageState:
    trail: Trail
    snapshot: Snapshot
