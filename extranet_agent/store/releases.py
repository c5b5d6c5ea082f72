"""The releases that portals have sent, and how far each has been passed on."""

import json
import sqlite3
from dataclasses import asdict, dataclass
from datetime import datetime

from bundle_format.engine.station import Origin
from bundle_format.payloads.release import Release
from extranet_agent.store.columns import message_of, text_of
from shared.messages import Message


@dataclass(frozen=True)
class StoredRelease:
    name: str
    """Of its folder in the outbox."""
    release: Release
    origin: Origin
    received_at: str
    step: str
    """received, for-hook, in-outbox or passed-on."""
    problem: Message | None

    @property
    def state(self) -> str:
        """What people are told."""
        return "failed" if self.problem else "in-outbox" if self.step == "for-hook" else self.step


def _select(db: sqlite3.Connection, condition: str, *values: object) -> list[StoredRelease]:
    query = f"SELECT name, payload, origin, received_at, state, problem FROM releases WHERE {condition} ORDER BY rowid"
    return [
        StoredRelease(
            name, Release.model_validate_json(payload), Origin(**json.loads(origin)), at, step, message_of(why)
        )
        for name, payload, origin, at, step, why in db.execute(query, values)
    ]


def get(db: sqlite3.Connection, name: str) -> StoredRelease:
    return _select(db, "name = ?", name)[0]


def all_releases(db: sqlite3.Connection) -> list[StoredRelease]:
    return _select(db, "TRUE")


def failed(db: sqlite3.Connection) -> list[StoredRelease]:
    return _select(db, "problem IS NOT NULL")


def unfinished(db: sqlite3.Connection, now: datetime, rest_seconds: float) -> list[StoredRelease]:
    """But not those that failed within `rest_seconds`."""
    condition = "state IN ('received', 'for-hook') AND (tried_at IS NULL OR abs(? - tried_at) >= ?)"
    return _select(db, condition, now.timestamp(), rest_seconds)


def is_anothers(db: sqlite3.Connection, release_id: str, portal: str) -> bool:
    return bool(db.execute("SELECT 1 FROM releases WHERE id = ? AND portal != ?", (release_id, portal)).fetchone())


def save(db: sqlite3.Connection, name: str, release: Release, origin: Origin, now: datetime) -> bool:
    """Whether it is new."""
    is_new = not db.execute("SELECT 1 FROM releases WHERE name = ?", (name,)).fetchone()
    db.execute(
        "INSERT INTO releases (name, id, portal, payload, origin, received_at) VALUES (?, ?, ?, ?, ?, ?) "
        "ON CONFLICT (name) DO UPDATE SET payload = excluded.payload",
        (name, release.release, origin.sender, release.model_dump_json(), json.dumps(asdict(origin)), now.isoformat()),
    )
    return is_new


def set_step(db: sqlite3.Connection, name: str, step: str, problem: Message | None, now: datetime) -> None:
    query = "UPDATE releases SET state = ?, problem = ?, tried_at = ? WHERE name = ?"
    db.execute(query, (step, text_of(problem), now.timestamp() if problem else None, name))
