"""Importing a stick's return bundles."""

from contextlib import closing
from pathlib import Path

from bundle_format.engine.receiving import receive
from bundle_format.engine.reports import Report
from extranet_agent.ferry.handlers import open_handlers
from extranet_agent.ferry.station import station_of
from extranet_agent.store.database import connect
from shared.home import Home
from shared.progress import Progress


def import_path(
    home: Home, path: Path, *, actor: str | None = None, dry_run: bool = False, progress: Progress | None = None
) -> Report:
    """A bad bundle is an outcome in the report. Raises GapferryError for a bad path, or while another ferry runs."""
    with closing(connect(home, actor)) as db:
        return receive(station_of(home, db), path, open_handlers(home, db), dry_run=dry_run, progress=progress)
