"""What checks found in the place of articles."""

import sqlite3
from datetime import UTC, datetime


def note(db: sqlite3.Connection, item: str, text_hash: str, now: datetime) -> tuple[datetime, bool]:
    """Since when this text has stood at the item's address, and whether it stands at another's too."""
    db.execute(
        "INSERT INTO stand_ins VALUES (?, ?, ?) ON CONFLICT (item) DO UPDATE SET digest = excluded.digest, "
        "since = excluded.since WHERE digest != excluded.digest OR since > excluded.since",
        (item, text_hash, now.timestamp()),
    )
    [since] = db.execute("SELECT since FROM stand_ins WHERE item = ?", (item,)).fetchone()
    other = db.execute("SELECT 1 FROM stand_ins WHERE digest = ? AND item != ?", (text_hash, item)).fetchone()
    return datetime.fromtimestamp(since, UTC), other is not None


def forget(db: sqlite3.Connection, item: str) -> None:
    db.execute("DELETE FROM stand_ins WHERE item = ?", (item,))
