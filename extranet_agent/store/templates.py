"""Each list source's templates, and the detail pages that they are learned from and applied to."""

import sqlite3
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from extranet_agent.store.database import transaction

MISFIT = 0
"""The version of a page that fits no template."""
MAX_PAGE_CHARACTERS = 2_000_000
_MAX_ATTEMPTS = 3


@dataclass(frozen=True)
class StoredTemplate:
    source_id: str
    version: int
    host: str
    learned_at: datetime
    text: str


@dataclass(frozen=True)
class KeptPage:
    number: int
    item: str
    version: int | None
    """None until it has been read."""


def keep_page(db: sqlite3.Connection, source_id: str, item: str, html: str) -> None:
    """Queue a gathered page for `gathering.fields`. Call in the transaction that logs its article."""
    db.execute(
        "INSERT OR REPLACE INTO template_pages (source_id, item, page) SELECT id, ?, ? FROM sources WHERE id = ?",
        (item, zlib.compress(html[:MAX_PAGE_CHARACTERS].encode(errors="replace"), 3), source_id),
    )


def sources_with_unread_pages(db: sqlite3.Connection) -> list[str]:
    return [row[0] for row in db.execute("SELECT DISTINCT source_id FROM template_pages WHERE version IS NULL")]


def begin_reading(db: sqlite3.Connection, source_id: str) -> list[KeptPage]:
    """All the source's kept pages, in the order that they came."""
    with transaction(db):
        db.execute("DELETE FROM template_pages WHERE version IS NULL AND attempts >= ?", (_MAX_ATTEMPTS,))
        db.execute(
            "UPDATE template_pages SET attempts = attempts + 1 WHERE source_id = ? AND version IS NULL", (source_id,)
        )
    rows = db.execute("SELECT number, item, version FROM template_pages WHERE source_id = ? ORDER BY 1", (source_id,))
    return [KeptPage(*row) for row in rows]


def packed_page(db: sqlite3.Connection, page: KeptPage) -> bytes:
    row = db.execute("SELECT page FROM template_pages WHERE number = ?", (page.number,)).fetchone()
    return bytes(row[0]) if row else b""


def unpacked(packed: bytes) -> str:
    return zlib.decompress(packed).decode() if packed else ""


def mark_read(db: sqlite3.Connection, page: KeptPage, version: int) -> None:
    db.execute("UPDATE template_pages SET version = ? WHERE number = ?", (version, page.number))


def drop_pages(db: sqlite3.Connection, pages: Iterable[KeptPage]) -> None:
    db.executemany("DELETE FROM template_pages WHERE number = ?", ((page.number,) for page in pages))


def keep_newest_pages(db: sqlite3.Connection, source_id: str, count: int) -> None:
    """Of the pages that have been read, keep `count` for each version."""
    db.execute(
        "DELETE FROM template_pages WHERE number IN (SELECT number FROM (SELECT number, row_number() OVER "
        "(PARTITION BY version ORDER BY number DESC) AS place FROM template_pages "
        "WHERE source_id = ? AND version IS NOT NULL) WHERE place > ?)",
        (source_id, count),
    )


def of_source(db: sqlite3.Connection, source_id: str) -> list[StoredTemplate]:
    """The newest first."""
    rows = db.execute("SELECT * FROM templates WHERE source_id = ? ORDER BY version DESC", (source_id,))
    return [
        StoredTemplate(
            source_id, row["version"], row["host"], datetime.fromisoformat(row["learned_at"]), row["template"]
        )
        for row in rows
    ]


def next_version(db: sqlite3.Connection, source_id: str) -> int:
    row = db.execute("SELECT coalesce(max(version), 0) FROM templates WHERE source_id = ?", (source_id,)).fetchone()
    return int(row[0]) + 1


def save(db: sqlite3.Connection, template: StoredTemplate) -> None:
    db.execute(
        "INSERT OR REPLACE INTO templates VALUES (?, ?, ?, ?, ?)",
        (template.source_id, template.version, template.host, template.learned_at.isoformat(), template.text),
    )


def forget(db: sqlite3.Connection, source_id: str) -> None:
    """Drop the source's templates, and queue the pages that are kept, so that the next run learns from them."""
    with transaction(db):
        db.execute("DELETE FROM templates WHERE source_id = ?", (source_id,))
        db.execute("UPDATE template_pages SET version = NULL, attempts = 0 WHERE source_id = ?", (source_id,))
