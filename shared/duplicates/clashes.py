"""Tells an editor's change from a change in the facts."""

import re
from collections.abc import Callable, Iterator
from enum import Enum
from typing import NamedTuple

from shared.duplicates import lexicon
from shared.duplicates.passages import Difference, Passage, Stretch, differences, finer
from shared.duplicates.substance import has_substance
from shared.messages import Message
from shared.text.normalising import has_han

_SHORT_WORDS = 6
_REWORDED_WORDS = 2
_EDITS_A_DOUBT = 2
_PROSE_WORDS = 12
_PROSE_END = re.compile(r"[.。!?][\"'”’)]?\s*\n")
_SITE_LINE_WORDS = 4
_LINE_START = re.compile(r"\W*\n")
_AMENDS = re.compile(
    r"更正|勘误|补充(?:通知|说明|公告)|作废|(?:已|现|予以|本次.{0,8})(?:取消|撤销|撤回|延期|推迟)|(?:时间|日期|地点).{0,4}(?:改|变更|调整)[为至到]"
    r"|\b(?:correction|clarification|updated?) ?:"
    r"|\b(?:been|is|are|now) (?:cancell?ed|postponed|withdrawn|rescheduled|called off)",
    re.IGNORECASE,
)
_UNIT = re.compile(r"[\d.]+(?!st$|nd$|rd$|th$)([A-Za-z]+)")
_LISTS = re.compile(r"[、和及与或]|\b(?:and|or)\b")
_QUOTED_CHARACTERS = 40


class Kind(Enum):
    FIGURE = Message("A figure or date differs", "数字或日期不同")
    OPPOSITE = Message("They say opposite things", "表述相反")
    NAME = Message("A name or place differs", "名称或地点不同")
    AMENDMENT = Message("One corrects or withdraws the other", "其中一篇有更正或撤销的内容")
    SENTENCE = Message("One says something that the other lacks", "其中一篇有另一篇没有的内容")
    SUBJECT = Message("The subject differs", "所述事项不同")


class Clash(NamedTuple):
    kind: Kind
    one: Stretch
    other: Stretch

    def describe(self) -> Message:
        one, other = (" ".join(side.text.split())[:_QUOTED_CHARACTERS] for side in (self.one, self.other))
        label = self.kind.value
        return Message(f'{label.en}: "{one}" against "{other}".', f"{label.zh}：“{one}”与“{other}”。")


def find_clash(first: Passage, second: Passage, *, of_notice: bool = False, titles: str = "") -> Clash | None:
    """The first difference that makes them two stories. Whole sentences may be left out, unless they have substance."""

    def adds_substance(*pair: Stretch) -> bool:
        longer, shorter = sorted(pair, key=lambda side: -len(side.words))
        return _is_cut(longer, shorter) and has_substance(
            longer.text, of_notice=of_notice, at_edge=longer.at_edge, titles=titles
        )

    edits, doubts = 0, list[Clash]()
    for difference in differences(first, second):
        one, other = _trimmed(*difference)
        if bool(_AMENDS.search(one.text)) != bool(_AMENDS.search(other.text)):
            return Clash(Kind.AMENDMENT, one, other)
        if cuts := [pair for pair in ((one, other), difference) if _is_cut(*pair) or _is_cut(*pair[::-1])]:
            if adds_substance(*cuts[0]):
                return Clash(Kind.SENTENCE, one, other)
            continue
        edits += (one, other) != difference and bool(one.words or other.words)
        for ours, theirs in finer(one, other):
            kind = Kind.SENTENCE if adds_substance(ours, theirs) else _judge(ours, theirs, of_notice)
            if kind is None:
                edits += 1
            elif of_notice or not _may_be_edit(kind, ours, theirs):
                return Clash(kind, ours, theirs)
            else:
                doubts.append(Clash(kind, ours, theirs))
    # Reports from one template differ in their facts alone. One with slips and rewording all over was retyped.
    return doubts[0] if edits < _EDITS_A_DOUBT * len(doubts) else None


def find_headline_clash(
    first: Passage, second: Passage, is_in_body: Callable[[str], bool], *, of_notice: bool
) -> Clash | None:
    """For headlines from one template: a fact that is swapped for another of its kind, and is not in the body."""
    for difference in differences(first, second):
        for one, other in finer(*difference):
            ours, theirs = one.words, other.words
            if not ours or not theirs or all(map(is_in_body, ours + theirs)):
                continue
            # A report's new headline is often taken from its body.
            is_quoted = any(len(side) > 1 and all(map(is_in_body, side)) for side in (ours, theirs))
            if is_quoted and not of_notice and not any(map(str.isdigit, "".join(ours + theirs))):
                continue
            if lexicon.negates("".join(ours), "".join(theirs)) or _are_opposed(ours, theirs):
                return Clash(Kind.OPPOSITE, one, other)
            if any(_figures(ours)) and any(_figures(theirs)) and set(_figures(ours)) != set(_figures(theirs)):
                return Clash(Kind.FIGURE, one, other)
            if all(len(side) <= _REWORDED_WORDS and _has_name(side) for side in _unmatched(ours, theirs)):
                return Clash(Kind.NAME, one, other)
    return None


def _has_name(words: list[str]) -> bool:
    return any(map(lexicon.is_name, words))


def _trimmed(one: Stretch, other: Stretch) -> Difference:
    """Without the reworded words at either end, which would hide that the rest is a plain cut."""
    while one.words and other.words and _is_same_word(one.words[0], other.words[0]):
        one, other = one._replace(start=one.start + 1), other._replace(start=other.start + 1)
    while one.words and other.words and _is_same_word(one.words[-1], other.words[-1]):
        one, other = one._replace(end=one.end - 1), other._replace(end=other.end - 1)
    return one, other


def _is_same_word(one: str, other: str) -> bool:
    ours, theirs = lexicon.figures(one), lexicon.figures(other)
    if ours != theirs:
        return lexicon.is_respelled_figure(one, other)
    if ours and not has_han(one + other):
        return one.isalpha() and other.isalpha()
    return not lexicon.negates(one, other) and not _are_opposed([one], [other]) and lexicon.are_alike(one, other)


def _is_prose(stretch: Stretch) -> bool:
    return len(stretch.words) >= _PROSE_WORDS and _PROSE_END.search(stretch.text, 3) is not None


def _is_cut(longer: Stretch, shorter: Stretch) -> bool:
    """Whether one text has sentences where the other has nothing, or at its edge only a line like a credit."""
    if not longer.words:
        return False
    if not shorter.words:
        text = longer.text.strip(" ")
        in_brackets = text.startswith(tuple("([【<")) and text.rstrip(" ,.。\n").endswith(tuple(")]】>"))
        # Where the shorter has the same sentence end, only a clause is missing.
        is_clause = shorter.sentence_ends > 0 and not shorter.at_edge
        is_aside = in_brackets and (longer.at_edge or text.isupper() or "记者" in text or not _has_name(longer.words))
        return is_aside or longer.sentence_ends >= (2 if is_clause or len(longer.words) <= _SHORT_WORDS else 1)
    return _is_prose(longer) and _is_chatter(shorter)


def _is_edge_lines(stretch: Stretch) -> bool:
    text = stretch.text
    return stretch.at_edge and bool(_LINE_START.match(text)) and bool(_LINE_START.match(text[::-1]))


def _is_chatter(stretch: Stretch) -> bool:
    """A site's own line of a kind that `credits` does not know. It is no sentence, and states no fact."""
    if not _is_edge_lines(stretch) or len(stretch.words) < _SITE_LINE_WORDS or _PROSE_END.search(stretch.text, 3):
        return False
    words = stretch.words
    return not (any(_figures(words)) or _has_name(words[1:] if words[0].isascii() else words))


def _judge(one: Stretch, other: Stretch, of_notice: bool) -> Kind | None:
    ours, theirs = one.words, other.words
    if _is_cut(one, other) or _is_cut(other, one) or _is_respelled(ours, theirs) or _is_lone_typo(one, other):
        return None
    if not of_notice and _is_spoiled_word(ours, theirs):
        return None
    if lexicon.negates("".join(ours), "".join(theirs)) or _are_opposed(ours, theirs):
        return Kind.OPPOSITE
    if _is_slip(one, other):
        return None
    if ours and theirs and _unit(ours[0]) != _unit(theirs[0]):
        return Kind.FIGURE
    if list(_figures(ours)) != list(_figures(theirs)):
        return Kind.FIGURE
    is_added_before_figure = not (ours and theirs) and one.precedes_figure and other.precedes_figure
    if is_added_before_figure and any(map(lexicon.sides, ours + theirs)):
        return Kind.FIGURE
    ours, theirs = _unmatched(ours, theirs)
    if sum(map(lexicon.is_negation, ours)) != sum(map(lexicon.is_negation, theirs)):
        return Kind.OPPOSITE
    telling = [word for word in ours + theirs if not lexicon.is_grammar(word)]
    if _has_name(telling):
        return Kind.NAME
    if len(telling) != 1 or of_notice:
        return Kind.SUBJECT if telling else None
    # An editor adds a word, or puts one for a pronoun. It must take no side, and be no further item in a list.
    is_listed = bool(_LISTS.search(one.text)) != bool(_LISTS.search(other.text))
    return Kind.SUBJECT if is_listed or (ours and theirs and lexicon.sides(telling[0])) else None


def _may_be_edit(kind: Kind, one: Stretch, other: Stretch) -> bool:
    """A letter lost from a name, or one plain word for another that the list of synonyms lacks."""
    if kind not in (Kind.NAME, Kind.SUBJECT) or max(len(one.words), len(other.words)) > _SHORT_WORDS:
        return False
    ours, theirs = _unmatched(one.words, other.words)
    telling = [[word for word in side if not lexicon.is_grammar(word)] for side in (ours, theirs)]
    for pair in ((one.words, other.words), (ours, theirs), telling):
        short, full = sorted(map("".join, pair), key=len)
        if short and len("".join(_cores(short, full))) == len(full) - len(short) == 1:
            is_unit = one.follows_figure and len(one.words) == len(other.words) == 1
            return not is_unit and not (len(short) > 1 and has_han(short) and lexicon.is_in_dictionary(short))
    if kind is Kind.NAME or one.follows_figure:
        return False
    return all(len(side) == 1 and not lexicon.sides(side[0]) for side in telling)


def _is_respelled(ours: list[str], theirs: list[str]) -> bool:
    if lexicon.spelling(ours) == lexicon.spelling(theirs):
        return True
    # Digits that are parted otherwise are another figure: 3:1 is not 31.
    return "".join(ours) == "".join(theirs) and not any(map(str.isdigit, "".join(ours)))


def _figures(words: list[str]) -> Iterator[str]:
    return (figure for word in words for figure in lexicon.figures(word))


def _are_opposed(ours: list[str], theirs: list[str]) -> bool:
    one, other = ({side for word in words for side in lexicon.sides(word)} for words in (ours, theirs))
    return not {line for line, _ in one - other}.isdisjoint(line for line, _ in other - one)


def _shared_start(one: str, other: str) -> int:
    differing = (place for place, pair in enumerate(zip(one, other, strict=False)) if pair[0] != pair[1])
    return next(differing, min(len(one), len(other)))


def _cores(one: str, other: str) -> tuple[str, str]:
    """Without the characters that both begin and end with."""
    start = _shared_start(one, other)
    end = _shared_start(one[start:][::-1], other[start:][::-1])
    return one[start : len(one) - end], other[start : len(other) - end]


def _unit(word: str) -> str:
    """The letters that are written on to a figure, as in 40kg and 9pm."""
    return found[1].lower() if (found := _UNIT.fullmatch(word)) else ""


def _is_lone_typo(one: Stretch, other: Stretch) -> bool:
    """A letter is missing from a word that the same text has in full elsewhere, and the other never has without."""
    spoiled, whole = sorted((one, other), key=lambda side: len("".join(side.words)))
    short, full = "".join(spoiled.words).lower(), "".join(whole.words).lower()
    lost = "".join(_cores(short, full))
    if not short or len(full) != len(short) + 1 or len(lost) != 1 or len(whole.words) != 1:
        return False
    if one.follows_figure or any(_figures(one.words + other.words)) or lexicon.negates(short, full):
        return False
    return full in spoiled.passage.vocabulary and short not in whole.passage.vocabulary


def _is_slip(one: Stretch, other: Stretch) -> bool:
    """One Chinese character or grammar word left out, which changes no figure, unit or direction."""
    shorter, longer = sorted((one.words, other.words), key=lambda words: len("".join(words)))
    lost = "".join(_cores("".join(shorter), "".join(longer)))
    if not has_han(lost) or lexicon.is_negation(lost[0]) or lexicon.figures(lost) or lexicon.sides(lost):
        return False
    if len(shorter) == len(longer) == 1 and lexicon.is_grammar(lost) and not _has_name(longer):
        return True
    # A slip spoils a word. 长安区 is no slip for 长安新区, nor 米 for 厘米.
    if len(shorter) == 1 and lexicon.is_in_dictionary(shorter[0]) and _has_name(shorter) and _has_name(longer):
        return False
    return len(lost) == 1 and not one.follows_figure


def _is_spoiled_word(ours: list[str], theirs: list[str]) -> bool:
    """One character is missing from a word in which it neither counts nor negates, as from 四川 or 未来."""
    shorter, longer = sorted((ours, theirs), key=lambda words: len("".join(words)))
    short, full = "".join(shorter), "".join(longer)
    lost = "".join(_cores(short, full))
    return len(lost) == len(full) - len(short) == 1 and any(
        lost in word and lexicon.is_set_word(word) for word in longer
    )


def _is_one_swap(one: str, other: str) -> bool:
    """Chinese is cut differently around a changed word, so the changed characters are tried with their neighbours."""
    start = _shared_start(one, other)
    end = len(one) - start - len(_cores(one, other)[0])
    pairs = {
        (one[left : len(one) - right], other[left : len(other) - right])
        for left in (0, max(start - 1, 0), start)
        for right in (0, max(end - 1, 0), end)
    }
    return any(all(pair) and lexicon.are_alike(*pair) for pair in pairs)


def _unmatched(ours: list[str], theirs: list[str]) -> tuple[list[str], list[str]]:
    """The words of each side that have no synonym or other spelling on the other."""
    if max(len(ours), len(theirs)) > _SHORT_WORDS:
        return ours, theirs
    if has_han("".join(ours)) and _is_one_swap("".join(ours), "".join(theirs)):
        return [], []
    left, theirs = [], [word for word in theirs if not lexicon.figures(word) or has_han(word)]
    for word in ours:
        if match := next((other for other in theirs if lexicon.are_alike(word, other)), None):
            theirs.remove(match)
        elif not lexicon.figures(word) or has_han(word):
            left.append(word)
    return left, theirs
