"""What changed between two revisions: first paragraph by paragraph, then word by word."""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Literal

from intranet_sync.library.models import Revision
from shared.disarm.markup import body_text
from shared.text.loops import LETTER

_UNIT = re.compile(rf"\d+(?:[.,]\d+)*|{LETTER}+|.", re.DOTALL)
# Matching takes time in proportion to the product of the two lengths. Past these, a passage is shown as replaced.
_PARAGRAPH_WORK = 4_000_000
_WORD_WORK = 10_000_000
_LEAST_LIKENESS = 0.4


@dataclass(frozen=True)
class Change:
    """Plain text, which the page must escape."""

    text: str
    kind: Literal["same", "added", "removed"]


def compare(older: Revision, newer: Revision) -> list[list[Change]]:
    """One list for each paragraph, the title first."""
    paragraphs = by_words(older.title, newer.title) or [[]]
    before, after = body_text(older.html).splitlines(), body_text(newer.html).splitlines()
    work = _WORD_WORK
    for same, old, new in aligned(before, after, _PARAGRAPH_WORK):
        old_text, new_text = "\n".join(old), "\n".join(new)
        if same:
            paragraphs += [[Change(line, "same")] for line in old]
        elif (cost := len(old_text) * len(new_text)) <= work:
            work -= cost
            paragraphs += by_words(old_text, new_text)
        else:
            paragraphs += _split([Change(old_text + "\n", "removed"), Change(new_text, "added")])
    return paragraphs


def aligned(before: list[str], after: list[str], work: int) -> list[tuple[bool, list[str], list[str]]]:
    """Stretches of the two, and whether each pair is the same."""
    pairs = list(zip(before, after, strict=False))
    head = next((at for at, (old, new) in enumerate(pairs) if old != new), len(pairs))
    ends = list(zip(reversed(before[head:]), reversed(after[head:]), strict=False))
    tail = next((at for at, (old, new) in enumerate(ends) if old != new), len(ends))
    old, new, end = before[head : len(before) - tail], after[head : len(after) - tail], before[len(before) - tail :]
    middle = [(False, old, new)]
    if len(old) * len(new) <= work:
        steps = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
        middle = [(step == "equal", old[low:high], new[start:stop]) for step, low, high, start, stop in steps]
    return [(True, before[:head], before[:head]), *middle, (True, end, end)]


def by_words(before: str, after: str) -> list[list[Change]]:
    changes: list[Change] = []
    for same, old, new in aligned(_UNIT.findall(before), _UNIT.findall(after), _WORD_WORK):
        changes += [Change("".join(old), "same" if same else "removed"), Change("" if same else "".join(new), "added")]
    kept = sum(len(change.text) for change in changes if change.kind == "same")
    if kept < _LEAST_LIKENESS * min(len(before), len(after)):
        # Two unrelated passages share only stray words, and marking those would hide the change.
        changes = [Change(before + "\n", "removed"), Change(after, "added")]
    return _split(changes)


def _split(changes: list[Change]) -> list[list[Change]]:
    paragraphs: list[list[Change]] = [[]]
    for change in changes:
        for number, line in enumerate(change.text.split("\n")):
            if number:
                paragraphs.append([])
            if line:
                paragraphs[-1].append(Change(line, change.kind))
    return list(filter(None, paragraphs))
