"""Finds a query's terms in text as it was written, and cuts a snippet around them."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from intranet_sync.library.index.tokens import LETTER, fold, phrase_tokens, stem, units
from intranet_sync.library.reading.cards import Piece
from intranet_sync.library.reading.search.query import Term
from shared.text.normalising import has_han

_WIDTH, _CHINESE_WIDTH = 240, 110
_STRETCH = 4000
_OVERLAP = 200
_MOST_SPANS = 200
_SENTENCE = re.compile(r"[^。\n]*[。\n]?")


class Span(NamedTuple):
    start: int
    end: int
    term: int


class Highlighter:
    def __init__(self, terms: Sequence[Term]) -> None:
        self._patterns = [(term.tokens, _pattern(term.folded)) for term in terms]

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
        folded, origins = _fold_in_step(text)
        return sorted(
            Span(origins[found.start()], origins[found.end() - 1] + 1, number)
            for number, (tokens, pattern) in enumerate(self._patterns)
            for found in _occurrences(tokens, pattern, folded)
        )


def _pattern(folded: str) -> re.Pattern[str]:
    """Finds every occurrence, and some more. Stemming changes at most the last two letters that it keeps."""
    parts = [
        r"\s*".join(run.replace(" ", "")) if run else f"(?<!{LETTER}){stem(word)[:-2] or word[0]}{LETTER}*+"
        for run, word in units(folded)
    ]
    return re.compile(r"[\W_]*+".join(parts))


def _occurrences(tokens: tuple[str, ...], pattern: re.Pattern[str], folded: str) -> Iterator[re.Match[str]]:
    start = 0
    while found := pattern.search(folded, start):
        if phrase_tokens(" ".join(found[0].split())) == tokens:
            yield found
        start = found.start() + 1


_fold_character = lru_cache(maxsize=1 << 14)(fold)


def _fold_in_step(text: str) -> tuple[str, list[int]]:
    """The folded text, and where each of its characters came from. Folding can change a length: … or ﬁ."""
    parts: list[str] = []
    origins: list[int] = []
    whole = fold(text)
    sentences = _SENTENCE.findall(text) if len(whole) != len(text) else [text]
    start = 0
    for sentence in sentences:
        folded = whole if len(sentences) == 1 else fold(sentence)
        if len(folded) == len(sentence):
            parts.append(folded)
            origins += range(start, start + len(sentence))
        else:
            for offset, character in enumerate(map(_fold_character, sentence), start):
                parts.append(character)
                origins += [offset] * len(character)
        start += len(sentence)
    return "".join(parts), origins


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
