"""The [duplicates] section, which is the same on both sides."""

from typing import Annotated, Literal

from pydantic import StringConstraints

from shared.settings import Section, setting

_Word = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=50)]


class Duplicates(Section):
    section = "duplicates"

    mode: Literal["verified", "paper"] = setting(
        "verified",
        'How reprints are recognised. "verified" compares the two texts. "paper" merges articles whose top keywords '
        "are the same, unchecked: it misses many reprints and merges notices that differ only in figures.",
        '识别转载的方式。"verified" 会比对两篇正文；"paper" 只要主要关键词相同就合并，不作核对，'
        "会漏掉许多转载，也会误合并仅数字不同的通知。",
    )
    containment: float = setting(
        0.7,
        "The share of the shorter text's three-word phrases that the longer text must also have.",
        "较短正文的三词短语中，至少有多大比例也须出现在较长正文中。",
        ge=0.5,
        le=1,
    )
    length_ratio: float = setting(
        0.45,
        "The least that the shorter text's length may be, as a share of the longer's.",
        "较短正文与较长正文的长度之比的下限。",
        ge=0.1,
        le=1,
    )
    top_words: int = setting(
        10,
        "How many keywords go into the keyword hash. Takes effect at the next `reindex`.",
        "关键词哈希包含的关键词个数。下次运行 `reindex` 后生效。",
        ge=3,
        le=50,
    )
    own_words: tuple[_Word, ...] = setting(
        (),
        "Chinese terms of your own that are never cut into smaller words. With any, cutting is about ten times "
        "slower. Takes effect at the next `reindex`.",
        "自定义的中文词语，分词时不再切开。设置后分词速度约为原来的十分之一。下次运行 `reindex` 后生效。",
        max_length=50_000,
    )
