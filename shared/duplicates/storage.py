"""What the story finder takes, gives, and asks of a database."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import NamedTuple, Protocol

from shared.duplicates.fingerprints.body import Body
from shared.duplicates.fingerprints.fingerprint import Sketch
from shared.messages import Message


@dataclass(frozen=True)
class Document:
    item: str
    """Names one URL, and is never empty."""
    title: str
    text: str
    """The body as plain text, a paragraph a line."""
    updated_at: datetime | None = None
    """When this text was fetched. If the item is already placed with the same time, its text is not read."""
    known_body: Body | None = field(default=None, compare=False)
    known_sketch: Sketch | None = field(default=None, compare=False)
    """Both are of `text`, from a caller that has worked them out already."""

    @cached_property
    def body(self) -> Body:
        return self.known_body or Body(self.text)


@dataclass(frozen=True)
class Placement:
    item: str
    story: str
    """The item of the story's first copy, which may be this one."""
    reason: Message | None = None
    """Why it joined the story. None for a first copy."""
    near: str | None = field(default=None, compare=False)
    """The item that it was kept apart from only by a clash, or "". None if it was not compared afresh."""


class FingerprintRow(NamedTuple):
    """One row of the fingerprint table. A retired row keeps its number and stamp, and is otherwise blank."""

    number: int
    """The primary key. The finder counts from 1."""
    stamp: int
    """Random, of 63 bits. It tells this row from one that had its number and was rolled back."""
    item: str
    story: str
    fingerprint: bytes
    reason: Message | None


class StoryStore(Protocol):
    """The database's side of the finder. It uses the caller's transaction, and writers take turns."""

    def entries_from(self, number: int, limit: int) -> Sequence[FingerprintRow]:
        """The first `limit` rows numbered `number` or higher, retired ones too, in order."""

    def entries(self, numbers: Collection[int]) -> Iterable[FingerprintRow]:
        """The rows with these numbers, of which there are at most 500."""

    def reprints(self, story: str) -> Iterable[FingerprintRow]:
        """The rows of this story that have a reason, in order."""

    def documents(self, items: Collection[str]) -> Iterable[Document]:
        """The present title and text of these items, of which there are at most 500."""

    def append(self, entries: Sequence[FingerprintRow], documents: Sequence[Document]) -> None:
        """Insert rows. `documents` matches them one to one, for a store that has the text nowhere else."""

    def retire(self, numbers: Collection[int]) -> None:
        """Blank the item, story, fingerprint and reason of at most 500 rows. Never delete one."""

    def scheme(self) -> bytes | None:
        """What `restart` was last given."""

    def restart(self, scheme: bytes) -> None:
        """Delete every row, and keep `scheme` (up to a few megabytes). `documents` must still answer."""
