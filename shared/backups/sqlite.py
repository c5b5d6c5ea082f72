"""A consistent copy of a SQLite database that is in use."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from shared.backups.contents import BackupError, damaged
from shared.messages import Message

_BUSY_SECONDS = 60


def snapshot_sqlite(database: Path, folder: Path) -> None:
    """Nothing is migrated, so an upgrade can call this first. Raises BackupError if the copy is not sound."""
    target = folder / database.name
    target.touch(mode=0o600)
    source = sqlite3.connect(f"{database.as_uri()}?mode=rw", uri=True, timeout=_BUSY_SECONDS)
    with closing(source), closing(sqlite3.connect(target)) as copy:
        source.backup(copy)
        # One file, which a read-only disk can hold.
        copy.execute("PRAGMA journal_mode = DELETE")
        verdict = copy.execute("PRAGMA quick_check(1)").fetchone()[0]
    # Rotation would otherwise replace the good backups with bad ones.
    if verdict != "ok":
        raise BackupError(
            Message(
                f"{database} is damaged ({verdict}), so no backup was made. Restore the latest one into a new home.",
                f"{database} 已损坏（{verdict}），因此没有备份。请把最近一次备份恢复到新的数据目录。",
            )
        )


@contextmanager
def read_snapshot(database: Path) -> Iterator[sqlite3.Connection]:
    """Nothing is written beside it. Raises BackupError if it cannot be read."""
    try:
        with closing(sqlite3.connect(f"{database.as_uri()}?mode=ro&immutable=1", uri=True)) as db:
            yield db
    except sqlite3.Error as error:
        raise damaged(database.parent.parent, database.name) from error
