"""The CPU that taking text into the library costs, against rjieba and bare FTS5 on the same text.

python -m bench.library_import --data DIR

Gapferry disarms, stores, indexes and finds reprints; verifying and unpacking the bundle are left out. The peer
segments the text and inserts its bigrams, in the same run. Each text is simplified and segmented once, for both the
index and the story finder, and the share for reprints leaves that out: it is mostly the word-by-word comparison of
likely copies.
"""

import argparse
import gc
import re
import sqlite3
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from operator import add
from pathlib import Path
from unittest.mock import patch

import rjieba

from bench.news import DATA_HELP, Text, as_article, invented_texts, real_texts
from bundle_format.engine.station import Origin
from intranet_sync.database import open_portal
from shared.duplicates.finder import StoryFinder
from shared.duplicates.storage import Document, Placement
from shared.home import Home

_BATCH = 2000
_UNIT = re.compile(r"([\u3400-\u9fff]+)|([^\W\u3400-\u9fff]+)")


def take_in(home: Home, texts: Sequence[Text], first: int = 0, total: int = 0) -> float:
    """Returns the CPU seconds of disarming, storing, indexing and finding reprints."""
    from intranet_sync.library.intake.records import Intake

    blobs: dict[str, bytes] = {}
    articles = [as_article(text, number, total or len(texts), blobs) for number, text in enumerate(texts, first)]
    gc.freeze()  # The collector should not charge the library for walking this script's own objects.
    started = time.process_time()
    with Intake(home) as intake:
        for start in range(0, len(articles), _BATCH):
            intake.apply(
                intake.prepare(articles[start : start + _BATCH], blobs.__getitem__, Origin("bench", "", "", ""))
            )
    return time.process_time() - started


@contextmanager
def timing_reprints() -> Iterator[list[float]]:
    place, spent = StoryFinder.place, list[float]()

    def timed(finder: StoryFinder, documents: Sequence[Document]) -> list[Placement]:
        started = time.process_time()
        placements = place(finder, documents)
        spent.append(time.process_time() - started)
        return placements

    with patch.object(StoryFinder, "place", timed):
        yield spent


def bare_index(path: Path, texts: Sequence[Text]) -> float:
    database = sqlite3.connect(path)
    database.executescript("PRAGMA journal_mode = WAL; CREATE VIRTUAL TABLE bare USING fts5(tokens)")
    started = time.process_time()
    for start in range(0, len(texts), _BATCH):
        with database:
            for title, body, _ in texts[start : start + _BATCH]:
                rjieba.cut(text := f"{title}\n{body}")
                tokens = [word or " ".join([*map(add, run, run[1:]), run[-1]]) for run, word in _UNIT.findall(text)]
                database.execute("INSERT INTO bare VALUES (?)", [" ".join(tokens)])
    database.close()
    return time.process_time() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True, help=DATA_HELP)
    parser.add_argument("--articles", type=int, default=6000, help="how many to invent")
    arguments = parser.parse_args()
    real = real_texts(arguments.data)
    invented = invented_texts(real, seed=1)
    sets = {
        "invented, 10% reprints": list(islice(invented, arguments.articles)),
        "real, distinct": real,
        "real, with reprints": real_texts(arguments.data, reprints=True),
    }
    for name, texts in sets.items():
        with tempfile.TemporaryDirectory() as folder:
            open_portal(home := Home.create("portal", Path(folder)))
            # Dictionaries load once in a process, for the peer and for the library.
            take_in(home, list(islice(invented, 20)), first=len(texts))
            peer = bare_index(home.path / "bare.sqlite3", texts)
            with timing_reprints() as spent:
                own = take_in(home, texts)
        length = sum(len(text.body) for text in texts) // len(texts)
        print(
            f"{name}: {len(texts):,} texts of {length} characters; {own:.2f} s against {peer:.2f} s: "
            f"{own / peer:.2f} times, of which finding reprints is {sum(spent) / peer:.2f}"
        )


if __name__ == "__main__":
    main()
