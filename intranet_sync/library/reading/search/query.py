"""What a reader asks for, typed or built by a program. No text is a syntax error."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from intranet_sync.library.index.conditions import Condition, Phrase, Without, every, some
from intranet_sync.library.index.tokens import BREAK, IN_ISSUER, IN_NUMBER, IN_TITLE, fold, phrase_tokens
from shared.notices.numbers import number_key
from shared.text.segmenting import words

MAX_CHARACTERS = 500
MAX_TERMS = 32

_QUOTES = '"“”„「」『』'
# People type spaces inside a document number: 财办会 [2020] 21 号.
_SPACED_NUMBER = (
    rf"[^\s\d|,;、{_QUOTES}]{{0,40}}\s*"
    r"(?:[\[〔(【]?\s*\d{4}\s*[\]〕)】年]?\s*第?|第)\s*\d{1,5}(?:\s*[号號])?(?![^\s|])"
)
_PIECE = re.compile(
    r"(?P<bar>\|)|(?P<minus>[-−–—])?(?:(?:(?P<title>(?i:title|标题|標題))|(?P<issuer>(?i:issuer|发文机关|發文機關))"
    r"|(?P<number>(?i:number|文号|文號|发文字号|發文字號))):\s*)?"
    rf"(?:[{_QUOTES}](?P<quoted>[^{_QUOTES}]*)[{_QUOTES}]?|(?P<bare>(?(number){_SPACED_NUMBER}|(?!))|[^\s|,;、{_QUOTES}]+))"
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
    """Either issuer or number, to look there alone."""

    @cached_property
    def folded(self) -> str:
        return fold(" ".join(self.text[:MAX_CHARACTERS].split()))

    @cached_property
    def tokens(self) -> tuple[str, ...]:
        return phrase_tokens(self.folded)

    def in_title(self) -> Phrase:
        return self.phrase() if self.fact else Phrase(tuple(IN_TITLE + token for token in self.tokens))

    def phrase(self) -> Phrase:
        if self.fact == "number":
            return Phrase((IN_NUMBER + number_key(self.text),))
        if self.fact:
            return Phrase(tuple(IN_ISSUER + token for token in self.tokens))
        return self.in_title() if self.title_only else Phrase(self.tokens)


Synonyms = Mapping[tuple[str, ...], Sequence[str]]
"""From a term's tokens to every name that means the same."""


@dataclass(frozen=True)
class Query:
    """An article matches if it holds some term of every group, and no excluded term. With no terms, none does."""

    groups: tuple[tuple[Term, ...], ...] = ()
    excluded: tuple[Term, ...] = ()

    @classmethod
    def of(cls, *, all_of: Iterable[str] = (), any_of: Iterable[str] = (), none_of: Iterable[str] = ()) -> "Query":
        """Each string is one word or phrase, never syntax. Aliases apply."""
        groups = (*((term,) for term in _searchable(all_of)), _searchable(any_of))
        return cls(tuple(filter(None, groups)), _searchable(none_of))

    @classmethod
    def parse(cls, text: str) -> "Query":
        groups: list[tuple[Term, ...]] = []
        excluded: list[Term] = []
        pending, count, joinable = "", 0, False
        for piece in _PIECE.finditer(unicodedata.normalize("NFKC", text[:MAX_CHARACTERS])):
            if operator := "or" if piece["bar"] else _OPERATORS.get(piece[0]):
                pending = operator
                continue
            fact = next((name for name in ("issuer", "number") if piece[name]), "")
            is_exact = piece["bare"] is None or fact == "number"
            term = Term(piece["quoted"] or piece["bare"] or "", is_exact, bool(piece["title"]), fact=fact)
            if not term.tokens or (count := count + 1) > MAX_TERMS:
                continue
            if unwanted := bool(piece["minus"]) or pending == "not":
                excluded.append(term)
            elif pending == "or" and joinable:
                groups[-1] += (term,)
            else:
                groups.append((term,))
            pending, joinable = "", not unwanted
        if not count and (alone := text.strip()) in _OPERATORS:
            return cls.of(all_of=[alone])
        return cls(tuple(groups), tuple(excluded))

    def __bool__(self) -> bool:
        return bool(self.groups or self.excluded)

    def terms(self) -> list[Term]:
        return [term for group in self.groups for term in group]

    def loosened(self) -> "Query":
        """With each lone, unquoted term cut into its words: Chinese is typed without spaces."""
        groups: list[tuple[Term, ...]] = []
        for group in self.groups:
            parts = () if len(group) > 1 or group[0].quoted else _searchable(words(group[0].folded))
            groups += [(replace(group[0], text=part.text),) for part in parts] if len(parts) > 1 else [group]
        return replace(self, groups=tuple(groups)) if len(groups) <= MAX_TERMS else self

    def with_aliases(self, synonyms: Synonyms) -> "Query":
        """Quotation marks ask for those very words, so a quoted term stays alone."""

        def widened(terms: tuple[Term, ...]) -> tuple[Term, ...]:
            others = (
                replace(term, text=name, alias_of=term.text)
                for term in terms
                if not term.quoted
                for name in synonyms.get(term.tokens, ())
            )
            own = {term.tokens for term in terms}
            return (*terms, *(other for other in others if other.tokens not in own))

        return Query(tuple(map(widened, self.groups)), widened(self.excluded))

    def condition(self) -> Condition:
        groups = [some(term.phrase() for term in group) for group in self.groups]
        wanted = every(groups) if groups else Phrase((BREAK,))  # Every article has a break.
        return Without(wanted, some(term.phrase() for term in self.excluded)) if self.excluded else wanted


def _searchable(texts: Iterable[str]) -> tuple[Term, ...]:
    return tuple(term for term in map(Term, texts) if term.tokens)
