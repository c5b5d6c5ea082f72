"""The CPU of placing stories in events and of drafting the digest, against scikit-learn alone on the same texts.

python -m bench.events --data DIR [--week 20000] [--quality]

A library is given a week of stories, then 1,000 new ones are imported and placed. It is then grown tenfold with
earlier weeks, and 1,000 more are placed. The draft is made from those 2,000. The week's rows are written directly, each
story already placed. The peer cuts no words either: it fits TF-IDF on the week's counted words, and finds each new
story's nearest neighbour.

With --quality, it prints B-cubed F1 on DIR/events/*.jsonl.gz instead: in one ferry, and in the files' order in eight.
"""

import argparse
import gc
import gzip
import json
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from itertools import islice
from pathlib import Path

from django.db import connection, transaction
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.neighbors import NearestNeighbors

from bench.library_import import take_in
from bench.news import DATA_HELP, Text, invented_texts, real_texts
from intranet_sync.database import open_portal
from intranet_sync.library.events.documents import group_documents
from intranet_sync.library.index.profiles import profile_of
from shared.duplicates.fingerprints.body import Body
from shared.home import Home

_NEW = 1_000
_FERRIES = 8


@contextmanager
def _timed(spent: dict[str, float], name: str) -> Iterator[None]:
    gc.freeze()
    started = time.process_time()
    yield
    spent[name] = time.process_time() - started


def _store_week(profiles: Sequence[bytes], weeks_ago: int) -> None:
    from intranet_sync.library.bulk_insert import insert_rows
    from intranet_sync.library.models import Article

    end, first = datetime.now(UTC) - timedelta(weeks=weeks_ago, hours=1), (weeks_ago + 1) * 10**7
    articles = []
    for number in range(len(profiles)):
        when = end - timedelta(weeks=number / len(profiles))
        articles.append(
            Article(item=str(first + number), story=first + number, date=when, arrived_at=when - timedelta(days=2))
        )
    with transaction.atomic(), connection.cursor() as cursor:
        insert_rows(articles)
        cursor.executemany(
            "INSERT INTO library_report (article_id, event, placed, waiting, profile) VALUES (%s, %s, 1, 0, %s)",
            [(article.id, article.story, profile) for article, profile in zip(articles, profiles, strict=True)],
        )


def speed(home: Home, texts: Iterator[Text], week: int) -> None:
    from intranet_sync.library.events.placing import place_waiting
    from intranet_sync.library.models import Article
    from intranet_sync.operations.digests import write_draft

    spent, counts, profiles = dict[str, float](), [], []
    for text in islice(texts, week):
        counts.append((body := Body(text.body)).counts)
        profiles.append(profile_of(text.title, body).pack())
    _store_week(profiles, 0)
    for turn, weeks in enumerate((range(0), range(1, 10))):
        for weeks_ago in weeks:
            _store_week(profiles, weeks_ago + 1)
        take_in(home, new := list(islice(texts, _NEW)), first=turn * _NEW)
        with _timed(spent, "placing"):
            place_waiting(home)
        bodies = [Body(text.body) for text in new]
        new_counts = [body.counts for body in bodies]
        with _timed(spent, "profiles"):
            for text, body in zip(new, bodies, strict=True):
                profile_of(text.title, body).pack()
        # Timed each turn, so that a change in the machine's load is not taken for growth.
        with _timed(spent, "peer"):
            vectors = TfidfTransformer().fit_transform(DictVectorizer().fit_transform(counts + new_counts))
            NearestNeighbors(n_neighbors=1, metric="cosine").fit(vectors[:week]).kneighbors(vectors[week:])
        print(f"peer: {spent['peer']:.2f} ms a story; profiles, made by the import: {spent['profiles']:.2f} ms")
        ratio = spent["placing"] / spent["peer"]
        print(f"placing, in {Article.objects.count():,} articles: {spent['placing']:.2f} ms a story, {ratio:.2f} times")
    with _timed(spent, "draft"):
        items = write_draft(home, home.path / "draft.docx").items
    print(f"drafting {items} of {2 * _NEW:,}: {spent['draft']:.2f} s, {spent['draft'] / spent['peer']:.2f} times")


def b_cubed(truth: Sequence[object], found: Sequence[int]) -> float:
    both, true_sizes, sizes = Counter(zip(truth, found, strict=True)), Counter(truth), Counter(found)
    precision = sum(count * count / sizes[event] for (_, event), count in both.items())
    recall = sum(count * count / true_sizes[event] for (event, _), count in both.items())
    return 2 * precision * recall / (precision + recall) / len(truth)


def quality(data: Path) -> None:
    for path in sorted(data.glob("events/*.jsonl.gz")):
        with gzip.open(path, "rt", encoding="utf-8") as file:
            rows = [json.loads(line) for line in file]
        # An ECB+ event and its twin, such as 9 and 9plus, go together.
        third = sorted({row["event"].removesuffix("plus") for row in rows})[2::3]
        aside = [row for row in rows if row["event"].removesuffix("plus") in third]
        one, several, alone = _score(rows, 1), _score(rows, _FERRIES), _score(aside, 1)
        print(f"{path.name}: {one:.3f} in one ferry, {several:.3f} in {_FERRIES}; every third event alone {alone:.3f}")


def _score(rows: Sequence[dict[str, str]], ferries: int) -> float:
    found = group_documents([(row["title"], row["text"]) for row in rows], -(-len(rows) // ferries))
    return b_cubed([row["event"] for row in rows], found)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True, help=DATA_HELP)
    parser.add_argument("--week", type=int, default=20_000, help="stories in a week")
    parser.add_argument("--quality", action="store_true", help="measure the grouping instead")
    arguments = parser.parse_args()
    if arguments.quality:
        quality(arguments.data)
        return
    with tempfile.TemporaryDirectory() as folder:
        open_portal(home := Home.create("portal", Path(folder)))
        speed(home, invented_texts(real_texts(arguments.data), seed=1), arguments.week)


if __name__ == "__main__":
    main()
