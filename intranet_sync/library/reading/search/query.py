"""What a reader asks for, typed or built by a program. No text is a syntax error."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from intranet_sync.library.index.conditions import Condition, Phrase, Without, every, some
from intranet_sync.library.index.tokens import BREAK, IN_ISSUER, IN_NUMBER, IN_TITLE, MENTIONED, fold, phrase_tokens
from intranet_sync.library.reading.search.numbers import NUMBER, TypedNumber
from shared.messages import Message
from shared.notices.numbers import number_key
from shared.text.segmenting import words

MAX_CHARACTERS = 500
MAX_TERMS = 32
_SHOWN_CHARACTERS = 80

_QUOTES = '"“”„「」『』'
# After number: any series will do, or none.
_ANY_NUMBER = (
    rf"[^\s\d|,;、{_QUOTES}]{{0,40}}\s*"
    r"(?:[\[〔(【]?\s*\d{4}\s*[\]〕)】年]?\s*第?|第)\s*\d{1,5}(?:\s*[号號])?(?![^\s|])"
)
_YEAR_IN_BRACKETS = re.compile(r"[\[〔(【]\d{2,4}[\]〕)】]第?\d")
_PIECE = re.compile(
    r"(?P<bar>\|)|(?P<minus>[-−–—])?(?:(?:(?P<title>(?i:title|标题|標題))|(?P<issuer>(?i:issuer|发文机关|發文機關))"
    r"|(?P<number>(?i:number|文号|文號|发文字号|發文字號))):\s*)?"
    rf"(?:[{_QUOTES}](?P<quoted>[^{_QUOTES}]*)[{_QUOTES}]?|"
    rf"(?P<bare>(?(issuer)(?!)|{NUMBER})|(?(number){_ANY_NUMBER}|(?!))|"
    rf"(?:(?(issuer)|(?!{NUMBER}))[^\s|,;、{_QUOTES}])+))"
)
_OPERATORS = {"OR": "or", "或": "or", "NOT": "not", "AND": "and"}


@dataclass(frozen=True)
class Term:
    """A word or phrase, as it was written."""

    text: str
    quoted: bool = False
    title_only: bool = False
    alias_of: str = ""
    fact: str = ""
    """To look in one place alone: issuer, number, or mention for the numbers in its texts."""
    spelling: str = ""
    """Folded already, to be sought in place of the text."""
    may_divide: bool = False
    """Any spaces in it were read over only because it has the shape of a document number."""

    @cached_property
    def folded(self) -> str:
        return self.spelling or fold(" ".join(self.text[:MAX_CHARACTERS].split()))

    @cached_property
    def tokens(self) -> tuple[str, ...]:
        return phrase_tokens(self.folded)

    @cached_property
    def number(self) -> TypedNumber | None:
        return None if self.fact == "issuer" or self.spelling else TypedNumber.of(self.folded)

    @property
    def is_key(self) -> bool:
        return self.fact in ("number", "mention")

    def in_title(self) -> Phrase:
        """A notice's own number and issuer count as its title."""
        if self.fact in ("number", "issuer"):
            return self.phrase()
        return Phrase(tuple(IN_TITLE + token for token in self.tokens))

    def phrase(self) -> Phrase:
        if self.is_key:
            mark = IN_NUMBER if self.fact == "number" else MENTIONED
            return Phrase((mark + (self.spelling or number_key(self.text)),))
        if self.fact:
            return Phrase(tuple(IN_ISSUER + token for token in self.tokens))
        return self.in_title() if self.title_only else Phrase(self.tokens)


Group = tuple[Term, ...]
Synonyms = Mapping[tuple[str, ...], Sequence[str]]
"""From a term's tokens to every name that means the same."""


@dataclass(frozen=True)
class Query:
    """An article matches if it holds some term of every group, and no excluded term. With no terms, none does."""

    groups: tuple[Group, ...] = ()
    excluded: Group = ()
    read: str = ""
    """What was typed, without what is ignored."""
    ignored: str = ""
    """The end of what was typed, from where it has too many terms or characters."""

    @classmethod
    def of(cls, *, all_of: Iterable[str] = (), any_of: Iterable[str] = (), none_of: Iterable[str] = ()) -> "Query":
        """Each string is one word or phrase, never syntax. Aliases apply."""
        groups = (*((term,) for term in _searchable(all_of)), _searchable(any_of))
        return cls(tuple(filter(None, groups)), _searchable(none_of))

    @classmethod
    def parse(cls, text: str) -> "Query":
        groups: list[Group] = []
        excluded: list[Term] = []
        pending, count, joinable = "", 0, False
        read = " ".join(unicodedata.normalize("NFKC", text[:MAX_CHARACTERS]).split())
        ignored = text[MAX_CHARACTERS:]
        for piece in _PIECE.finditer(read):
            if operator := "or" if piece["bar"] else _OPERATORS.get(piece[0]):
                pending = operator
                continue
            fact = next((name for name in ("issuer", "number") if piece[name]), "")
            is_exact = piece["bare"] is None or fact == "number"
            typed = piece["quoted"] or piece["bare"] or ""
            term = Term(typed, is_exact, bool(piece["title"]), fact=fact, may_divide=not is_exact)
            if not term.tokens:
                continue
            if (count := count + 1) > MAX_TERMS:
                read, ignored = read[: piece.start()], read[piece.start() :] + ignored
                break
            if unwanted := bool(piece["minus"]) or pending == "not":
                excluded.append(term)
            elif pending == "or" and joinable:
                groups[-1] += (term,)
            else:
                groups.append((term,))
            pending, joinable = "", not unwanted
        if not count and (alone := text.strip()) in _OPERATORS:
            return cls.of(all_of=[alone])
        return cls(tuple(groups), tuple(excluded), read.strip() if ignored else text, ignored.strip())

    def __bool__(self) -> bool:
        return bool(self.groups or self.excluded)

    def terms(self) -> list[Term]:
        return [term for group in self.groups for term in group]

    def loosened(self) -> "Query":
        """With each lone, unquoted term cut into its words: Chinese is typed without spaces. No number is cut."""
        groups: list[Group] = []
        for group in self.groups:
            first = group[0]
            is_whole = len(group) > 1 or first.quoted or first.number or _YEAR_IN_BRACKETS.search(first.folded)
            parts = () if is_whole else _searchable(words(first.folded))
            groups += [(replace(first, text=part.text),) for part in parts] if len(parts) > 1 else [group]
        return replace(self, groups=tuple(groups)) if len(groups) <= MAX_TERMS else self

    def condition(self, wanted: Condition | None = None) -> Condition:
        """`wanted` stands in for the groups, and must imply them."""
        groups = [some(term.phrase() for term in group) for group in self.groups]
        wanted = wanted or (every(groups) if groups else Phrase((BREAK,)))  # Every article has a break.
        return Without(wanted, some(term.phrase() for term in self.excluded)) if self.excluded else wanted


def too_long(ignored: str) -> Message:
    shown = ignored if len(ignored) <= _SHOWN_CHARACTERS else ignored[:_SHOWN_CHARACTERS] + "…"
    return Message(
        f"A search takes {MAX_TERMS} terms and {MAX_CHARACTERS} characters, so this was left out: {shown}",
        f"一次最多搜索 {MAX_TERMS} 个词、{MAX_CHARACTERS} 个字符，以下内容未参与搜索：{shown}",
    )


def _searchable(texts: Iterable[str]) -> tuple[Term, ...]:
    return tuple(term for term in map(Term, texts) if term.tokens)
