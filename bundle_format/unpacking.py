"""Reading one volume whose hash has held. The sender faces the internet, so its contents are still checked."""

import hashlib
import io
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import pyrage
import zstandard

from bundle_format import archive, limits
from bundle_format.head import Volume
from bundle_format.records import Record

_CHUNK_BYTES = 1 * limits.MIB
_LONGEST_FRAME_HEADER = 18


class NotForThisKey(Exception):
    """None of our age keys opens the volume."""


@dataclass(frozen=True)
class Unpacked:
    """Checked records. Their blobs lie end to end in one staging file, so no name from a bundle becomes a path."""

    records: list[Record]
    places: dict[str, tuple[int, int]]
    store: Path

    def read_blob(self, digest: str) -> bytes:
        offset, size = self.places[digest]
        with self.store.open("rb") as file:
            file.seek(offset)
            return file.read(size)


def decrypt(packed: Path, target: Path, identities: Sequence[Any]) -> None:
    """Raises NotForThisKey, or ValueError for a malformed file."""
    with packed.open("rb") as source, target.open("wb") as file:
        try:
            pyrage.decrypt_io(source, file, list(identities))
        except pyrage.DecryptError as error:
            if "no matching keys" in str(error).lower():
                raise NotForThisKey from error
            raise ValueError(f"age: {error}") from error
        except OSError as error:
            # pyrage reports a bad chunk this way too, but with no error number.
            if error.errno:
                raise
            raise ValueError(f"age: {error}") from error


def unpack(compressed: Path, volume: Volume, store: Path) -> Unpacked:
    """Raises ValueError unless the file is exactly what the format and the signed sizes allow."""
    with compressed.open("rb") as source, store.open("wb") as blobs:
        try:
            _check_one_frame(source)
            source.seek(0)
            decompressor = zstandard.ZstdDecompressor(max_window_size=limits.WINDOW_BYTES)
            with decompressor.stream_reader(source, closefd=False) as stream:
                tar = _Exact(stream, volume.unpacked)
                records = _read_records(tar, volume)
                places = _read_blobs(tar, {digest for record in records for digest in record.blobs}, blobs)
                if tar.take(len(archive.END)) != archive.END or tar.left or stream.read(1):
                    raise ValueError("the tar does not end where it should")
        except zstandard.ZstdError as error:
            raise ValueError(f"zstd: {error}") from error
    return Unpacked(records, places, store)


class _Exact:
    """zstandard's reader returns short data without an error, and as much as the frame cares to hold."""

    def __init__(self, stream: zstandard.ZstdDecompressionReader, size: int) -> None:
        self.stream = stream
        self.left = size

    def take(self, size: int) -> bytes:
        if size > self.left:
            raise ValueError("it holds more than its signed size")
        data = self.stream.read(size) if size else b""
        if len(data) != size:
            raise ValueError("it holds less than its signed size")
        self.left -= size
        return data

    def skip_padding(self, size: int) -> None:
        if any(self.take(-size % archive.BLOCK)):
            raise ValueError("there is data between tar members")


def _check_one_frame(file: BinaryIO) -> None:
    """Walk the block headers (RFC 8878, 3.1.1), so that no byte can hide after the frame, and none is missing."""
    start = file.read(_LONGEST_FRAME_HEADER)
    if not start.startswith(zstandard.FRAME_HEADER):
        raise ValueError("it is not a zstd frame")
    parameters = zstandard.get_frame_parameters(start)
    if parameters.window_size > limits.WINDOW_BYTES:
        raise ValueError("the zstd window is over the limit")
    position, last = zstandard.frame_header_size(start), False
    size = file.seek(0, io.SEEK_END)
    # Far more than any compressor writes, and few enough to walk in a second or two.
    for _ in range(limits.VOLUME_BYTES // limits.KIB):
        if last or position + 3 > size:
            break
        file.seek(position)
        block = int.from_bytes(file.read(3), "little")
        last, repeated = bool(block & 1), (block >> 1) & 3 == 1
        position += 3 + (1 if repeated else block >> 3)
    if not last or position + 4 * parameters.has_checksum != size:
        raise ValueError("the zstd frame is cut short, or something follows it")


def _read_records(tar: _Exact, volume: Volume) -> list[Record]:
    name, size = archive.read_header(tar.take(archive.BLOCK))
    if name != archive.RECORDS or size > limits.RECORDS_BYTES:
        raise ValueError("records.jsonl is missing or over the size limit")
    *lines, last = tar.take(size).split(b"\n", volume.records)
    tar.skip_padding(size)
    if last or len(lines) != volume.records:
        raise ValueError("it does not hold the signed number of records")
    records = [Record.parse(line) for line in lines]
    reached, hi = volume.range
    for record in records:
        if not reached < record.sequence <= hi:
            raise ValueError(f"sequence {record.sequence} is out of order or out of range")
        reached = record.sequence
    if len({record.item for record in records}) != len(records):
        raise ValueError("an item is repeated")
    return records


def _read_blobs(tar: _Exact, wanted: set[str], store: BinaryIO) -> dict[str, tuple[int, int]]:
    if len(wanted) > limits.VOLUME_BLOBS:
        raise ValueError("it names too many blobs")
    places: dict[str, tuple[int, int]] = {}
    offset = 0
    while len(places) < len(wanted):
        block = tar.take(archive.BLOCK)
        if not any(block):
            raise ValueError("a blob is missing")
        digest, size = archive.read_header(block)
        if digest not in wanted or digest in places or size > limits.BLOB_BYTES:
            raise ValueError("a tar member is repeated, unwanted or over the size limit")
        hasher = hashlib.sha256()
        for start in range(0, size, _CHUNK_BYTES):
            chunk = tar.take(min(_CHUNK_BYTES, size - start))
            hasher.update(chunk)
            store.write(chunk)
        if hasher.hexdigest() != digest:
            raise ValueError("a blob does not match its hash")
        tar.skip_padding(size)
        places[digest] = (offset, size)
        offset += size
    return places
