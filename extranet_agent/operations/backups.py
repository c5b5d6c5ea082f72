"""Backing the agent up, and restoring it. Both take a home, since its database may not be open, or there at all."""

from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path

from bundle_format.engine import upkeep
from bundle_format.engine.lineage import begin_epoch
from bundle_format.stick import TOP_FOLDER, find_bundles
from extranet_agent.ferry.station import LOCK, open_station
from extranet_agent.operations.agent import Agent
from extranet_agent.store import audit, snapshots
from extranet_agent.store.database import DATABASE, is_lost
from shared.backups import restoring
from shared.backups.contents import Backup
from shared.backups.making import Made
from shared.backups.sqlite import snapshot_sqlite
from shared.databases import lost_database
from shared.errors import GapferryError, InputError
from shared.home import Home, locate
from shared.messages import Message
from shared.progress import Progress, unwatched


def back_up(
    home: Home, folder: Path, *, keep: int | None = None, actor: str | None = None, progress: Progress = unwatched
) -> Made:
    if is_lost(home):
        raise lost_database(home)
    return upkeep.back_up(
        home,
        folder,
        snapshot=partial(snapshot_sqlite, home.path / DATABASE),
        needed=snapshots.needed_blobs,
        holdings_of=snapshots.holdings_of,
        lock_name=LOCK,
        open_station=partial(open_station, home, actor),
        keep=keep,
        progress=progress,
    )


def restore(
    path: Path, into: Path | None, *, actor: str | None = None, progress: Progress = unwatched
) -> restoring.Restored:
    """The next export is a full one of a new epoch, which each portal's administrator must adopt."""
    home = Home("agent", locate("agent", into))

    def finish(backup: Backup) -> None:
        with open_station(home, actor) as station:
            upkeep.note_restore(station, backup)
            begin_epoch(station)

    return restoring.restore(path, home, finish, progress)


def refuse_ferry_stick(folder: Path) -> None:
    """Raises InputError. A backup holds the private keys, and that stick goes from hand to hand."""
    if place := next(filter(_holds_bundles, (folder, *folder.parents)), None):
        raise InputError(
            Message(
                f"{place} carries bundles across the gap, and a backup holds the private keys. Choose another disk.",
                f"{place} 是摆渡用的 U 盘，而备份中含有私钥。请改用其他磁盘。",
            )
        )


def _holds_bundles(place: Path) -> bool:
    with suppress(GapferryError, OSError):
        return bool(find_bundles(place / TOP_FOLDER))
    return False


def latest(agent: Agent) -> tuple[datetime, Path] | None:
    """When the newest backup was made, and the folder that it went into."""
    if entry := audit.newest(agent.db, "backup", "made"):
        return datetime.fromisoformat(entry.time), Path(entry.read_details().get("path", "")).parent
    return None
