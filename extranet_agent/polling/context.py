"""What a poll is given."""

from dataclasses import dataclass, field
from datetime import UTC, datetime

from extranet_agent.fetching.fetcher import Fetcher
from extranet_agent.fetching.response import Response
from extranet_agent.model.lead import Cursor
from shared.home import Home


@dataclass(frozen=True)
class Context:
    home: Home
    fetcher: Fetcher
    cursor: Cursor = field(default_factory=dict)
    now: datetime = field(default_factory=lambda: datetime.now(UTC))
    trial: bool = False
    """True under `source test`: the cursor will not be stored."""
    reply: Response | None = None
    """The source's own address, if it was fetched a moment ago to detect its kind. Asking again may draw a 429."""
