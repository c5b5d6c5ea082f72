"""The compiled loops give what the pure ones give, so a library is the same with or without a compiler."""

import sys
import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from shared.text import _pure

compiled = pytest.importorskip("shared.text._compiled", reason="needs the compiled core: install gcc, then Gapferry")

CHARACTERS = st.sampled_from("中国人民银行〇あ한𠀀  \n..,_aAbé019٣²①")
TEXTS = st.text(CHARACTERS, max_size=60) | st.text(st.characters(), max_size=20)
COUNTS = st.dictionaries(st.text(CHARACTERS, min_size=1, max_size=4), st.integers(1, 4) | st.just(10**6), max_size=40)


def agree(name, *arguments):
    result = getattr(_pure, name)(*arguments)
    assert getattr(compiled, name)(*arguments) == result
    return result


def stem(word):
    return word[:3].upper()


@given(TEXTS)
def test_texts_are_cut_alike(text):
    agree("find_words", text)
    agree("paired_stream", text, stem)


def test_every_character_is_classed_alike():
    text = "1.".join(map(chr, [*range(0x33000), sys.maxunicode]))
    agree("find_words", text)
    agree("paired_stream", text, str)


def test_the_stream_pairs_across_spaces_and_stems_words():
    assert agree("paired_stream", "甲乙 丙 shares甲，", stem) == ("甲 甲乙 乙丙 丙 SHA 甲", "甲乙丙")


@given(COUNTS, st.randoms(use_true_random=False), st.integers(0, 20))
def test_counts_are_weighed_alike(counts, chance, most):
    def term(word):
        return zlib.crc32(word.encode()) % 7

    agree("tally_parts", counts, lambda word: ((word, word[:2]), (word[1:],)))
    agree("top_words", counts, [chance.choice([None, 0, 1, 2, 9000]) for _ in counts], 2, most)
    for bits in (3, 22):
        agree("weigh_terms", counts, term, {1, 2}, _pure.Weighing(bits, most, chance.choice([0.5, 0.7]), 1.8, 0.7, 32))


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("find_words", (b"bytes",)),
        ("paired_stream", ("word", len)),
        ("tally_parts", ({1: 1}, str)),
        ("tally_parts", ({"word": 1}, lambda word: (1, 2))),
        ("top_words", ({"word": 1}, [], 1, 1)),
        ("top_words", ({1: 1}, [1], 1, 1)),
        ("weigh_terms", ({"word": "1"}, len, set(), (22, 1, 1, 1, 1, 1))),
    ],
)
def test_a_wrong_argument_is_an_error_and_no_crash(name, arguments):
    with pytest.raises((TypeError, IndexError)):
        getattr(compiled, name)(*arguments)
