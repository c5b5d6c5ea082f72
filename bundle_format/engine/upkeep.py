"""Backing a side up and mending its stored files, each under the ferry's lock and in the audit log."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path

from bundle_format.engine.station import Station
from bundle_format.keyring import Keyring
from shared.backups.contents import Backup, BackupError
from shared.backups.making import Made, Snapshot, make_backup
from shared.backups.rotation import ReadHoldings
from shared.doctor.blobs import Stock
from shared.errors import GapferryError
from shared.home import Home
from shared.messages import Message
from shared.progress import Progress, unwatched

_IMPORT_WAIT_SECONDS = 3600


def back_up(
    home: Home,
    folder: Path,
    *,
    snapshot: Snapshot,
    needed: Callable[[Path], set[str]],
    holdings_of: ReadHoldings,
    lock_name: str,
    open_station: Callable[[], AbstractContextManager[Station]],
    keep: int | None,
    progress: Progress,
) -> Made:
    """The station is opened last, since that migrates the database, and an upgrade backs up first."""
    made = make_backup(
        home,
        Keyring(home).identity().statement.id,
        folder.absolute(),
        snapshot=snapshot,
        still=lambda: home.lock(lock_name, wait_seconds=_IMPORT_WAIT_SECONDS),
        keep=keep,
        progress=progress,
        needed=needed,
        holdings_of=holdings_of,
        whole=_has_private_keys(Keyring(home)),
    )
    try:
        with open_station() as station:
            station.store.audit("backup", "made", **made.to_json())
    except GapferryError as error:
        path = made.backup.path
        done = Message(f"Backed up to {path}, but with no audit entry.", f"已备份到 {path}，但未能写入审计日志。")
        raise BackupError(done + error.message) from error
    return made


def _has_private_keys(keyring: Keyring) -> bool:
    statement = keyring.identity().statement
    try:
        keyring.signing_key(statement)
        return keyring.holds_age_key(statement)
    except (GapferryError, OSError):
        return False


def note_restore(station: Station, backup: Backup) -> None:
    station.store.audit("backup", "restored", path=backup.path, made_at=backup.label.made_at)


def repair(station: Station, stock: Stock, backups: Path, progress: Progress = unwatched) -> list[str]:
    """Copy missing and damaged stored files back from backups. Returns those that were mended."""
    with station.lock():
        if mended := stock.repair(backups.absolute(), progress):
            station.store.audit("doctor", "repaired", blobs=mended, backup=backups.absolute())
    return mended


def accept_loss(station: Station, stock: Stock, progress: Progress = unwatched) -> list[str]:
    """Give up the stored files that `Stock.faulty` names, and return them. Ask first: old backups rotate again."""
    with station.lock():
        if lost := stock.accept_loss(progress):
            station.store.audit("doctor", "accepted loss", blobs=lost)
    return lost
