"""Marks the deadlines in a disarmed body, and links the document numbers that it cites."""

import re
from collections.abc import Iterator, Mapping, Sequence
from html import escape, unescape
from itertools import pairwise
from typing import NamedTuple

from intranet_sync.library.models import Article
from shared.notices.numbers import citations

# The allow-list writes every attribute in double quotes, and every other "<" as a reference.
_TAG = re.compile(r'(</?\w+(?:[^<>"]|"[^"]*")*+>)')
_WITHIN_A_LINE = re.compile(r"</?(?:a|b|strong|i|em|u|s|del|ins|sub|sup|code|small|mark|q|abbr)\b")
_LEADING_WORDS = 3


class _Span(NamedTuple):
    start: int
    end: int
    opening: str
    closing: str


def marked_body(disarmed: str, sentences: Sequence[str], cited: Mapping[str, Article]) -> str:
    """The first piece of the Nth sentence gets the id `deadline-N`, from 1. A span may run across tags."""
    if not sentences and not cited:
        return disarmed
    parts = _TAG.split(disarmed)
    texts = [
        "\n" * (not _WITHIN_A_LINE.match(part)) if number % 2 else unescape(part).replace("\n", " ")
        for number, part in enumerate(parts)
    ]
    whole = "".join(texts)
    spans = sorted([*_sentence_spans(whole, sentences), *(_number_spans(whole, cited) if cited else ())], reverse=True)
    start, in_link = 0, False
    open_spans: list[_Span] = []
    for number, text in enumerate(texts):
        end = start + len(text)
        while spans and spans[-1].start < end:
            open_spans.append(spans.pop())
        open_spans = [span for span in open_spans if span.end > start]
        if number % 2:
            in_link = parts[number].startswith(("<a ", "<a>")) or (in_link and parts[number] != "</a>")
        elif open_spans and text.strip():
            usable = [span for span in open_spans if not (in_link and span.closing == "</a>")]
            parts[number] = _wrapped(text, start, usable)
        start = end
    return "".join(parts)


def _sentence_spans(whole: str, sentences: Sequence[str]) -> Iterator[_Span]:
    for sentence in dict.fromkeys(sentences):
        words = sentence.strip("…").split()
        # It may begin with the name of its table's column, which stands elsewhere.
        for skipped in range(min(len(words), _LEADING_WORDS + 1)):
            if found := re.search(r"\s*".join(map(re.escape, "".join(words[skipped:]))), whole):
                yield _Span(*found.span(), '<mark class="deadline">', "</mark>")
                numbers = (number for number, one in enumerate(sentences, 1) if one == sentence)
                anchors = "".join(f'<span id="deadline-{number}"></span>' for number in numbers)
                yield _Span(found.start(), found.start() + 1, anchors, "")
                break


def _number_spans(whole: str, cited: Mapping[str, Article]) -> Iterator[_Span]:
    for citation in citations(whole):
        for start, key in citation.readings:
            if article := cited.get(key):
                opening = f'<a class="cited" href="{escape(article.link)}" title="{escape(article.title)}">'
                yield _Span(start, citation.end, opening, "</a>")
                break


def _wrapped(text: str, start: int, spans: list[_Span]) -> str:
    edges = {min(max(edge - start, 0), len(text)) for span in spans for edge in (span.start, span.end)}
    pieces = []
    for low, high in pairwise(sorted({0, len(text), *edges})):
        piece = escape(text[low:high], quote=False)
        for opening, closing in dict.fromkeys(span[2:] for span in spans if span.start <= start + low < span.end):
            piece = f"{opening}{piece}{closing}"
        pieces.append(piece)
    return "".join(pieces)
