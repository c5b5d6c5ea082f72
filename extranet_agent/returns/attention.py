"""What the return trip needs the outside operator to do."""

import sqlite3
from datetime import datetime

from extranet_agent.returns import outbox
from extranet_agent.returns.alerts import alert_work
from shared.messages import Message


def needing_attention(db: sqlite3.Connection, now: datetime) -> list[Message]:
    return [*filter(None, [alert_work(db, now).reminder()]), *outbox.problems(db)]
