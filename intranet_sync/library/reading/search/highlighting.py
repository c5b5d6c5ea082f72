"""Finds a query's terms in text as it was written, and cuts a snippet around them."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import accumulate
from typing import NamedTuple

from intranet_sync.library.index.tokens import LETTER, fold, phrase_tokens, stem, units
from intranet_sync.library.reading.cards import Piece
from intranet_sync.library.reading.search.query import Term
from shared.text.normalising import has_han

_WIDTH, _CHINESE_WIDTH = 240, 110
_STRETCH = 4000
_OVERLAP = 200
_MOST_SPANS = 200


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
        for start in range(0, len(text), _STRETCH):
            begin = max(start - _OVERLAP, 0)
            stretch = text[begin : start + _STRETCH + _OVERLAP]
            if spans := [Span(begin + low, begin + high, term) for low, high, term in self.spans(stretch)]:
                return _passage(text, spans, _CHINESE_WIDTH if has_han(stretch) else _WIDTH)
        return ()

    def spans(self, text: str) -> list[Span]:
        folded, origin = _fold_in_step(text)
        return sorted(
            Span(origin(found.start()), origin(found.end() - 1) + 1, number)
            for number, term in enumerate(self._terms)
            for found in _occurrences(term, folded)
        )


@lru_cache(maxsize=512)
def _pattern(folded: str) -> re.Pattern[str]:
    """Finds every occurrence, and some more. Stemming changes at most the last two letters that it keeps."""
    parts = [
        r"\s*".join(run.replace(" ", "")) if run else f"(?<!{LETTER}){stem(word)[:-2] or word[0]}{LETTER}*+"
        for run, word in units(folded)
    ]
    return re.compile(r"[\W_]*+".join(parts))


def _occurrences(term: Term, folded: str) -> Iterator[re.Match[str]]:
    if term.is_key:
        key = re.sub(r"(?<=\D(?:19|20)\d\d)(?=\d)", " ", term.phrase().tokens[0][1:])
        parts = ("0*" if one == " " else re.escape(one) for one in key)
        yield from re.finditer(r"[\W_年第]*".join(parts) + r"(?!\d)(?:\s?号)?", folded)
        return
    pattern, start = _pattern(term.folded), 0
    while found := pattern.search(folded, start):
        if found[0] == term.folded or phrase_tokens(" ".join(found[0].split())) == term.tokens:
            yield found
        start = found.start() + 1


_fold_character = lru_cache(maxsize=1 << 14)(fold)


def _fold_in_step(text: str) -> tuple[str, Callable[[int], int]]:
    """The folded text, and where each of its characters came from. Folding can change a length: … or ﬁ."""
    if all(len(_fold_character(one)) == 1 for one in set(text)) and len(folded := fold(text)) == len(text):
        return folded, int
    alone = list(map(_fold_character, text))
    # The others are folded together, since a character's neighbours may decide what it becomes.
    even = "".join(one if len(folded) == 1 else folded for one, folded in zip(text, alone, strict=True))
    folded, ends = fold(even), list(accumulate(map(len, alone)))
    return folded if len(folded) == len(even) else "".join(alone), partial(bisect_right, ends)


def _passage(text: str, spans: list[Span], width: int) -> tuple[Piece, ...]:
    lead, spans = width // 4, spans[:_MOST_SPANS]

    def variety(first: Span) -> int:
        return len({span.term for span in spans if first.start <= span.start < first.start + width - lead})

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
    before = (Piece("…"),) if start else ()
    after = (Piece("…"),) if end < len(text) else ()
    return (*before, *_pieces(text, spans, start, end), *after)


def _pieces(text: str, spans: list[Span], start: int, end: int) -> tuple[Piece, ...]:
    pieces = []
    for span in spans:
        low, high = max(span.start, start), min(span.end, end)
        if low < high:
            pieces += [Piece(text[start:low]), Piece(text[low:high], marked=True)]
            start = high
    pieces.append(Piece(text[start:end]))
    return tuple(Piece(re.sub(r"\s+", " ", piece.text), piece.marked) for piece in pieces if piece.text)
