"""The limit on what one request brings in a day."""

import sqlite3
from datetime import datetime

from extranet_agent.store import leads
from shared.messages import Message


def spend(db: sqlite3.Connection, request_id: str, item: str, most: int, now: datetime) -> Message | None:
    """Count a lead against its request, or say why it is one too many. A page that is known costs nothing."""
    if not request_id or leads.get(db, item):
        return None
    today = now.date().isoformat()
    db.execute(
        "UPDATE requests SET day = ?, leads = 0, over_quota = 0 WHERE id = ? AND day != ?", (today, request_id, today)
    )
    if db.execute("UPDATE requests SET leads = leads + 1 WHERE id = ? AND leads < ?", (request_id, most)).rowcount:
        return None
    db.execute("UPDATE requests SET over_quota = over_quota + 1 WHERE id = ?", (request_id,))
    return Message(f"Its request has had its {most} pages for the day.", f"该请求当天的 {most} 个网页配额已用完。")
