"""Fills an empty home from a backup. It becomes a home only once everything is in place."""

import json
import os
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from shared.backups.contents import FILES, LABEL, Backup, BackupError, backups_in, copy_file, damaged
from shared.files import sync_folder, write_atomic
from shared.home import MARKER, Home, Role
from shared.messages import Message
from shared.progress import Progress

_UNDER_WAY = ".restoring"
# What a new disk or a file manager leaves in an empty folder.
_LITTER = {"lost+found", ".DS_Store", "desktop.ini", "Thumbs.db"}


@dataclass(frozen=True)
class Restored:
    home: Home
    backup: Backup
    lost: list[str]
    """The blobs that were damaged in the backup."""


def choose_backup(path: Path, role: Role) -> Backup:
    """The backup at `path`, or the newest of those in it."""
    found = [Backup.open(path)] if (path / LABEL).exists() else backups_in(path, role)
    if not found or found[0].label.role != role:
        raise BackupError(
            Message(
                f"{path} holds no finished {role} backup that this Gapferry can read. "
                f"Give the folder that `gapferry {role} backup` wrote to.",
                f"{path} 中没有本程序可读取的完整 {role} 备份。请给出 `gapferry {role} backup` 写入的文件夹。",
            )
        )
    newest = {backup.label.owner: backup for backup in found}
    if len(newest) > 1:
        names = ", ".join(backup.path.name for backup in newest.values())
        raise BackupError(
            Message(
                f"{path} holds backups of several machines. Give one of these folders: {names}.",
                f"{path} 中有多台机器的备份。请给出其中一个文件夹：{names}。",
            )
        )
    # A later backup that cannot be read is not passed over in silence: opening it raises the reason.
    for label in path.glob(f"gapferry-{role}-{found[-1].label.owner[:8]}-*/{LABEL}"):
        if label.parent.name > found[-1].path.name:
            Backup.open(label.parent)
    return found[-1]


def restore(path: Path, home: Home, finish: Callable[[Backup], None], progress: Progress) -> Restored:
    """Damage to anything but a blob raises BackupError, and restores nothing.

    `finish` runs when the files are in place, and before any other command can open the home.
    """
    backup = choose_backup(path.absolute(), home.role)
    _claim(home.path)
    try:
        lost = _copy_files(backup, home, progress)
        finish(backup)
    except BaseException:
        _empty(home.path)
        raise
    write_atomic(home.path / MARKER, json.dumps({"role": home.role, "format": backup.label.home_format}).encode())
    (home.path / _UNDER_WAY).unlink()
    return Restored(home, backup, lost)


def _claim(folder: Path) -> None:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    names = set(os.listdir(folder)) - _LITTER
    if _UNDER_WAY in names and MARKER not in names:
        _empty(folder)
    elif names:
        raise BackupError(
            Message(
                f"{folder} is not empty, and a restore overwrites nothing. Move it aside, or give another --home.",
                f"{folder} 不是空目录，而恢复不会覆盖任何内容。请先把它移走，或用 --home 指定其他目录。",
            )
        )
    write_atomic(folder / _UNDER_WAY, b"")


def _empty(folder: Path) -> None:
    # The flag goes last, so that a restore killed here can be run again.
    for name in sorted(set(os.listdir(folder)) - _LITTER, key=lambda name: name == _UNDER_WAY):
        if (folder / name).is_dir():
            shutil.rmtree(folder / name)
        else:
            (folder / name).unlink()


def _copy_files(backup: Backup, home: Home, progress: Progress) -> list[str]:
    lost = []
    home.blobs.folder.mkdir()
    for done, listed in enumerate(backup.listing(), 1):
        target = home.path / listed.name
        if copy_file(backup.path / FILES / listed.name, target, executable=listed.executable) != listed.sha256:
            if not listed.is_blob:
                raise damaged(backup.path, listed.name)
            target.unlink(missing_ok=True)
            lost.append(listed.sha256)
        progress(done, backup.label.files)
    for folder, _, _ in os.walk(home.path):
        sync_folder(Path(folder))
    return lost
