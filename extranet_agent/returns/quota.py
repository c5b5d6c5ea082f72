"""The limit on what one request brings in a day."""

import sqlite3
from datetime import datetime

from extranet_agent.store import leads, requests
from shared.messages import Message


def spend(db: sqlite3.Connection, request_id: str, item: str, most: int, now: datetime) -> Message | None:
    """Count a lead against its request, or say why it is one too many. A page that is known costs nothing."""
    if not request_id or leads.get(db, item) or requests.count_lead(db, request_id, now.date(), most):
        return None
    return Message(f"Its request has had its {most} pages for the day.", f"该请求当天的 {most} 个网页配额已用完。")
