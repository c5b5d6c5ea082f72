"""How far through the log translation has come."""

import json
import sqlite3
from datetime import datetime

from bundle_format.payloads.article import Article
from extranet_agent.store.ferry import AgentStore

_NOTE = "translation/through"


def next_article(db: sqlite3.Connection, since: datetime) -> tuple[int, Article] | None:
    """The first that translation has not passed, of those logged since then, with its sequence."""
    row = db.execute(
        "SELECT sequence, content FROM log WHERE kind = ? AND sequence > ? AND written_at > ? AND content IS NOT NULL "
        "ORDER BY sequence LIMIT 1",
        (Article.kind, int(AgentStore(db).read(_NOTE) or 0), since.isoformat()),
    ).fetchone()
    return (row["sequence"], Article.model_validate(json.loads(row["content"])["data"])) if row else None


def passed(db: sqlite3.Connection, sequence: int) -> None:
    AgentStore(db).write(_NOTE, str(sequence))
