"""Makes a portal home with a large library, for `bench.portal_latency`.

python -m bench.library_build --data DIR --articles 1000000 HOME

The first 25,000 articles go through the real intake. The rest repeat their rows and index entries at later dates,
as stories of their own, which is several times quicker and the same to a reader's queries.

Articles are generated word by word from real news: 70% Chinese, about 1,300 characters each, one in ten a reprint.
"""

import argparse
from itertools import islice
from pathlib import Path

import zstandard
from django.db import connection

from bench.library_import import take_in
from bench.news import ARTICLES_A_DAY, DATA_HELP, invented_texts, real_texts
from intranet_sync.database import open_portal
from shared.home import Home

_TAKEN_IN = 25_000
_AT_ONCE = 5000


def repeat(turns: range) -> None:
    from intranet_sync.library.models import Article, Copy, Finding, Revision

    connection.ensure_connection()
    database = connection.connection
    database.create_function("unpack", 1, lambda packed: zstandard.decompress(packed).decode())
    database.executescript(
        "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -600000; PRAGMA temp_store = MEMORY;"
        "CREATE TEMP TABLE first (position INTEGER PRIMARY KEY, tokens);"
        f"INSERT INTO first SELECT position, unpack(tokens) FROM library_entry WHERE article <= {_TAKEN_IN}"
    )
    # One segment a turn and no merging: quicker to write, and if anything slower to search.
    configure = "INSERT INTO library_index (library_index, rank) VALUES (?, ?)"
    database.executemany(configure, {"automerge": 0, "crisismerge": 1000, "hashsize": 1 << 30}.items())
    tables = {str(model._meta.db_table): "id" for model in (Article, Copy, Revision, Finding)}
    for turn in turns:
        days, later = turn * _TAKEN_IN // ARTICLES_A_DAY, turn * _TAKEN_IN
        changes = {
            **{column: f"{column} + {later}" for column in ("id", "arrival", "article", "article_id", "copy_id")},
            **{column: f"datetime({column}, '+{days} days')" for column in ("date", "published", "arrived_at")},
            "item": f"substr(item, 1, 20) || '{turn:012x}'",
            "story": f"story / 1024 * 1024 + {turn}",
            "position": f"position + {(days << 32) + later}",
        }
        database.execute("BEGIN")
        for table, key in {**tables, "library_entry": "article"}.items():
            columns = [row[1] for row in database.execute(f"PRAGMA table_info({table})")]
            values = ", ".join(changes.get(column, f'"{column}"') for column in columns)
            database.execute(f"INSERT INTO {table} SELECT {values} FROM {table} WHERE {key} <= {_TAKEN_IN}")
        database.execute(f"INSERT INTO library_index (rowid, tokens) SELECT {changes['position']}, tokens FROM first")
        database.execute("COMMIT")
        print(f"{later + _TAKEN_IN:,} articles", flush=True)
    database.execute("REPLACE INTO library_mark SELECT 'arrival', max(arrival) FROM library_article")
    database.executemany(configure, {"automerge": 4, "hashsize": 1 << 26}.items())
    connection.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("home", type=Path)
    parser.add_argument("--data", type=Path, required=True, help=DATA_HELP)
    parser.add_argument("--articles", type=int, default=100_000, help=f"a multiple of {_TAKEN_IN}")
    arguments = parser.parse_args()
    open_portal(home := Home.create("portal", arguments.home))
    texts = invented_texts(real_texts(arguments.data), seed=1)
    for first in range(0, _TAKEN_IN, _AT_ONCE):
        take_in(home, list(islice(texts, _AT_ONCE)), first, arguments.articles)
    with connection.cursor() as cursor:
        # As if each had come with the next morning's ferry.
        cursor.execute("UPDATE library_article SET arrived_at = min(arrived_at, datetime(date(date), '+1 day'))")
    repeat(range(1, arguments.articles // _TAKEN_IN))


if __name__ == "__main__":
    main()
