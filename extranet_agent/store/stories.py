"""The agent's stories: the story finder's tables in SQLite."""

import json
import sqlite3
import zlib
from collections.abc import Collection, Sequence
from contextlib import closing
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from extranet_agent.store import audit
from extranet_agent.store.database import transaction
from shared.duplicates.finder import StoryFinder
from shared.duplicates.settings import Duplicates
from shared.duplicates.storage import Document, FingerprintRow, Placement
from shared.home import Home
from shared.messages import Message
from shared.progress import Progress, unwatched

_TABLES = Path(__file__).with_name("migrations") / "0005_stories.sql"
_GROUPED_AT_ONCE = 500


def open_finder(home: Home, db: sqlite3.Connection) -> StoryFinder:
    return StoryFinder(SqliteStories(db), home.settings(Duplicates), home.path / "index")


def reindex(home: Home, db: sqlite3.Connection, *, fit: bool = False, progress: Progress = unwatched) -> str:
    """All or nothing. Returns the new fingerprints' version."""
    finder = open_finder(home, db)
    with transaction(db):
        finder.reindex(fit=fit, progress=progress)
        audit.record(db, "reindex", "finished", articles=count_articles(db), fit=fit)
    finder.save()
    return finder.version()


def group(documents: Sequence[Document], settings: Duplicates, progress: Progress = unwatched) -> list[Placement]:
    """Where a new agent would place these documents, each of which has its own item. Nothing is kept."""
    placements: list[Placement] = []
    with TemporaryDirectory() as folder, closing(sqlite3.connect(":memory:")) as db:
        db.executescript(_TABLES.read_text(encoding="utf-8"))
        finder = StoryFinder(SqliteStories(db), settings, Path(folder))
        for start in range(0, len(documents), _GROUPED_AT_ONCE):
            placements += finder.place(documents[start : start + _GROUPED_AT_ONCE])
            progress(len(placements), len(documents))
    return placements


def placement(db: sqlite3.Connection, item: str) -> Placement | None:
    row = db.execute(
        "SELECT story, reason FROM fingerprints WHERE number = (SELECT number FROM fingerprinted_texts WHERE item = ?)",
        (item,),
    ).fetchone()
    return Placement(item, row[0], _reason(row[1])) if row else None


def count(db: sqlite3.Connection) -> int:
    """How many stories there are."""
    reprints = db.execute("SELECT count(*) FROM fingerprints WHERE reason IS NOT NULL").fetchone()[0]
    return count_articles(db) - int(reprints)


def count_articles(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT count(*) FROM fingerprinted_texts").fetchone()[0])


def count_unfingerprinted(db: sqlite3.Connection) -> int:
    query = "SELECT count(*) FROM fingerprinted_texts WHERE number NOT IN (SELECT number FROM fingerprints)"
    return int(db.execute(query).fetchone()[0])


def _reason(stored: str | None) -> Message | None:
    return Message(**json.loads(stored)) if stored else None


def _marks(values: Collection[object]) -> str:
    return ",".join("?" * len(values))


def _encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")


def _decode(data: bytes) -> str:
    return data.decode("utf-8", "surrogatepass")


class SqliteStories:
    """A `StoryStore`."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def _select(self, condition: str, *values: Any) -> list[FingerprintRow]:
        query = f"SELECT number, stamp, item, story, fingerprint, reason FROM fingerprints WHERE {condition}"
        return [
            FingerprintRow(number, stamp, item, story, fingerprint, _reason(reason))
            for number, stamp, item, story, fingerprint, reason in self._db.execute(query, values)
        ]

    def entries_from(self, number: int, limit: int) -> list[FingerprintRow]:
        return self._select("number >= ? ORDER BY number LIMIT ?", number, limit)

    def entries(self, numbers: Collection[int]) -> list[FingerprintRow]:
        return self._select(f"number IN ({_marks(numbers)})", *numbers)

    def reprints(self, story: str) -> list[FingerprintRow]:
        return self._select("story = ? AND reason IS NOT NULL ORDER BY number", story)

    def documents(self, items: Collection[str]) -> list[Document]:
        rows = self._db.execute(
            f"SELECT item, title, compressed_text, updated_at FROM fingerprinted_texts WHERE item IN ({_marks(items)})",
            tuple(items),
        )
        return [
            Document(item, _decode(title), _decode(zlib.decompress(text)), time and datetime.fromisoformat(time))
            for item, title, text, time in rows
        ]

    def append(self, entries: Sequence[FingerprintRow], documents: Sequence[Document]) -> None:
        self._db.executemany(
            "INSERT INTO fingerprints VALUES (?, ?, ?, ?, ?, ?)",
            [
                (*entry[:5], entry.reason and json.dumps(entry.reason.to_json(), ensure_ascii=False))
                for entry in entries
            ],
        )
        self._db.executemany(
            "INSERT OR REPLACE INTO fingerprinted_texts VALUES (?, ?, ?, ?, ?)",
            [
                (
                    entry.item,
                    entry.number,
                    document.updated_at and document.updated_at.isoformat(),
                    _encode(document.title),
                    zlib.compress(_encode(document.text), 1),
                )
                for entry, document in zip(entries, documents, strict=True)
            ],
        )

    def retire(self, numbers: Collection[int]) -> None:
        chosen, values = f"number IN ({_marks(numbers)})", tuple(numbers)
        self._db.execute(
            f"DELETE FROM fingerprinted_texts WHERE item IN (SELECT item FROM fingerprints WHERE {chosen})", values
        )
        self._db.execute(
            f"UPDATE fingerprints SET item = '', story = '', fingerprint = x'', reason = NULL WHERE {chosen}", values
        )

    def scheme(self) -> bytes | None:
        row = self._db.execute("SELECT scheme FROM fingerprint_scheme").fetchone()
        return bytes(row[0]) if row else None

    def restart(self, scheme: bytes) -> None:
        self._db.execute("DELETE FROM fingerprints")
        self._db.execute("INSERT OR REPLACE INTO fingerprint_scheme VALUES (1, ?)", (scheme,))
