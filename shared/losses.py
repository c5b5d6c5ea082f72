"""The stored files that a home has lost."""

import os
import random
from collections.abc import Iterable

from shared.blobs import BlobError
from shared.home import Home
from shared.messages import Message

_DAMAGED, _GIVEN_UP = "damaged", "lost"
_SPOT_CHECK_BYTES = 32 << 20
_SPOT_CHECK_FILES = 500


def missing_files(home: Home, needed: set[str]) -> set[str]:
    """Those that are absent, noted as damaged, or found so among a few picked by chance. `doctor` reads them all."""
    there = {name for folder in home.blobs.folder.glob("??") if folder.is_dir() for name in os.listdir(folder)}
    held, noted = list(needed & there), _marked(home, _DAMAGED)
    damaged, budget = {digest for digest in noted & needed if not is_sound(home, digest)}, _SPOT_CHECK_BYTES
    for digest in random.sample(held, min(len(held), _SPOT_CHECK_FILES)):
        if (size := _size_if_sound(home, digest)) is None:
            damaged.add(digest)
        elif (budget := budget - size) < 0:
            break
    for digest in noted - damaged:
        (home.path / _DAMAGED / digest).unlink(missing_ok=True)
    note_damaged(home, damaged - noted)
    return ((needed - there) | damaged) - (given_up(home) - there)


def is_sound(home: Home, digest: str) -> bool:
    return _size_if_sound(home, digest) is not None


def missing_files_warning(home: Home, count: int) -> Message:
    doctor = f"`gapferry {home.role} doctor --from-backup FOLDER`"
    way = {
        "agent": Message("The agent fetches them again where it can.", "采集端会尽量重新抓取。"),
        "portal": Message(
            "A return bundle asks the agent for them; on a one-way site, bring a full export.",
            "回传的摆渡包会向采集端索取；单向摆渡时请导入一次全量导出。",
        ),
    }
    return (
        Message(f"Stored files that are missing or damaged: {count:,}.", f"有 {count:,} 个存储的文件丢失或已损坏。")
        + way[home.role]
        + Message(
            f"Importing any stick that holds them mends them, and so does {doctor}.",
            f"导入含有这些文件的任一 U 盘，或运行 {doctor}，也可修复。",
        )
    )


def note_damaged(home: Home, digests: Iterable[str]) -> None:
    """So that `missing_files` knows of them without reading every file."""
    _mark(home, _DAMAGED, digests)


def give_up(home: Home, digests: Iterable[str]) -> None:
    """No longer ask for these. Rotation still spares a backup that has one."""
    _mark(home, _GIVEN_UP, digests)


def given_up(home: Home) -> set[str]:
    return _marked(home, _GIVEN_UP)


def _mark(home: Home, folder: str, digests: Iterable[str]) -> None:
    for digest in digests:
        (home.path / folder).mkdir(exist_ok=True)
        (home.path / folder / digest).touch()


def _marked(home: Home, folder: str) -> set[str]:
    return {path.name for path in home.path.glob(f"{folder}/*")}


def _size_if_sound(home: Home, digest: str) -> int | None:
    try:
        return len(home.blobs.get(digest))
    except (BlobError, OSError):
        return None
