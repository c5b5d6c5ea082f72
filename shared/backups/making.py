"""Makes a backup while the side keeps running, and removes those that rotation no longer wants."""

import os
import shutil
from collections.abc import Callable, Iterator, Set
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from shared.backups import contents
from shared.backups.contents import FILES, LABEL, Backup, Label, Listed, backups_in, copy_file, hash_file
from shared.backups.rotation import Holdings, ReadHoldings, rotate
from shared.files import sync_folder, write_atomic
from shared.folders import inner_mode
from shared.home import MARKER, Home
from shared.losses import given_up, note_damaged
from shared.progress import Progress

# Rebuilt when needed. With no marker, a backup cannot be opened as a home by mistake.
_LEFT_OUT = {"blobs", "cache", "damaged", "index", "locks", "staging", MARKER}

Snapshot = Callable[[Path], None]
"""Writes a consistent copy of the database into a folder."""


@dataclass(frozen=True)
class Made:
    backup: Backup
    damaged: list[str]
    """Blobs that are missing or damaged in the home, and that no earlier backup could supply."""
    removed: list[Path]
    recovered: list[str]
    """Blobs that are missing or damaged in the home, and were taken from an earlier backup."""
    spared: list[Path]
    """Backups that were due to go, but hold something that this one lacks."""

    def to_json(self) -> dict[str, Any]:
        path, files = str(self.backup.path), self.backup.label.files
        rotated = {"removed": [*map(str, self.removed)], "spared": [*map(str, self.spared)]}
        return {"path": path, "files": files, "damaged": self.damaged, "recovered": len(self.recovered), **rotated}


def make_backup(
    home: Home,
    owner: str,
    folder: Path,
    *,
    snapshot: Snapshot,
    still: Callable[[], AbstractContextManager[object]],
    keep: int | None,
    progress: Progress,
    needed: Callable[[Path], set[str]] = lambda files: set(),
    holdings_of: ReadHoldings = lambda files: Holdings(),
    whole: bool = True,
) -> Made:
    """`still` holds back whatever changes keys or deletes blobs. `needed` gives the blobs that a snapshot names.

    No earlier backup goes unless the home is otherwise `whole`.
    """
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with home.lock("backup"):
        earlier = [backup for backup in backups_in(folder, home.role) if backup.label.owner == owner]
        prefix = f"gapferry-{home.role}-{owner[:8]}-"
        _remove_unfinished(folder, prefix)
        target = _new_folder(folder, prefix)
        try:
            blobs = _BlobCopier(home, target, [backup.path for backup in reversed(earlier)])
            # The bulk goes first and unlocked, so that a ferry waits only for the rest.
            blobs.catch_up(progress)
            with still():
                (target / FILES).mkdir(mode=inner_mode(), exist_ok=True)
                snapshot(target / FILES)
                files = [*_hash_snapshot(target / FILES), *_copy_plain_files(home, target / FILES)]
                # A blob is stored before its row, so this finds all that the snapshot names.
                blobs.catch_up(progress, needed(target / FILES))
            backup = _seal(home, owner, target, [*files, *blobs.listed()], earlier)
        except BaseException:
            shutil.rmtree(target, ignore_errors=True)
            raise
        note_damaged(home, filter(home.blobs.has, blobs.damaged | blobs.recovered))
        unwanted = earlier[: max(0, len(earlier) + 1 - keep)] if keep and not blobs.damaged else []
        if whole:
            removed, spared = rotate(backup, unwanted, holdings_of, given_up(home))
        else:
            removed, spared = [], [old.path for old in unwanted]
    return Made(backup, sorted(blobs.damaged), removed, sorted(blobs.recovered), spared)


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
    target.mkdir(mode=inner_mode())
    return target


class _BlobCopier:
    def __init__(self, home: Home, target: Path, earlier: list[Path]) -> None:
        """`earlier` has the newest first."""
        self._home, self._target, self._earlier = home, target, earlier
        self.recovered: set[str] = set()
        self._copied: set[str] = set()
        self.damaged: set[str] = set()

    def catch_up(self, progress: Progress, needed: Set[str] = frozenset()) -> None:
        waiting, accepted = sorted({*self._home.blobs, *needed} - self._copied), given_up(self._home)
        self.damaged.clear()
        for done, digest in enumerate(waiting, 1):
            source = self._home.blobs.path(digest)
            if hash_file(source) == digest:
                copied = self._take(digest, self._earlier[:1]) or self._copy(digest, source)
            elif copied := (source.exists() or digest in needed) and self._take(digest, self._earlier):
                self.recovered.add(digest)
            # One that nothing names may have been deleted meanwhile.
            if not copied and (source.exists() or (digest in needed and digest not in accepted)):
                self.damaged.add(digest)
            progress(done, len(waiting))

    def listed(self) -> Iterator[Listed]:
        return (Listed(self._name(digest), digest) for digest in sorted(self._copied))

    def _name(self, digest: str) -> str:
        return self._home.blobs.path(digest).relative_to(self._home.path).as_posix()

    def _take(self, digest: str, backups: list[Path]) -> bool:
        """From the first of these that has it whole."""
        target = self._target / FILES / self._name(digest)
        for backup in backups:
            if hash_file(held := backup / FILES / self._name(digest)) == digest:
                target.parent.mkdir(mode=inner_mode(), parents=True, exist_ok=True)
                try:
                    os.link(held, target)
                except OSError:
                    return self._copy(digest, held)  # FAT has no links.
                self._copied.add(digest)
                return True
        return False

    def _copy(self, digest: str, source: Path) -> bool:
        target = self._target / FILES / self._name(digest)
        if copy_file(source, target) == digest:
            self._copied.add(digest)
        else:
            target.unlink(missing_ok=True)
        return digest in self._copied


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
        for folder, children, names in os.walk(top, onerror=_fail):
            children[:] = [name for name in children if not contents.FOLDER_NAME.fullmatch(name)]
            yield from (Path(folder, name) for name in sorted(names))


def _fail(error: OSError) -> None:
    """By itself, `os.walk` passes over a folder that it may not read."""
    if not isinstance(error, FileNotFoundError):
        raise error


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
