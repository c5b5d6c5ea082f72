"""Cuts text into words."""

import warnings
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import filterfalse
from pathlib import Path

from shared.folders import inner_mode
from shared.text.loops import find_words
from shared.text.normalising import has_han

Segmenter = Callable[[str], list[str]]


def _cut(text: str, cut_chinese: Segmenter) -> list[str]:
    return find_words(" ".join(cut_chinese(text)) if has_han(text) else text)


def _rjieba(text: str) -> list[str]:
    # Loading its dictionary takes a tenth of a second, which English text need not pay.
    import rjieba

    pieces: list[str] = rjieba.cut(text)
    return pieces


def words(text: str) -> list[str]:
    """The words and numbers of `text` in order, without spaces or punctuation. Normalise it first."""
    return _cut(text, _rjieba)


def word_counts(text: str) -> dict[str, int]:
    """`Counter(words(text))`, but quicker: of the distinct pieces, only those with spaces or signs need a search."""
    counts = dict(Counter(_rjieba(text) if has_han(text) else text.split()))
    for piece in list(filterfalse(str.isalnum, counts)):
        times = counts.pop(piece)
        for word in find_words(piece):
            counts[word] = counts.get(word, 0) + times
    return counts


def segmenter(own_words: Sequence[str], cache_folder: Path) -> Segmenter:
    """Like `words`, but keeps each of `own_words` whole. With any, jieba does the cutting, ten times slower."""
    if not own_words:
        return words
    with warnings.catch_warnings():
        # Its source has invalid escapes, and it imports pkg_resources where that exists.
        warnings.simplefilter("ignore")
        import jieba

    jieba.setLogLevel("WARNING")
    tokenizer = jieba.Tokenizer()
    # By default jieba unmarshals a cache from the shared temporary folder, where anyone can plant one.
    cache_folder.mkdir(mode=inner_mode(), parents=True, exist_ok=True)
    tokenizer.tmp_dir = str(cache_folder)
    for word in own_words:
        tokenizer.add_word(word)
    return lambda text: _cut(text, tokenizer.lcut)
