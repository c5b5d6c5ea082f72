"""What polling a source gives."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from extranet_agent.links.unwrapping import Opaque
from extranet_agent.model.session import Session
from shared.messages import Message

Cursor = Mapping[str, Any]
"""Where a source's next poll starts. Plain JSON, whose shape only the source's kind knows."""


@dataclass(frozen=True)
class Lead:
    url: str
    """Unwrapped and canonical, once it has passed through `poll`."""
    title: str = ""
    snippet: str = ""
    published: datetime | None = None
    """As the source claims. It may be wrong or in the future, so it is never a cursor."""
    author: str = ""
    publisher: str = ""
    query: str = ""
    """The search or alert that found it."""
    opaque: Opaque = ""
    """Set when the target can only be learned by a request: a click tracker, or a Google News id."""
    page: bytes | None = None
    """The page itself, when the source already holds it. It is then not fetched."""
    content_type: str = ""
    """Of `page`."""
    fields: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    content: str = ""
    """A feed entry's own markup, where that holds more than the snippet."""
    entry_id: str = ""
    session: Session = ()
    """What opened `page`, if it needed a sign-in."""

    def to_json(self) -> dict[str, Any]:
        """For showing. The page and the content are left out."""
        unshown = ("page", "content_type", "content", "entry_id", "session")
        return {name: value for name, value in vars(self).items() if name not in unshown}


@dataclass(frozen=True)
class Batch:
    """Store the leads and the cursor in one transaction, and a killed run loses nothing."""

    leads: tuple[Lead, ...] = ()
    cursor: Cursor | None = None
    """None leaves the stored cursor as it is."""
    notes: tuple[Message, ...] = ()
    """For the operator: entries that were skipped, a service's notices."""
    problems: tuple[Message, ...] = ()
    """Parts of the source that could not be read, while the rest could."""
    dropped: tuple[tuple[Lead, Message], ...] = ()
    """Leads that the source's terms or age limit refuse, each with the reason. `poll` fills it."""


def joined(batches: list[Batch], cursor: Cursor | None) -> Batch:
    return Batch(
        tuple(lead for batch in batches for lead in batch.leads),
        cursor,
        tuple(note for batch in batches for note in batch.notes),
        tuple(problem for batch in batches for problem in batch.problems),
        tuple(refused for batch in batches for refused in batch.dropped),
    )
