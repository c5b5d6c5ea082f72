"""The sticks that `agent run` may export to by itself. Each carries a file with a random token."""

import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from secrets import token_hex

from extranet_agent.store import audit
from extranet_agent.store.database import transaction
from shared.errors import InputError
from shared.files import write_atomic
from shared.messages import Message

MARKER = "gapferry-stick.txt"
_TOKEN_BYTES = 16


@dataclass(frozen=True)
class Stick:
    name: str
    path: Path
    """Where it was when it was added, or where it is now."""


def known(db: sqlite3.Connection) -> list[Stick]:
    return [Stick(row["name"], Path(row["path"])) for row in db.execute("SELECT * FROM sticks ORDER BY name")]


def add(db: sqlite3.Connection, path: Path, name: str) -> Stick:
    """Raises InputError."""
    if not path.is_dir():
        raise InputError(Message(f"{path} is not a folder. Plug the stick in.", f"{path} 不是目录。请插入 U 盘。"))
    stick = Stick(name or path.absolute().name or str(path), path.absolute())
    # Another agent may know the stick by the token that it has.
    token = _token(path) or token_hex(_TOKEN_BYTES)
    with transaction(db):
        if db.execute("SELECT 1 FROM sticks WHERE name = ? AND token != ?", (stick.name, token)).fetchone():
            raise InputError(
                Message(
                    f"Another stick is called {stick.name}. Give this one another --name.",
                    f"已有名为 {stick.name} 的 U 盘。请用 --name 另取名称。",
                )
            )
        db.execute("INSERT OR REPLACE INTO sticks VALUES (?, ?, ?)", (token, stick.name, str(stick.path)))
        audit.record(db, "stick-add", "done", name=stick.name)
        write_atomic(path / MARKER, token.encode())
    return stick


def remove(db: sqlite3.Connection, name: str) -> None:
    """Raises InputError."""
    with transaction(db):
        if not db.execute("DELETE FROM sticks WHERE name = ?", (name,)).rowcount:
            raise InputError(
                Message(
                    f"No stick is called {name}. See `gapferry agent stick list`.",
                    f"没有名为 {name} 的 U 盘。请查看 `gapferry agent stick list`。",
                )
            )
        audit.record(db, "stick-remove", "done", name=name)


def present(db: sqlite3.Connection, mounted: Iterable[Path]) -> list[Stick]:
    """The known sticks that are plugged in, under whatever path they have today."""
    names = dict(db.execute("SELECT token, name FROM sticks"))
    places = dict.fromkeys([*mounted, *(stick.path for stick in known(db))]) if names else {}
    found = {names[token]: place for place in places if (token := _token(place)) in names}
    return [Stick(name, place) for name, place in found.items()]


def _token(path: Path) -> str:
    try:
        if not (path / MARKER).is_file():
            return ""
        with (path / MARKER).open("rb") as file:
            text = file.read(2 * _TOKEN_BYTES).decode("ascii")
    except (OSError, ValueError):
        return ""
    return text if len(text) == 2 * _TOKEN_BYTES and text.isalnum() else ""
