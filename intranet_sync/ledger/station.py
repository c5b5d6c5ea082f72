"""The portal's end of the ferry. This module may be imported before Django is set up."""

from functools import partial

from bundle_format.engine.station import Station
from intranet_sync.database import IMPORT_LOCK, open_portal
from intranet_sync.ledger.one_way import refuse_stick
from shared.home import Home


def station_of(home: Home, actor: str | None = None) -> Station:
    """For a home that is open already. `actor` is named in the audit log; the default is the system's user."""
    from intranet_sync.ledger.outgoing import OutgoingLog
    from intranet_sync.ledger.store import PortalStore

    return Station(
        home,
        PortalStore(actor),
        OutgoingLog,
        IMPORT_LOCK,
        partial(refuse_stick, home),
        wanted_again=partial(_wanted_again, home),
    )


def _wanted_again(home: Home, sender: str) -> set[str]:
    from intranet_sync.library.intake.lost_files import items_to_ask_for

    return items_to_ask_for(home, sender)


def open_station(home: Home, actor: str | None = None) -> Station:
    open_portal(home)
    return station_of(home, actor)
