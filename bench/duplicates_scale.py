"""What placing one document costs as the library grows, against a library of 10,000 in the same run.

python -m bench.duplicates_scale [--documents 1000000]

Of the invented documents, one in twenty is a notice from one of two templates, and one in ten is a trimmed reprint
from anywhere in the past, half of them of notices. Everything goes through the agent's SQLite store.

At each size, 4,000 more documents are placed, in turns with the library of 10,000.
"""

import argparse
import random
import tempfile
import time
from collections import Counter
from contextlib import closing
from itertools import accumulate
from pathlib import Path

import psutil

from bench.hashtrie import chinese_words
from extranet_agent.store import stories
from extranet_agent.store.database import connect, transaction
from shared.duplicates.storage import Document
from shared.home import Home

_SMALL, _PROBE, _BATCH = 10_000, 4000, 200
_TEMPLATES = (
    "{place}供水公司通知：因管网改造施工，{year}年{month}月{day}日{hour}时起，{street}沿线约{count}户居民暂停供水。\n"
    "请相关单位和居民提前做好储水准备，恢复供水初期可能出现短时水质浑浊，放水片刻即可正常使用。\n"
    "施工给您带来的不便，敬请谅解。如遇雨天，施工顺延，不再另行通知。",
    "The water company will replace a main on {day}/{month}/{year} from {hour}:00, and about {count} homes in "
    "district {district} will have no supply.\nResidents should store enough drinking water beforehand, and run the "
    "cold tap until it is clear afterwards.\nWe apologise for the inconvenience, and will postpone the work in rain.",
)


class News:
    """Each document follows from its number, so a reprint can be made without keeping its original."""

    def __init__(self) -> None:
        self._words = chinese_words()[:50_000]
        weights = list(accumulate(1 / (rank + 10) for rank in range(len(self._words))))
        chance = random.Random(0)
        self._clauses = ["".join(chance.choices(self._words, cum_weights=weights, k=5)) for _ in range(500_000)]

    def original(self, number: int) -> int:
        return random.Random(number).randrange(number) // 10 * 10 if number % 10 == 9 else number

    def document(self, number: int) -> Document:
        original = self.original(number)
        chance = random.Random(original)
        if original % 20:
            lines = ["，".join(chance.choices(self._clauses, k=3)) + "。" for _ in range(4)]
        else:
            limits = {"month": 12, "day": 28, "hour": 23, "count": 9000, "district": 99}
            facts = {name: chance.randint(1, limit) for name, limit in limits.items()}
            place, street = chance.choices(self._words, k=2)
            template = _TEMPLATES[original // 20 % 2]
            lines = template.format(year=2026, place=f"{place}市", street=f"{street}路", **facts).split("\n")
        title = lines[0][:20]
        if original != number:
            opening = lines[0].replace("沿线约", "沿线大约").replace("about", "around")
            lines = ["来源：晚报", opening, *lines[1:-1], "（责任编辑：王明）"]
        return Document(str(number), title, "\n".join(lines))


class Library:
    def __init__(self, path: Path, news: News) -> None:
        self.home = Home.create("agent", path)
        self.db, self.news = connect(self.home), news
        self.finder = stories.open_finder(self.home, self.db)
        self.size = 0
        self.outcomes: Counter[str] = Counter()

    def add(self, count: int) -> float:
        """Returns the CPU seconds of placing and storing that many more."""
        numbers = range(self.size, self.size + count)
        documents = list(map(self.news.document, numbers))
        started = time.process_time()
        with transaction(self.db):
            placements = self.finder.place(documents)
        seconds = time.process_time() - started
        for number, placed in zip(numbers, placements, strict=True):
            original = self.news.original(number)
            if placed.reason and int(placed.story) != original:
                self.outcomes["wrong"] += 1
            if original != number:
                kind = "news" if original % 20 else "notice"
                self.outcomes.update([kind, f"found {kind}"] if placed.story == str(original) else [kind])
        self.size += count
        return seconds

    def grow_to(self, size: int) -> None:
        while self.size < size:
            self.add(min(2000, size - self.size))


def compare(large: Library, small: Library) -> None:
    size = large.size
    large.outcomes = Counter(wrong=large.outcomes["wrong"])
    # In turns, so that whatever else the machine does falls on both.
    rounds = [(large.add(_BATCH), small.add(_BATCH)) for _ in range(_PROBE // _BATCH)]
    ours, peer = map(sum, zip(*rounds, strict=True))
    large.finder.save()
    started = time.process_time()
    with transaction(large.db):
        stories.open_finder(large.home, large.db).remove(["absent"])
    opening, seen = time.process_time() - started, large.outcomes
    print(
        f"{size:>9,} documents: {ours / _PROBE * 1000:.2f} ms each, {ours / peer:.2f} times the small library; "
        f"reprints found {seen['found news']}/{seen['news']}, of notices {seen['found notice']}/{seen['notice']}; "
        f"wrong merges so far {seen['wrong']}; opens in {opening:.2f} s; "
        f"process {psutil.Process().memory_info().rss / 2**20:.0f} MiB",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--documents", type=int, default=1_000_000)
    most = parser.parse_args().documents
    news = News()
    with tempfile.TemporaryDirectory() as folder:
        large = Library(Path(folder, "large"), news)
        with closing(large.db):
            for size in sorted({size for size in (_SMALL, 100_000, 300_000) if size < most} | {most}):
                large.grow_to(size)
                small = Library(Path(folder, f"small-{size}"), news)
                with closing(small.db):
                    small.grow_to(_SMALL)
                    compare(large, small)


if __name__ == "__main__":
    main()
