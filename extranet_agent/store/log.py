"""The agent's log: the newest record of each item, under a rising sequence number. What is in it will cross."""

import hashlib
import json
import sqlite3
from collections.abc import Iterator
from datetime import UTC, datetime

from bundle_format.payloads.article import Article, Retraction
from bundle_format.payloads.base import Payload
from bundle_format.payloads.health import SourceHealth
from bundle_format.records import Record, content_of, is_final
from extranet_agent.store.database import transaction
from shared.clocks import SLACK

NAME = "log"
_READABLE: dict[str, type[Payload]] = {model.kind: model for model in (Article, Retraction, SourceHealth)}


def put(db: sqlite3.Connection, payload: Payload) -> bool:
    """Log a payload whose blobs are synced. False when it is unchanged or retracted. Raises RecordError."""
    content = content_of(payload)
    content_hash = hashlib.sha256(content.encode()).hexdigest()
    with transaction(db):
        held = db.execute("SELECT kind, digest FROM log WHERE item = ?", (payload.item(),)).fetchone()
        if held and (held["digest"] == content_hash or is_final(held["kind"])):
            return False
        db.execute(
            "INSERT OR REPLACE INTO log VALUES (?, ?, ?, ?, ?, ?)",
            (payload.item(), top(db) + 1, payload.kind, content_hash, datetime.now(UTC).isoformat(), content),
        )
        db.executemany("INSERT OR IGNORE INTO log_blobs VALUES (?)", ((blob,) for blob in payload.blobs()))
    return True


def get(db: sqlite3.Connection, item: str) -> Payload | None:
    """The item's article, retraction or source health. None when it is unknown or pruned."""
    row = db.execute("SELECT kind, content FROM log WHERE item = ? AND content IS NOT NULL", (item,)).fetchone()
    return _payload(row) if row and row["kind"] in _READABLE else None


def articles(db: sqlite3.Connection) -> Iterator[Article]:
    """Every article that is neither retracted nor pruned, in the log's order."""
    for row in db.execute(
        "SELECT content FROM log WHERE kind = ? AND content IS NOT NULL ORDER BY sequence", (Article.kind,)
    ):
        yield Article.model_validate(json.loads(row["content"])["data"])


def _payload(row: sqlite3.Row) -> Payload:
    return _READABLE[row["kind"]].model_validate(json.loads(row["content"])["data"])


def knows(db: sqlite3.Connection, item: str) -> bool:
    """Whether the item was ever logged, even if it has been pruned since."""
    return db.execute("SELECT 1 FROM log WHERE item = ?", (item,)).fetchone() is not None


def top(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT coalesce(max(sequence), 0) FROM log").fetchone()[0])


def waiting(db: sqlite3.Connection) -> int:
    """How many articles and retractions are not on a stick yet."""
    row = db.execute(
        "SELECT count(*) FROM log WHERE kind IN (?, ?) AND content IS NOT NULL AND sequence > "
        "coalesce((SELECT json_extract(text, '$.last_hi') FROM ferry_notes WHERE name = ?), 0)",
        (Article.kind, Retraction.kind, f"sending/{NAME}"),
    ).fetchone()
    return int(row[0])


def records(db: sqlite3.Connection, lo: int, hi: int) -> Iterator[Record]:
    """Those in (lo, hi], in order. One query, so that gathering meanwhile cannot move an item out of sight."""
    rows = db.execute(
        "SELECT sequence, content FROM log WHERE sequence > ? AND sequence <= ? AND content IS NOT NULL "
        "ORDER BY sequence",
        (lo, hi),
    )
    try:
        for row in rows:
            yield Record.numbered(row["sequence"], row["content"])
    finally:
        rows.close()


def requeue(db: sqlite3.Connection, item: str) -> None:
    """Move an item to the end of the log, so that the next export carries it."""
    db.execute("UPDATE log SET sequence = (SELECT max(sequence) + 1 FROM log) WHERE item = ?", (item,))


def oldest_articles(db: sqlite3.Connection, up_to: int, before: datetime) -> tuple[int, int]:
    """How many articles start the log, up to that sequence and all written by then, and the last one's sequence."""
    live = f"FROM log WHERE kind = '{Article.kind}' AND content IS NOT NULL"
    # A time in the future says nothing, so such a record is as old as the next one.
    times = before.isoformat(), (max(before, datetime.now(UTC)) + SLACK).isoformat()
    [young] = db.execute(f"SELECT min(sequence) {live} AND written_at > ? AND written_at < ?", times).fetchone()
    limit = up_to if young is None else min(up_to, young - 1)
    [last] = db.execute(
        f"SELECT max(sequence) {live} AND sequence <= ? AND written_at <= ?", (limit, times[0])
    ).fetchone()
    [count] = db.execute(f"SELECT count(*) {live} AND sequence <= ?", (last,)).fetchone()
    return count, last or 0


def prune(db: sqlite3.Connection, up_to: int) -> None:
    db.execute("UPDATE log SET content = NULL WHERE kind = ? AND sequence <= ?", (Article.kind, up_to))
