"""What the security check withheld: the originals stay outside until someone releases or deletes them."""

import hashlib
import sqlite3
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

from extranet_agent.store import audit
from extranet_agent.store.columns import message_of, text_of
from shared.blobs import BlobStore
from shared.messages import Message

Part = Literal["body", "picture", "attachment"]
Decision = Literal["held", "released", "deleted", "rechecked"]


@dataclass(frozen=True)
class QuarantinedFile:
    number: int
    item: str
    part: Part
    url: str
    name: str
    blob: str
    size: int
    reason: Message
    held_at: datetime
    state: Decision

    @property
    def label(self) -> str:
        return self.name or self.url


def _entry(row: sqlite3.Row) -> QuarantinedFile:
    return QuarantinedFile(
        **{**row, "reason": message_of(row["reason"]), "held_at": datetime.fromtimestamp(row["held_at"], UTC)}
    )


def hold(
    db: sqlite3.Connection,
    blobs: BlobStore,
    item: str,
    part: Part,
    url: str,
    name: str,
    data: bytes,
    reason: Message,
    now: datetime,
) -> tuple[QuarantinedFile, bool]:
    """The entry, and whether it is new. A decision that was made about these very bytes stands."""
    key = (item, part, url, hashlib.sha256(data).hexdigest())
    added = db.execute(
        "INSERT OR IGNORE INTO quarantine (item, part, url, blob, name, size, reason, held_at) "
        "VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        (*key, name, len(data), text_of(reason), now.timestamp()),
    ).rowcount
    entry = _entry(db.execute("SELECT * FROM quarantine WHERE (item, part, url, blob) = (?, ?, ?, ?)", key).fetchone())
    if added:
        blobs.put(data)
        _record(db, entry, "held")
    return entry, bool(added)


def get(db: sqlite3.Connection, number: int) -> QuarantinedFile | None:
    row = db.execute("SELECT * FROM quarantine WHERE number = ?", (number,)).fetchone()
    return _entry(row) if row else None


def held(db: sqlite3.Connection) -> list[QuarantinedFile]:
    return [_entry(row) for row in db.execute("SELECT * FROM quarantine WHERE state = 'held' ORDER BY number")]


def count(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT count(*) FROM quarantine WHERE state = 'held'").fetchone()[0])


def is_newest(db: sqlite3.Connection, entry: QuarantinedFile) -> bool:
    """False when other bytes have since been withheld from the same place."""
    query = "SELECT max(number) FROM quarantine WHERE (item, part, url) = (?, ?, ?)"
    return bool(db.execute(query, (entry.item, entry.part, entry.url)).fetchone()[0] == entry.number)


def decide(db: sqlite3.Connection, entry: QuarantinedFile, state: Decision) -> None:
    db.execute("UPDATE quarantine SET state = ? WHERE number = ?", (state, entry.number))
    _record(db, entry, state)


def due_for_recheck(db: sqlite3.Connection) -> list[QuarantinedFile]:
    query = "SELECT quarantine.* FROM rechecks JOIN quarantine USING (number) WHERE state = 'held' ORDER BY number"
    return [_entry(row) for row in db.execute(query)]


def note_rechecked(db: sqlite3.Connection, entry: QuarantinedFile) -> None:
    db.execute("DELETE FROM rechecks WHERE number = ?", (entry.number,))


def set_reason(db: sqlite3.Connection, entry: QuarantinedFile, reason: Message) -> None:
    db.execute("UPDATE quarantine SET reason = ? WHERE number = ?", (text_of(reason), entry.number))


def is_needed(db: sqlite3.Connection, blob: str) -> bool:
    """Whether the log, or another held entry, has the same bytes."""
    query = (
        "SELECT 1 FROM log_blobs WHERE hash = :blob "
        "UNION ALL SELECT 1 FROM quarantine WHERE blob = :blob AND state = 'held'"
    )
    return db.execute(query, {"blob": blob}).fetchone() is not None


def _record(db: sqlite3.Connection, entry: QuarantinedFile, state: Decision) -> None:
    audit.record(
        db,
        "quarantine",
        state,
        number=entry.number,
        item=entry.item,
        url=entry.url,
        sha256=entry.blob,
        reason=entry.reason.en,
    )
