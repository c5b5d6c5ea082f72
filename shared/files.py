"""Reading files that people saved, and writing files that survive a crash."""

import os
import sys
import tempfile
from pathlib import Path

from shared.errors import InputError
from shared.messages import Message
from shared.text.decoding import decode_saved


def read_limited(path: Path, limit_bytes: int) -> bytes:
    """A whole regular file. Raises InputError when it is missing, unreadable or too big."""
    try:
        if not path.is_file():
            raise InputError(Message(f"{path} is not a file. Check the path.", f"{path} 不是文件。请检查路径。"))
        with path.open("rb") as file:
            data = file.read(min(os.fstat(file.fileno()).st_size, limit_bytes) + 1)
    except OSError as error:
        raise InputError(
            Message(
                f"Cannot read {path}: {error.strerror}. Check the path and its permissions.",
                f"无法读取 {path}：{error.strerror}。请检查路径和权限。",
            )
        ) from error
    if len(data) > limit_bytes:
        raise InputError(
            Message(
                f"{path} is larger than the limit of {limit_bytes:,} bytes. Use a smaller file.",
                f"{path} 超过 {limit_bytes:,} 字节的上限。请使用较小的文件。",
            )
        )
    return data


def read_saved(path: Path, limit_bytes: int) -> str:
    return decode_saved(read_limited(path, limit_bytes))


def sync_folder(folder: Path) -> None:
    """Make a rename in `folder` durable. Windows has no such call, and journals the rename itself."""
    if sys.platform != "win32":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def write_atomic(path: Path, data: bytes, *, private: bool = False, sync: bool = True) -> None:
    """Replace `path` whole or not at all. A private file is readable by its owner alone."""
    descriptor, temporary = tempfile.mkstemp(dir=path.parent, prefix=".partial-")
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(data)
            if sync:
                file.flush()
                os.fsync(file.fileno())
        if not private:
            os.chmod(temporary, 0o644)
        os.replace(temporary, path)
    except BaseException:
        Path(temporary).unlink(missing_ok=True)
        raise
    if sync:
        sync_folder(path.parent)
