"""What the scan reads, what it finds, and its verdict."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Literal, NamedTuple

from shared.messages import Message

Verdict = Literal["clear", "review", "blocked"]
VERDICT_WORDS = {
    "clear": Message("Clear", "通过"),
    "review": Message("Review", "需复核"),
    "blocked": Message("Blocked", "已拦截"),
}
MOST_PASSAGES = 100
_CONTEXT_CHARACTERS = 60


class Place(StrEnum):
    """The values are stored with each file that has been read."""

    TEXT = "text"
    TERMS = "terms"
    NAME = "name"
    MARGIN = "margin"
    STAMP = "stamp"
    PROPERTY = "property"
    AUTHOR = "author"
    COMMENT = "comment"
    CHANGE = "change"
    PICTURE = "picture"
    UNREAD = "unread"
    HIDDEN = "hidden"

    @property
    def label(self) -> Message:
        return _PLACE_WORDS[self]


_PLACE_WORDS = {
    Place.TEXT: Message("in the text", "正文"),
    Place.TERMS: Message("in the terms and addresses", "检索词和网址"),
    Place.NAME: Message("in a title or name", "标题或文件名"),
    Place.MARGIN: Message("in a header or footer", "页眉或页脚"),
    Place.STAMP: Message("in a stamp, text box or watermark", "印章、文本框或水印"),
    Place.PROPERTY: Message("in the properties", "文件属性"),
    Place.AUTHOR: Message("in the properties", "文件属性"),
    Place.COMMENT: Message("in comments", "批注"),
    Place.CHANGE: Message("in tracked changes", "修订"),
    Place.PICTURE: Message("in a picture", "图片"),
    Place.UNREAD: Message("in a picture", "图片"),
    Place.HIDDEN: Message("in a hidden part", "隐藏内容"),
}


class Piece(NamedTuple):
    place: Place
    text: str


@dataclass(frozen=True)
class Hit:
    blocks: bool
    """It is certain. Any other hit is a passage for the approver to review."""
    reason: Message
    """Goes into the audit log, so it never repeats a whole number."""
    found: str = ""
    before: str = ""
    after: str = ""
    place: Place | None = None
    file: int = 0
    """Its file's number in a release. A name may be what is sensitive."""

    @classmethod
    def at(cls, blocks: bool, reason: Message, text: str, start: int, end: int) -> "Hit":
        first, last = max(start - _CONTEXT_CHARACTERS, 0), end + _CONTEXT_CHARACTERS
        before, after = "…" * (first > 0) + text[first:start], text[end:last] + "…" * (last < len(text))
        return cls(blocks, reason, text[start:end], before, after)

    @property
    def id(self) -> str:
        return hashlib.sha256(repr((self.file, self.reason.en, self.context)).encode()).hexdigest()[:16]

    @property
    def context(self) -> str:
        return self.before + self.found + self.after

    @property
    def message(self) -> Message:
        return Message(f"File {self.file}:", f"文件 {self.file}：") + self.reason if self.file else self.reason


@dataclass(frozen=True)
class Screening:
    hits: tuple[Hit, ...] = ()

    @classmethod
    def of(cls, hits: Iterable[Hit]) -> "Screening":
        distinct: dict[str, Hit] = {}
        for hit in sorted(hits, key=lambda one: not one.blocks):
            distinct.setdefault(hit.id, hit)
        blocking, passages = ([hit for hit in distinct.values() if hit.blocks is wanted] for wanted in (True, False))
        if len(passages) > MOST_PASSAGES:
            too_many = Message(
                f"More than {MOST_PASSAGES} passages need review. Take some out, or split it.",
                f"需复核的段落超过 {MOST_PASSAGES} 处。请删减或拆分后再提交。",
            )
            blocking.insert(0, Hit(True, too_many))
        return cls((*blocking[:MOST_PASSAGES], *passages[:MOST_PASSAGES]))

    @property
    def verdict(self) -> Verdict:
        return "blocked" if self.objections else "review" if self.hits else "clear"

    @property
    def label(self) -> Message:
        return VERDICT_WORDS[self.verdict]

    @property
    def objections(self) -> list[Message]:
        return list(dict.fromkeys(hit.message for hit in self.hits if hit.blocks))

    @property
    def passages(self) -> list[Hit]:
        return [hit for hit in self.hits if not hit.blocks]


def in_file(number: int, hits: Iterable[Hit]) -> list[Hit]:
    return [replace(hit, file=number) for hit in hits]
