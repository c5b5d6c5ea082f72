"""Writing the agent's log to a stick for every portal that it trusts, and importing their return bundles."""

import os
from pathlib import Path

from bundle_format.engine.foreign import foreign_files, report_foreign
from bundle_format.engine.mending import mend
from bundle_format.engine.planning import nobody_trusted, plan_export
from bundle_format.engine.receiving import receive
from bundle_format.engine.reports import Report
from bundle_format.engine.sending import Exported, Options, send
from bundle_format.head import Kind
from extranet_agent.ferry.handlers import open_handlers
from extranet_agent.operations.agent import Agent
from extranet_agent.settings.console import Console
from extranet_agent.settings.ferry import Ferry
from extranet_agent.store import blobs
from shared.losses import missing_files
from shared.progress import Progress, unwatched


def export(
    agent: Agent,
    media: Path,
    *,
    kind: Kind | None = None,
    since: int | None = None,
    most_bytes: int | None = None,
    progress: Progress = unwatched,
) -> Exported:
    """One bundle. If it is not `complete`, a plain export to another stick carries on. Raises FerryError."""
    settings, station = agent.home.settings(Ferry), agent.station
    with station.lock():
        if not (logs := station.logs()):
            raise nobody_trusted("agent")
        [(log, portals)] = logs
        options = Options.of(settings, encrypt=settings.encrypt, most_bytes=most_bytes)
        return send(station, plan_export(station, log, portals, kind, since), media, options, progress)


def import_path(agent: Agent, path: Path, *, dry_run: bool = False, progress: Progress = unwatched) -> Report:
    """A bad bundle is an outcome in the report. Raises GapferryError for a bad path, or while another ferry runs."""
    report = receive(agent.station, path, open_handlers(agent.home, agent.db), dry_run=dry_run, progress=progress)
    if not dry_run:
        mend(agent.station, path, report, lambda: missing_files(agent.home, blobs.needed(agent.db)))
    return report


def is_busy(agent: Agent) -> bool:
    """Whether a stick is being read or written, or a backup made."""
    return agent.home.is_locked(agent.station.lock_name)


def offered_sticks(agent: Agent) -> list[Path]:
    """Those that are plugged in, then those of `[console] stick_folders` that are there."""
    names = agent.home.settings(Console).stick_folders
    folders = (Path(os.path.realpath(agent.home.path / name)) for name in names)
    return list(dict.fromkeys([*agent.find_sticks(), *filter(os.path.isdir, folders)]))


def take_in(agent: Agent, stick: Path, progress: Progress = unwatched) -> Report:
    """As `import_path`, but a stick that holds no return bundle is no fault, and is only searched for other files."""
    if any(outcome.state != "passed" for outcome in import_path(agent, stick, dry_run=True).outcomes):
        return import_path(agent, stick, progress=progress)
    report_foreign(agent.station.store, stick, foreign_files(stick), report := Report())
    return report
