"""Backing the portal up, and restoring it. This module may be imported before Django is set up."""

from contextlib import nullcontext
from functools import partial
from pathlib import Path

from bundle_format.engine import upkeep
from bundle_format.engine.lineage import begin_epoch
from intranet_sync.database import IMPORT_LOCK, attach, is_lost
from intranet_sync.ledger.one_way import refuse_stick
from intranet_sync.ledger.station import open_station, station_of
from intranet_sync.operations.snapshots import holdings_of, load_snapshot, needed_blobs, take_snapshot
from shared.backups import restoring
from shared.backups.contents import Backup
from shared.backups.making import Made
from shared.databases import lost_database
from shared.home import Home, locate
from shared.media import FindSticks, removable_media
from shared.messages import Message
from shared.progress import Progress, unwatched


def plan_backup(home: Home, folder: Path, find_sticks: FindSticks = removable_media) -> Message | None:
    """The question that somebody must say yes to first, if there is one. Raises FerryError on a one-way site."""
    refuse_stick(home, folder, find_sticks)
    if not any(folder.resolve().is_relative_to(disk) for disk in find_sticks()):
        return None
    return Message(
        f"{folder} is on a removable disk, and a backup holds everything, approved or not. Will the disk stay inside?",
        f"{folder} 位于可移动磁盘上，而备份包含全部内容，不论是否获准外发。该磁盘是否只在内网使用？",
    )


def back_up(
    home: Home, folder: Path, *, keep: int | None = None, actor: str | None = None, progress: Progress = unwatched
) -> Made:
    refuse_stick(home, folder)
    attach(home)
    if is_lost(home):
        raise lost_database(home)
    return upkeep.back_up(
        home,
        folder,
        snapshot=partial(take_snapshot, home),
        needed=lambda files: needed_blobs(),
        holdings_of=holdings_of,
        lock_name=IMPORT_LOCK,
        open_station=lambda: nullcontext(open_station(home, actor)),
        keep=keep,
        progress=progress,
    )


def restore(
    path: Path,
    into: Path | None,
    *,
    database_url: str | None = None,
    actor: str | None = None,
    progress: Progress = unwatched,
) -> restoring.Restored:
    """The next return bundle is of a new epoch, which each agent's operator must adopt."""
    home = Home("portal", locate("portal", into))

    def finish(backup: Backup) -> None:
        load_snapshot(home, database_url)
        upkeep.note_restore(open_station(home, actor), backup)
        from intranet_sync.operations.confirming import close_restored

        close_restored(backup.label.made_at)
        start_new_epoch(home, actor)

    return restoring.restore(path, home, finish, progress)


def start_new_epoch(home: Home, actor: str | None = None) -> int:
    """For a restored and opened portal. Returns the new epoch, which each agent's operator must adopt."""
    from intranet_sync.outbound.submissions import reopen_releases

    reopen_releases()
    return begin_epoch(station_of(home, actor))
