"""How a command gets at the portal. Django must be set up before any module with tables is imported."""

from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from bundle_format.engine.station import Station
    from shared.home import Home


def open_home(path: Path | None) -> "Home":
    from intranet_sync.database import open_portal
    from shared.home import Home

    open_portal(home := Home.open("portal", path))
    return home


def open_side(path: Path | None) -> AbstractContextManager["Station"]:
    from intranet_sync.ledger.station import station_of

    return nullcontext(station_of(open_home(path)))
