"""The frozen IDF table that picks a text's keywords."""

import hashlib
import importlib.util
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from shared.folders import inner_mode
from shared.hashtrie import HashTrie, SnapshotError
from shared.text.loops import top_words

STOP_WORDS = frozenset(
    """
    a about above after again against all also am an and another any are as at be because been before being below
    between both but by can could did do does doing down during each few for from further had has have having he her
    here hers him his how however i if in into is it its itself just ll may me might more most much must my no nor not
    now of off on once only onto or other our ours out over own per re said same say says shall she should since so some
    such than that the their theirs them then there these they this those through to too under until up upon us ve very
    via was we were what when where whether which while who whom whose why will with within without would yet you your
    """.split()  # noqa: SIM905
)

UNKNOWN = "?"
"""Stands in a table for every word that it lacks."""

# The median of jieba's table, which is what jieba itself gives an unknown word.
_JIEBA_UNKNOWN = 11.9547675029
_SCALE = 1000


def _jieba_table() -> Path:
    """Found without importing jieba, which would load its own copy."""
    package = importlib.util.find_spec("jieba")
    if package is None or package.origin is None:
        raise ModuleNotFoundError("jieba")
    return Path(package.origin).parent / "analyse" / "idf.txt"


def pack_table(weights: dict[str, float]) -> bytes:
    """A fitted table in jieba's layout (a word and its IDF on each line), compressed."""
    return zlib.compress("".join(f"{word} {weight:.3f}\n" for word, weight in weights.items()).encode())


def _rows(fitted: bytes) -> Iterator[tuple[str, int]]:
    yield UNKNOWN, round(_JIEBA_UNKNOWN * _SCALE)
    fields = (zlib.decompress(fitted) if fitted else _jieba_table().read_bytes()).decode().split()
    words, weights = fields[::2], fields[1::2]
    scaled = {weight: round(float(weight) * _SCALE) for weight in set(weights)}
    yield from zip(words, map(scaled.__getitem__, weights), strict=True)
    yield from dict.fromkeys(sorted(STOP_WORDS), 0).items()


class Weights:
    def __init__(self, fitted: bytes, cache_folder: Path) -> None:
        """`fitted` is from `pack_table`, or empty for jieba's table. Parsing is slow, so a snapshot is kept."""
        source = fitted or str(_jieba_table().stat().st_size).encode()
        name = hashlib.sha256(source + " ".join(sorted(STOP_WORDS)).encode()).hexdigest()[:16]
        path = cache_folder / f"weights-{name}.trie"
        try:
            self._table = HashTrie.load(path)
        except SnapshotError:
            self._table = HashTrie(_rows(fitted))
            with suppress(OSError):
                cache_folder.mkdir(mode=inner_mode(), parents=True, exist_ok=True)
                for earlier in cache_folder.glob("weights-*.trie"):
                    earlier.unlink()
                self._table.save(path)
        self._unknown = self._table[UNKNOWN]

    def keywords(self, counts: dict[str, int], count: int) -> list[str]:
        """The words of highest TF-IDF, best first."""
        return top_words(counts, self._table.get_many(counts), self._unknown, count)
