"""Copying a spooled bundle to a stick: volumes, sync, heads, sync, and a read-back from the device itself."""

import errno
import os
import re
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

from bundle_format import limits
from bundle_format.errors import FerryError
from bundle_format.head import HEAD_FILES, Manifest
from bundle_format.reading import file_hash
from bundle_format.statements import Statement
from bundle_format.stick import TOP_FOLDER, Folder
from shared.files import sync_folder
from shared.messages import Message


def folder_for(media: Path, sender: Statement, manifest: Manifest) -> Path:
    """Where a bundle goes. The name is for people, and is plain ASCII for every file system."""
    name = re.sub(r"[^a-z0-9]+", "-", sender.name.lower()).strip("-")[:24] or sender.role
    return top_folder(media) / f"{name}-{manifest.head.export:06}-{manifest.head.kind}-{manifest.id[:8]}"


def top_folder(media: Path) -> Path:
    """The stick's gapferry folder, in whatever letter case it already has."""
    found = (path for path in media.iterdir() if path.name.lower() == TOP_FOLDER and not path.is_symlink())
    top = next(found, media / TOP_FOLDER)
    if top.is_symlink():
        raise FerryError(
            Message(
                f"{top} is a link, which could lead anywhere. Delete it, or use another stick.",
                f"{top} 是一个链接，可能指向任何位置。请删除它，或换一个 U 盘。",
            )
        )
    return top


def remove_unfinished(folder: Path) -> None:
    """Delete what an export of ours left without a head. Only our own kinds of file are touched."""
    if folder.is_dir() and not folder.is_symlink() and not (folder / HEAD_FILES[-1]).exists():
        _remove(folder)


def _remove(folder: Path) -> None:
    try:
        for path in Folder(folder).files.values():
            path.unlink()
        folder.rmdir()
    except OSError:
        # The stick has gone, or is read-only. Readers call what is left unfinished.
        return


def write_bundle(spool: Path, manifest: Manifest, target: Path, advanced: Callable[[float], None]) -> None:
    """Raises FerryError, after removing what was written."""
    sums = {**manifest.sums, **{name: file_hash(spool / name) for name in HEAD_FILES}}
    sizes = {name: (spool / name).stat().st_size for name in sums}
    done, total = 0, 2 * sum(sizes.values())
    try:
        target.mkdir(parents=True)
        for names in (manifest.sums, HEAD_FILES):
            for name in names:
                _copy(spool / name, target / name)
                done += sizes[name]
                advanced(done / total)
            for folder in (target, target.parent, target.parent.parent):
                _sync_entries(folder)
        for name, digest in sums.items():
            _forget_cached(target / name)
            if file_hash(target / name) != digest:
                raise OSError(f"{name} reads back differently")
            done += sizes[name]
            advanced(done / total)
    except OSError as error:
        _remove(target)
        cause = error.strerror or error
        raise FerryError(
            Message(
                f"Could not write {target}: {cause}. Nothing is lost. Check that the stick is in, has room and is "
                "not write-protected, or take another; then export again.",
                f"无法写入 {target}：{cause}。数据没有丢失。"
                "请确认 U 盘已插好、有空间且未写保护，或换一个 U 盘，然后重新导出。",
            )
        ) from error


def _copy(source: Path, target: Path) -> None:
    with source.open("rb") as original, target.open("xb") as file:
        shutil.copyfileobj(original, file, limits.MIB)
        file.flush()
        os.fsync(file.fileno())


def _sync_entries(folder: Path) -> None:
    try:
        sync_folder(folder)
    except OSError as error:
        # Some FUSE and network file systems cannot sync a folder, and write its entries through.
        if error.errno not in (errno.EINVAL, errno.ENOTSUP):
            raise


def _forget_cached(path: Path) -> None:
    """Make the next read come from the stick, not from memory."""
    if sys.platform == "win32":
        import ctypes
        from ctypes import wintypes

        # Opening a file unbuffered makes Windows drop its cached pages.
        read, share_all, existing, no_buffering = wintypes.DWORD(0x80000000), 7, 3, 0x20000000
        kernel = ctypes.WinDLL("kernel32")
        kernel.CreateFileW.restype = wintypes.HANDLE
        handle = kernel.CreateFileW(str(path), read, share_all, None, existing, no_buffering, None)
        kernel.CloseHandle(wintypes.HANDLE(handle))
    elif hasattr(os, "posix_fadvise"):
        with path.open("rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
