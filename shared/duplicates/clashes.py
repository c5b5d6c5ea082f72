"""Tells an editor's change from a change in the facts."""

import re
from collections.abc import Iterator
from enum import Enum
from os.path import commonprefix
from typing import NamedTuple

from shared.duplicates import lexicon
from shared.duplicates.passages import Passage, Stretch, differences, finer
from shared.messages import Message
from shared.text.normalising import has_han

_SHORT_WORDS = 6
_PROSE_WORDS = 12
_PROSE_END = re.compile(r"[.。!?][\"'”’)]?\s*\n")
_QUOTED_CHARACTERS = 40


class Kind(Enum):
    FIGURE = Message("A figure or date differs", "数字或日期不同")
    OPPOSITE = Message("They say opposite things", "表述相反")
    NAME = Message("A name or place differs", "名称或地点不同")
    SUBJECT = Message("The subject differs", "所述事项不同")


class Clash(NamedTuple):
    kind: Kind
    one: Stretch
    other: Stretch

    def describe(self) -> Message:
        one, other = (" ".join(side.text.split())[:_QUOTED_CHARACTERS] for side in (self.one, self.other))
        label = self.kind.value
        return Message(f'{label.en}: "{one}" against "{other}".', f"{label.zh}：“{one}”与“{other}”。")


def find_clash(first: Passage, second: Passage) -> Clash | None:
    """The first difference that makes them two stories. Leaving out whole sentences never does."""
    for one, other in differences(first, second):
        if _is_cut(one, other) or _is_cut(other, one):
            continue
        for ours, theirs in finer(one, other):
            if kind := _judge(ours, theirs):
                return Clash(kind, ours, theirs)
    return None


def find_headline_clash(first: Passage, second: Passage, body_words: set[str]) -> Clash | None:
    """For headlines from one template: a fact that is swapped for another, where the body does not have both."""
    for difference in differences(first, second):
        for one, other in finer(*difference):
            if one.words and other.words and not body_words.issuperset(map(str.lower, one.words + other.words)):
                kind = _judge(one, other)
                if kind and kind is not Kind.SUBJECT:
                    return Clash(kind, one, other)
    return None


def _is_prose(stretch: Stretch) -> bool:
    return len(stretch.words) >= _PROSE_WORDS and _PROSE_END.search(stretch.text, 3) is not None


def _is_cut(longer: Stretch, shorter: Stretch) -> bool:
    """Whether one text has sentences where the other has nothing, or at its edge only a line like a credit."""
    if not longer.words:
        return False
    if not shorter.words:
        text = longer.text.strip(" ")
        in_brackets = text.startswith(("(", "[", "【")) and text.rstrip(" ,.。\n").endswith((")", "]", "】"))
        return in_brackets or longer.sentence_ends >= (1 if len(longer.words) > _SHORT_WORDS else 2)
    own_lines = shorter.at_edge and shorter.text.count("\n") >= 2
    return own_lines and _is_prose(longer) and not _is_prose(shorter)


def _judge(one: Stretch, other: Stretch) -> Kind | None:
    ours, theirs = one.words, other.words
    if _is_cut(one, other) or _is_cut(other, one) or "".join(ours).lower() == "".join(theirs).lower():
        return None
    if lexicon.negates("".join(ours), "".join(theirs)) or _are_opposed(ours, theirs):
        return Kind.OPPOSITE
    if _is_slip("".join(ours), "".join(theirs), one.passage.words[one.start - 1] if one.start else ""):
        return None
    if list(_figures(ours)) != list(_figures(theirs)):
        return Kind.FIGURE
    ours, theirs = _unmatched(ours, theirs)
    if sum(map(lexicon.is_negation, ours)) != sum(map(lexicon.is_negation, theirs)):
        return Kind.OPPOSITE
    ours, theirs = ([word for word in side if not lexicon.is_grammar(word)] for side in (ours, theirs))
    if any(map(lexicon.is_name, ours + theirs)):
        return Kind.NAME
    if not ours or not theirs:
        return None
    # The first sentence says what happened, so there even a verb counts.
    in_lead = one.start < one.passage.lead_words
    is_rewording = not in_lead and len(ours + theirs) <= _SHORT_WORDS and any(
        all(map(lexicon.is_manner, side)) for side in (ours, theirs)
    )
    return None if is_rewording else Kind.SUBJECT


def _figures(words: list[str]) -> Iterator[str]:
    return (figure for word in words for figure in lexicon.figures(word))


def _are_opposed(ours: list[str], theirs: list[str]) -> bool:
    one, other = ({side for word in words for side in lexicon.sides(word)} for words in (ours, theirs))
    return not {line for line, _ in one - other}.isdisjoint(line for line, _ in other - one)


def _cores(one: str, other: str) -> tuple[str, str]:
    """Without the characters that both begin and end with."""
    start = len(commonprefix((one, other)))
    end = len(commonprefix((one[start:][::-1], other[start:][::-1])))
    return one[start : len(one) - end], other[start : len(other) - end]


def _is_slip(one: str, other: str, word_before: str) -> bool:
    """One Chinese character left out, which changes no figure and no direction."""
    lost = "".join(_cores(one, other))
    if len(lost) != 1 or not has_han(lost) or lexicon.is_negation(lost):
        return False
    return not lexicon.figures(lost) and not lexicon.sides(lost)


def _unmatched(ours: list[str], theirs: list[str]) -> tuple[list[str], list[str]]:
    """The words of each side that have no synonym or other spelling on the other."""
    if max(len(ours), len(theirs)) > _SHORT_WORDS:
        return ours, theirs
    # Chinese is cut differently around a changed word, so the changed characters are tried as one word too.
    whole = "".join(ours), "".join(theirs)
    if has_han(whole[0]) and any(all(pair) and lexicon.are_alike(*pair) for pair in (whole, _cores(*whole))):
        return [], []
    left, theirs = [], [word for word in theirs if not lexicon.figures(word) or has_han(word)]
    for word in ours:
        if match := next((other for other in theirs if lexicon.are_alike(word, other)), None):
            theirs.remove(match)
        elif not lexicon.figures(word) or has_han(word):
            left.append(word)
    return left, theirs
