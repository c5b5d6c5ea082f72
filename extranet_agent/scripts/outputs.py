"""Where a run's rows, files and leads go."""

import hashlib
import json
import re
import sqlite3
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from datetime import UTC, datetime, tzinfo
from pathlib import Path, PurePath

from lxml import etree

from extranet_agent.model.lead import Lead
from extranet_agent.scripts.errors import LimitReached, ScriptError, StepFailed
from shared.files import write_atomic
from shared.home import newer_home
from shared.messages import Message
from shared.spreadsheets import csv_bytes
from shared.text.xml import xml_text

DATABASE = "rows.sqlite3"
_FORMAT = 1
_DEVICES = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)", re.IGNORECASE)

Row = Mapping[str, str]


@dataclass
class Outputs:
    folder: Path | None
    """None in a trial, which stores nothing."""
    max_rows: int
    zone: tzinfo
    on_row: Callable[[str, Row], None] = lambda table, row: None
    on_lead: Callable[[Lead], None] = lambda lead: None
    on_log: Callable[[str], None] = lambda text: None
    rows: int = 0
    leads: int = 0
    written: dict[Path, None] = field(default_factory=dict)
    _files: dict[str, list[Row]] = field(default_factory=dict)
    _repeats: Counter[bytes] = field(default_factory=Counter)

    def save(self, table: str, rows: Sequence[Row], file: str = "") -> None:
        """Into the database, or into a file whose ending gives its form. Raises StepFailed and LimitReached."""
        if file and PurePath(file).suffix.lower() not in _WRITERS:
            raise StepFailed(
                Message("The file's name must end in .csv, .xml or .jsonl.", "文件名必须以 .csv、.xml 或 .jsonl 结尾。")
            )
        kept = rows[: self.max_rows - self.rows - self.leads]
        if file:
            self._files.setdefault(file, []).extend(kept)
        elif self.folder and kept:
            self._insert(self._path(DATABASE), table, kept)
        for row in kept:
            self.rows += 1
            self.on_row(table, row)
        if len(kept) < len(rows):
            raise LimitReached("max_rows")

    def emit(self, lead: Lead) -> None:
        if self.rows + self.leads >= self.max_rows:
            raise LimitReached("max_rows")
        self.leads += 1
        self.on_lead(lead)

    def keep_download(self, name: str, data: bytes) -> None:
        """Never over a different file of the same name."""
        if self.folder:
            path = self.folder / "downloads" / _safe(name)
            if path.exists() and path.read_bytes() != data:
                path = path.with_stem(f"{path.stem}-{hashlib.sha256(data).hexdigest()[:8]}")
            self._write(path, data)

    def finish(self) -> None:
        """Write the files. Raises ScriptError."""
        for name, rows in self._files.items():
            if self.folder and rows:
                self._write(self._path(name), _WRITERS[PurePath(name).suffix.lower()](rows))

    def _path(self, name: str) -> Path:
        assert self.folder
        return self.folder / _safe(name)

    def _write(self, path: Path, data: bytes) -> None:
        write_file(path, data)
        self.written[path] = None

    def _insert(self, path: Path, table: str, rows: Sequence[Row]) -> None:
        """A row that an earlier run saved is not saved again. Equal rows of one run are all kept."""
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(path, timeout=60)) as db, db:
                db.execute("BEGIN IMMEDIATE")
                if db.execute("PRAGMA user_version").fetchone()[0] > _FORMAT:
                    raise newer_home(path)
                db.execute(f"PRAGMA user_version = {_FORMAT}")
                db.execute(f"CREATE TABLE IF NOT EXISTS {_quoted(table)} (_key TEXT UNIQUE, _saved_at TEXT)")
                present = {name.lower() for (name,) in db.execute("SELECT name FROM pragma_table_info(?)", (table,))}
                for name in _headings(rows):
                    if name.lower() not in present:
                        db.execute(f"ALTER TABLE {_quoted(table)} ADD COLUMN {_quoted(name)} TEXT")
                for row in rows:
                    digest = hashlib.sha256(json.dumps([table, sorted(row.items())]).encode()).digest()[:16]
                    self._repeats[digest] += 1
                    names = ", ".join(map(_quoted, ("_key", "_saved_at", *row)))
                    db.execute(
                        f"INSERT OR IGNORE INTO {_quoted(table)} ({names}) VALUES (?, ?{', ?' * len(row)})",
                        (f"{digest.hex()}-{self._repeats[digest]}", datetime.now(UTC).isoformat(), *row.values()),
                    )
        except (OSError, sqlite3.Error) as error:
            raise _unwritable(path, str(error)) from error
        self.written[path] = None


def write_file(path: Path, data: bytes) -> None:
    """Raises ScriptError."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomic(path, data)
    except OSError as error:
        raise _unwritable(path, error.strerror) from error


def _unwritable(path: Path, cause: str | None) -> ScriptError:
    return ScriptError(
        Message(
            f"Cannot write {path.name} ({cause}). Close any program that has it open, and check the disk.",
            f"无法写入 {path.name}（{cause}）。请关闭正在使用它的程序，并检查磁盘。",
        )
    )


def _safe(name: str) -> str:
    """A bare name that Windows takes too."""
    bare = re.sub(r'[\x00-\x1f<>:"|?*\u202a-\u202e]', "_", re.split(r"[/\\]", name)[-1])[-70:].strip(". ")
    return "_" + bare if not bare or _DEVICES.match(bare) else bare


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _headings(rows: Sequence[Row]) -> list[str]:
    return list(dict.fromkeys(name for row in rows for name in row))


def _as_csv(rows: Sequence[Row]) -> bytes:
    headings = _headings(rows)
    return csv_bytes([headings, *([row.get(name, "") for name in headings] for row in rows)])


def _as_json_lines(rows: Sequence[Row]) -> bytes:
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows).encode(errors="replace")


def _as_xml(rows: Sequence[Row]) -> bytes:
    root = etree.Element("rows")
    for row in rows:
        holder = etree.SubElement(root, "row")
        for name, text in row.items():
            etree.SubElement(holder, "value", name=xml_text(name)).text = xml_text(text)
    return etree.tostring(root, encoding="utf-8", xml_declaration=True, pretty_print=True)


_WRITERS = {".csv": _as_csv, ".jsonl": _as_json_lines, ".xml": _as_xml}
