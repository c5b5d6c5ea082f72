"""What the agent has learnt of each host: that it needs a browser, wants a pause, or repeats certain lines."""

import sqlite3
from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta

from extranet_agent.settings.gathering import MIN_STORIES

# Sites get rebuilt, so the cheap way is tried again now and then.
_BROWSER_REMEMBERED = timedelta(days=30)
_MOST_MARKS = 500


def needs_browser(db: sqlite3.Connection, host: str, now: datetime) -> bool:
    row = db.execute("SELECT 1 FROM hosts WHERE host = ? AND browser_until > ?", (host, now.timestamp())).fetchone()
    return row is not None


def remember_browser(db: sqlite3.Connection, host: str, now: datetime) -> None:
    db.execute(
        "INSERT INTO hosts (host, browser_until) VALUES (?, ?) "
        "ON CONFLICT (host) DO UPDATE SET browser_until = excluded.browser_until",
        (host, (now + _BROWSER_REMEMBERED).timestamp()),
    )


def pauses(db: sqlite3.Connection, now: datetime) -> dict[str, float]:
    """Each paused host, and the Unix time at which its pause ends."""
    return dict(db.execute("SELECT host, paused_until FROM hosts WHERE paused_until > ?", (now.timestamp(),)))


def save_pauses(db: sqlite3.Connection, until: Mapping[str, float]) -> None:
    db.executemany(
        "INSERT INTO hosts (host, paused_until) VALUES (?, ?) "
        "ON CONFLICT (host) DO UPDATE SET paused_until = excluded.paused_until",
        until.items(),
    )


def repeated_marks(db: sqlite3.Connection, host: str) -> frozenset[str]:
    rows = db.execute(
        "SELECT mark FROM line_marks WHERE host = ? AND stories > 1 AND stories >= ? ORDER BY stories DESC LIMIT ?",
        (host, MIN_STORIES, _MOST_MARKS),
    )
    return frozenset(row["mark"] for row in rows)


def count_marks(db: sqlite3.Connection, host: str, marks: Iterable[str], now: datetime) -> None:
    """Call once for each new story."""
    db.executemany(
        "INSERT INTO line_marks VALUES (?, ?, 1, ?) "
        "ON CONFLICT (host, mark) DO UPDATE SET stories = stories + 1, seen_at = excluded.seen_at",
        ((host, mark, now.timestamp()) for mark in set(marks)),
    )


def forget_old(db: sqlite3.Connection, before: datetime) -> None:
    db.execute("DELETE FROM line_marks WHERE stories < ? AND seen_at < ?", (MIN_STORIES, before.timestamp()))
    db.execute("DELETE FROM hosts WHERE max(browser_until, paused_until) < ?", (before.timestamp(),))
