"""Setting up a portal's home."""

from pathlib import Path

from bundle_format.engine.lineage import begin_epoch
from bundle_format.engine.trusting import create_keys
from intranet_sync.database import is_lost, open_portal
from intranet_sync.ledger.station import station_of
from shared.home import Home, is_vacant


def initialise(path: Path | None, *, name: str = "portal", open_reading: bool = False, one_way: bool = False) -> Home:
    """Make the home, its database and its keys, and open it. Run again, it keeps them and sets only what is given."""
    home = Home.create("portal", path)
    if open_reading:
        home.write_settings("web", {"open_reading": True})
    if one_way:
        home.write_settings("ferry", {"one_way": True})
    open_portal(home, afresh=(afresh := is_lost(home)))
    create_keys(station := station_of(home), name)
    if afresh:
        begin_epoch(station)
    return home


def open_or_initialise(path: Path | None) -> Home:
    """For the server's first run. A folder that holds anything else is not taken over."""
    return initialise(path) if is_vacant("portal", path) else Home.open("portal", path)
