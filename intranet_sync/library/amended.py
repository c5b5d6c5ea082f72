"""What an amendment changed, as it is stored and as it is told."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, time
from typing import Literal, NamedTuple

from pydantic import TypeAdapter

from shared.messages import Message

_FILES_NAMED = 3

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
    """For a mail, a feed or the API."""
    return list(dict.fromkeys(line.in_language(language) for one in changes for line in one.told))


_STORED = TypeAdapter(Amended)
