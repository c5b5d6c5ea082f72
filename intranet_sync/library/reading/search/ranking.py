"""Relevance, as tiers: each is a further condition on the hits, and within one the newest comes first.

The index answers a tier without scoring its hits, so the best of a million are found as quickly as the best of a
thousand, and in the same order on either database.
"""

from collections import Counter
from collections.abc import Callable

from intranet_sync.library.index.conditions import Condition, Phrase, every, singles, some
from intranet_sync.library.index.tokens import FREQUENT, REPEATED, phrase_tokens, topic_tokens, true_word_tokens
from intranet_sync.library.reading.search.query import Query, Term


def tiers(query: Query) -> list[tuple[Condition, ...]]:
    """Best first. The last asks for nothing more."""
    if not query.groups:
        return [()]

    def each_group(marks: Callable[[Term], list[str]]) -> tuple[Condition, ...]:
        return tuple(
            some(_marked(term, [] if term.is_key else marks(term), len(group)) for term in group)
            for group in query.groups
        )

    true = each_group(lambda term: true_word_tokens(term.folded))
    repeated = each_group(lambda term: topic_tokens(term.folded, REPEATED))
    frequent = each_group(lambda term: topic_tokens(term.folded, FREQUENT))
    title = tuple(some(term.in_title() for term in group) for group in query.groups)
    levels = [title + repeated, title]
    if len(query.groups) > 1:
        in_a_row = Phrase(phrase_tokens(" ".join(group[0].folded for group in query.groups)))
        # An alias of several of the terms is as good as those side by side.
        shared = Counter(term.phrase() for term in query.terms() if term.alias_of)
        together = some([in_a_row, *(phrase for phrase, groups in shared.items() if groups > 1)])
        levels += [(some(title), together), (some(title),), (together,)]
    levels += [frequent, repeated, ()]
    return [*(level + true for level in levels), title, ()]


def _marked(term: Term, marks: list[str], alternatives: int) -> Condition:
    """A hit may owe its place to another of the alternatives, so with several the term itself is asked for too."""
    return every([*singles(marks), *([term.phrase()] if alternatives > 1 or not marks else [])])
