"""A trie in a file: a header, the slots and entries as they lie in memory, and a CRC-32 of all that."""

import os
import struct
import tempfile
import zlib
from pathlib import Path

from shared.errors import GapferryError
from shared.files import sync_folder
from shared.hashtrie._pure import Core
from shared.messages import Message

_MAGIC, _VERSION = b"HashTrie", 1
_HEADER = struct.Struct("<8sH3B4Q")
_CHECKSUM = struct.Struct("<I")


class SnapshotError(GapferryError):
    """A snapshot is missing, damaged, or written by a newer Gapferry."""


def save(trie: Core, path: Path) -> None:
    descriptor, temporary = tempfile.mkstemp(dir=path.parent, prefix=f".partial-{path.name}-")
    try:
        with os.fdopen(descriptor, "wb") as file:
            changes = trie._changes()
            header = _HEADER.pack(_MAGIC, _VERSION, *trie._layout())
            file.write(header)
            checksum, position = zlib.crc32(header), 0
            while chunk := trie._chunk(position):
                position += file.write(chunk)
                checksum = zlib.crc32(chunk, checksum)
            if trie._changes() != changes:
                raise RuntimeError("HashTrie changed while it was being saved")
            file.write(_CHECKSUM.pack(checksum))
            file.flush()
            os.fsync(file.fileno())
        os.replace(temporary, path)
    except BaseException:
        Path(temporary).unlink(missing_ok=True)
        raise
    sync_folder(path.parent)


def restore(trie: Core, path: Path) -> None:
    try:
        _read(trie, path)
    except OSError as error:
        raise SnapshotError(
            Message(
                f"Cannot read the snapshot {path}: {error.strerror}. Check the path and its permissions.",
                f"无法读取快照 {path}：{error.strerror}。请检查路径和权限。",
            )
        ) from error
    except (ValueError, OverflowError, struct.error) as error:
        raise SnapshotError(
            Message(f"The snapshot {path} is damaged. Build it again.", f"快照 {path} 已损坏。请重新生成。")
        ) from error


def _read(trie: Core, path: Path) -> None:
    with path.open("rb") as file:
        checksum = 0

        def read(size: int) -> bytes:
            nonlocal checksum
            chunk = file.read(size)
            checksum = zlib.crc32(chunk, checksum)
            return chunk

        header = _HEADER.unpack(read(_HEADER.size))
        magic, version, layout = header[0], header[1], header[2:]
        if magic != _MAGIC:
            raise ValueError("not a snapshot")
        if version > _VERSION:
            raise SnapshotError(
                Message(
                    f"The snapshot {path} was written by a newer Gapferry. Upgrade, or build it again.",
                    f"快照 {path} 由更新版本的 Gapferry 写入。请升级，或重新生成。",
                )
            )
        # Checked first, so that a damaged header cannot ask for more memory than the file is long.
        if _HEADER.size + sum(layout[-2:]) + _CHECKSUM.size != os.fstat(file.fileno()).st_size:
            raise ValueError("wrong length")
        trie._restore(layout, read)
        if file.read() != _CHECKSUM.pack(checksum):
            raise ValueError("wrong checksum")
