"""Checking a SQLite file without creating or migrating it."""

import sqlite3
from contextlib import closing
from pathlib import Path

from shared.doctor.checks import Verdict
from shared.messages import Message
from shared.sqlite_version import too_old

_BUSY_SECONDS = 60
_RESTORE = Message(
    "Stop this side, and `restore` the latest backup into a new home.",
    "请停止本端，并用 `restore` 把最近一次备份恢复到新的数据目录。",
)


def check_sqlite(database: Path) -> Verdict:
    if refusal := too_old():
        return "problem", refusal
    # An empty file would pass for a new database.
    if not database.is_file() or not database.stat().st_size:
        return "problem", Message(f"{database} is missing or empty.", f"{database} 丢失或为空。") + _RESTORE
    with closing(sqlite3.connect(f"{database.as_uri()}?mode=rw", uri=True, timeout=_BUSY_SECONDS)) as db:
        verdict = " ".join(db.execute("PRAGMA integrity_check(1)").fetchone()[0].split())
        if verdict == "ok" and (orphan := db.execute("PRAGMA foreign_key_check").fetchone()):
            verdict = f"{orphan[0]} -> {orphan[2]}"
    if verdict == "ok":
        return "ok", Message("Every page and index is sound.", "所有数据页和索引均完好。")
    return "problem", Message(f"{database} is damaged ({verdict}).", f"{database} 已损坏（{verdict}）。") + _RESTORE
