"""Opening the database, and bringing it up to date with the numbered migrations."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from extranet_agent.settings.sections import SECTIONS
from shared.databases import holds_tables, is_set_up, lost_database, set_aside
from shared.home import Home, newer_home
from shared.settings import check_names
from shared.sqlite_version import require_sqlite

DATABASE = "agent.sqlite3"
_MIGRATIONS = Path(__file__).with_name("migrations")
_BUSY_SECONDS = 60


class Connection(sqlite3.Connection):
    actor: str | None = None
    """Whom the audit log names for what is done through it."""


def is_lost(home: Home) -> bool:
    return is_set_up(home) and not holds_tables(home.path / DATABASE)


def connect(home: Home, actor: str | None = None, *, afresh: bool = False) -> sqlite3.Connection:
    """A connection in autocommit mode, for one thread.

    Raises HomeError for a newer program's database, and for a lost one unless it is to be made `afresh`.
    """
    require_sqlite()
    check_names(home.settings_file, SECTIONS)
    if is_lost(home):
        if not afresh:
            raise lost_database(home)
        set_aside(home.path / DATABASE)
    db = sqlite3.connect(home.path / DATABASE, timeout=_BUSY_SECONDS, isolation_level=None, factory=Connection)
    try:
        db.actor = actor
        db.row_factory = sqlite3.Row
        db.execute("PRAGMA journal_mode = WAL")
        # A sequence number that a power cut took back would be used twice.
        db.execute("PRAGMA synchronous = FULL")
        db.execute("PRAGMA foreign_keys = ON")
        _migrate(db, home)
    except BaseException:
        db.close()
        raise
    return db


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[None]:
    """All or nothing. Inside another transaction it is a savepoint."""
    nested = db.in_transaction
    db.execute("SAVEPOINT nested" if nested else "BEGIN IMMEDIATE")
    try:
        yield
        db.execute("RELEASE nested" if nested else "COMMIT")
    except BaseException:
        # On a full disk SQLite has rolled back already.
        if db.in_transaction:
            db.execute("ROLLBACK TO nested" if nested else "ROLLBACK")
            if nested:
                db.execute("RELEASE nested")
        raise


def _applied(db: sqlite3.Connection) -> set[int]:
    return {row[0] for row in db.execute("SELECT number FROM migrations")}


def _migrate(db: sqlite3.Connection, home: Home) -> None:
    db.execute("CREATE TABLE IF NOT EXISTS migrations (number INTEGER PRIMARY KEY)")
    known = {int(path.name[:4]): path for path in _MIGRATIONS.glob("[0-9]*.sql")}
    applied = _applied(db)
    if applied - known.keys():
        raise newer_home(home.path)
    for number in sorted(known.keys() - applied):
        with transaction(db):
            # Another process may have got here first.
            if number not in _applied(db):
                for statement in _statements(known[number].read_text(encoding="utf-8")):
                    db.execute(statement)
                db.execute("INSERT INTO migrations VALUES (?)", (number,))


def _statements(script: str) -> Iterator[str]:
    """One by one, because `executescript` would commit the open transaction."""
    statement = ""
    for line in script.splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
    yield statement
