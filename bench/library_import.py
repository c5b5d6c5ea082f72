"""What taking text into the library costs, against rjieba and bare FTS5 on the same text.

python -m bench.library_import --data DIR

Gapferry disarms and stores each text, reads its facts, gist and event profile, indexes it and finds its reprints;
verifying and unpacking the bundle are left out. The peer segments the text and inserts its bigrams, on one core, in
the same run. CPU is that of all of Gapferry's processes, with their start. Elapsed time means something only on an
idle machine.
"""

import argparse
import gc
import os
import re
import sqlite3
import tempfile
import time
from collections.abc import Sequence
from itertools import islice
from operator import add, sub
from pathlib import Path
from typing import NamedTuple

import rjieba

from bench.news import DATA_HELP, Text, as_article, invented_texts, real_texts
from bundle_format.engine.station import Origin
from intranet_sync.database import open_portal
from shared.home import Home

_BATCH = 2000
_UNIT = re.compile(r"([\u3400-\u9fff]+)|([^\W\u3400-\u9fff]+)")


class Cost(NamedTuple):
    cpu_seconds: float
    elapsed_seconds: float

    @classmethod
    def now(cls) -> "Cost":
        return cls(sum(os.times()[:4]), time.perf_counter())

    def until_now(self) -> "Cost":
        return Cost(*map(sub, Cost.now(), self))


def take_in(home: Home, texts: Sequence[Text], first: int = 0, total: int = 0) -> Cost:
    from intranet_sync.library.intake.records import Intake

    blobs: dict[str, bytes] = {}
    articles = [as_article(text, number, total or len(texts), blobs) for number, text in enumerate(texts, first)]
    gc.freeze()  # The collector should not charge the library for walking this script's own objects.
    started = Cost.now()
    with Intake(home) as intake:
        for start in range(0, len(articles), _BATCH):
            intake.apply(
                intake.prepare(articles[start : start + _BATCH], blobs.__getitem__, Origin("bench", "", "", ""))
            )
    return started.until_now()


def bare_index(path: Path, texts: Sequence[Text]) -> Cost:
    database = sqlite3.connect(path)
    database.executescript("PRAGMA journal_mode = WAL; CREATE VIRTUAL TABLE bare USING fts5(tokens)")
    started = Cost.now()
    for start in range(0, len(texts), _BATCH):
        with database:
            for title, body, _ in texts[start : start + _BATCH]:
                rjieba.cut(text := f"{title}\n{body}")
                tokens = [word or " ".join([*map(add, run, run[1:]), run[-1]]) for run, word in _UNIT.findall(text)]
                database.execute("INSERT INTO bare VALUES (?)", [" ".join(tokens)])
    database.close()
    return started.until_now()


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
            own = take_in(home, texts)
        length = sum(len(text.body) for text in texts) // len(texts)
        print(
            f"{name}: {len(texts):,} texts of {length} characters",
            *(
                f"  {what} {ours:.2f} s against {theirs:.2f} s: {ours / theirs:.2f} times"
                for what, ours, theirs in zip(("CPU", "elapsed"), own, peer, strict=True)
            ),
            sep="\n",
        )


if __name__ == "__main__":
    main()
