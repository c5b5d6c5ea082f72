"""Whether two states of an article differ in anything that a reader should hear of, and in what.

Credits, counters, spacing, punctuation, script and pictures do not count.
"""

import hashlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from intranet_sync.library.amended import PASSAGES_TOLD, Amended, Due, Passage, State
from intranet_sync.library.contents import RevisionContent, attachment_label
from intranet_sync.library.reading.differences import aligned
from shared.duplicates.fingerprints.credits import is_credit
from shared.duplicates.substance import sentences
from shared.notices.deadlines import moves
from shared.notices.values import Deadline
from shared.text.counters import COUNTER
from shared.text.normalising import simplify

_HASHES = 50
_CONTEXT, _LONGEST_CHANGE = 24, 100
_MATCHING_WORK = 1_000_000
_NOT_CARRIED = re.compile(r"\[未收录：[^\]]*\]")
# Between two digits, a mark is part of a figure.
_NO_MATTER = re.compile(r"""\s|(?<!\d)[,.:;!?、。]|[,.:;!?、。](?!\d)|["'“”‘’「」]""")
_WORD_AT_START = re.compile(r"(?:[A-Za-z0-9]|[.,](?=\d))*")
_WORD_AT_END = re.compile(r"(?:[A-Za-z0-9]|(?<=\d)[.,])*$")

Sentences = list[tuple[str, str]]
"""Each as it is compared, and as it is written."""


def sentences_of(text: str) -> Sentences:
    return [(key, one) for one in sentences(_NOT_CARRIED.sub("", text)) if (key := _key(one))]


@dataclass
class Wording:
    """One sender's current revision of an article. Its copy must be loaded."""

    content: RevisionContent
    deadlines: Sequence[Deadline] = ()
    known: Mapping[str, Sentences] = field(default_factory=dict)
    """Of some bodies, by the hash of each as it crossed."""

    @cached_property
    def sentences(self) -> Sentences:
        revision = self.content.revision
        return (revision.html and self.known.get(revision.original)) or sentences_of(self.content.text)

    @cached_property
    def files(self) -> dict[str, str]:
        """The name of each attachment that crossed, by the hash of its bytes."""
        return {file.original: attachment_label(file) for file in self.content.attachments if file.original}

    @cached_property
    def said(self) -> set[str]:
        """The hashes of its sentences."""
        return {_hash(key) for key, _ in self.sentences}

    @cached_property
    def hashes(self) -> set[str]:
        return {*self.said, *map(_hash, self.files), _hash(self.title)}

    @property
    def title(self) -> str:
        return _NO_MATTER.sub("", simplify(self.content.revision.title))


def amended(old: Wording, new: Wording) -> Amended | None:
    """None if they say the same."""
    if (state := _state(old, new)) == "completed":
        return Amended(state, due_added=tuple(_due(one) for one in new.deadlines))
    stretches, is_retitled = _changed_stretches(old, new), old.title != new.title
    gone = [name for blob, name in old.files.items() if blob not in new.files]
    come = [name for blob, name in new.files.items() if blob not in old.files]
    if not (stretches or is_retitled or gone or come):
        return Amended(state) if state else None
    moved = [(_due(was), _due(now)) for was, now in moves(old.deadlines, new.deadlines)]
    before, after = ({*map(_due, one.deadlines)} - {due for pair in moved for due in pair} for one in (old, new))
    is_legible = not (old.content.revision.withheld or new.content.revision.withheld)
    return Amended(
        state=state,
        moved=tuple(moved),
        due_added=tuple(sorted(after - before, key=str)),
        due_dropped=tuple(sorted(before - after, key=str)) if is_legible else (),
        old_title=old.content.revision.title if is_retitled else "",
        files_added=tuple(name for name in come if name not in gone),
        files_replaced=tuple(name for name in come if name in gone),
        files_removed=tuple(name for name in gone if name not in come),
        passages=tuple(_passage(*pair) for pair in stretches[:PASSAGES_TOLD]) if is_legible else (),
        places=len(stretches),
        gone=tuple(sorted(old.hashes - new.hashes)[:_HASHES]) if is_legible else (),
        come=tuple(sorted(new.hashes - old.hashes)[:_HASHES]) if is_legible else (),
    )


def _state(old: Wording, new: Wording) -> State:
    was, now = old.content.revision.copy, new.content.revision.copy
    if was.snippet_only and not now.snippet_only:
        return "completed"
    if now.withdrawn_at and not was.withdrawn_at:
        return "withdrawn"
    # Another sender may only not have looked again.
    return "returned" if was.withdrawn_at and not now.withdrawn_at and was.sender == now.sender else ""


def _changed_stretches(old: Wording, new: Wording) -> list[tuple[str, str]]:
    if old.content.revision.original == new.content.revision.original:
        return []
    if old.content.revision.withheld and new.content.revision.withheld:
        return [("", "")]
    stretches, left, right = [], 0, 0
    for same, was, now in aligned([key for key, _ in old.sentences], [key for key, _ in new.sentences], _MATCHING_WORK):
        if not same and "".join(was) != "".join(now):
            pair = old.sentences[left : left + len(was)], new.sentences[right : right + len(now)]
            if len(was) == len(now):
                stretches += [(one[1], other[1]) for one, other in zip(*pair, strict=True) if one[0] != other[0]]
            else:
                stretches.append((_joined(pair[0]), _joined(pair[1])))
        left, right = left + len(was), right + len(now)
    return stretches


def _passage(old: str, new: str) -> Passage:
    """A word or a figure is never cut in two."""
    head = _shared_start(old, new)
    start = len(head) - len(_matched(_WORD_AT_END.search(head[-_LONGEST_CHANGE:])))
    tail = _shared_start(old[start:][::-1], new[start:][::-1])[::-1]
    after = tail[len(_matched(_WORD_AT_START.match(tail))) :]
    before, room = old[:start], _CONTEXT * (2 if old.isascii() else 1)
    return Passage(
        before if len(before) <= room + _CONTEXT // 2 else "…" + _whole_words(before[::-1], room)[::-1],
        _cut(old[start : len(old) - len(after)], _LONGEST_CHANGE),
        _cut(new[start : len(new) - len(after)], _LONGEST_CHANGE),
        _cut(after, room),
    )


def _shared_start(one: str, other: str) -> str:
    pairs = enumerate(zip(one, other, strict=False))
    return one[: next((at for at, (left, right) in pairs if left != right), len(other))]


def _joined(stretch: list[tuple[str, str]]) -> str:
    return "".join(one + " " * (one[-1] not in "。！？") for _, one in stretch).rstrip()


def _matched(found: re.Match[str] | None) -> str:
    return found[0] if found else ""


def _cut(text: str, room: int) -> str:
    return text if len(text) <= room + _CONTEXT // 2 else _whole_words(text, room) + "…"


def _whole_words(text: str, room: int) -> str:
    return text[: room + len(_matched(_WORD_AT_START.match(text[room : room + _CONTEXT])))].rstrip()


def _key(sentence: str) -> str:
    if is_credit(simple := simplify(sentence)):
        return ""
    # In a whole sentence, "5,000 views" is a fact of the story's.
    return _NO_MATTER.sub("", simple if simple.endswith(tuple('。.!?”"')) else COUNTER.sub("", simple))


def _hash(key: str) -> str:
    return hashlib.blake2b(key.encode(), digest_size=6).hexdigest()


def _due(deadline: Deadline) -> Due:
    return Due(deadline.date, deadline.time)
