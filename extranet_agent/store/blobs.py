"""Which stored files the database names."""

import json
import sqlite3
from collections.abc import Collection

_LOGGED = "SELECT value FROM log, json_each(content, '$.blobs')"
_QUARANTINED = "SELECT blob FROM quarantine WHERE state != 'deleted' AND blob != ''"
_RELEASED = "SELECT value FROM releases, json_tree(payload) WHERE key = 'blob'"


def needed(db: sqlite3.Connection) -> set[str]:
    return {blob for (blob,) in db.execute(f"{_LOGGED} UNION {_QUARANTINED} UNION {_RELEASED}")}


def unneeded(db: sqlite3.Connection) -> list[str]:
    """Those that the log once named, and that nothing names now."""
    query = f"SELECT hash FROM log_blobs EXCEPT {_LOGGED} EXCEPT {_QUARANTINED} EXCEPT {_RELEASED}"
    return [blob for (blob,) in db.execute(query)]


def forget(db: sqlite3.Connection, blob: str) -> None:
    db.execute("DELETE FROM log_blobs WHERE hash = ?", (blob,))


def articles_with(db: sqlite3.Connection, blobs: Collection[str]) -> list[str]:
    query = (
        "SELECT DISTINCT json_extract(content, '$.data.url') FROM log, json_each(content, '$.blobs') "
        "WHERE value IN (SELECT value FROM json_each(?)) ORDER BY 1"
    )
    return [url for (url,) in db.execute(query, (json.dumps(list(blobs)),)) if url]


def seek(db: sqlite3.Connection, missing: Collection[str]) -> set[str]:
    """Note which blobs are missing now. Returns those that were not before."""
    before = {blob for (blob,) in db.execute("SELECT hash FROM sought_blobs")}
    db.executemany("DELETE FROM sought_blobs WHERE hash = ?", ((blob,) for blob in before.difference(missing)))
    db.executemany("INSERT OR IGNORE INTO sought_blobs VALUES (?)", ((blob,) for blob in missing))
    return set(missing) - before


def sought(db: sqlite3.Connection, among: Collection[str]) -> list[str]:
    query = "SELECT hash FROM sought_blobs WHERE hash IN (SELECT value FROM json_each(?))"
    return [blob for (blob,) in db.execute(query, (json.dumps(list(among)),))]
