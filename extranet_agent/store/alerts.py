"""The queries that the operator says are registered as Google Alerts."""

import sqlite3
from collections.abc import Iterable


def registered(db: sqlite3.Connection) -> set[str]:
    return {row["query"] for row in db.execute("SELECT query FROM alerts")}


def change(db: sqlite3.Connection, added: Iterable[str], deleted: Iterable[str]) -> None:
    db.executemany("INSERT OR IGNORE INTO alerts VALUES (?)", zip(added))
    db.executemany("DELETE FROM alerts WHERE query = ?", zip(deleted))
