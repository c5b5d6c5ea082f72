"""What an amendment changed, as it is stored and as it is told."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, time
from typing import Literal, NamedTuple, TypeVar

from pydantic import TypeAdapter

from shared.messages import Message

PASSAGES_TOLD = 3
_FILES_NAMED = 3

_Value = TypeVar("_Value")

State = Literal["", "withdrawn", "returned", "completed", "split"]
_STATES = {
    "withdrawn": Message("Withdrawn at source.", "原文已撤下。"),
    "returned": Message("Back on its site.", "原文已恢复。"),
    "completed": Message("The full text has arrived.", "全文已到。"),
    "split": Message("This was taken for a reprint, but is a story of its own.", "此文曾被误作转载，实为另一篇报道。"),
}


class Due(NamedTuple):
    day: date
    clock: time | None

    def __str__(self) -> str:
        return self.day.isoformat() + (f" {self.clock:%H:%M}" if self.clock else "")


class Passage(NamedTuple):
    """Plain text: `old` became `new`, between `before` and `after`."""

    before: str
    old: str
    new: str
    after: str

    @property
    def told(self) -> Message:
        was, now = (self.before + middle + self.after for middle in (self.old, self.new))
        if not was:
            return Message(f"Added: “{now}”", f"新增：“{now}”")
        if not now:
            return Message(f"Removed: “{was}”", f"删去：“{was}”")
        return Message(f"“{was}” now reads “{now}”", f"“{was}”改为“{now}”")


@dataclass(frozen=True)
class Amended:
    state: State = ""
    moved: tuple[tuple[Due, Due], ...] = ()
    due_added: tuple[Due, ...] = ()
    due_dropped: tuple[Due, ...] = ()
    old_title: str = ""
    files_added: tuple[str, ...] = ()
    files_replaced: tuple[str, ...] = ()
    files_removed: tuple[str, ...] = ()
    passages: tuple[Passage, ...] = ()
    """The first few."""
    places: int = 0
    """In how many places the text changed."""
    gone: tuple[str, ...] = ()
    come: tuple[str, ...] = ()
    """Hashes of the sentences and files that went and came, by which a reprint is known to lack the change."""

    @classmethod
    def of(cls, stored: object) -> "Amended":
        return _STORED.validate_python(stored)

    def to_json(self) -> object:
        return _STORED.dump_python(self, mode="json", exclude_defaults=True)

    @property
    def facts(self) -> list[Message]:
        """All but the passages, the weightiest first."""
        return list(self._facts())

    @property
    def more_places(self) -> Message | None:
        if not (more := self.places - len(self.passages)):
            return None
        if not self.passages:
            return Message("The text changed.", "正文有改动。")
        return Message(f"Other changes in the text: {more}.", f"正文另有 {more} 处改动。")

    @property
    def told(self) -> list[Message]:
        return [*self.facts, *(one.told for one in self.passages), *filter(None, [self.more_places])]

    def _facts(self) -> Iterator[Message]:
        if self.state:
            yield _STATES[self.state]
        for old, new in self.moved:
            yield Message(f"A deadline moved from {old} to {new}.", f"截止日期已由 {old} 改为 {new}。")
        for due in self.due_added:
            yield Message(f"A new deadline: {due}.", f"新增截止日期：{due}。")
        for due in self.due_dropped:
            yield Message(f"The deadline of {due} is no longer given.", f"不再提及截止日期 {due}。")
        if self.old_title:
            yield Message(f"The title was “{self.old_title}”.", f"原标题为“{self.old_title}”。")
        for label, names in (
            (Message("Attachment added: ", "新增附件："), self.files_added),
            (Message("Attachment replaced: ", "更换附件："), self.files_replaced),
            (Message("Attachment removed: ", "删去附件："), self.files_removed),
        ):
            if shown := names[:_FILES_NAMED]:
                rest = len(names) - len(shown)
                yield Message(
                    label.en + ", ".join(shown) + (f" and {rest} more." if rest else "."),
                    label.zh + "、".join(shown) + (f"等 {len(names)} 个。" if rest else "。"),
                )


LACKED = Message("A correction exists, which this copy lacks.", "另有更正版本，此文未随之更正。")


def in_words(changes: Iterable[Amended], language: str) -> list[str]:
    """For a mail, a feed or the API. The earliest change comes first."""
    return [line.in_language(language) for line in together(changes).told]


def together(changes: Iterable[Amended]) -> Amended:
    """Changes, the earliest first, told as one: from how things stood to how they stand, with the latest passages."""
    many = list(dict.fromkeys(reversed(listed := list(changes))))
    due = _chained(
        step
        for one in listed
        for step in (*one.moved, *((None, new) for new in one.due_added), *((old, None) for old in one.due_dropped))
    )
    edits = _chained((_side(one, one.old), _side(one, one.new)) for change in listed for one in change.passages)
    passages = [_between(old or ("", "", ""), new or ("", "", "")) for old, new in edits]
    files: dict[str, str] = {}
    for one in listed:
        files |= dict.fromkeys(one.files_added, "added") | dict.fromkeys(one.files_removed, "removed")
        files |= {name: "replaced" for name in one.files_replaced if files.get(name) != "added"}
    return Amended(
        state=next((one.state for one in many if one.state), ""),
        moved=tuple((old, new) for old, new in due if old and new),
        due_added=tuple(new for old, new in due if new and not old),
        due_dropped=tuple(old for old, new in due if old and not new),
        old_title=next((one.old_title for one in listed if one.old_title), ""),
        files_added=tuple(name for name in files if files[name] == "added"),
        files_replaced=tuple(name for name in files if files[name] == "replaced"),
        files_removed=tuple(name for name in files if files[name] == "removed"),
        passages=tuple(passages[-PASSAGES_TOLD:]),
        places=len(passages) + sum(one.places - len(one.passages) for one in many),
    )


def _side(passage: Passage, middle: str) -> tuple[str, str, str] | None:
    side = passage.before, middle, passage.after
    return side if any(side) else None


def _between(old: tuple[str, str, str], new: tuple[str, str, str]) -> Passage:
    return Passage(old[0], old[1], new[1], old[2])


def _chained(steps: Iterable[tuple[_Value, _Value]]) -> list[tuple[_Value, _Value]]:
    """A to B and B to C make A to C. Of a round trip the last step is told, since a reader may have heard the rest."""
    chains: list[list[_Value]] = []
    for old, new in steps:
        if chain := next((one for one in chains if old is not None and one[-1] == old), None):
            chain.append(new)
        elif not any(one[-2:] == [old, new] for one in chains):  # Two copies may have taken one step.
            chains.append([old, new])
    return list(dict.fromkeys((one[-2] if one[0] == one[-1] else one[0], one[-1]) for one in chains))


_STORED = TypeAdapter(Amended)
