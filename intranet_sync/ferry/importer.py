"""Importing a stick into an opened portal."""

from pathlib import Path

from bundle_format.engine.receiving import receive
from bundle_format.engine.reports import Report
from intranet_sync.ferry.handlers import open_handlers
from intranet_sync.ledger.station import station_of
from shared.home import Home
from shared.progress import Progress


def import_path(
    home: Home, path: Path, *, actor: str | None = None, dry_run: bool = False, progress: Progress | None = None
) -> Report:
    """A bad bundle is an outcome in the report. Raises GapferryError for a bad path, or while another import runs."""
    return receive(station_of(home, actor), path, open_handlers(home), dry_run=dry_run, progress=progress)
