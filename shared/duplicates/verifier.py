"""Decides whether two texts are one story. In doubt they are two: a wrong merge hides a document."""

import re
from functools import cached_property
from typing import NamedTuple

from shared.duplicates.clashes import find_clash, find_headline_clash
from shared.duplicates.fingerprints.weights import STOP_WORDS
from shared.duplicates.passages import Passage
from shared.duplicates.settings import Duplicates
from shared.duplicates.substance import is_notice
from shared.messages import Message
from shared.text.normalising import has_han, simplify
from shared.text.segmenting import Segmenter

_FEWEST_WORDS = 10
_SHORT_WORDS = 20
_LONGEST_CHARACTERS = 200_000
_HEADLINE_CHARACTERS = 300
_SITE_NAME = re.compile(r"(?<=.{4})(?:[_|]| [-–—] )[^\d]{1,30}$")


class Copy:
    """One document's headline and body, each prepared when it is first needed."""

    def __init__(self, title: str, lines: list[str], segment: Segmenter) -> None:
        self.text = "\n".join(lines)
        self._title, self._segment = title, segment

    @cached_property
    def title(self) -> str:
        return _SITE_NAME.sub("", simplify(self._title[:_HEADLINE_CHARACTERS]))

    @cached_property
    def is_notice(self) -> bool:
        return is_notice(self.title, self.text[:_LONGEST_CHARACTERS])

    @cached_property
    def body(self) -> Passage:
        return Passage(self.text[:_LONGEST_CHARACTERS], self._segment)

    @cached_property
    def headline(self) -> Passage:
        return Passage(self.title, self._segment)


class Verdict(NamedTuple):
    same: bool
    reason: Message
    nearness: float = 0
    """For texts that only a clash keeps apart: how much they have in common, up to 1."""


def verify(first: Copy, second: Copy, settings: Duplicates) -> Verdict:
    """Compare a document with a story's first copy."""
    if first.text[_LONGEST_CHARACTERS:] != second.text[_LONGEST_CHARACTERS:]:
        return Verdict(False, Message("The texts differ, and are too long to compare.", "正文不同，且过长，无法比对。"))
    identical = first.text == second.text or first.body.words == second.body.words
    shorter = len(first.body.words) if identical else min(len(first.body.words), len(second.body.words))
    if shorter < _SHORT_WORDS and not (
        shorter >= _FEWEST_WORDS and identical and first.headline.words == second.headline.words
    ):
        return Verdict(False, Message("The text is too short to be sure.", "正文太短，无法确定。"))
    if identical:
        verdict = Verdict(True, Message("Its text is the same as the first copy's.", "正文与首篇相同。"))
    else:
        verdict = _compare_bodies(first, second, settings)
    if verdict.same and (objection := _compare_headlines(first, second)):
        return Verdict(False, objection)
    return verdict


def _compare_bodies(one: Copy, other: Copy, settings: Duplicates) -> Verdict:
    first, second = one.body, other.body
    shorter, longer = sorted((len(first.words), len(second.words)))
    ratio = shorter / longer
    if ratio < settings.length_ratio:
        return Verdict(False, Message(f"One is only {ratio:.0%} as long.", f"其中一篇的长度只有另一篇的 {ratio:.0%}。"))
    shared = len(first.phrases.keys() & second.phrases.keys()) / min(len(first.phrases), len(second.phrases))
    if shared < settings.containment:
        return Verdict(
            False, Message(f"They share only {shared:.0%} of their phrases.", f"只有 {shared:.0%} 的短语相同。")
        )
    of_notice, titles = one.is_notice or other.is_notice, f"{one.title}\n{other.title}"
    if clash := find_clash(first, second, of_notice=of_notice, titles=titles):
        return Verdict(False, clash.describe(), shared * ratio)
    return Verdict(
        True,
        Message(
            f"It shares {shared:.0%} of its phrases with the first copy, the shorter text is {ratio:.0%} of the "
            "longer, and no figure, date, name or opposite clashes.",
            f"与首篇有 {shared:.0%} 的短语相同，较短一篇的长度为较长一篇的 {ratio:.0%}，"
            "且数字、日期、名称和表述均无冲突。",
        ),
    )


def _terms(passage: Passage) -> set[str]:
    return {word for word in passage.words if len(word) > 1} - STOP_WORDS


def _compare_headlines(first: Copy, second: Copy) -> Message | None:
    """Reprints get new headlines, so these count only where they hold what the body does not."""
    ours, theirs = _terms(first.headline), _terms(second.headline)
    if first.headline.words == second.headline.words or not ours or not theirs:
        return None
    text = f"{first.body.text}\n{second.body.text}".lower()
    body = {*first.body.words, *second.body.words}

    def is_in_body(word: str) -> bool:
        return word.lower() in (text if has_han(word) else body)

    if 2 * len(ours & theirs) >= max(len(ours), len(theirs)):
        of_notice = first.is_notice or second.is_notice
        clash = find_headline_clash(first.headline, second.headline, is_in_body, of_notice=of_notice)
        return clash and Message("The headlines clash.", "标题有冲突。") + clash.describe()
    # A paywall's or video player's notice can be the whole body of many different pages.
    if all(4 * sum(term in text for term in terms) < len(terms) for terms in (ours, theirs)):
        return Message("The headlines differ, and the text is about neither.", "标题不同，且正文与两个标题都无关。")
    return None
