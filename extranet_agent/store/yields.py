"""What the sources have brought lately."""

import sqlite3
from contextlib import closing
from datetime import UTC, datetime

from extranet_agent.model.stored_lead import LeadState

# Findings are in order of time, but for old pages that another source had found first.
_OLD_ONES_IN_A_ROW = 200


def gathered_since(db: sqlite3.Connection, source_id: str, since: datetime) -> list[datetime]:
    """When each page that the source brought was first seen."""
    query = (
        "SELECT first_seen, refused_by = '' AND had_at IS NOT NULL FROM findings CROSS JOIN leads USING (item) "
        "WHERE source_id = ? ORDER BY number DESC"
    )
    found, old = [], 0
    with closing(db.execute(query, (source_id,))) as rows:
        for first_seen, is_had in rows:
            old = old + 1 if first_seen < since.timestamp() else 0
            if old > _OLD_ONES_IN_A_ROW:
                break
            if is_had and not old:
                found.append(datetime.fromtimestamp(first_seen, UTC))
    return found


def count_awaited(db: sqlite3.Connection, now: datetime) -> int:
    """New leads that are due, and not yet tried."""
    query = "SELECT count(*) FROM leads WHERE state = ? AND due_at <= ?"
    return int(db.execute(query, (LeadState.WAITING, now.timestamp())).fetchone()[0])
