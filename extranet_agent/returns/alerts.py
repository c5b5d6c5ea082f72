"""Google Alerts have no interface for programs, so the operator registers and deletes them by hand."""

import sqlite3
from dataclasses import dataclass
from datetime import datetime

from extranet_agent.store import alerts, requests
from shared.messages import Message


@dataclass(frozen=True)
class AlertWork:
    to_register: list[str]
    to_delete: list[str]

    def reminder(self) -> Message | None:
        if not (self.to_register or self.to_delete):
            return None
        new, old = len(self.to_register), len(self.to_delete)
        return Message(
            f"Google Alerts to register: {new}, to delete: {old}. See `gapferry agent request alerts`.",
            f"待登记的 Google 快讯 {new} 条，待删除 {old} 条。请运行 `gapferry agent request alerts`。",
        )


def alert_work(db: sqlite3.Connection, now: datetime) -> AlertWork:
    wishes = (taken.live_wish(now) for taken in requests.all_taken(db))
    wanted = {wish.query() for wish in wishes if wish and wish.alert and wish.has_wanted_terms}
    registered = alerts.registered(db)
    return AlertWork(sorted(wanted - registered), sorted(registered - wanted))
