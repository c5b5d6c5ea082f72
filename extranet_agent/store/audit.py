"""The agent's audit log."""

import sqlite3
from collections.abc import Iterator
from dataclasses import astuple
from typing import Any

from extranet_agent.store.database import Connection, transaction
from shared.audit import Entry, next_entry


def record(db: sqlite3.Connection, action: str, outcome: str, /, *, actor: str | None = None, **details: Any) -> None:
    """Add an entry, as part of the caller's transaction if there is one. The actor defaults to the connection's."""
    actor = actor or (db.actor if isinstance(db, Connection) else None)
    with transaction(db):
        last = db.execute("SELECT * FROM audit ORDER BY number DESC LIMIT 1").fetchone()
        entry = next_entry(Entry(*last) if last else None, actor, action, outcome, details)
        db.execute("INSERT INTO audit VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", astuple(entry))


def entries(db: sqlite3.Connection) -> Iterator[Entry]:
    for row in db.execute("SELECT * FROM audit ORDER BY number"):
        yield Entry(*row)


def newest(db: sqlite3.Connection, action: str, outcome: str) -> Entry | None:
    query = "SELECT * FROM audit WHERE action = ? AND outcome = ? ORDER BY number DESC LIMIT 1"
    row = db.execute(query, (action, outcome)).fetchone()
    return Entry(*row) if row else None
