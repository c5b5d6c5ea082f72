"""The loops over every word of a text. `_compiled.c` has the same, and must give the very same results."""

import re
import struct
import sys
import zlib
from array import array
from collections.abc import Callable
from operator import itemgetter
from typing import NamedTuple

from shared.text.normalising import HAN

UNSPACED = f"{HAN}\u3007\u3041-\u3096\u30a1-\u30fa\u30fc\uac00-\ud7a3"
"""Chinese, Japanese and Korean characters, for use inside a regular expression's brackets."""
LETTER = f"[^\\W_{UNSPACED}]"
UNIT = re.compile(f"([{UNSPACED}][{UNSPACED} ]*(?<! ))|({LETTER}+)")

_WORD = re.compile(r"[^\W_]+(?:\.(?<=\d\.)\d+)?")
_ASCII_WORD = re.compile("[A-Za-z0-9]+")
_NATIVE_UTF32 = f"utf-32-{sys.byteorder[0]}e"


class Weighing(NamedTuple):
    bits: int
    """Of a term. Its weight has the rest of 32."""
    most: int
    damping: float
    name_weight: float
    figure_weight: float
    scale: float


def find_words(text: str, /) -> list[str]:
    """Each run of letters and digits. A decimal is one."""
    return _WORD.findall(text)


def paired_stream(text: str, stem: Callable[[str], str], /) -> tuple[str, str]:
    """Words stemmed, and 甲乙丙 as "甲 甲乙 乙丙 丙". Then each unspaced character, once."""
    if text.isascii():
        return " ".join(map(stem, _ASCII_WORD.findall(text))), ""
    found = UNIT.findall(text)
    runs = "\n".join(map(itemgetter(0), found)).replace(" ", "")
    # That is each character twice with a space between, so no pair is made singly.
    codes = array("I", runs.encode(_NATIVE_UTF32))
    spread = array("I", [ord(" ")]) * (3 * len(codes))
    spread[::3] = spread[2::3] = codes
    paired = zip(found, str(spread, _NATIVE_UTF32).split("\n \n"), strict=False)
    stream = " ".join([stem(word) if word else pairs if len(run) > 1 else run for (run, word), pairs in paired])
    return stream, "".join(dict.fromkeys(runs.replace("\n", "")))


def tally_parts(
    counts: dict[str, int], parts_of: Callable[[str], tuple[tuple[str, ...], tuple[str, ...]]], /
) -> tuple[dict[str, int], list[str]]:
    """How often each topic is used, and the words that are proved. `parts_of` gives both for a longer word."""
    totals: dict[str, int] = {}
    proven: list[str] = []
    for word, times in counts.items():
        # Most Chinese words have one or two characters, and such a word is its own topic and proof.
        topics, proofs = parts_of(word) if len(word) > 2 else ((word,), () if word.isascii() else (word,))
        proven += proofs
        for topic in topics:
            totals[topic] = totals.get(topic, 0) + times
    return totals, proven


def top_words(counts: dict[str, int], weights: list[int | None], unknown: int, most: int, /) -> list[str]:
    """By count times weight, without figures and single characters. Longer words win ties, because they are rarer."""
    scored = [
        (times * (weight or unknown) + size, word)
        for (word, times), weight in zip(counts.items(), weights, strict=True)
        if weight != 0 and (size := len(word)) > 1 and not word[0].isdigit()
    ]
    scored.sort(reverse=True)
    return [word for _, word in scored[:most]]


def weigh_terms(
    counts: dict[str, int], ascii_term: Callable[[str], int], names: set[int], weighing: Weighing, /
) -> bytes:
    """The weightiest terms, in 32 bits each. Any other word's term is its CRC, and a term of 0 is left out."""
    bits, most, damping, name_weight, figure_weight, scale = weighing
    totals: dict[int, int] = {}
    factors, mask = dict.fromkeys(names, name_weight), (1 << bits) - 1
    for word, times in counts.items():
        if len(word) > 1 and (term := (ascii_term(word) if word.isascii() else zlib.crc32(word.encode())) & mask):
            totals[term] = totals.get(term, 0) + times
            if word[0].isdigit():
                factors[term] = figure_weight
    weights = [(term, times**damping * factors.get(term, 1)) for term, times in totals.items()]
    weights.sort(key=itemgetter(1), reverse=True)
    codes = [term | min(round(weight * scale), 0xFFFFFFFF >> bits) << bits for term, weight in weights[:most]]
    return struct.pack(f"<{len(codes)}I", *codes)
