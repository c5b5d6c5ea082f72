"""The known sticks, by the token that each carries."""

import sqlite3
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Stick:
    name: str
    path: Path
    """Where it was when it was added."""


def known(db: sqlite3.Connection) -> list[Stick]:
    return [Stick(row["name"], Path(row["path"])) for row in db.execute("SELECT * FROM sticks ORDER BY name")]


def names_by_token(db: sqlite3.Connection) -> dict[str, str]:
    return dict(db.execute("SELECT token, name FROM sticks"))


def save(db: sqlite3.Connection, token: str, stick: Stick) -> None:
    db.execute("INSERT OR REPLACE INTO sticks VALUES (?, ?, ?)", (token, stick.name, str(stick.path)))


def delete(db: sqlite3.Connection, name: str) -> bool:
    return db.execute("DELETE FROM sticks WHERE name = ?", (name,)).rowcount > 0
