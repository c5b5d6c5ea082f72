"""Finds a query's terms in text as it was written, and cuts a snippet around them."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import accumulate, islice
from typing import NamedTuple

from intranet_sync.library.index.tokens import fold, phrase_tokens, stem, units
from intranet_sync.library.reading.cards import Piece
from intranet_sync.library.reading.search.query import Term
from shared.text.loops import LETTER
from shared.text.normalising import has_han

_WIDTH, _CHINESE_WIDTH = 240, 110
_STRETCH = 4000
_OVERLAP = 200
_MOST_SPANS, _FIRST_FEW = 200, 20
_MARGIN = 20
_INSIDE_A_WORD = re.compile(f"(?<={LETTER}){LETTER}")
_UNUSUAL = re.compile("[^\n -~\u4e00-\u9fff，。、]")
_SPACES = re.compile(r"\s+")


class Span(NamedTuple):
    start: int
    end: int
    term: int


class Highlighter:
    def __init__(self, terms: Sequence[Term]) -> None:
        self._terms = terms

    def marked(self, text: str) -> tuple[Piece, ...]:
        return _pieces(text, self.spans(text), 0, len(text))

    def snippet(self, text: str) -> tuple[Piece, ...]:
        """The passage with most of the terms, from the first stretch that has any. Empty if none has."""
        for start in range(0, len(text) if self._terms else 0, _STRETCH):
            begin = max(start - _OVERLAP, 0)
            stretch = text[begin : start + _STRETCH + _OVERLAP]
            if spans := self._as_written(stretch) or self.spans(stretch):
                width = _CHINESE_WIDTH if has_han(stretch) else _WIDTH
                return self._passage(text, _shifted(spans[:_MOST_SPANS], begin), width)
        return ()

    def _as_written(self, text: str) -> list[Span]:
        """The first few of each term, unless one needs the text folded. Folding it all is most of a search's time."""
        if len(lowered := text.lower()) != len(text):
            return []
        most = _FIRST_FEW if len(self._terms) > 1 else 1
        found = [list(islice(_occurrences(term, lowered), most)) for term in self._terms]
        return sorted(Span(*one, number) for number, some in enumerate(found) for one in some) if all(found) else []

    def _passage(self, text: str, spans: list[Span], width: int) -> tuple[Piece, ...]:
        start, end = _bounds(text, spans, width)
        # With a margin, so that a word that the passage cuts is judged whole.
        low = max(start - _MARGIN, 0)
        spans = sorted({*spans, *_shifted(self.spans(text[low : end + _MARGIN]), low)})
        before = (Piece("…"),) if start else ()
        after = (Piece("…"),) if end < len(text) else ()
        return (*before, *_pieces(text, spans, start, end), *after)

    def spans(self, text: str) -> list[Span]:
        folded, origin = _fold_in_step(text)
        return sorted(
            Span(origin(start), origin(end - 1) + 1, number)
            for number, term in enumerate(self._terms)
            for start, end in _occurrences(term, folded)
        )


def _shifted(spans: list[Span], by: int) -> list[Span]:
    return [Span(start + by, end + by, term) for start, end, term in spans]


@lru_cache(maxsize=512)
def _pattern(folded: str) -> re.Pattern[str]:
    """Finds every occurrence, and some more."""
    parts = [r"\s*".join(run.replace(" ", "")) if run else _word_pattern(word) for run, word in units(folded)]
    return re.compile(r"[\W_]*+".join(parts))


def _word_pattern(word: str) -> str:
    """Stemming changes at most the last two letters that it keeps. LETTER takes milliseconds to compile."""
    start, letter = stem(word)[:-2] or word[0], "[a-z0-9]" if word.isascii() else LETTER
    return f"{start}(?<!{letter}{start}){letter}*+"


def _occurrences(term: Term, folded: str) -> Iterator[tuple[int, int]]:
    if term.is_key:
        key = re.sub(r"(?<=\D(?:19|20)\d\d)(?=\d)", " ", term.phrase().tokens[0][1:])
        parts = ("0*" if one == " " else re.escape(one) for one in key)
        yield from (found.span() for found in re.finditer(r"[\W_年第]*".join(parts) + r"(?!\d)(?:\s?号)?", folded))
        return
    pattern, at = _pattern(term.folded), 0
    while found := pattern.search(folded, at):
        start, end = found.span()
        is_same = found[0] == term.folded or _tokens_of(found[0]) == term.tokens
        if is_same and not (_INSIDE_A_WORD.match(folded, start) or _INSIDE_A_WORD.match(folded, end)):
            yield start, end
        at = start + 1


@lru_cache(maxsize=1 << 12)
def _tokens_of(found: str) -> tuple[str, ...]:
    return phrase_tokens(" ".join(found.split()))


_fold_character = lru_cache(maxsize=1 << 14)(fold)


def _fold_in_step(text: str) -> tuple[str, Callable[[int], int]]:
    """The folded text, and where each of its characters came from. Folding can change a length: … or ﬁ."""
    if all(len(_fold_character(one)) == 1 for one in _UNUSUAL.findall(text)) and len(folded := fold(text)) == len(text):
        return folded, int
    alone = list(map(_fold_character, text))
    # The others are folded together, since a character's neighbours may decide what it becomes.
    even = "".join(one if len(folded) == 1 else folded for one, folded in zip(text, alone, strict=True))
    folded, ends = fold(even), list(accumulate(map(len, alone)))
    return folded if len(folded) == len(even) else "".join(alone), partial(bisect_right, ends)


def _bounds(text: str, spans: list[Span], width: int) -> tuple[int, int]:
    lead, starts = width // 4, [span.start for span in spans]

    def variety(first: Span) -> int:
        near = spans[bisect_left(starts, first.start) : bisect_left(starts, first.start + width - lead)]
        return len({span.term for span in near})

    best = max(spans, key=variety)
    start = max(best.start - lead, 0)
    if start and (
        boundary := re.search(r"[。！？\n]|[.!?] ", text[start : best.start])
        or re.search(" ", text[start : best.start])
    ):
        start += boundary.end()
    end = min(max(start + width, best.end), len(text))
    if end < len(text) and (space := text.rfind(" ", max(best.end, end - lead // 2), end)) > 0:
        end = space
    return start, end


def _pieces(text: str, spans: list[Span], start: int, end: int) -> tuple[Piece, ...]:
    pieces = []
    for span in spans:
        low, high = max(span.start, start), min(span.end, end)
        if low < high:
            pieces += [(text[start:low], False), (text[low:high], True)]
            start = high
    pieces.append((text[start:end], False))
    return tuple(Piece(_SPACES.sub(" ", words), marked) for words, marked in pieces if words)
