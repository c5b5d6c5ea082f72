"""Which sources are due."""

import sqlite3
from datetime import datetime, timedelta, tzinfo

from extranet_agent.model.source import Source, zone_of
from extranet_agent.settings.due_times import Schedule, parse_schedule
from extranet_agent.settings.schedule import Scheduling
from extranet_agent.store import sources
from shared.home import Home

_FIRST_BACK_OFF = timedelta(minutes=5)
_LONGEST_BACK_OFF = timedelta(days=1)
_EARLY_RETRIES = 2


def is_due(schedule: Schedule, state: sources.PollState, now: datetime, zone: tzinfo) -> bool:
    """A first failure is retried soon, so that a daily source does not lose its day. A lasting one is left longer."""
    on_schedule = schedule.is_due(state.last_poll, now, zone)
    if not state.failures or not state.last_poll or state.last_poll > now:
        return on_schedule
    back_off = min(_FIRST_BACK_OFF * (1 << min(state.failures - 1, 16)), _LONGEST_BACK_OFF)
    rested = now - state.last_poll >= back_off
    return (on_schedule or rested) if state.failures <= _EARLY_RETRIES else (on_schedule and rested)


def due_sources(home: Home, db: sqlite3.Connection, now: datetime) -> list[Source]:
    default = home.settings(Scheduling).sources
    active = [source for source in sources.all_sources(db) if source.is_active(now)]
    # One look at the settings for each zone, and not for each source.
    zones = {name: zone_of(source, home) for name, source in {source.zone: source for source in active}.items()}
    return [
        source
        for source in active
        if is_due(parse_schedule(source.schedule or default), sources.state(db, source.id), now, zones[source.zone])
    ]
