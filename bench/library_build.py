"""Makes a portal home with a large library, for `bench.portal_latency`.

python -m bench.library_build --data DIR --articles 1000000 HOME

The first 25,000 articles go through the real intake. The rest repeat their rows and index entries at later dates,
as stories of their own, which is several times quicker and the same to a reader's queries.
"""

import argparse
from datetime import timedelta
from itertools import islice
from pathlib import Path

from django.db import connection

from bench.library_import import take_in
from bench.news import ARTICLES_A_DAY, invented_texts, real_texts
from intranet_sync.database import open_portal
from shared.home import Home

_TAKEN_IN = 25_000
_AT_ONCE = 5000


def repeat(turn: int) -> None:
    from intranet_sync.library.models import Article, Copy, Finding, Revision
    from intranet_sync.library.search.index import Entry, article_at, open_index, position_of
    from intranet_sync.library.writing import in_batches, writing

    later = timedelta(days=turn * _TAKEN_IN // ARTICLES_A_DAY)
    changes = {
        **{column: f"{column} + {turn * _TAKEN_IN}" for column in ("id", "article_id", "copy_id")},
        **{column: f"datetime({column}, '+{later.days} days')" for column in ("date", "published")},
        "arrived_at": f"datetime(arrived_at, '+{later.days} days')",
        "item": f"substr(item, 1, 20) || '{turn:012x}'",
        "story": f"story / 1024 * 1024 + {turn}",
    }
    with writing(), connection.cursor() as cursor:
        for model in (Article, Copy, Revision, Finding):
            table, columns = model._meta.db_table, [str(field.column) for field in model._meta.concrete_fields]
            values = ", ".join(changes.get(column, f'"{column}"') for column in columns)
            names = ", ".join(f'"{column}"' for column in columns)
            cursor.execute(f"INSERT INTO {table} ({names}) SELECT {values} FROM {table} WHERE id <= {_TAKEN_IN}")
    index, dates = open_index(), dict(Article.objects.filter(id__lte=_TAKEN_IN).values_list("id", "date"))
    for batch in in_batches(sorted(dates), _AT_ONCE):
        entries = [(article_at(position), tokens) for position, tokens in index.entries(batch)]
        with writing():
            index.put([Entry(position_of(dates[at] + later, at + turn * _TAKEN_IN), tokens) for at, tokens in entries])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home", type=Path)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--articles", type=int, default=100_000, help=f"a multiple of {_TAKEN_IN}")
    arguments = parser.parse_args()
    open_portal(home := Home.create("portal", arguments.home))
    texts = invented_texts(real_texts(arguments.data), seed=1)
    for first in range(0, _TAKEN_IN, _AT_ONCE):
        take_in(home, list(islice(texts, _AT_ONCE)), first, arguments.articles)
    with connection.cursor() as cursor:
        # As if each had come with the next morning's ferry.
        cursor.execute("UPDATE library_article SET arrived_at = min(arrived_at, datetime(date(date), '+1 day'))")
    for turn in range(1, arguments.articles // _TAKEN_IN):
        repeat(turn)
        print(f"{(turn + 1) * _TAKEN_IN:,} articles", flush=True)


if __name__ == "__main__":
    main()
