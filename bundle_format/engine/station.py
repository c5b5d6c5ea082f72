"""What the engines need of a side: somewhere to keep notes, a log to send, and handlers for an import."""

import shutil
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Protocol

from bundle_format.keyring import Keyring
from bundle_format.payloads.base import Payload
from bundle_format.peers import Peer, Peers
from bundle_format.records import Record
from shared.audit import Entry
from shared.folders import inner_mode
from shared.home import Home

_LOCK_WAIT_SECONDS = 10


@dataclass(frozen=True)
class Held:
    """The newest record that one sender has delivered of one item."""

    item: str
    generation: int
    """The line of exports that it came in, or 0 if that line was closed by then."""
    sequence: int
    kind: str
    digest: str
    bundle: str
    understood: str = ""
    """With `line`: the hash of as much of the record as a handler has had."""
    line: str | None = None
    """The whole record, while this release does not understand all of it."""


class Store(Protocol):
    def transaction(self) -> AbstractContextManager[object]: ...

    def audit(self, action: str, outcome: str, /, **details: Any) -> None:
        """Add an entry to the audit log, in the name of whoever this store was opened for."""

    def entries(self) -> Iterator[Entry]:
        """The audit log, oldest first."""

    def read(self, name: str) -> str | None:
        """One named note."""

    def write(self, name: str, text: str) -> None: ...

    def scan(self, prefix: str) -> list[str]:
        """The text of each note whose name starts so."""

    def held(self, sender: str, items: Collection[str]) -> dict[str, Held]: ...

    def prepare_hold(self, sender: str, rows: Sequence[Held], repeats: Sequence[Held]) -> Callable[[], object]:
        """Returns what holds `rows`, in the volume's transaction. `repeats` change no item, and may be held sooner."""

    def kept(self, sender: str, after: str, limit: int) -> list[Held]:
        """The next rows that have a `line`, in the order of their items."""

    def count_kept(self, sender: str) -> int: ...

    def delivered(self, sender: str, bundle: str) -> list[tuple[str, str]]:
        """The kind, and a name for people, of each item whose newest record came in this bundle."""


class Log(Protocol):
    @property
    def name(self) -> str: ...

    def top(self) -> int: ...

    def put(self, payload: Payload) -> bool: ...

    def records(self, lo: int, hi: int) -> Iterator[Record]:
        """The newest record of each item whose sequence is in (lo, hi], in order."""

    def requeue(self, item: str) -> None:
        """Give an item the next sequence."""


@dataclass(frozen=True)
class Origin:
    """Where a batch of payloads came from."""

    sender: str
    sender_name: str
    bundle: str
    key: str


ReadBlob = Callable[[str], bytes]
Commit = Callable[[], Mapping[str, int]]
"""Runs inside the volume's transaction, and counts what it changed."""
Handler = Callable[[Sequence[Payload], ReadBlob, Origin], Commit]
"""Runs before the transaction: it does the slow work, and stores and syncs the blobs that it wants.

It gets only what is newer than the sender's last word on each item, but may get an item again after an upgrade
or a new epoch. A GapferryError leaves the volume's range open.
"""
Handlers = Mapping[type[Payload], Handler]


@dataclass(frozen=True)
class Station:
    home: Home
    store: Store
    log_for: Callable[[str], Log]
    """The log that goes to the peer with this id."""
    lock_name: str
    check_target: Callable[[Path], None] = lambda target: None
    """Raises GapferryError for a place that this side must not write a file to."""
    clock: Callable[[], datetime] = lambda: datetime.now(UTC)
    wanted_again: Callable[[str], Collection[str]] = lambda peer_id: ()
    """The items of this peer's whose files have been lost here."""

    @property
    def keyring(self) -> Keyring:
        return Keyring(self.home)

    @property
    def peers(self) -> Peers:
        return Peers(self.home)

    def lock(self) -> AbstractContextManager[None]:
        """Held for every change to notes, keys or trust, so that there is one writer."""
        return self.home.lock(self.lock_name, wait_seconds=_LOCK_WAIT_SECONDS)

    def logs(self) -> list[tuple[Log, list[Peer]]]:
        """Each log, with those that it goes to."""
        found: dict[str, tuple[Log, list[Peer]]] = {}
        for peer in self.peers:
            log = self.log_for(peer.id)
            found.setdefault(log.name, (log, []))[1].append(peer)
        return list(found.values())

    @contextmanager
    def staging(self) -> Iterator[Path]:
        """An empty local folder, for whoever holds the lock. What a killed run left there goes first."""
        folder = self.home.path / "staging"
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(mode=inner_mode())
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)
