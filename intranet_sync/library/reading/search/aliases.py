"""The office's list of names that mean the same, one group a line: 央行 = 中国人民银行 = PBOC."""

import re
from functools import cache, lru_cache
from pathlib import Path

from django.db import transaction

from intranet_sync.audit.trail import record
from intranet_sync.library.reading.search.query import Synonyms, Term
from intranet_sync.library.transactions import mark, set_mark, storable
from shared.errors import InputError
from shared.messages import Message

MAX_GROUPS = 5000
MAX_NAMES = 20
MAX_NAME_CHARACTERS = 100

_EQUALS = re.compile("[=＝\t]")
_LISTED_NAME = re.compile(r'\s*(?:"(?:[^"]|"")*"|“[^”]*”)\s*(?![^,，;；、|])|[^,，;；、|]+')


def aliases_text() -> str:
    return mark("aliases")


def set_aliases(text: str, *, actor: str | None = None) -> int:
    """Replace the list, and return how many groups it has besides its notes. Raises InputError, naming the line."""
    lines = (line.strip("\ufeff \u3000") for line in storable(text).splitlines())
    kept = [tidy for number, line in enumerate(lines, 1) if (tidy := _tidied(line, number))]
    groups = [line for line in kept if not line.startswith("#")]
    if len(groups) > MAX_GROUPS:
        raise InputError(
            Message(
                f"There are more than {MAX_GROUPS:,} lines of aliases. Remove some.",
                f"别名超过 {MAX_GROUPS:,} 行。请删去一些。",
            )
        )
    with transaction.atomic():
        set_mark("aliases", "\n".join(kept))
        record("aliases", "changed", actor=actor, groups=len(groups))
    return len(groups)


def _tidied(line: str, number: int) -> str:
    if line.startswith("#"):
        return line
    return " = ".join(f"“{name}”" if name.startswith("#") else name for name in _names(line, number))


def _names(line: str, number: int) -> list[str]:
    # A name may hold a comma, so commas divide only a line that has no equals sign or tab, and not within quotes.
    parts = _EQUALS.split(line) if _EQUALS.search(line) else _LISTED_NAME.findall(line)
    names = list(dict.fromkeys(filter(None, map(_unquoted, parts))))
    if names and not (
        2 <= len(names) <= MAX_NAMES and all(len(name) <= MAX_NAME_CHARACTERS and Term(name).tokens for name in names)
    ):
        raise InputError(
            Message(
                f"Line {number} needs 2 to {MAX_NAMES} names with = between them, as in 央行 = PBOC. Each name needs "
                f"a letter or character, and may have {MAX_NAME_CHARACTERS}. Correct that line; nothing was saved.",
                f"第 {number} 行须有 2 至 {MAX_NAMES} 个名称，以 = 分隔，例如：央行 = PBOC。每个名称须含文字，"
                f"且不超过 {MAX_NAME_CHARACTERS} 个字符。请改正该行；本次未保存任何内容。",
            )
        )
    return names


def _unquoted(part: str) -> str:
    name = " ".join(part.split())
    if name.startswith(('"', "“")) and name.endswith(('"', "”")):
        return name[1:-1].replace('""', '"').strip()
    return name


@cache
def starting_aliases() -> str:
    """So that either language finds both, with no translation service."""
    return Path(__file__).with_name("starting_aliases.txt").read_text("utf-8")


def synonyms() -> Synonyms:
    return _synonyms(aliases_text())


@lru_cache(maxsize=1)
def _synonyms(text: str) -> Synonyms:
    table: dict[tuple[str, ...], list[str]] = {}
    for line in text.splitlines():
        names = [] if line.startswith("#") else list(map(_unquoted, line.split(" = ")))
        for name in names:
            table.setdefault(Term(name).tokens, []).extend(names)
    for line in starting_aliases().splitlines():
        names = line.split(" = ")
        if not any(Term(name).tokens in table for name in names):
            table.update((Term(name).tokens, names) for name in names)
    return table
