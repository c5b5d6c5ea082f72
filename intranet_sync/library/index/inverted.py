"""The inverted index: FTS5 in SQLite, a GIN index in PostgreSQL.

Both hold the same tokens and answer the same conditions, newest first, so search behaves alike on both. An entry's
position is its article's day and then its id: index order is date order, and a range of dates is one of positions.
"""

from collections.abc import Collection, Sequence
from datetime import UTC, datetime
from functools import cached_property
from typing import Any, NamedTuple

import zstandard
from django.db import DEFAULT_DB_ALIAS, DatabaseError, connections

from intranet_sync.library.index import lexemes
from intranet_sync.library.index.conditions import Condition, Every, Phrase, Some, Without
from intranet_sync.library.index.version import index_trouble
from intranet_sync.library.models.staging import first_staged_sql
from intranet_sync.library.transactions import writing

_ID_BITS = 32
END = 1 << 62
_ROWS_AT_ONCE = 500
_PAGES_A_MERGE = 300
# As FTS5's ascii tokenizer has it.
_SEPARATORS = bytes(byte if byte > 127 or chr(byte).isalnum() else 32 for byte in range(256))

_WEEK_POSITIONS = 7 << _ID_BITS
_RECENT_ARTICLES = 2000
_MOST_WEEKS = 10  # GIN weighs each alternative for each hit, so more would cost more than they save.


class IndexEntry(NamedTuple):
    position: int
    tokens: str


def position_of(date: datetime, article: int = 0) -> int:
    return date.astimezone(UTC).toordinal() << _ID_BITS | article


def article_at(position: int) -> int:
    return position & ((1 << _ID_BITS) - 1)


def day_start(position: int) -> int:
    return position - article_at(position)


def next_day(position: int) -> int:
    return day_start(position) + (1 << _ID_BITS)


class Index:
    """Writes belong to the caller's transaction."""

    def __init__(self, alias: str) -> None:
        self._connection = connections[alias]

    def positions(self, condition: Condition, low: int, high: int, limit: int) -> list[int]:
        """The highest `limit` positions from `low` up to but not including `high` that match, highest first."""
        raise NotImplementedError

    def entries(self, articles: Collection[int]) -> list[IndexEntry]:
        rows = self._for_articles("SELECT position, tokens FROM library_entry", articles)
        return sorted(IndexEntry(position, self._unpack(tokens)) for position, tokens in rows)

    def stored_bytes(self, articles: Collection[int]) -> int:
        """Of their entries, compressed. None is read."""
        size = "length" if self._connection.vendor == "sqlite" else "pg_column_size"
        return sum(row[0] for row in self._for_articles(f"SELECT {size}(tokens) FROM library_entry", articles))

    def put(self, entries: Sequence[IndexEntry]) -> None:
        """Add entries, in place of any that their articles had."""
        self.remove([article_at(entry.position) for entry in entries])
        self._insert(sorted(entries))

    def remove(self, articles: Collection[int]) -> None:
        self._for_articles("DELETE FROM library_entry", articles)

    def clear(self) -> None:
        self._run("DELETE FROM library_entry")

    def is_sound(self) -> bool:
        """Whether `rewrite` has nothing to mend. It only reads, so nobody waits for it."""
        return not self._run(
            "SELECT 1 FROM library_entry WHERE article NOT IN (SELECT id FROM library_article) LIMIT 1"
        )

    def rewrite(self) -> None:
        """Drop the entries that have no article, and make the inverted lists agree with the rest."""
        self._run("DELETE FROM library_entry WHERE article NOT IN (SELECT id FROM library_article)")

    def count(self) -> int:
        return int(self._run("SELECT count(*) FROM library_entry")[0][0])

    def count_with_articles(self) -> tuple[int, int]:
        """Entries and articles, staged ones too. One query counts both, since an import may be adding to them."""
        [(entries, articles)] = self._run("SELECT count(*), (SELECT count(*) FROM library_article) FROM library_entry")
        return entries, articles

    def tidy(self) -> None:
        """Make searching quick again after a great many changes. It takes its own turns at writing."""
        raise NotImplementedError

    def _insert(self, entries: Sequence[IndexEntry]) -> None:
        raise NotImplementedError

    def _unpack(self, tokens: Any) -> str:
        raise NotImplementedError

    def _run(self, statement: str, values: Sequence[Any] = ()) -> list[Any]:
        with self._connection.cursor() as cursor:
            cursor.execute(statement, values)
            return list(cursor.fetchall()) if cursor.description else []

    def _run_many(self, statement: str, rows: Sequence[Sequence[Any]]) -> None:
        if rows:
            with self._connection.cursor() as cursor:
                cursor.executemany(statement, rows)

    def _for_articles(self, statement: str, articles: Collection[int]) -> list[Any]:
        ids, rows = list(articles), []
        for start in range(0, len(ids), _ROWS_AT_ONCE):
            some = ids[start : start + _ROWS_AT_ONCE]
            rows += self._run(f"{statement} WHERE article IN ({','.join(['%s'] * len(some))})", some)
        return rows


class SqliteIndex(Index):
    """FTS5 can drop an entry only if told its tokens again, so they are kept, compressed."""

    def positions(self, condition: Condition, low: int, high: int, limit: int) -> list[int]:
        rows = self._run(
            "SELECT rowid FROM library_index WHERE library_index MATCH %s AND rowid >= %s AND rowid < %s "
            f"AND rowid & {article_at(END - 1)} < {first_staged_sql()} ORDER BY rowid DESC LIMIT %s",
            (self._expression(condition), low, high, limit),
        )
        return [row[0] for row in rows]

    def remove(self, articles: Collection[int]) -> None:
        forget = "INSERT INTO library_index (library_index, rowid, tokens) VALUES ('delete', %s, %s)"
        self._run_many(forget, self.entries(articles))
        super().remove(articles)

    def clear(self) -> None:
        self._run("INSERT INTO library_index (library_index) VALUES ('delete-all')")
        super().clear()

    def is_sound(self) -> bool:
        # A savepoint reads one state of the database and, unlike our transactions, takes no lock.
        self._run("SAVEPOINT checking")
        try:
            return super().is_sound() and self._listed() == self._kept()
        except DatabaseError:
            return False
        finally:
            self._run("RELEASE checking")

    def _listed(self) -> tuple[int, int]:
        """How many tokens the inverted lists hold, and their bytes."""
        self._run("CREATE VIRTUAL TABLE IF NOT EXISTS temp.library_terms USING fts5vocab(main, library_index, row)")
        [(count, size)] = self._run("SELECT sum(cnt), sum(cnt * length(CAST(term AS BLOB))) FROM temp.library_terms")
        return count or 0, size or 0

    def _kept(self) -> tuple[int, int]:
        count = size = 0
        with self._connection.cursor() as cursor:
            for (packed,) in cursor.execute("SELECT tokens FROM library_entry"):
                spaced = zstandard.decompress(packed).translate(_SEPARATORS)
                count, size = count + len(spaced.split()), size + len(spaced) - spaced.count(b" ")
        return count, size

    def rewrite(self) -> None:
        super().rewrite()
        self._run("INSERT INTO library_index (library_index) VALUES ('delete-all')")
        articles = [row[0] for row in self._run("SELECT article FROM library_entry ORDER BY position")]
        for start in range(0, len(articles), _ROWS_AT_ONCE):
            entries = self.entries(articles[start : start + _ROWS_AT_ONCE])
            self._run_many("INSERT INTO library_index (rowid, tokens) VALUES (%s, %s)", entries)

    def tidy(self) -> None:
        # A negative number starts a merge of everything, and a positive one goes on with it.
        pages, changes = -_PAGES_A_MERGE, 2
        while changes > 1:
            with writing(unseen=True):
                [(before,)] = self._run("SELECT total_changes()")
                self._run("INSERT INTO library_index (library_index, rank) VALUES ('merge', %s)", [pages])
                pages, changes = _PAGES_A_MERGE, self._run("SELECT total_changes()")[0][0] - before

    def _insert(self, entries: Sequence[IndexEntry]) -> None:
        pack = zstandard.ZstdCompressor(level=1).compress
        rows = [(article_at(position), position, pack(tokens.encode())) for position, tokens in entries]
        self._run_many("INSERT INTO library_entry (article, position, tokens) VALUES (%s, %s, %s)", rows)
        # In rising order: FTS5 writes a new segment whenever a rowid falls.
        self._run_many("INSERT INTO library_index (rowid, tokens) VALUES (%s, %s)", entries)

    def _unpack(self, tokens: Any) -> str:
        return zstandard.decompress(tokens).decode()

    def _expression(self, condition: Condition) -> str:
        match condition:
            case Phrase(tokens):
                return '"' + " ".join(tokens).replace('"', '""') + '"'
            case Every(parts):
                return "(" + " AND ".join(map(self._expression, parts)) + ")"
            case Some(parts):
                return "(" + " OR ".join(map(self._expression, parts)) + ")"
            case Without(wanted, unwanted):
                return f"({self._expression(wanted)} NOT {self._expression(unwanted)})"


class PostgresIndex(Index):
    """A tsvector keeps only 16,383 positions, too few for a long text. So it proposes, and substrings check phrases."""

    def positions(self, condition: Condition, low: int, high: int, limit: int) -> list[int]:
        """GIN gives all its hits at once, so the latest weeks are asked first, and may be enough."""
        last, count = self._recent_weeks if self._is_current else (0, 0)
        high = min(high, (last + 1) * _WEEK_POSITIONS) if count else high
        start = ((high - 1) // _WEEK_POSITIONS - count + 1) * _WEEK_POSITIONS
        if not 0 < count <= _MOST_WEEKS or start <= low:
            return self._matches(condition, low, high, limit)
        found = self._matches(condition, start, high, limit)
        return found if len(found) == limit else found + self._matches(condition, low, start, limit - len(found))

    @cached_property
    def _is_current(self) -> bool:
        return not index_trouble()

    @cached_property
    def _recent_weeks(self) -> tuple[int, int]:
        """The week after the latest article's, and how many from there back hold a few thousand articles, if any do."""
        nth = "(SELECT date FROM library_article ORDER BY date DESC LIMIT 1 OFFSET %s)"
        [dates] = self._run(f"SELECT {nth}, {nth}", [0, _RECENT_ARTICLES])
        if None in dates:
            return 0, 0
        last, first = (position_of(date) // _WEEK_POSITIONS for date in dates)
        return last + 1, last - first + 2

    def _matches(self, condition: Condition, low: int, high: int, limit: int) -> list[int]:
        values: list[str] = []
        checked = self._expression(condition, values)
        query, is_exact = lexemes.proposal(condition, paired=self._is_current)
        weeks = range(low // _WEEK_POSITIONS, (high - 1) // _WEEK_POSITIONS + 1)
        if self._is_current and 0 < len(weeks) <= _MOST_WEEKS:
            query += f" & {lexemes.in_weeks(weeks)}"
        # If it could see the query or the range, the planner would pass over the index and unpack every entry.
        # With the order at each level, it unpacks each entry once, and only until it has enough.
        rows = self._run(
            "SELECT position FROM ("
            "SELECT position, CASE WHEN oversized OR NOT %s THEN tokens || '' END AS tokens FROM ("
            "SELECT position, oversized, tokens FROM library_entry "
            "WHERE terms @@ (SELECT %s::tsquery) AND position + 0 >= %s AND position + 0 < %s "
            f"AND article + 0 < {first_staged_sql()} ORDER BY position DESC OFFSET 0) proposed "
            "ORDER BY position DESC OFFSET 0) unpacked "
            f"WHERE tokens IS NULL OR {checked} ORDER BY position DESC LIMIT %s",
            (is_exact, f"{query} | '{lexemes.OVERSIZED}'", low, high, *values, limit),
        )
        return [row[0] for row in rows]

    def tidy(self) -> None:
        self._run("SELECT gin_clean_pending_list('library_index')")
        self._run("ANALYZE library_entry")

    def _insert(self, entries: Sequence[IndexEntry]) -> None:
        rows = []
        for position, tokens in entries:
            terms = lexemes.lexemes_of(tokens, position // _WEEK_POSITIONS)
            rows.append((article_at(position), position, terms == lexemes.OVERSIZED, f" {tokens} ", terms))
        # Where the server has it: the default is several times slower, both to write and to check a phrase in.
        self._run(
            "SELECT set_config(name, 'lz4', true) FROM pg_settings "
            "WHERE name = 'default_toast_compression' AND 'lz4' = ANY (enumvals)"
        )
        self._run_many(
            "INSERT INTO library_entry VALUES (%s, %s, %s, %s, array_to_tsvector(string_to_array(%s, ' ')))", rows
        )

    def _unpack(self, tokens: Any) -> str:
        return str(tokens[1:-1])

    def _expression(self, condition: Condition, values: list[str]) -> str:
        match condition:
            case Phrase(tokens):
                values.append(f" {' '.join(tokens)} ")
                return "strpos(tokens, %s) > 0"
            case Every(parts):
                return "(" + " AND ".join(self._expression(part, values) for part in parts) + ")"
            case Some(parts):
                return "(" + " OR ".join(self._expression(part, values) for part in parts) + ")"
            case Without(wanted, unwanted):
                return f"({self._expression(wanted, values)} AND NOT {self._expression(unwanted, values)})"


def open_index(alias: str = DEFAULT_DB_ALIAS) -> Index:
    return PostgresIndex(alias) if connections[alias].vendor == "postgresql" else SqliteIndex(alias)
