"""Content-addressed files. Write them, `sync`, and only then commit the rows that name them."""

import hashlib
import os
import re
import threading
from collections.abc import Iterator
from pathlib import Path

from shared.errors import GapferryError
from shared.files import sync_folder, write_atomic
from shared.messages import Message

_DIGEST = re.compile(r"[0-9a-f]{64}")


class BlobError(GapferryError):
    """A stored file is missing or damaged."""


class BlobStore:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._unsynced: set[Path] = set()
        self._guard = threading.Lock()
        self._syncing = threading.Lock()

    def path(self, digest: str) -> Path:
        if not _DIGEST.fullmatch(digest):
            raise ValueError(f"not a blob hash: {digest!r}")
        return self.folder / digest[:2] / digest

    def has(self, digest: str) -> bool:
        return self.path(digest).is_file()

    def put(self, data: bytes) -> str:
        """Store `data`, and return its hash. It is durable after `sync`."""
        digest = hashlib.sha256(data).hexdigest()
        path = self.path(digest)
        try:
            # A power cut can leave an unsynced file short, so a name alone proves nothing.
            intact = path.read_bytes() == data
            # Clean-up spares recent files, whose rows may not be committed yet.
            os.utime(path)
        except FileNotFoundError:
            intact = False
        if not intact:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomic(path, data, sync=False)
        with self._guard:
            self._unsynced.add(path)
        return digest

    def get(self, digest: str) -> bytes:
        """Raises BlobError unless the file is there and matches its hash."""
        try:
            data = self.path(digest).read_bytes()
        except FileNotFoundError:
            data = None
        if data is None or hashlib.sha256(data).hexdigest() != digest:
            raise BlobError(
                Message(
                    f"The stored file {digest[:12]} is missing or damaged. Run this side's `doctor` command.",
                    f"存储的文件 {digest[:12]} 丢失或已损坏。请运行本端的 `doctor` 命令。",
                )
            )
        return data

    def sync(self) -> None:
        # One at a time: a caller must not return while another thread is still syncing its files.
        with self._syncing:
            with self._guard:
                paths = set(self._unsynced)
            for path in paths:
                with path.open("rb+") as file:
                    os.fsync(file.fileno())
            if paths:
                for folder in {path.parent for path in paths} | {self.folder}:
                    sync_folder(folder)
            with self._guard:
                self._unsynced -= paths

    def delete(self, digest: str) -> None:
        path = self.path(digest)
        with self._guard:
            self._unsynced.discard(path)
        path.unlink(missing_ok=True)

    def __iter__(self) -> Iterator[str]:
        for path in self.folder.glob("??/*"):
            if _DIGEST.fullmatch(path.name):
                yield path.name
