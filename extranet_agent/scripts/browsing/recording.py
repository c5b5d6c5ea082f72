"""Every reply that a run has had, on disk. Replicas are served from here, and so is a run replayed offline."""

import hashlib
import json
import secrets
import sqlite3
import time
from dataclasses import dataclass
from pathlib import Path

from extranet_agent.scripts.errors import LimitReached, ScriptError
from extranet_agent.scripts.vault import Vault
from shared.files import write_atomic
from shared.messages import Message

_APPLICATION = 0x47465243
_FORMAT = 1
_SCHEMA = f"""
PRAGMA application_id = {_APPLICATION};
PRAGMA user_version = {_FORMAT};
PRAGMA synchronous = OFF;
PRAGMA journal_mode = MEMORY;
CREATE TABLE run (seed TEXT NOT NULL, clock_milliseconds INTEGER NOT NULL);
CREATE TABLE actions (id TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE replies (id INTEGER PRIMARY KEY, method TEXT, status INTEGER, headers BLOB, body BLOB, failure TEXT);
CREATE TABLE keys (key TEXT PRIMARY KEY, reply INTEGER NOT NULL) WITHOUT ROWID;
"""


@dataclass(frozen=True)
class Reply:
    status: int = 0
    headers: bytes = b""
    """`name: value`, with a zero byte between one and the next."""
    body: bytes = b""
    failure: Message | None = None

    def header(self, name: str) -> bytes:
        pairs = (line.partition(b": ") for line in self.headers.split(b"\0"))
        return next((value for key, _, value in pairs if key.lower() == name.encode()), b"")


class Recording:
    """Requests are stored only as digests, and secrets by name. Replies hold session cookies, so it is private."""

    def __init__(self, path: Path | None, vault: Vault, *, offline: bool, limit_bytes: int) -> None:
        """With no path it is SQLite's own temporary file, which not even a killed run leaves behind."""
        self.offline = offline
        self._vault = vault
        self._bytes_left = limit_bytes
        try:
            if path and not offline:
                write_atomic(path, b"", private=True, sync=False)
            address = path.absolute().as_uri() + ("?mode=ro" if offline else "") if path else ""
            self._db = sqlite3.connect(address, uri=True, isolation_level=None, check_same_thread=False)
        except (OSError, sqlite3.Error) as error:
            raise ScriptError(
                Message(f"Cannot open the recording {path}. Check the path.", f"无法打开录制文件 {path}。请检查路径。")
            ) from error
        if not offline:
            self._db.executescript(_SCHEMA)
            self._db.execute("INSERT INTO run VALUES (?, ?)", (secrets.token_hex(16), int(time.time() * 1000)))
        self.seed, self.clock_milliseconds = self._run(path)
        self._mark = hashlib.sha256(self.seed.encode()).hexdigest()[:24]

    def _run(self, path: Path | None) -> tuple[str, int]:
        try:
            stamp = self._db.execute("SELECT * FROM pragma_application_id, pragma_user_version").fetchone()
            if stamp == (_APPLICATION, _FORMAT):
                seed, clock = self._db.execute("SELECT * FROM run").fetchone()
                return seed, clock
        except sqlite3.Error:
            pass
        self.close()
        raise ScriptError(
            Message(
                f"{path} is not a recording, or a newer Gapferry made it. Record again with --record.",
                f"{path} 不是录制文件，或由更新版本的 Gapferry 生成。请用 --record 重新录制。",
            )
        )

    def close(self) -> None:
        self._db.close()

    def begin(self, action: str) -> bool:
        """Whether the action is new, and so may ask the site."""
        return not self.offline and self._db.execute("INSERT OR IGNORE INTO actions VALUES (?)", (action,)).rowcount > 0

    def forget_failures(self, action: str) -> None:
        """Let the action be tried again. A form that failed may still have been acted on, so it is remembered."""
        self._db.execute("DELETE FROM actions WHERE id = ?", (action,))
        failed = (
            "SELECT reply FROM keys JOIN replies ON id = reply "
            "WHERE key GLOB ? AND method = 'GET' AND status NOT BETWEEN 200 AND 399"
        )
        self._db.execute(f"DELETE FROM keys WHERE reply IN ({failed})", (f"{action} *",))

    def find(self, *keys: str) -> int | None:
        rows = (self._db.execute("SELECT reply FROM keys WHERE key = ?", (key,)).fetchone() for key in keys)
        return next((row[0] for row in rows if row), None)

    def reply(self, place: int) -> Reply:
        query = "SELECT status, headers, body, failure FROM replies WHERE id = ?"
        status, headers, body, failure = self._db.execute(query, (place,)).fetchone()
        headers, body = (self._vault.unsealed(part, self._mark) for part in (headers, body))
        return Reply(status, headers, body, Message(**json.loads(failure)) if failure else None)

    def add(self, method: str, reply: Reply) -> int:
        """Raises LimitReached."""
        self._bytes_left -= len(reply.body)
        if self._bytes_left < 0:
            raise LimitReached("max_recording_bytes")
        headers, body = (self._vault.sealed(part, self._mark) for part in (reply.headers, reply.body))
        failure = reply.failure and json.dumps(self._vault.masked_message(reply.failure).to_json())
        row = (method, reply.status, headers, body, failure)
        return self._db.execute("INSERT INTO replies VALUES (NULL, ?, ?, ?, ?, ?)", row).lastrowid or 0

    def file_under(self, place: int, *keys: str) -> None:
        self._db.executemany("INSERT OR IGNORE INTO keys VALUES (?, ?)", [(key, place) for key in keys])
