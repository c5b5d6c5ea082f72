"""What a backup folder says of itself. `backup.json` is written last, so a folder without it is unfinished."""

import hashlib
import json
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import NamedTuple, Self

from pydantic import AwareDatetime, BaseModel, ValidationError

from shared.errors import GapferryError
from shared.files import read_limited, write_atomic
from shared.folders import inner_mode
from shared.home import FORMAT as HOME_FORMAT
from shared.home import Role
from shared.messages import Message

FORMAT = 1
LABEL, LISTING, FILES = "backup.json", "files.jsonl", "files"
FOLDER_NAME = re.compile(r"gapferry-(agent|portal)-[0-9a-f]{8}-\d{8}-\d{6}(-\d+)?")

_LABEL_BYTES = 1 << 16
_CHUNK_BYTES = 1 << 20


class BackupError(GapferryError):
    """A backup cannot be made, found or trusted."""


class Listed(NamedTuple):
    name: str
    """Its path within the home, with forward slashes."""
    sha256: str
    executable: bool = False

    @property
    def is_blob(self) -> bool:
        return self.name.startswith("blobs/")


class Label(BaseModel):
    format: int = FORMAT
    home_format: int = HOME_FORMAT
    role: Role
    owner: str
    """The id of the agent or portal."""
    number: int
    """Rises among one owner's backups in one folder, so that a wrong clock cannot reorder them."""
    made_at: AwareDatetime
    files: int
    listing_sha256: str


@dataclass(frozen=True)
class Backup:
    path: Path
    label: Label

    @classmethod
    def open(cls, path: Path) -> Self:
        raw = read_limited(path / LABEL, _LABEL_BYTES)
        try:
            fields = json.loads(raw)
            newer = fields["format"] > FORMAT or fields["home_format"] > HOME_FORMAT
            label = None if newer else Label.model_validate(fields)
        except (ValueError, KeyError, TypeError, RecursionError, ValidationError) as error:
            raise damaged(path, LABEL) from error
        if label is None:
            raise BackupError(
                Message(
                    f"{path} was made by a newer Gapferry. Install that one to restore it.",
                    f"{path} 由更新版本的 Gapferry 生成。请安装该版本后再恢复。",
                )
            )
        return cls(path, label)

    def listing(self) -> Iterator[Listed]:
        """Raises BackupError if the list has changed, or names a place outside the home."""
        if hash_file(self.path / LISTING) != self.label.listing_sha256:
            raise damaged(self.path, LISTING)
        with (self.path / LISTING).open("rb") as lines:
            for line in lines:
                try:
                    listed = Listed(*json.loads(line))
                    paths = (PurePosixPath(listed.name), PureWindowsPath(listed.name))
                except (ValueError, TypeError, RecursionError) as error:
                    raise damaged(self.path, LISTING) from error
                if any(path.anchor or ".." in path.parts for path in paths):
                    raise damaged(self.path, LISTING)
                yield listed


def write_listing(folder: Path, files: Iterable[Listed]) -> str:
    data = "".join(json.dumps(listed) + "\n" for listed in files).encode()
    write_atomic(folder / LISTING, data)
    return hashlib.sha256(data).hexdigest()


def backups_in(folder: Path, role: Role) -> list[Backup]:
    """The finished, readable backups of a role, oldest first."""
    found = []
    for path in folder.glob(f"gapferry-{role}-*"):
        try:
            found.append(Backup.open(path))
        except GapferryError:
            continue
    return sorted(found, key=lambda backup: backup.label.number)


def damaged(backup: Path, name: str) -> BackupError:
    return BackupError(
        Message(
            f"{name} in {backup} is missing or damaged. Give the folder of an earlier backup.",
            f"{backup} 中的 {name} 丢失或已损坏。请改用更早一次备份的文件夹。",
        )
    )


def hash_file(path: Path) -> str | None:
    """None when it cannot be read."""
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return None


def copy_file(source: Path, target: Path, *, executable: bool = False) -> str | None:
    """Copy durably to a file that only its owner can read. Returns its hash, or None if `source` is not there."""
    if not source.is_file():
        return None
    target.parent.mkdir(mode=inner_mode(), parents=True, exist_ok=True)
    hasher, mode = hashlib.sha256(), 0o700 if executable else 0o600
    try:
        reader = source.open("rb")
    except FileNotFoundError:
        return None
    with reader, open(target, "wb", opener=lambda name, flags: os.open(name, flags, mode)) as writer:
        while chunk := reader.read(_CHUNK_BYTES):
            hasher.update(chunk)
            writer.write(chunk)
        writer.flush()
        os.fsync(writer.fileno())
    return hasher.hexdigest()
