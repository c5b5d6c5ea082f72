"""The newest state of each portal's requests, and what each has brought today."""

import sqlite3
from dataclasses import dataclass
from datetime import date, datetime

from bundle_format.payloads.request import Request, RequestReport, Wish
from extranet_agent.store.columns import message_of, text_of
from shared.messages import Message


@dataclass(frozen=True)
class Taken:
    """A request as this agent holds it."""

    request: Request
    portal: str
    refusal: Message | None
    over_quota: int
    final_report: RequestReport | None

    def live_wish(self, now: datetime) -> Wish | None:
        wish = self.request.wish if self.request.state == "active" else None
        return None if wish and wish.ends and wish.ends < now.astimezone().date() else wish


def all_taken(db: sqlite3.Connection) -> list[Taken]:
    return [
        Taken(
            Request.model_validate_json(row["payload"]),
            row["portal"],
            message_of(row["refusal"]),
            row["over_quota"],
            row["final_report"] and RequestReport.model_validate_json(row["final_report"]),
        )
        for row in db.execute("SELECT * FROM requests ORDER BY rowid")
    ]


def ids_of(db: sqlite3.Connection, portal: str) -> set[str]:
    return {row["id"] for row in db.execute("SELECT id FROM requests WHERE portal = ?", (portal,))}


def save(db: sqlite3.Connection, request: Request, portal: str) -> bool:
    """False when the id is another portal's, whose request this one may not touch."""
    query = (
        "INSERT INTO requests (id, portal, payload) VALUES (?, ?, ?) "
        "ON CONFLICT (id) DO UPDATE SET payload = excluded.payload, final_report = NULL WHERE portal = excluded.portal"
    )
    return db.execute(query, (request.request, portal, request.model_dump_json())).rowcount > 0


def set_refusal(db: sqlite3.Connection, request_id: str, refusal: Message | None) -> None:
    db.execute("UPDATE requests SET refusal = ? WHERE id = ?", (text_of(refusal), request_id))


def close(db: sqlite3.Connection, report: RequestReport) -> None:
    query = "UPDATE requests SET final_report = ?, refusal = NULL WHERE id = ?"
    db.execute(query, (report.model_dump_json(), report.request))


def count_lead(db: sqlite3.Connection, request_id: str, day: date, most: int) -> bool:
    """False when it is over the day's quota."""
    query = "UPDATE requests SET day = :day, leads = 0, over_quota = 0 WHERE id = :id AND day != :day"
    db.execute(query, {"day": day.isoformat(), "id": request_id})
    if db.execute("UPDATE requests SET leads = leads + 1 WHERE id = ? AND leads < ?", (request_id, most)).rowcount:
        return True
    db.execute("UPDATE requests SET over_quota = over_quota + 1 WHERE id = ?", (request_id,))
    return False
