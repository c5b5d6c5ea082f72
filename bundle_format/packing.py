"""Writing one volume: tar, then zstd, then age."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

import pyrage
import zstandard

from bundle_format import archive, limits
from bundle_format.records import Record

BlobPath = Callable[[str], Path]

_LEVEL = 3
_CHUNK_BYTES = 1 * limits.MIB
# Leaves room for zstd and age to grow incompressible data.
LARGEST_CONTENT = limits.VOLUME_BYTES - limits.VOLUME_BYTES // 100


class UnusableBlob(Exception):
    """A stored blob is missing, too big or not what its name says. No reader would accept a volume with it."""

    def __init__(self, content_hash: str) -> None:
        super().__init__(content_hash)
        self.content_hash = content_hash


@dataclass
class Contents:
    """What one volume will hold."""

    records: list[Record] = field(default_factory=list)
    blobs: dict[str, int] = field(default_factory=dict)
    records_bytes: int = 0
    blobs_bytes: int = 0

    @property
    def unpacked(self) -> int:
        return archive.member_bytes(self.records_bytes) + self.blobs_bytes + len(archive.END)

    def add(self, record: Record, sizes: dict[str, int], most_bytes: int) -> bool:
        """Take a record, whose blobs have `sizes`, unless that would pass `most_bytes` or a limit."""
        new = {digest: size for digest, size in sizes.items() if digest not in self.blobs}
        records_bytes = self.records_bytes + len(record.line) + 1
        blobs_bytes = self.blobs_bytes + sum(map(archive.member_bytes, new.values()))
        if (
            archive.member_bytes(records_bytes) + blobs_bytes + len(archive.END) > min(most_bytes, LARGEST_CONTENT)
            or records_bytes > limits.RECORDS_BYTES
            or len(self.records) >= limits.VOLUME_RECORDS
            or len(self.blobs) + len(new) > limits.VOLUME_BLOBS
        ):
            return False
        self.records.append(record)
        self.blobs.update(new)
        self.records_bytes, self.blobs_bytes = records_bytes, blobs_bytes
        return True

    def without(self, digest: str) -> tuple["Contents", list[Record]]:
        """The same, less the records that need one blob; and those records."""
        rest = Contents()
        for record in self.records:
            if digest not in record.blobs:
                rest.add(record, {blob: self.blobs[blob] for blob in record.blobs}, LARGEST_CONTENT)
        return rest, [record for record in self.records if digest in record.blobs]


def blob_sizes(record: Record, blob_path: BlobPath) -> dict[str, int]:
    """Raises UnusableBlob."""
    sizes = {}
    for digest in record.blobs:
        try:
            sizes[digest] = blob_path(digest).stat().st_size
        except FileNotFoundError as error:
            raise UnusableBlob(digest) from error
        if sizes[digest] > limits.BLOB_BYTES:
            raise UnusableBlob(digest)
    return sizes


def pack(contents: Contents, blob_path: BlobPath, target: Path, recipients: Sequence[str]) -> None:
    """Write the volume, encrypted if there are age `recipients`. Raises UnusableBlob."""
    plain = target.with_suffix(".plain") if recipients else target
    with plain.open("wb") as file:
        _compress(contents, blob_path, file)
    if recipients:
        keys = [pyrage.x25519.Recipient.from_str(text) for text in recipients]
        with plain.open("rb") as source, target.open("wb") as file:
            try:
                pyrage.encrypt_io(source, file, keys)
            except pyrage.EncryptError as error:
                raise OSError(str(error)) from error
        plain.unlink()


def _compress(contents: Contents, blob_path: BlobPath, file: BinaryIO) -> None:
    compressor = zstandard.ZstdCompressor(level=_LEVEL)
    with compressor.stream_writer(file, size=contents.unpacked, closefd=False) as tar:
        tar.write(archive.header(archive.RECORDS, contents.records_bytes))
        tar.write(b"".join(record.line + b"\n" for record in contents.records))
        tar.write(archive.padding(contents.records_bytes))
        damaged = None
        for digest, size in contents.blobs.items():
            tar.write(archive.header(digest, size))
            if not _copy_blob(blob_path(digest), digest, size, tar.write):
                damaged = digest
            tar.write(archive.padding(size))
        tar.write(archive.END)
    if damaged:
        raise UnusableBlob(damaged)


def _copy_blob(path: Path, digest: str, size: int, write: Callable[[bytes], int]) -> bool:
    """Write exactly `size` bytes, whatever the file holds by now. False unless they match the hash."""
    hasher = hashlib.sha256()
    with path.open("rb", buffering=0) as file:
        for start in range(0, size, _CHUNK_BYTES):
            wanted = min(_CHUNK_BYTES, size - start)
            chunk = file.read(wanted).ljust(wanted, b"\0")
            hasher.update(chunk)
            write(chunk)
    return hasher.hexdigest() == digest
