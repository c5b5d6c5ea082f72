"""What this process serves. Django's settings belong to the process, and so does this."""

from dataclasses import dataclass, field
from pathlib import Path

from extranet_agent.console.editor.benches import Benches
from extranet_agent.operations.accounts import Gate
from extranet_agent.operations.status import StatusReader
from shared.home import Home


@dataclass(frozen=True)
class LoneEditor:
    """For `agent script edit`: the editor alone, behind a token in place of an account."""

    token: str
    file: Path | None
    url: str


@dataclass(frozen=True)
class Site:
    home: Home
    port: int
    benches: Benches
    lone_editor: LoneEditor | None = None
    gate: Gate = field(default_factory=Gate)
    status: StatusReader = field(default_factory=StatusReader)


_site: Site


def current_site() -> Site:
    return _site


def set_site(site: Site) -> None:
    global _site
    _site = site
