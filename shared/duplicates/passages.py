"""A text prepared for comparison, and the stretches in which two of them differ."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import cached_property
from typing import NamedTuple

from shared.text.segmenting import Segmenter

Phrase = tuple[str, str, str]

# Signs that change a figure become words, since punctuation is not compared.
_SIGNS = {
    "%": "percent",
    "‰": "permille",
    "$": "dollar",
    "£": "pound",
    "€": "euro",
    "¥": "yuan",
    "↑": "up",
    "↓": "down",
}
_SIGNS |= {"-": "minus", "−": "minus", "<": "below", ">": "above", "≤": "below", "≥": "above", ",": ""}
_SIGN = re.compile(r"[%‰$£€¥↑↓≤≥]|[-−](?<![0-9A-Za-z%年月日时点分-].)(?=\d)|[<>](?= ?\d)|,(?<=\d,)(?=\d{3}(?!\d))")
_SENTENCE_END = re.compile(r"[。!?;\n]+\W*|\.(?!\w)\W*")

_FINELY_ALIGNED_WORDS = 60


def _spell_sign(found: re.Match[str]) -> str:
    word = _SIGNS[found[0]]
    return word and f" {word} "


class Passage:
    def __init__(self, text: str, segment: Segmenter) -> None:
        self.text = _SIGN.sub(_spell_sign, text)
        self.written = segment(self.text)
        self.words = list(map(str.lower, self.written))

    @cached_property
    def phrases(self) -> dict[Phrase, int]:
        """Every three words in a row, and where they last begin."""
        words = self.words
        return dict(zip(zip(words, words[1:], words[2:], strict=False), range(len(words)), strict=False))

    @cached_property
    def vocabulary(self) -> set[str]:
        return set(self.words)

    @cached_property
    def starts(self) -> list[int]:
        """Where each word begins in `text`."""
        starts, end, find = [], 0, self.text.find
        for word in self.written:
            starts.append(start := find(word, end))
            end = start + len(word)
        return starts


class Stretch(NamedTuple):
    """Some words of a passage, or the place between two."""

    passage: Passage
    start: int
    end: int

    @property
    def words(self) -> list[str]:
        return self.passage.written[self.start : self.end]

    @property
    def at_edge(self) -> bool:
        return self.start == 0 or self.end == len(self.passage.words)

    @property
    def follows_figure(self) -> bool:
        return self.start > 0 and self.passage.words[self.start - 1][-1].isdigit()

    @property
    def precedes_figure(self) -> bool:
        words = self.passage.words
        return self.end < len(words) and words[self.end][0].isdigit() and not self.text.rstrip().endswith("(")

    @property
    def text(self) -> str:
        """With the punctuation on both sides. The passage's own ends count as line breaks."""
        text, starts, words = self.passage.text, self.passage.starts, self.passage.written
        left = starts[self.start - 1] + len(words[self.start - 1]) if self.start else 0
        right = starts[self.end] if self.end < len(words) else len(text)
        return "\n" * (self.start == 0) + text[left:right] + "\n" * (self.end == len(words))

    @property
    def sentence_ends(self) -> int:
        return len(_SENTENCE_END.findall(self.text))


Difference = tuple[Stretch, Stretch]


def _anchors(first: Passage, second: Passage) -> list[tuple[int, int]]:
    """The longest series of shared phrases that come in the same order in both, by patience sorting."""
    theirs = second.phrases
    shared = sorted((place, theirs[phrase]) for phrase, place in first.phrases.items() if phrase in theirs)
    places = [place for _, place in shared]
    if places == sorted(places):
        return shared
    tops: list[int] = []
    holders: list[int] = []
    previous = []
    for number, place in enumerate(places):
        pile = bisect_left(tops, place)
        previous.append(holders[pile - 1] if pile else -1)
        if pile == len(tops):
            tops.append(place)
            holders.append(number)
        else:
            tops[pile], holders[pile] = place, number
    series, number = [], holders[-1] if holders else -1
    while number >= 0:
        series.append(shared[number])
        number = previous[number]
    return series[::-1]


def differences(first: Passage, second: Passage) -> Iterator[Difference]:
    """What is left of each between the words that line up, in order. Takes time n log n."""
    ours, theirs = first.words, second.words
    here = there = 0
    for anchor_here, anchor_there in (*_anchors(first, second), (len(ours), len(theirs))):
        if anchor_here < here or anchor_there < there:
            continue
        end_here, end_there = anchor_here, anchor_there
        while here < end_here and there < end_there and ours[here] == theirs[there]:
            here, there = here + 1, there + 1
        while here < end_here and there < end_there and ours[end_here - 1] == theirs[end_there - 1]:
            end_here, end_there = end_here - 1, end_there - 1
        if here < end_here or there < end_there:
            yield Stretch(first, here, end_here), Stretch(second, there, end_there)
        here, there = anchor_here + 1, anchor_there + 1


def finer(one: Stretch, other: Stretch) -> list[Difference]:
    """A difference cut up at the single words that its two sides share, if it is short enough for that."""
    ours, theirs = one.passage.words[one.start : one.end], other.passage.words[other.start : other.end]
    if max(len(ours), len(theirs)) > _FINELY_ALIGNED_WORDS or set(ours).isdisjoint(theirs):
        return [(one, other)]
    return [
        (
            Stretch(one.passage, one.start + start, one.start + end),
            Stretch(other.passage, other.start + other_start, other.start + other_end),
        )
        for kind, start, end, other_start, other_end in SequenceMatcher(
            None, ours, theirs, autojunk=False
        ).get_opcodes()
        if kind != "equal"
    ]
