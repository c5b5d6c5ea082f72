"""Decides whether two texts are one story."""

from typing import NamedTuple

from shared.duplicates.settings import Duplicates
from shared.messages import Message
from shared.text.segmenting import Segmenter


class Passage:
    def __init__(self, title: str, lines: list[str], segment: Segmenter) -> None:
        self.words = segment("\n".join(lines).lower())


class Verdict(NamedTuple):
    same: bool
    reason: Message


def verify(first: Passage, second: Passage, settings: Duplicates) -> Verdict:
    if first.words == second.words and len(first.words) > 15:
        return Verdict(True, Message("Its text is the same as the first copy's.", "正文与首篇相同。"))
    return Verdict(False, Message("The texts differ.", "正文不同。"))
