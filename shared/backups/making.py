"""Makes a backup while the side keeps running, and removes those that rotation no longer wants."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from shared.backups import contents
from shared.backups.contents import FILES, LABEL, Backup, Label, Listed, backups_in, copy_file, hash_file
from shared.files import sync_folder, write_atomic
from shared.home import MARKER, Home
from shared.progress import Progress

# Rebuilt when needed. With no marker, a backup cannot be opened as a home by mistake.
_LEFT_OUT = {"blobs", "cache", "index", "locks", "staging", MARKER}

Snapshot = Callable[[Path], None]
"""Writes a consistent copy of the database into a folder."""


@dataclass(frozen=True)
class Made:
    backup: Backup
    damaged: list[str]
    """Blobs that are damaged in the home, and that no earlier backup could supply."""
    removed: list[Path]

    def to_json(self) -> dict[str, Any]:
        path, files = str(self.backup.path), self.backup.label.files
        return {"path": path, "files": files, "damaged": self.damaged, "removed": [*map(str, self.removed)]}


def make_backup(
    home: Home,
    owner: str,
    folder: Path,
    *,
    snapshot: Snapshot,
    still: Callable[[], AbstractContextManager[object]],
    keep: int | None,
    progress: Progress,
) -> Made:
    """`still` holds back whatever changes keys or deletes blobs."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with home.lock("backup"):
        earlier = [backup for backup in backups_in(folder, home.role) if backup.label.owner == owner]
        prefix = f"gapferry-{home.role}-{owner[:8]}-"
        _remove_unfinished(folder, prefix)
        target = _new_folder(folder, prefix)
        try:
            blobs = _BlobCopier(home, target, earlier[-1].path if earlier else None)
            # The bulk goes first and unlocked, so that a ferry waits only for the rest.
            blobs.catch_up(progress)
            with still():
                (target / FILES).mkdir(mode=0o700, exist_ok=True)
                snapshot(target / FILES)
                files = [*_hash_snapshot(target / FILES), *_copy_plain_files(home, target / FILES)]
                # A blob is stored before its row, so this finds all that the snapshot names.
                blobs.catch_up(progress)
            backup = _seal(home, owner, target, [*files, *blobs.listed()], earlier)
        except BaseException:
            shutil.rmtree(target, ignore_errors=True)
            raise
        # An older backup may hold the only good copy of a damaged file.
        removed = [old.path for old in earlier[: max(0, len(earlier) + 1 - keep)]] if keep and not blobs.damaged else []
        for path in removed:
            (path / LABEL).unlink()
            shutil.rmtree(path)
    return Made(backup, sorted(blobs.damaged), removed)


def _remove_unfinished(folder: Path, prefix: str) -> None:
    for path in folder.glob(f"{prefix}*"):
        if contents.FOLDER_NAME.fullmatch(path.name) and not (path / LABEL).exists():
            shutil.rmtree(path)


def _new_folder(folder: Path, prefix: str) -> Path:
    name, number = f"{prefix}{datetime.now(UTC).astimezone():%Y%m%d-%H%M%S}", 1
    target = folder / name
    while target.exists():
        number += 1
        target = folder / f"{name}-{number}"
    target.mkdir(mode=0o700)
    return target


class _BlobCopier:
    def __init__(self, home: Home, target: Path, previous: Path | None) -> None:
        self._home, self._target, self._previous = home, target, previous
        self._copied: set[str] = set()
        self.damaged: set[str] = set()

    def catch_up(self, progress: Progress) -> None:
        waiting = [digest for digest in self._home.blobs if digest not in self._copied]
        self.damaged.clear()
        for done, digest in enumerate(waiting, 1):
            self._copy(digest)
            progress(done, len(waiting))

    def listed(self) -> Iterator[Listed]:
        return (Listed(self._name(digest), digest) for digest in sorted(self._copied))

    def _name(self, digest: str) -> str:
        return self._home.blobs.path(digest).relative_to(self._home.path).as_posix()

    def _copy(self, digest: str) -> None:
        source, target = self._home.blobs.path(digest), self._target / FILES / self._name(digest)
        if self._previous and hash_file(held := self._previous / FILES / self._name(digest)) == digest:
            source = held
            target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            # FAT has no links, so there it is copied.
            with suppress(OSError):
                os.link(held, target)
                self._copied.add(digest)
                return
        found = copy_file(source, target)
        if found == digest:
            self._copied.add(digest)
        elif found:
            target.unlink()
            self.damaged.add(digest)


def _hash_snapshot(folder: Path) -> list[Listed]:
    listed = []
    for path in filter(Path.is_file, folder.iterdir()):
        with path.open("rb+") as file:
            os.fsync(file.fileno())
        listed.append(Listed(path.name, hash_file(path) or ""))
    return listed


def _copy_plain_files(home: Home, target: Path) -> Iterator[Listed]:
    for top in sorted(home.path.iterdir()):
        if top.name in _LEFT_OUT or ".sqlite3" in top.name:
            continue
        for path in _walk(top):
            name = path.relative_to(home.path).as_posix()
            executable = os.name == "posix" and os.access(path, os.X_OK)
            if digest := copy_file(path, target / name, executable=executable):
                yield Listed(name, digest, executable)


def _walk(top: Path) -> Iterator[Path]:
    """Backups that are kept within the home are no part of it."""
    if not top.is_dir():
        yield top
    elif not contents.FOLDER_NAME.fullmatch(top.name):
        for folder, children, names in os.walk(top):
            children[:] = [name for name in children if not contents.FOLDER_NAME.fullmatch(name)]
            yield from (Path(folder, name) for name in sorted(names))


def _seal(home: Home, owner: str, target: Path, files: list[Listed], earlier: list[Backup]) -> Backup:
    for folder, _, _ in os.walk(target):
        sync_folder(Path(folder))
    label = Label(
        role=home.role,
        owner=owner,
        number=earlier[-1].label.number + 1 if earlier else 1,
        made_at=datetime.now(UTC),
        files=len(files),
        listing_sha256=contents.write_listing(target, files),
    )
    write_atomic(target / LABEL, label.model_dump_json(indent=1).encode())
    sync_folder(target.parent)
    return Backup(target, label)
