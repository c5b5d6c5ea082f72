"""The paper's table of hash functions, beside Darts and dict; then fingerprint keys, memory and snapshots.

python -m bench.hashtrie [--snapshot-keys 10000000]

Each contestant runs in turns with dartsclone, in CPU time. The paper's table uses jieba's words, with compounds to
reach 560,000, and gives the median of 3 rounds with times Darts in brackets. The fingerprint table gives the median
of 7 rounds of 100,000 look-ups of 16-byte keys, half of them absent. The snapshot opens from the file cache.
"""

import argparse
import random
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import dartsclone

from shared.hashtrie import COMPILED, HASHES, HashTrie
from shared.hashtrie._mapping import PureHashTrie

CountHits = Callable[[list[bytes]], int]

_SIZES = (560_000, 100_000)
_QUERIES, _REPEATS, _ROUNDS = 100_000, 1_000_000, 7
_IDIOM = "刻舟求剑".encode()


def chinese_words() -> list[str]:
    """jieba's dictionary, commonest first."""
    text = Path(str(distribution("jieba").locate_file("jieba/dict.txt"))).read_text(encoding="utf-8")
    rows = sorted((line.split() for line in text.splitlines()), key=lambda row: -int(row[1]))
    return [row[0] for row in rows]


def dictionary(size: int, words: list[str]) -> list[bytes]:
    """Real words, and compounds of two where those run out."""
    chance, chosen = random.Random(size), dict.fromkeys([_IDIOM, *(word.encode() for word in words)])
    while len(chosen) < size:
        chosen["".join(chance.choices(words[:20_000], k=2)).encode()] = None
    return list(chosen)[:size]


def singly(table: Mapping[Any, int]) -> CountHits:
    return lambda queries: len([1 for query in queries if query in table])


def in_batch(trie: HashTrie) -> CountHits:
    return lambda queries: len(queries) - trie.get_many(queries).count(None)


def darts_over(keys: Sequence[bytes]) -> tuple[CountHits, int]:
    """And its size in bytes."""
    darts = dartsclone.DoubleArray()
    darts.build(sorted(keys), values=list(range(len(keys))))
    match = darts.exact_match_search
    return lambda queries: len([1 for query in queries if match(query, pair_type=False) >= 0]), darts.total_size()


def numbered(keys: Sequence[bytes]) -> dict[bytes, int]:
    return {key: number for number, key in enumerate(keys)}


def race(contestant: CountHits, darts: CountHits, queries: list[bytes], count: int = _ROUNDS) -> tuple[float, float]:
    """The median CPU seconds, and the median of how many times faster than Darts it was."""
    packed = b"\n".join(queries)

    def run(count_hits: CountHits) -> tuple[float, int]:
        # New objects, because a bytes object remembers the hash that dict gave it.
        fresh = packed.split(b"\n")
        started = time.process_time()
        hits = count_hits(fresh)
        return time.process_time() - started, hits

    rounds = [(*run(contestant), *run(darts)) for _ in range(count)]
    if any(hits != expected for _, hits, _, expected in rounds):
        raise SystemExit("The answers differ from those of Darts.")
    return statistics.median(row[0] for row in rounds), statistics.median(row[2] / row[0] for row in rounds)


def papers_table() -> None:
    words = chinese_words()
    rows: dict[str, list[str]] = {name: [] for name in (*HASHES, "dict", "Darts")}
    for size, repeats_one in ((_SIZES[0], False), (_SIZES[1], False), (_SIZES[1], True)):
        keys = dictionary(size, words)
        queries = [_IDIOM] * _REPEATS if repeats_one else random.Random(1).sample(keys, _QUERIES)
        table, (darts, _) = numbered(keys), darts_over(keys)
        peers = {"dict": singly(table), "Darts": darts}
        for name, cells in rows.items():
            seconds, ratio = race(peers.get(name) or singly(HashTrie(table, hash=name)), darts, queries, 3)
            cells.append(f"{seconds * 1000:.1f} ms ({ratio:.2f})")
    print(
        "| hash | 100,000 words in 560,000 | 100,000 words in 100,000 | one word 1,000,000 times |\n|---|---|---|---|"
    )
    for name, cells in rows.items():
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


def fingerprint_keys() -> None:
    print("\n| keys | structure | times Darts | bytes a key |\n|---|---|---|---|")
    for size in _SIZES:
        chance = random.Random(size)
        keys = [b"%016x" % number for number in chance.sample(range(2**62), size + _QUERIES // 2)]
        queries = chance.sample(keys[:size], _QUERIES // 2) + keys[size:]
        chance.shuffle(queries)
        table = numbered(keys[:size])
        trie, pure, (darts, darts_bytes) = HashTrie(table), PureHashTrie(table), darts_over(keys[:size])
        for name, contestant, size_bytes in (
            ("HashTrie, singly", singly(trie), sys.getsizeof(trie)),
            ("HashTrie, get_many", in_batch(trie), sys.getsizeof(trie)),
            ("HashTrie in pure Python", singly(pure), sys.getsizeof(pure)),
            ("dict", singly(table), sum(map(sys.getsizeof, (table, *table, *table.values())))),
            ("Darts", darts, darts_bytes),
        ):
            ratio = race(contestant, darts, queries)[1]
            print(f"| {size:,} | {name} | {ratio:.2f} | {size_bytes / size:.1f} |", flush=True)


def snapshot(size: int) -> None:
    started = time.process_time()
    trie = HashTrie((b"%016x" % (number * 0x9E3779B97F4A7C15 % 2**64), number) for number in range(size))
    building = time.process_time() - started
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "snapshot")
        trie.save(path)
        del trie
        times = []
        for _ in range(_ROUNDS):
            started = time.process_time()
            opened = HashTrie.load(path)
            times.append(time.process_time() - started)
            del opened
        print(
            f"\nA snapshot of {size:,} keys is {path.stat().st_size / 1e6:.0f} MB, and opens in "
            f"{statistics.median(times):.2f} CPU seconds. Building the trie took {building:.1f}."
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--snapshot-keys", type=int, default=10_000_000)
    size = parser.parse_args().snapshot_keys
    if not COMPILED:
        raise SystemExit("The compiled core is missing. Install a C compiler, then install Gapferry again.")
    papers_table()
    fingerprint_keys()
    snapshot(size)


if __name__ == "__main__":
    main()
