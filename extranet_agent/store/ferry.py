"""The ferry's notes, the items that portals have sent, and the log, as the ferry's engines see them."""

import json
import sqlite3
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import astuple, fields
from typing import Any

from bundle_format.engine.station import Held
from bundle_format.payloads.base import Payload
from bundle_format.records import Record
from extranet_agent.store import audit, log
from extranet_agent.store.database import transaction
from shared.audit import Entry

_HELD = f"SELECT {', '.join(field.name for field in fields(Held))} FROM ferry_items WHERE sender = ?"


class AgentStore:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db

    def transaction(self) -> AbstractContextManager[object]:
        return transaction(self.db)

    def audit(self, action: str, outcome: str, /, **details: Any) -> None:
        audit.record(self.db, action, outcome, **details)

    def entries(self) -> Iterator[Entry]:
        return audit.entries(self.db)

    def read(self, name: str) -> str | None:
        row = self.db.execute("SELECT text FROM ferry_notes WHERE name = ?", (name,)).fetchone()
        return row["text"] if row else None

    def write(self, name: str, text: str) -> None:
        self.db.execute("INSERT OR REPLACE INTO ferry_notes VALUES (?, ?)", (name, text))

    def scan(self, prefix: str) -> list[str]:
        return [
            row["text"] for row in self.db.execute("SELECT text FROM ferry_notes WHERE name GLOB ?", (prefix + "*",))
        ]

    def held(self, sender: str, items: Collection[str]) -> dict[str, Held]:
        query = f"{_HELD} AND item IN (SELECT value FROM json_each(?))"
        return {row["item"]: Held(*row) for row in self.db.execute(query, (sender, json.dumps(list(items))))}

    def prepare_hold(self, sender: str, rows: Sequence[Held], repeats: Sequence[Held]) -> Callable[[], object]:
        return lambda: self.db.executemany(
            "INSERT OR REPLACE INTO ferry_items VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            ((sender, *astuple(row)) for row in (*rows, *repeats)),
        )

    def kept(self, sender: str, after: str, limit: int) -> list[Held]:
        query = f"{_HELD} AND line IS NOT NULL AND item > ? ORDER BY item LIMIT ?"
        return [Held(*row) for row in self.db.execute(query, (sender, after, limit))]

    def count_kept(self, sender: str) -> int:
        query = "SELECT count(*) FROM ferry_items WHERE sender = ? AND line IS NOT NULL"
        return int(self.db.execute(query, (sender,)).fetchone()[0])

    def delivered(self, sender: str, bundle: str) -> list[tuple[str, str]]:
        rows = self.db.execute(f"{_HELD} AND bundle = ? ORDER BY sequence", (sender, bundle))
        return [(row["kind"], row["item"]) for row in rows]


class AgentLog:
    """The one log, which goes to every portal."""

    name = log.NAME

    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db

    def top(self) -> int:
        return log.top(self.db)

    def put(self, payload: Payload) -> bool:
        return log.put(self.db, payload)

    def records(self, lo: int, hi: int) -> Iterator[Record]:
        return log.records(self.db, lo, hi)

    def requeue(self, item: str) -> None:
        log.requeue(self.db, item)
