"""An entry's tokens, and a condition, as PostgreSQL's GIN index takes them.

That index knows nothing of order: neither of tokens nor of dates. So an entry also has a lexeme for each pair of
neighbouring words, and one for its week. Chinese tokens overlap already.
"""

import re
from collections.abc import Iterable
from itertools import pairwise

from intranet_sync.library.index.conditions import Condition, Every, Phrase, Some, Without

OVERSIZED = "∞"
"""The one lexeme of an entry that has more than the megabyte that a tsvector holds. Every query proposes it."""

_LARGEST_TSVECTOR_BYTES = 1_000_000
_WEEK = "∈"
_QUOTED = re.compile(r"['\\]")


def lexemes_of(tokens: str, week: int) -> str:
    """With spaces between."""
    each = tokens.split(" ")
    lexemes = " ".join({*each, *_pairs(each), f"{_WEEK}{week}"})
    return OVERSIZED if len(lexemes.encode()) > _LARGEST_TSVECTOR_BYTES else lexemes


def _pairs(tokens: Iterable[str]) -> list[str]:
    return [f"{one}_{other}" for one, other in pairwise(tokens) if one.isascii() and other.isascii()]


def in_weeks(weeks: range) -> str:
    return "(" + " | ".join(f"'{_WEEK}{week}'" for week in weeks) + ")"


def proposal(condition: Condition, *, paired: bool) -> tuple[str, bool]:
    """A tsquery that every match satisfies, and whether nothing else does. Release 1.0's entries are not `paired`."""
    match condition:
        case Phrase(tokens):
            pairs = _pairs(tokens) if paired else []
            lexemes = pairs if pairs and len(pairs) == len(tokens) - 1 else [*tokens, *pairs]
            quoted = ("'" + _QUOTED.sub(r"\\\g<0>", lexeme) + "'" for lexeme in lexemes)
            return f"({' & '.join(quoted)})", len(lexemes) == 1
        case Every(parts) | Some(parts):
            queries, exact = zip(*(proposal(part, paired=paired) for part in parts), strict=True)
            return "(" + (" & " if isinstance(condition, Every) else " | ").join(queries) + ")", all(exact)
        case Without(wanted, unwanted):
            (query, is_exact), (other, can_exclude) = (proposal(part, paired=paired) for part in (wanted, unwanted))
            return (f"({query} & !{other})", is_exact) if can_exclude else (query, False)
