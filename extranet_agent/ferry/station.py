"""The agent, as the ferry's engines see it."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from bundle_format.engine.station import Station
from extranet_agent.store.database import connect
from extranet_agent.store.ferry import AgentLog, AgentStore
from shared.home import Home

LOCK = "ferry"


def station_of(home: Home, db: sqlite3.Connection) -> Station:
    return Station(home, AgentStore(db), lambda peer_id: AgentLog(db), LOCK)


@contextmanager
def open_station(home: Home, actor: str | None = None) -> Iterator[Station]:
    with closing(connect(home, actor)) as db:
        yield station_of(home, db)
