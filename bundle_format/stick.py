"""Finding and reading bundle folders on a stick, which may be damaged or hostile. Nothing here writes to it."""

import hashlib
import itertools
import os
import re
import stat
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import BinaryIO

from bundle_format import limits
from bundle_format.errors import BundleError, FerryError
from bundle_format.head import HEAD_FILES
from shared.media import STICK_MARKER
from shared.messages import Message

TOP_FOLDER = "gapferry"

_OURS = re.compile(r"head\.(sig|bak)|blocks\.bin|v\d{4}\.(zst|age|par)|t\d{4}\.sig", re.ASCII)
_BUNDLE_FOLDER = re.compile(r".+-\d{6,}-[a-z]+-[0-9a-f]{8}")
_MOST_ENTRIES = 50_000
_CHUNK_BYTES = 1 * limits.MIB
_SECTOR_BYTES = 4 * limits.KIB
# A dying stick takes seconds over each bad sector.
_MOST_READ_ERRORS = 1024
# In case a file turns into a link or a FIFO between the look and the open.
_OPEN_FLAGS = os.O_RDONLY | getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as found:
            return sorted(itertools.islice(found, _MOST_ENTRIES), key=lambda entry: entry.name)
    except OSError:
        # System Volume Information and lost+found are closed to ordinary users.
        return []


def _subfolders(folder: Path) -> list[Path]:
    return [Path(entry.path) for entry in _entries(folder) if entry.is_dir(follow_symlinks=False)]


class Folder:
    """One bundle's files, by their lower-case names. Whatever else lies there is never opened."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.files = {
            entry.name.lower(): Path(entry.path) for entry in _entries(path) if _OURS.fullmatch(entry.name.lower())
        }

    @property
    def is_bundle(self) -> bool:
        return bool(self.files or _BUNDLE_FOLDER.fullmatch(self.path.name.lower()))

    def open(self, name: str) -> BinaryIO:
        """Raises BundleError for anything but a regular file, and OSError when it is absent or unreadable."""
        path = self.files.get(name, self.path / name)
        if stat.S_ISREG(path.lstat().st_mode):
            descriptor = os.open(path, _OPEN_FLAGS)
            if stat.S_ISREG(os.fstat(descriptor).st_mode):
                return os.fdopen(descriptor, "rb", buffering=0)
            os.close(descriptor)
        raise BundleError(
            Message(
                f"{name} is a link or a special file, which no export writes. "
                "Show the stick to the security officer, and export again.",
                f"{name} 是链接或特殊文件，导出不会写入这类文件。请把 U 盘交安全员检查，并重新导出。",
            )
        )

    def read(self, name: str, limit_bytes: int) -> bytes | None:
        """A small file, whole. None when it is absent or unreadable; one byte too many when it is over the limit."""
        try:
            with self.open(name) as file:
                return file.read(min(os.fstat(file.fileno()).st_size, limit_bytes) + 1)
        except OSError:
            return None

    def statements(self) -> Iterator[bytes]:
        """The trust statements that can be read, in order and unverified."""
        for name in sorted(name for name in self.files if name.startswith("t"))[: limits.STATEMENTS]:
            try:
                if raw := self.read(name, limits.STATEMENT_BYTES):
                    yield raw
            except BundleError:
                continue

    def copy(self, name: str, size: int, target: Path) -> str:
        """Copy at most the signed `size`, and return the copy's hash. What cannot be read is left for parity."""
        hasher = hashlib.sha256()
        with target.open("wb") as file:
            for chunk in self._chunks(name, size):
                hasher.update(chunk)
                file.write(chunk)
        return hasher.hexdigest()

    def unlisted(self, signed: Collection[str]) -> list[str]:
        """The names of what lies here besides the heads and the `signed` files."""
        expected = {self.files.get(name) for name in (*signed, *HEAD_FILES)}
        return [entry.name for entry in _entries(self.path) if Path(entry.path) not in expected]

    def size(self, name: str) -> int | None:
        try:
            return self.files[name].lstat().st_size
        except (KeyError, OSError):
            return None

    def _chunks(self, name: str, size: int) -> Iterator[bytes]:
        try:
            file = self.open(name)
        except OSError:
            return
        with file:
            position, careful_until, errors = 0, 0, 0
            while position < size and errors < _MOST_READ_ERRORS:
                careful = position < careful_until
                wanted = min(_SECTOR_BYTES if careful else _CHUNK_BYTES, size - position)
                try:
                    file.seek(position)
                    chunk = file.read(wanted)
                except OSError:
                    errors += 1
                    if not careful:
                        careful_until = position + wanted
                        continue
                    chunk = bytes(wanted)
                if not chunk:
                    return
                position += len(chunk)
                yield chunk


def stick_of(path: Path) -> Path:
    """The stick that `path` names, which may be its gapferry folder or a bundle in that."""
    path = path.absolute()
    return next(
        (
            folder.parent
            for folder in (path, *path.parents)[:3]
            if folder.name.lower() == TOP_FOLDER and _is_stick(folder.parent)
        ),
        path,
    )


def _is_stick(folder: Path) -> bool:
    return os.path.ismount(folder) or os.path.exists(folder / STICK_MARKER)


def find_bundles(path: Path) -> list[Folder]:
    """The bundles at `path`: a stick, its gapferry folder, any folder of bundles, or one bundle."""
    if path.is_file() and _OURS.fullmatch(path.name.lower()):
        path = path.parent
    if not path.is_dir():
        raise FerryError(
            Message(
                f"{path} is not a folder. Plug the stick in, and give its path or a bundle's folder.",
                f"{path} 不是文件夹。请插入 U 盘，并给出 U 盘或摆渡包文件夹的路径。",
            )
        )
    # Unlike the folders below it, this one must be readable.
    os.scandir(path).close()
    paths = _subfolders(path)
    # Twice, since an export that is pointed at the gapferry folder makes another inside it.
    for _ in range(2):
        paths = [
            inner for child in paths for inner in (_subfolders(child) if child.name.lower() == TOP_FOLDER else [child])
        ]
    return [folder for folder in map(Folder, [path, *paths]) if folder.is_bundle]
