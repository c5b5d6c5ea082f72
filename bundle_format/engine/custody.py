"""The custody record: what a stick holds, byte for byte, beside what this side's audit log says of it."""

import hashlib
import itertools
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from bundle_format.engine.auditing import verify_log
from bundle_format.engine.reports import describe, facts
from bundle_format.engine.station import Station
from bundle_format.engine.trusting import follow_statements
from bundle_format.errors import BundleError
from bundle_format.head import HEAD_FILES
from bundle_format.peers import Peer
from bundle_format.reading import Bundle, damaged_small_files, open_bundle
from bundle_format.stick import Folder, find_bundles
from shared.audit import Entry
from shared.messages import Message

MOST_OTHER_FILES = 1000

FileState = Literal["signed", "differs", "missing", "unsigned"]


@dataclass(frozen=True)
class StickFile:
    name: str
    size: int | None
    sha256: str
    state: FileState


@dataclass
class Custody:
    folder: Path
    summary: Message
    facts: dict[str, Any]
    """Empty unless the signature held."""
    files: list[StickFile]
    revoked: bool = False
    entries: list[Entry] = field(default_factory=list)

    @property
    def sound(self) -> bool:
        return bool(self.facts) and not self.revoked and all(file.state == "signed" for file in self.files)


@dataclass(frozen=True)
class CustodyRecord:
    made_by: str
    bundles: list[Custody]
    other_files: list[str]
    """The first of the files that belong to no bundle. They are named, and never opened."""
    last_entry: Entry | None


def custody_record(station: Station, path: Path) -> CustodyRecord:
    """Raises AuditError if the log that it rests on does not hold."""
    last, bundles = verify_log(station), _bundles(station, path)
    ours = {file for bundle in bundles for file in Folder(bundle.folder).files.values()}
    others = (file.relative_to(path).as_posix() for file in _walk(path) if file not in ours)
    label = station.keyring.identity().statement.label
    return CustodyRecord(label, bundles, list(itertools.islice(others, MOST_OTHER_FILES)), last)


def _bundles(station: Station, path: Path) -> list[Custody]:
    """Each bundle at `path`, whichever way it was going."""
    folders = find_bundles(path)
    # As an import would, so that a stick can be checked first: it may bring a new key, or revoke one.
    peers, _ = follow_statements(station, folders, save=False)
    removed = [peer for peer in station.peers.ever_enrolled() if not peer.enrolled]
    signers = [Peer.first(station.keyring.identity().statement), *peers, *removed]
    records = [_examine(folder, signers) for folder in folders]
    for entry in station.store.entries():
        details = entry.read_details()
        for record in records:
            # A refused bundle has no id that can be believed, so it goes by its folder's name.
            by_name = not (record.facts and "bundle" in details) and _last_part(details) == record.folder.name.lower()
            if by_name or (record.facts and details.get("bundle") == record.facts["bundle"]):
                record.entries.append(entry)
    return records


def _walk(path: Path) -> Iterator[Path]:
    """Each file, and each folder that is not looked into: a link, or one that is closed to us."""
    closed: list[Path] = []
    for folder, children, names in os.walk(path, onerror=lambda error: closed.append(Path(error.filename))):
        links = [name for name in children if Path(folder, name).is_symlink()]
        yield from (Path(folder, name) for name in sorted([*names, *links]))
    yield from closed if path.is_dir() else ()


def _last_part(details: dict[str, Any]) -> str:
    return str(details.get("path", "")).replace("\\", "/").rpartition("/")[2].lower()


def _examine(folder: Folder, signers: list[Peer]) -> Custody:
    try:
        bundle = open_bundle(folder, signers)
    except BundleError as error:
        files = [StickFile(name, folder.size(name), _hash(folder, name), "unsigned") for name in sorted(folder.files)]
        return Custody(folder.path, error.message, {}, files)
    damaged = damaged_small_files(bundle)
    names = sorted({*folder.files, *bundle.manifest.sums, *HEAD_FILES})
    files = [_file(bundle, name, damaged) for name in names]
    summary = describe(bundle)
    if bundle.revoked:
        summary += Message("That key is revoked.", "该密钥已被吊销。")
    return Custody(folder.path, summary, facts(bundle), files, bundle.revoked)


def _file(bundle: Bundle, name: str, damaged: list[str]) -> StickFile:
    size, digest = bundle.folder.size(name), _hash(bundle.folder, name)
    if size is None:
        return StickFile(name, None, "", "missing")
    if name not in HEAD_FILES and name not in bundle.manifest.sums:
        return StickFile(name, size, digest, "unsigned")
    intact = name not in damaged and bundle.manifest.sums.get(name, digest) == digest
    return StickFile(name, size, digest, "signed" if intact else "differs")


def _hash(folder: Folder, name: str) -> str:
    hasher = hashlib.sha256()
    try:
        with folder.open(name) as file:
            while chunk := file.read(1 << 20):
                hasher.update(chunk)
    except (OSError, BundleError):
        return ""
    return hasher.hexdigest()
