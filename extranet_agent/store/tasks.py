"""When each of the agent's own tasks last ran, and how it went."""

import sqlite3
from dataclasses import dataclass
from datetime import datetime

from extranet_agent.store.columns import message_of, moment_of, text_of
from shared.home import Home
from shared.messages import Message

GATHER = "gather"
"""The task, and the lock that it holds."""
SERVICE_LOCK = "run"
"""Held by `agent run`."""
SCHEDULE_LOCK = "schedule"
"""Held by whoever keeps the schedule: `agent run`, or else the console."""


@dataclass(frozen=True)
class Task:
    started_at: datetime | None = None
    finished_at: datetime | None = None
    problem: Message | None = None

    @property
    def interrupted(self) -> bool:
        return self.started_at is not None and self.finished_at is None


def is_scheduled(home: Home) -> bool:
    return home.is_locked(SERVICE_LOCK) or home.is_locked(SCHEDULE_LOCK)


def get(db: sqlite3.Connection, name: str) -> Task:
    row = db.execute("SELECT * FROM tasks WHERE name = ?", (name,)).fetchone()
    return (
        Task(moment_of(row["started_at"]), moment_of(row["finished_at"]), message_of(row["problem"])) if row else Task()
    )


def start(db: sqlite3.Connection, name: str, now: datetime) -> None:
    db.execute("INSERT OR REPLACE INTO tasks (name, started_at) VALUES (?, ?)", (name, now.timestamp()))


def finish(db: sqlite3.Connection, name: str, now: datetime, problem: Message | None = None) -> None:
    db.execute(
        "UPDATE tasks SET finished_at = ?, problem = ? WHERE name = ?", (now.timestamp(), text_of(problem), name)
    )


def problems(db: sqlite3.Connection) -> dict[str, Message]:
    rows = db.execute("SELECT name, problem FROM tasks ORDER BY name")
    return {row["name"]: problem for row in rows if (problem := message_of(row["problem"]))}
