"""Notices that the clock has been changed, and undoes what a wrong one did to the timetable."""

import sqlite3
from datetime import datetime, timedelta

from extranet_agent.model.stored_lead import LeadState
from extranet_agent.settings.gathering import Gathering
from extranet_agent.store import leads, sources, tasks
from extranet_agent.store.database import transaction
from shared.clocks import EARLIEST, LEAP, SLACK

_SEEN, _LEAP = "clock", "clock leap"
_JITTER = timedelta(minutes=5)
_LONGEST_PAUSE = timedelta(days=7)
_PROBATION = timedelta(days=7)


def follow(db: sqlite3.Connection, now: datetime, settings: Gathering) -> None:
    """Call before asking what is due."""
    if now < EARLIEST:
        return
    last = _last_seen(db) or now
    checked_for = timedelta(hours=max(settings.recheck_hours, default=0))
    longest_wait = max(checked_for, timedelta(hours=max(settings.retry_hours, default=0)), _LONGEST_PAUSE) + SLACK
    with transaction(db):
        if last - now > _JITTER:
            _put_back(db, now, last - now, checked_for)
        elif now - last > LEAP:
            tasks.start(db, _LEAP, last)
            tasks.finish(db, _LEAP, now)
        if last - now > SLACK or now - last > LEAP:
            # Under a wrong clock, every certificate is out of date.
            leads.retry_failed(db, now)
        times = {"now": now.timestamp(), "horizon": (now + longest_wait).timestamp()}
        db.execute("UPDATE leads SET due_at = :now WHERE due_at > :horizon", times)
        db.execute("UPDATE hosts SET paused_until = 0 WHERE paused_until > :horizon", times)
        tasks.start(db, _SEEN, now)


def settled(db: sqlite3.Connection, now: datetime) -> datetime:
    """The time to count ages up to, before deleting anything. A leap forward counts once it has lasted a week."""
    last, leap = _last_seen(db), tasks.get(db, _LEAP)
    if last and now - last > LEAP:
        return last
    if leap.started_at and leap.finished_at and timedelta() <= now - leap.finished_at < _PROBATION:
        return leap.started_at
    return now


def _last_seen(db: sqlite3.Connection) -> datetime | None:
    return tasks.get(db, _SEEN).started_at or tasks.get(db, tasks.GATHER).started_at


def _put_back(db: sqlite3.Connection, now: datetime, step: timedelta, checked_for: timedelta) -> None:
    """Whichever clock was right, this only makes work fall due sooner."""
    times = {"now": now.timestamp(), "step": step.total_seconds(), "recent": (now - checked_for).timestamp()}
    db.execute("UPDATE leads SET due_at = max(due_at - :step, :now) WHERE due_at > :now", times)
    db.execute("UPDATE hosts SET paused_until = max(paused_until - :step, 0)", times)
    # A clock that was ahead has ended the checks of recent articles, and found new pages too old.
    db.execute(
        f"UPDATE leads SET due_at = :now WHERE state = '{LeadState.GATHERED}' AND due_at IS NULL AND had_at > :recent "
        "AND (had_at <= :now OR had_at > :recent + :step) AND json_extract(offer, '$.page_hash') IS NULL",
        times,
    )
    for source in sources.all_sources(db):
        if source.max_age_days:
            leads.reconsider(db, source.id, now)
    for column in ("last_success", "last_lead", "first_success", "noticed_at"):
        db.execute(f"UPDATE sources SET {column} = :now WHERE {column} > :now", {"now": now.isoformat()})
