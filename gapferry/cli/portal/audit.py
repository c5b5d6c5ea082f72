"""gapferry portal audit ..."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from gapferry.cli.both.audit import audit_commands

if TYPE_CHECKING:
    from bundle_format.engine.station import Station
    from shared.audit import Entry


@contextmanager
def _open(home: Path | None) -> Iterator[tuple["Station", Callable[[], Iterator["Entry"]]]]:
    from intranet_sync.ledger.station import open_station
    from shared.home import Home

    station = open_station(Home.open("portal", home))
    from intranet_sync.audit import trail

    yield station, trail.entries


def _refuse_stick(station: "Station", target: Path) -> None:
    from intranet_sync.ledger.one_way import refuse_stick

    refuse_stick(station.home, target)


app = typer.Typer()
app.add_typer(audit_commands(_open, _refuse_stick))
