"""An opened agent: what every operation is given first."""

import sqlite3
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property
from typing import Self

from bundle_format.engine.station import Station
from extranet_agent.ferry.station import station_of
from extranet_agent.store.database import connect
from shared.home import Home
from shared.media import FindSticks, removable_media


@dataclass(frozen=True)
class Agent:
    """Serves one thread, so open one for each command or request: `with Agent(home, "李") as agent`."""

    home: Home
    actor: str | None = None
    """Whom the audit log names. The default is the system's user."""
    clock: Callable[[], datetime] = lambda: datetime.now(UTC)
    find_sticks: FindSticks = removable_media

    @cached_property
    def db(self) -> sqlite3.Connection:
        """Opened at first use, since opening migrates it: a backup and the doctor must see it as it is."""
        return connect(self.home, self.actor)

    @property
    def station(self) -> Station:
        """For what both sides do alike: trust, keys, epochs and the audit log."""
        return replace(station_of(self.home, self.db), clock=self.clock)

    def for_thread(self) -> "Agent":
        """The same, with a connection of its own."""
        return Agent(self.home, self.actor, self.clock, self.find_sticks)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *raised: object) -> None:
        if db := vars(self).pop("db", None):
            db.close()
