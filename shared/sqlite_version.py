"""The oldest SQLite that either side works with. It is Django's, and the agent's SQL needs nothing newer."""

import sqlite3

from shared.errors import HomeError
from shared.messages import Message

OLDEST = (3, 31)


def too_old() -> Message | None:
    if sqlite3.sqlite_version_info >= OLDEST:
        return None
    found, oldest = (".".join(map(str, version)) for version in (sqlite3.sqlite_version_info, OLDEST))
    return Message(
        f"This Python has SQLite {found}, and Gapferry needs {oldest} or later. "
        "Install from a kit, which has its own Python and SQLite: see docs/install.md.",
        f"当前 Python 所带的 SQLite 为 {found}，而 Gapferry 需要 {oldest} 或更高版本。"
        "请用离线安装包安装，它自带 Python 和 SQLite：参见 docs/install.md。",
    )


def require_sqlite() -> None:
    if refusal := too_old():
        raise HomeError(refusal)
