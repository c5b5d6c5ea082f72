"""The leads: stored before they are fetched, and remembered for good."""

import sqlite3
from collections.abc import Sequence
from datetime import UTC, datetime

from pydantic import TypeAdapter

from extranet_agent.model.stored_lead import FileMarks, LeadState, Offer, StoredLead
from extranet_agent.store.columns import message_of, moment_of, seconds_of, text_of

_MOST_ALIASES = 4
_FILE_MARKS = TypeAdapter(FileMarks)


def get(db: sqlite3.Connection, item: str) -> StoredLead | None:
    row = db.execute("SELECT * FROM leads WHERE item = ?", (item,)).fetchone()
    return _lead(row) if row else None


def follow(db: sqlite3.Connection, item: str) -> StoredLead | None:
    """The lead, or the one that it turned out to stand for."""
    lead = get(db, item)
    for _ in range(_MOST_ALIASES):
        if not (lead and lead.alias and (onward := get(db, lead.alias))):
            break
        lead = onward
    return lead


def _lead(row: sqlite3.Row) -> StoredLead:
    return StoredLead(
        url=row["url"],
        offer=Offer.model_validate_json(row["offer"]),
        first_seen=datetime.fromtimestamp(row["first_seen"], UTC),
        state=LeadState(row["state"]),
        due_at=moment_of(row["due_at"]),
        had_at=moment_of(row["had_at"]),
        reason=message_of(row["reason"]),
        content_hash=row["digest"],
        forced=bool(row["forced"]),
        complete=bool(row["complete"]),
        file_marks=_FILE_MARKS.validate_json(row["file_marks"]),
        **{name: row[name] for name in ("attempts", "alias", "etag", "last_modified", "page")},
    )


def save(db: sqlite3.Connection, lead: StoredLead) -> None:
    values = vars(lead) | {
        "item": lead.item,
        "host": lead.host,
        "offer": lead.offer.model_dump_json(exclude_defaults=True),
        "file_marks": _FILE_MARKS.dump_json(lead.file_marks).decode(),
        "reason": text_of(lead.reason),
        **{name: seconds_of(getattr(lead, name)) for name in ("first_seen", "due_at", "had_at")},
    }
    values["digest"] = values.pop("content_hash")
    updates = ", ".join(f"{name} = :{name}" for name in values if name != "item")
    db.execute(
        f"INSERT INTO leads ({', '.join(values)}) VALUES (:{', :'.join(values)}) "
        f"ON CONFLICT (item) DO UPDATE SET {updates}",
        values,
    )


def add_finding(db: sqlite3.Connection, item: str, source_id: str, query: str, rules: str) -> bool:
    """False when this source and query had found it before, unless it was then refused by other `rules`."""
    added = db.execute(
        "INSERT INTO findings (item, source_id, query) VALUES (?, ?, ?) "
        "ON CONFLICT (item, source_id, query) DO UPDATE SET refused_by = '' WHERE refused_by NOT IN ('', ?)",
        (item, source_id, query, rules),
    )
    return added.rowcount > 0


def findings(db: sqlite3.Connection, item: str, *, with_refused: bool = True) -> list[tuple[str, str]]:
    """(source id, query) pairs, the first finder first."""
    rows = db.execute(
        "SELECT source_id, query FROM findings WHERE item = ? AND (? OR refused_by = '') ORDER BY number",
        (item, with_refused),
    )
    return [(row["source_id"], row["query"]) for row in rows]


def set_refusal(db: sqlite3.Connection, item: str, source_id: str, rules: str) -> None:
    """With no `rules`, the source wants the page."""
    db.execute("UPDATE findings SET refused_by = ? WHERE item = ? AND source_id = ?", (rules, item, source_id))


def due(db: sqlite3.Connection, now: datetime, *, every_waiting: bool = False) -> list[tuple[str, str]]:
    """(item, host) pairs: new leads first, then retries and checks for changes. `every_waiting` adds those put off."""
    rows = db.execute(
        "SELECT item, host FROM leads WHERE due_at <= ? OR state = ? ORDER BY state != ?, due_at, rowid",
        (now.timestamp(), LeadState.WAITING if every_waiting else "", LeadState.WAITING),
    )
    return [(row["item"], row["host"]) for row in rows]


def any_due(db: sqlite3.Connection, now: datetime) -> bool:
    return db.execute("SELECT 1 FROM leads WHERE due_at <= ? LIMIT 1", (now.timestamp(),)).fetchone() is not None


def retry_failed(db: sqlite3.Connection, now: datetime) -> None:
    """Make due every page, and every part of an article, that could not be had."""
    db.execute(
        "UPDATE leads SET due_at = ? WHERE state = ? OR (state = ? AND NOT complete AND due_at IS NOT NULL)",
        (now.timestamp(), LeadState.FAILED, LeadState.GATHERED),
    )


def newest(db: sqlite3.Connection, states: Sequence[LeadState], limit: int) -> list[StoredLead]:
    query = f"SELECT * FROM leads WHERE state IN ({', '.join('?' * len(states))}) ORDER BY first_seen DESC LIMIT ?"
    return [_lead(row) for row in db.execute(query, (*states, limit))]


def starting_with(db: sqlite3.Connection, prefix: str) -> list[StoredLead]:
    rows = db.execute("SELECT * FROM leads WHERE item >= ? AND item < ? LIMIT 2", (prefix, prefix + "g"))
    return [_lead(row) for row in rows]


def counts(db: sqlite3.Connection) -> dict[str, int]:
    """How many are waiting, being retried, given up and dropped."""
    row = db.execute(
        "SELECT total(state = :waiting) AS waiting, total(state = :failed AND due_at IS NOT NULL) AS retrying, "
        "total(state = :failed AND due_at IS NULL) AS given_up, total(state = :dropped) AS dropped "
        "FROM leads WHERE state IN (:waiting, :failed, :dropped)",
        {state.value: state for state in LeadState},
    ).fetchone()
    return {name: int(count) for name, count in dict(row).items()}


def count_had(db: sqlite3.Connection, source_ids: Sequence[str]) -> int:
    """How many pages have been gathered for these sources."""
    query = (
        "SELECT count(DISTINCT item) FROM findings JOIN leads USING (item) "
        f"WHERE source_id IN ({', '.join('?' * len(source_ids))}) AND refused_by = '' AND had_at IS NOT NULL"
    )
    return int(db.execute(query, source_ids).fetchone()[0])


def close_old(db: sqlite3.Connection, before: datetime) -> int:
    """Keep nothing but the address of leads that were dropped or given up long ago."""
    return db.execute(
        "UPDATE leads SET state = ?, offer = '{}', reason = NULL, page = NULL "
        "WHERE state IN (?, ?) AND due_at IS NULL AND first_seen < ?",
        (LeadState.CLOSED, LeadState.DROPPED, LeadState.FAILED, before.timestamp()),
    ).rowcount


def reconsider(db: sqlite3.Connection, source_id: str, now: datetime) -> int:
    """Make due the leads that the source dropped, to be judged by its rules as they are now. Returns how many."""
    rows = db.execute(
        "UPDATE leads SET state = ?, due_at = ? "
        "WHERE state = ? AND item IN (SELECT item FROM findings WHERE source_id = ? AND refused_by != '')",
        (LeadState.WAITING, now.timestamp(), LeadState.DROPPED, source_id),
    )
    return rows.rowcount
