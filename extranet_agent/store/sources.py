"""Sources, where each has got to, and how each is doing."""

import json
import os
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from bundle_format.payloads.article import Finding
from bundle_format.payloads.health import SourceHealth
from extranet_agent.model.lead import Cursor
from extranet_agent.model.naming import default_name, safe_name
from extranet_agent.model.privacy import place_hash
from extranet_agent.model.source import Source
from extranet_agent.store import log
from extranet_agent.store.database import transaction
from shared.messages import Message
from shared.urls import absolute

QUIET_AFTER = timedelta(days=7)
NOTICE_LASTS = timedelta(days=7)
MESSAGES_KEPT = 5

_IN_HOME = "home:"


@dataclass(frozen=True)
class PollState:
    last_poll: datetime | None = None
    last_success: datetime | None = None
    last_lead: datetime | None = None
    first_success: datetime | None = None
    noticed_at: datetime | None = None
    failures: int = 0
    problem: Message | None = None
    notice: Message | None = None


def _home_folder(db: sqlite3.Connection) -> Path:
    return Path(db.execute("PRAGMA database_list").fetchone()[2]).parent


def _portable(db: sqlite3.Connection, location: str) -> str:
    """A file inside the home is stored by its place there, since the home may be moved."""
    if not Path(location).is_absolute():
        return location
    path, home = Path(os.path.realpath(location)), Path(os.path.realpath(_home_folder(db)))
    return _IN_HOME + path.relative_to(home).as_posix() if path.is_relative_to(home) else location


def _source(db: sqlite3.Connection, definition: str) -> Source:
    values = json.loads(definition)
    for name in _path_fields(values["kind"]):
        if values[name].startswith(_IN_HOME):
            values[name] = str(_home_folder(db) / values[name].removeprefix(_IN_HOME))
    return Source.model_validate(values)


def _path_fields(kind: str) -> tuple[str, ...]:
    return ("filter_file",) if kind == "keyword" else ("filter_file", "location")


def all_sources(db: sqlite3.Connection) -> list[Source]:
    return [_source(db, row[0]) for row in db.execute("SELECT definition FROM sources ORDER BY rowid")]


def get(db: sqlite3.Connection, source_id: str) -> Source | None:
    row = db.execute("SELECT definition FROM sources WHERE id = ?", (source_id,)).fetchone()
    return _source(db, row[0]) if row else None


def at_location(db: sqlite3.Connection, location: str) -> list[Source]:
    """Also those that were added at `location` and then found their feed elsewhere."""
    location = _portable(db, location)
    rows = db.execute("SELECT definition FROM sources WHERE location = ? OR first_location = ?", (location, location))
    return [_source(db, row[0]) for row in rows]


def of_request(db: sqlite3.Connection, request_id: str) -> list[Source]:
    query = "SELECT definition FROM sources WHERE json_extract(definition, '$.request') = ? ORDER BY rowid"
    return [_source(db, row[0]) for row in db.execute(query, (request_id,))]


def using_secret(db: sqlite3.Connection, name: str) -> list[Source]:
    return [source for source in all_sources(db) if name.lower() in source.secret_names()]


def save(db: sqlite3.Connection, source: Source) -> None:
    """Insert or replace, unchecked. `sources.registry` is the way in for anything that a person gave."""
    paths = {name: _portable(db, getattr(source, name)) for name in _path_fields(source.kind)}
    source = source.model_copy(update=paths)
    db.execute(
        "INSERT INTO sources (id, definition, location) VALUES (?, ?, ?) ON CONFLICT (id) DO UPDATE"
        " SET definition = excluded.definition, location = excluded.location,"
        " first_location = CASE WHEN location = excluded.location THEN first_location END",
        (source.id, source.model_dump_json(), source.location),
    )


def delete(db: sqlite3.Connection, source: Source, now: datetime) -> None:
    with transaction(db):
        last_word = health(db, source, now).model_copy(update={"state": "removed", "detail": None})
        if log.knows(db, last_word.item()):
            log.put(db, last_word)
        if named := finding_by(db, source.id):
            db.execute("INSERT OR REPLACE INTO removed_sources VALUES (?, ?)", (source.id, named.model_dump_json()))
        db.execute("DELETE FROM sources WHERE id = ?", (source.id,))


def _places(db: sqlite3.Connection, source_id: str) -> tuple[str, ...]:
    row = db.execute("SELECT location, first_location FROM sources WHERE id = ?", (source_id,)).fetchone()
    return tuple(dict.fromkeys(map(place_hash, filter(None, row or ()))))


def finding_by(db: sqlite3.Connection, source_id: str) -> Finding | None:
    """How an article names the source, even one that has been removed."""
    if source := get(db, source_id):
        return Finding(
            source_id=source.id,
            source_name=source.name,
            category=source.category,
            request=source.request,
            places=_places(db, source.id),
            limited=source.limited,
        )
    row = db.execute("SELECT finding FROM removed_sources WHERE id = ?", (source_id,)).fetchone()
    return Finding.model_validate_json(row[0]) if row else None


def is_limited_place(db: sqlite3.Connection, location: str) -> bool:
    """Whether a source at this address is, or was until its removal, declared limited."""
    rows = db.execute(
        "SELECT id FROM sources WHERE json_extract(definition, '$.limited')"
        " UNION SELECT id FROM removed_sources WHERE json_extract(finding, '$.limited')"
    )
    place, named = place_hash(_portable(db, location)), (finding_by(db, row[0]) for row in rows.fetchall())
    return any(one and one.limited and place in one.places for one in named)


def start_over(db: sqlite3.Connection, source_id: str) -> None:
    """Forget the cursor and the failures, so that the source is due at once and read in full."""
    db.execute(
        "UPDATE sources SET cursor = '{}', last_poll = NULL, failures = 0, problem = NULL WHERE id = ?", (source_id,)
    )


def retry_soon(db: sqlite3.Connection, source_id: str) -> None:
    """After a correction, a failing source should not sit out its back-off."""
    db.execute("UPDATE sources SET last_poll = NULL WHERE id = ? AND problem IS NOT NULL", (source_id,))


def cursor(db: sqlite3.Connection, source_id: str) -> dict[str, Any]:
    row = db.execute("SELECT cursor FROM sources WHERE id = ?", (source_id,)).fetchone()
    return dict(json.loads(row[0])) if row else {}


def save_cursor(db: sqlite3.Connection, source_id: str, new: Cursor | None) -> None:
    """Call in the transaction that stores the batch's leads. It also settles a detected kind, and a feed's name."""
    if new is None:
        return
    rest = dict(new)
    detected = rest.pop("detected", None)
    title = rest.pop("title", None)
    with transaction(db):
        if detected and (source := get(db, source_id)) and source.kind == "auto":
            named = source.name != default_name(source)
            # A discovered feed may be on another host, which must not be sent the first one's cookies.
            site = source.site or (absolute("/", source.location) if source.cookies or source.headers else "")
            first_location = source.location
            source = source.changed(kind=detected["kind"], location=detected["location"], site=site)
            save(db, source.changed(name=safe_name(source, source.name if named else detected["title"])))
            db.execute("UPDATE sources SET first_location = ? WHERE id = ?", (first_location, source_id))
        elif title and (source := get(db, source_id)) and source.name == default_name(source):
            save(db, source.changed(name=safe_name(source, title)))
        db.execute("UPDATE sources SET cursor = ? WHERE id = ?", (json.dumps(rest), source_id))


def _stored(messages: Sequence[Message]) -> str | None:
    kept = list(dict.fromkeys(messages))[:MESSAGES_KEPT]
    return json.dumps(sum(kept[1:], kept[0]).to_json()) if kept else None


def record_notice(db: sqlite3.Connection, source_id: str, now: datetime, notes: Sequence[Message]) -> None:
    """Something worth telling that is no failure. It shows for a week, or until the next one."""
    if notes:
        db.execute(
            "UPDATE sources SET notice = ?, noticed_at = ? WHERE id = ?", (_stored(notes), now.isoformat(), source_id)
        )


def record_success(
    db: sqlite3.Connection,
    source_id: str,
    now: datetime,
    *,
    new_leads: int = 0,
    notes: Sequence[Message] = (),
    problems: Sequence[Message] = (),
) -> None:
    with transaction(db):
        db.execute(
            "UPDATE sources SET last_poll = :now, last_success = :now, first_success = coalesce(first_success, :now),"
            " last_lead = CASE WHEN :new THEN :now ELSE last_lead END, failures = 0, problem = :problem WHERE id = :id",
            {"now": now.isoformat(), "new": new_leads, "problem": _stored(problems), "id": source_id},
        )
        record_notice(db, source_id, now, notes)


def record_failure(db: sqlite3.Connection, source_id: str, now: datetime, message: Message) -> None:
    db.execute(
        "UPDATE sources SET last_poll = ?, failures = failures + 1, problem = ? WHERE id = ?",
        (now.isoformat(), _stored([message]), source_id),
    )


def state(db: sqlite3.Connection, source_id: str) -> PollState:
    row = db.execute("SELECT * FROM sources WHERE id = ?", (source_id,)).fetchone()
    if row is None:
        return PollState()
    times = ("last_poll", "last_success", "last_lead", "first_success", "noticed_at")
    values: dict[str, Any] = {name: datetime.fromisoformat(row[name]) for name in times if row[name]}
    values |= {name: Message(**json.loads(row[name])) for name in ("problem", "notice") if row[name]}
    return PollState(failures=row["failures"], **values)


def _condition(source: Source, known: PollState, now: datetime) -> str:
    if source.paused:
        return "paused"
    if source.has_ended(now):
        return "ended"
    if known.problem:
        return "failing"
    since = known.last_lead or known.first_success
    if since is None:
        return "new"
    return "quiet" if now - since > QUIET_AFTER else "healthy"


def health(db: sqlite3.Connection, source: Source, now: datetime) -> SourceHealth:
    """A quiet source answers but has had nothing new for a week. A failing one could not be read, wholly or in part."""
    known = state(db, source.id)
    notice = known.notice if known.noticed_at and now - known.noticed_at < NOTICE_LASTS else None
    return SourceHealth(
        source_id=source.id,
        name=source.name,
        source_kind=source.kind,
        category=source.category,
        state=_condition(source, known, now),
        detail=known.problem or notice,
        last_success=known.last_success,
        last_lead=known.last_lead,
        failures=known.failures,
        places=_places(db, source.id),
        limited=source.limited,
    )


def publish_health(db: sqlite3.Connection, now: datetime) -> None:
    """Queue every source's health for the ferry."""
    with transaction(db):
        for source in all_sources(db):
            log.put(db, health(db, source, now))


def poll_now(db: sqlite3.Connection, source_id: str) -> None:
    db.execute("UPDATE sources SET last_poll = NULL WHERE id = ?", (source_id,))


def unpolled(db: sqlite3.Connection, now: datetime) -> list[Source]:
    """The active ones that are new, changed or asked for at once."""
    rows = db.execute("SELECT definition FROM sources WHERE last_poll IS NULL ORDER BY rowid")
    return [source for row in rows if (source := _source(db, row[0])).is_active(now)]


def categories(db: sqlite3.Connection) -> list[str]:
    rows = db.execute("SELECT DISTINCT json_extract(definition, '$.category') FROM sources ORDER BY 1")
    return [row[0] for row in rows if row[0]]
