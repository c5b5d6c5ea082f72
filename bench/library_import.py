"""The CPU that taking text into the library costs, against rjieba and bare FTS5 on the same text.

python -m bench.library_import --data DIR
"""

import argparse
import gc
import re
import sqlite3
import tempfile
import time
from collections.abc import Sequence
from itertools import islice
from operator import add
from pathlib import Path

import rjieba

from bench.news import Text, as_article, invented_texts, real_texts
from intranet_sync.database import open_portal
from shared.home import Home

_BATCH = 2000
_UNIT = re.compile(r"([\u3400-\u9fff]+)|([^\W\u3400-\u9fff]+)")


def take_in(home: Home, texts: Sequence[Text], first: int = 0, total: int = 0) -> float:
    """Returns the CPU seconds of disarming, storing, indexing and finding reprints."""
    from intranet_sync.library.intake import Delivery, Intake

    blobs: dict[str, bytes] = {}
    articles = [as_article(text, number, total or len(texts), blobs) for number, text in enumerate(texts, first)]
    gc.freeze()  # The collector should not charge the library for walking this script's own objects.
    started = time.process_time()
    with Intake(home) as intake:
        for start in range(0, len(articles), _BATCH):
            intake.apply(intake.prepare(articles[start : start + _BATCH], blobs.__getitem__), Delivery("bench"))
    return time.process_time() - started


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
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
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
            peer, own = bare_index(home.path / "bare.sqlite3", texts), take_in(home, texts)
        length = sum(len(text.body) for text in texts) // len(texts)
        print(
            f"{name}: {len(texts):,} of {length} characters; {own:.2f} s against {peer:.2f} s: {own / peer:.2f} times"
        )


if __name__ == "__main__":
    main()
