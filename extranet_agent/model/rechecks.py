"""Whether what a check fetched is the held article, another one, or junk. It goes mainly by what is kept."""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from itertools import groupby

from shared.notices.facts import is_notice_title
from shared.text.normalising import HAN, normalise

_UNIT = re.compile(f"[{HAN}]|[^\\W{HAN}]+")
_AMENDING = re.compile(
    r"更正|勘误|有误|撤[回销]|取消(?!订阅|关注)|延期|推迟|作废|废止|为准"
    r"|\b(?:correct(?:ion|ed)|withdrawn|retracted|cancell?ed|postponed|superseded)\b"
)
_COMPARED_CHARACTERS = 400_000

# Lengths are in words, or Chinese characters.
_LEAST_NOTE, _WORDLESS, _SHORT = 3, 15, 80
_LEAST_LASTING, _LEAST_ARTICLE, _SURE_ARTICLE = 40, 60, 400
_MUCH, _LITTLE = 0.45, 0.2
_OPENING = 0.15
_ONE_STRETCH = 0.9


@dataclass(frozen=True)
class Wording:
    title: str
    text: str
    pictures: frozenset[str] = frozenset()
    attachments: frozenset[str] = frozenset()
    """These and the pictures are hashes."""

    @cached_property
    def units(self) -> list[str]:
        return _UNIT.findall(normalise(self.text[:_COMPARED_CHARACTERS]).lower())

    @property
    def files(self) -> frozenset[str]:
        return self.pictures | self.attachments


class _Overlap:
    def __init__(self, held: Wording, fetched: Wording) -> None:
        size = 2 if len(held.units) < _SHORT else 5
        old, new = (list(zip(*(one.units[n:] for n in range(size)), strict=False)) for one in (held, fetched))
        shared = set(old) & set(new)
        covered = {place + n for place, phrase in enumerate(new) if phrase in shared for n in range(size)}
        self.own = [unit for place, unit in enumerate(fetched.units) if place not in covered]
        self.shared = len(shared)
        self.kept = len(shared) / max(len(set(old)), 1)
        self.added = (len(new) - sum(phrase in shared for phrase in new)) if new else len(fetched.units)
        self.only_opening, start = False, 0
        """All that is kept is one unchanged stretch from the start, as in a teaser."""
        for is_kept, run in groupby(old, shared.__contains__):
            if start > _OPENING * len(old):
                break
            length = len(list(run))
            self.only_opening |= is_kept and length >= max(_ONE_STRETCH * len(shared), _WORDLESS)
            start += length


def has_same_title(held: Wording, fetched: Wording) -> bool:
    return SequenceMatcher(None, held.title[:200], fetched.title[:200], autojunk=False).ratio() >= 0.6


def revises(held: Wording, fetched: Wording, *, watched: bool = False) -> bool:
    """A `watched` page is expected to change wholly under its title."""
    overlap, same_title = _Overlap(held, fetched), has_same_title(held, fetched)
    old, new = len(held.units), len(fetched.units)
    if old < _WORDLESS:
        return bool(held.files & fetched.files) or (
            (same_title or overlap.kept >= _MUCH) and bool(fetched.files or not held.files)
        )
    if overlap.kept >= _MUCH:
        return True
    if overlap.only_opening:
        return False
    shortened = overlap.kept >= _LITTLE and overlap.added <= new / 2
    grown = old < _SHORT and new >= 2 * old
    return shortened or (same_title and (grown or (watched and new >= _LITTLE * old)))


def shared_phrases(held: Wording, fetched: Wording) -> int:
    return _Overlap(held, fetched).shared


def note_after_opening(held: Wording, fetched: Wording) -> str:
    """The words added to an article that is cut to its opening: a correction, or a paywall's pitch.

    Figures are left out, since a pitch may count what remains to be read.
    """
    overlap = _Overlap(held, fetched)
    words = [unit for unit in overlap.own if not unit.isdigit()]
    is_note = overlap.only_opening and len(words) >= _LEAST_NOTE and has_same_title(held, fetched)
    return " ".join(words) if is_note else ""


def amends(held: Wording, fetched: Wording) -> bool:
    """Whether the article was cut down, under its own title, to words that correct or withdraw it.

    No paywall stands before a notice, so any note after a notice's opening is one.
    """
    if not has_same_title(held, fetched):
        return False
    own = " ".join(_Overlap(held, fetched).own)
    has_note = is_notice_title(held.title) and note_after_opening(held, fetched)
    return bool(has_note or _AMENDING.search(own) or _AMENDING.search(own.replace(" ", "")))


def stands_alone(held: Wording, fetched: Wording, *, watched: bool = False) -> bool:
    """Whether what is no revision has enough of its own to be taken for an article at once."""
    enough = 0 if watched else min(len(held.units) / 2, _SURE_ARTICLE)
    overlap = _Overlap(held, fetched)
    if overlap.only_opening:
        enough = _SURE_ARTICLE
    return bool(fetched.attachments - held.attachments) or overlap.added >= max(enough, _LEAST_ARTICLE)


def may_be_short_article(held: Wording, fetched: Wording) -> bool:
    """Only time can tell such a page from a notice of works."""
    return len(fetched.units) >= _LEAST_LASTING and not has_same_title(held, fetched)
