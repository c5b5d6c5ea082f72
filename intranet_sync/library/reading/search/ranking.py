"""Relevance, as tiers: each is a narrower condition than the query's, and within one the newest comes first.

The index answers a tier without scoring its hits, so the best of a million are found about as quickly as the best of a
thousand, and in the same order on either database. Each token in a condition costs time, so none is asked for that
another implies.
"""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from intranet_sync.library.index.conditions import Condition, Phrase, every, singles, some
from intranet_sync.library.index.tokens import FREQUENT, REPEATED, phrase_tokens, topic_tokens, true_word_tokens
from intranet_sync.library.reading.search.query import Query, Term
from shared.text.normalising import has_han
from shared.text.segmenting import words


class Tier(NamedTuple):
    condition: Condition
    within: Condition | None = None
    """The next tier's, which holds wherever this does. If that has no hits, one walk of the index does for both."""


def tiers(query: Query) -> Iterator[Tier]:
    """Best first. The last is the query's own condition."""
    seen = {query.condition()}
    for wanted, within in _levels(query) if query.groups else ():
        if (condition := query.condition(wanted)) not in seen:
            seen.add(condition)
            yield Tier(condition, within and query.condition(within))
    yield Tier(query.condition())


def _levels(query: Query) -> Iterator[Tier]:
    def each_group(*, title: bool = False, often: str = "") -> Condition:
        return every(some(_true_use(term, title, often) for term in group) for group in query.groups)

    titled = each_group(title=True)
    yield from (Tier(each_group(title=True, often=REPEATED), titled), Tier(titled))
    true = each_group()
    if len(query.groups) > 1:
        in_title = some(term.in_title() for term in query.terms())
        in_a_row = Phrase(phrase_tokens(" ".join(group[0].folded for group in query.groups)))
        # An alias of several of the terms is as good as those side by side.
        shared = Counter(term.phrase() for term in query.terms() if term.alias_of)
        together = some([in_a_row, *(phrase for phrase, groups in shared.items() if groups > 1)])
        yield Tier(every([in_title, together, true]))
        yield from (Tier(every([in_title, true])), Tier(every([together, true])))
    repeated = each_group(often=REPEATED)
    yield from (Tier(each_group(often=FREQUENT), repeated), Tier(repeated), Tier(true))
    yield Tier(every(some(_in_title(term) for term in group) for group in query.groups))


def _in_title(term: Term) -> Condition:
    return every([term.in_title(), term.phrase()]) if term.is_key else term.in_title()


def _true_use(term: Term, title: bool, often: str) -> Condition:
    """The term in its very words; perhaps in the title, and perhaps used often."""
    if term.is_key:
        return _in_title(term) if title else term.phrase()
    is_one_word = words(term.folded) == [term.folded]
    topics = topic_tokens(term.folded, often) if often else []
    # Only true uses of a Chinese word are counted.
    marks = topics if topics and is_one_word and has_han(term.folded) else [*topics, *true_word_tokens(term.folded)]
    if title:
        return every([term.in_title(), *singles(marks)])
    is_proved = marks and is_one_word and not (term.fact or term.title_only)
    return every([*singles(marks), *([] if is_proved else [term.phrase()])])
