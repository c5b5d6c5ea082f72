"""The portal's end of the ferry. This module may be imported before Django is set up."""

from contextlib import AbstractContextManager

from bundle_format.engine.station import Handlers, Station
from intranet_sync.database import open_portal
from shared.home import Home

LOCK = "import"


def station_of(home: Home, actor: str | None = None) -> Station:
    """For a home that is open already. `actor` is named in the audit log; the default is the system's user."""
    from intranet_sync.ledger.outgoing import OutgoingLog
    from intranet_sync.ledger.store import PortalStore

    return Station(home, PortalStore(actor), OutgoingLog, lambda: _open_handlers(home), LOCK)


def open_station(home: Home) -> Station:
    open_portal(home)
    return station_of(home)


def _open_handlers(home: Home) -> AbstractContextManager[Handlers]:
    # The segmenter and the disarmer are slow to load, and only an import needs them.
    from intranet_sync.ferry.handlers import open_handlers

    return open_handlers(home)
