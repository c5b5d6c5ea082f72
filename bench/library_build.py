"""Makes a portal home with a large library, for `bench.portal_latency`.

python -m bench.library_build --data DIR --articles 1000000 HOME

The first 25,000 articles go through the real intake. The rest repeat their rows and index entries at later dates,
as stories of their own, which is several times quicker and the same to a reader's queries.

Articles are generated word by word from real news: 70% Chinese, about 1,300 characters each, one in ten a reprint.
One in five tells an earlier one's event in other words, and one in twelve is a notice, half of those with a deadline.
"""

import argparse
import random
from collections import deque
from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta
from itertools import islice
from pathlib import Path

import rjieba
import zstandard
from django.db import connection

from bench.library_import import take_in
from bench.news import ARTICLES_A_DAY, DATA_HELP, Text, invented_texts, real_texts
from intranet_sync.database import open_portal
from shared.home import Home

_TAKEN_IN = 25_000
_AT_ONCE = 5000
_RETOLD_SHARE, _NOTICE_SHARE = 0.2, 0.12  # The second is of the Chinese texts.
_PLACES = "江海山河湖林云青安宁"
_OFFICES = {"财政局": "财预", "教育局": "教发", "科学技术局": "科计", "生态环境局": "环办", "人民政府办公室": "府办"}


def office_texts(texts: Iterator[Text], total: int) -> Iterator[Text]:
    """With events and notices among them. The last of `total` is today's."""
    chance, recent = random.Random(1), deque[Text](maxlen=40)
    first_day = datetime.now(UTC).date() - timedelta(total / ARTICLES_A_DAY)
    for number, text in enumerate(texts):
        if recent and text.body.startswith(recent[-1].body):
            yield text
        elif text.language == "zh" and chance.random() < _NOTICE_SHARE:
            yield _notice(text, number, first_day + timedelta(number / ARTICLES_A_DAY), chance)
        elif recent and chance.random() < _RETOLD_SHARE:
            # The older are chosen more often, so that a few events grow large.
            yield _retold(recent[int(chance.random() ** 3 * len(recent)) // 4 * 4], chance)
        else:
            recent.append(text)
            yield text


def _retold(text: Text, chance: random.Random) -> Text:
    def reworded(line: str) -> str:
        found = rjieba.cut(line) if text.language == "zh" else [word + " " for word in line.split()]
        return "".join(chance.sample(found, len(found) * 9 // 10)).strip()

    return text._replace(title=reworded(text.title), body="\n".join(map(reworded, text.body.splitlines())))


def _notice(text: Text, number: int, day: date, chance: random.Random) -> Text:
    place, (office, series) = chance.choice(_PLACES), chance.choice(list(_OFFICES.items()))
    issuer, due = f"{place}州市{office}", day + timedelta(chance.randint(7, 45))
    lines = [f"{place}{series}〔{day.year}〕{number // 50 + 1}号", "各有关单位：", text.body]
    lines += [f"请于{due.year}年{due.month}月{due.day}日前将材料报送我单位。"] * (chance.random() < 0.5)
    lines += [issuer, f"{day.year}年{day.month}月{day.day}日"]
    return Text(f"{issuer}关于{''.join(filter(str.isalpha, text.title))}的通知", "\n".join(lines), "zh")


def repeat(turns: range) -> None:
    from intranet_sync.library.models import Citation, Copy, Deadline, Finding, Issuer, Report, Revision

    connection.ensure_connection()
    database = connection.connection
    database.create_function("unpack", 1, lambda packed: zstandard.decompress(packed).decode())
    database.executescript(
        "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -600000; PRAGMA temp_store = MEMORY;"
        "CREATE TEMP TABLE first (position INTEGER PRIMARY KEY, tokens);"
        f"INSERT INTO first SELECT position, unpack(tokens) FROM library_entry WHERE article <= {_TAKEN_IN}"
    )
    # One segment a turn, which is quicker to write. They are merged at the end, as `portal reindex` would.
    configure = "INSERT INTO library_index (library_index, rank) VALUES (?, ?)"
    database.executemany(configure, {"automerge": 0, "crisismerge": 1000, "hashsize": 1 << 30}.items())
    hanging = (Copy, Revision, Finding, Issuer, Deadline, Citation, Report)
    tables = {"library_article": "id", **{str(model._meta.db_table): "article_id" for model in hanging}}
    for turn in turns:
        days, later = turn * _TAKEN_IN // ARTICLES_A_DAY, turn * _TAKEN_IN
        changes = {
            **{column: f"{column} + {later}" for column in ("id", "arrival", "article", "article_id", "copy_id")},
            **{column: f"datetime({column}, '+{days} days')" for column in ("date", "published")},
            "arrived_at": f"min(datetime(arrived_at, '+{days} days'), datetime())",
            "item": f"substr(item, 1, 20) || '{turn:012x}'",
            **{column: f"{column} / 1024 * 1024 + {turn}" for column in ("story", "event")},
            "written": f"date(written, '+{days} days')",
            "position": f"position + {(days << 32) + later}",
        }
        database.execute("BEGIN")
        for table, key in {**tables, "library_entry": "article"}.items():
            columns = [row[1] for row in database.execute(f"PRAGMA table_info({table})")]
            own = changes | ({"date": f"date(date, '+{days} days')"} if table == "library_deadline" else {})
            values = ", ".join(own.get(column, f'"{column}"') for column in columns)
            database.execute(f"INSERT INTO {table} SELECT {values} FROM {table} WHERE {key} <= {_TAKEN_IN}")
        database.execute(f"INSERT INTO library_index (rowid, tokens) SELECT {changes['position']}, tokens FROM first")
        database.execute("COMMIT")
        print(f"{later + _TAKEN_IN:,} articles", flush=True)
    database.execute("REPLACE INTO library_mark SELECT 'arrival', max(arrival) FROM library_article")
    database.executemany(configure, {"automerge": 4, "hashsize": 1 << 26}.items())
    before = -2
    while database.total_changes - before > 1:
        before = database.total_changes
        database.execute(configure, ("merge", 20_000))
    connection.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("home", type=Path)
    parser.add_argument("--data", type=Path, required=True, help=DATA_HELP)
    parser.add_argument("--articles", type=int, default=100_000, help=f"a multiple of {_TAKEN_IN}")
    arguments = parser.parse_args()
    open_portal(home := Home.create("portal", arguments.home))
    from intranet_sync.library.events.placing import place_waiting
    from intranet_sync.library.upkeep.catching_up import heal_times

    texts = office_texts(invented_texts(real_texts(arguments.data), seed=1), arguments.articles)
    for first in range(0, _TAKEN_IN, _AT_ONCE):
        take_in(home, list(islice(texts, _AT_ONCE)), first, arguments.articles)
    place_waiting(home)
    with connection.cursor() as cursor:
        # As if each had come with the next morning's ferry.
        cursor.execute("UPDATE library_article SET arrived_at = min(arrived_at, datetime(date(date), '+1 day'))")
    repeat(range(1, arguments.articles // _TAKEN_IN))
    heal_times()


if __name__ == "__main__":
    main()
