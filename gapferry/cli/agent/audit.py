"""gapferry agent audit ..."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from gapferry.cli.both.audit import audit_commands

if TYPE_CHECKING:
    from bundle_format.engine.station import Station
    from shared.audit import Entry


@contextmanager
def _open(home: Path | None) -> Iterator[tuple["Station", Callable[[], Iterator["Entry"]]]]:
    from extranet_agent.ferry.station import station_of
    from extranet_agent.store import audit
    from extranet_agent.store.database import connect
    from shared.home import Home

    with closing(connect(opened := Home.open("agent", home))) as db:
        yield station_of(opened, db), lambda: audit.entries(db)


app = typer.Typer()
app.add_typer(audit_commands(_open))
