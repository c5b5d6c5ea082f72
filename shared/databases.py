"""Telling a home that has lost its database from a new one."""

import sqlite3
from contextlib import closing
from pathlib import Path

from shared.errors import HomeError
from shared.home import Home
from shared.messages import Message

_BUSY_SECONDS = 60


def is_set_up(home: Home) -> bool:
    """`init` makes the database before the keys, so a home with keys has had one."""
    return (home.path / "identity.json").exists() or (home.path / "trusted").exists()


def holds_tables(database: Path) -> bool:
    """Creates nothing. SQLite would take an empty file for a new database, and delete its write-ahead log."""
    if not database.is_file() or not database.stat().st_size:
        return False
    with closing(sqlite3.connect(f"{database.as_uri()}?mode=rw", uri=True, timeout=_BUSY_SECONDS)) as db:
        try:
            return db.execute("SELECT 1 FROM sqlite_master LIMIT 1").fetchone() is not None
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorname in ("SQLITE_NOTADB", "SQLITE_CORRUPT"):
                return False
            raise


def lost_database(home: Home) -> HomeError:
    path, role = home.path, home.role
    return HomeError(
        Message(
            f"The database of {path} is missing, empty or unreadable. Nothing was changed. "
            f"Move that folder aside, and run `gapferry {role} restore BACKUP-FOLDER`. "
            f"Only if there is no backup, `gapferry {role} init` starts an empty one.",
            f"{path} 的数据库丢失、为空或无法读取。未作任何改动。"
            f"请把该目录移走，然后运行 `gapferry {role} restore 备份文件夹`。"
            f"确实没有备份时，才用 `gapferry {role} init` 新建空数据库。",
        )
    )


def set_aside(database: Path) -> None:
    """Before a new one is made, since an expert may yet read what is left."""
    for path in database.parent.glob(f"{database.name}*"):
        if path.stat().st_size and path.suffix != ".moved":
            (folder := database.parent / "lost").mkdir(exist_ok=True)
            path.replace(folder / path.name)
