"""How an article differs from those that are nearly the same: its own reprints, and the ones that were kept apart."""

import re
from dataclasses import dataclass
from itertools import islice, pairwise

from django.db.models import Q

from intranet_sync.library.models import Article, Resemblance, Revision, Uncorrected
from intranet_sync.library.reading.differences import Change, by_words
from intranet_sync.library.visibility import Viewer
from shared.disarm.markup import body_text
from shared.duplicates.fingerprints.credits import is_credit
from shared.duplicates.substance import is_packaging, sentences
from shared.text.normalising import simplify

_MOST_COMPARED = 5
_MOST_SHOWN = 5
_LONGEST_CHARACTERS = 100_000
_LONGEST_SENTENCE = 1000
_MOST_PAIRED = 200
_LEAST_LIKENESS = 0.5
_UNIT = re.compile(r"[a-z0-9]+|\w")

Pairs = set[tuple[str, str]]


@dataclass(frozen=True)
class NearCopy:
    article: Article
    changes: list[list[Change]]
    """A sentence each. "added" is only in the other article, and "removed" only in this one."""
    more: int
    """Further sentences that differ."""


def near_copies(viewer: Viewer, article: Article, html: str, reprints: list[Article]) -> list[NearCopy]:
    """Those of other stories with all their differences, then reprints with the sentences that they add."""
    story = [article, *reprints]
    pairs = Resemblance.objects.filter(Q(article__in=story) | Q(other__in=story)).order_by("-article")
    numbers = {number for pair in pairs.values_list("article", "other")[:100] for number in pair}
    if numbers:
        # Where a correction parted the two, the page says that instead.
        lacking = Uncorrected.objects.filter(Q(article=article) | Q(amendment__in=article.amendments.all()))
        numbers -= {number for pair in lacking.values_list("article", "amendment__article") for number in pair}
    apart = viewer.articles().filter(id__in=numbers).exclude(story=article.story).order_by("-id")
    others = [*(apart[:_MOST_COMPARED] if numbers else ()), *reprints[:_MOST_COMPARED]]
    if not others:
        return []
    bodies = dict(Revision.objects.filter(article__in=others, shown=True).values_list("article", "html"))
    ours, found = _sentences(html), []
    for other in others:
        changes = _changes(ours, _sentences(bodies.get(other.id, "")), only_added=other.story == article.story)
        if changes:
            found.append(NearCopy(other, changes[:_MOST_SHOWN], max(0, len(changes) - _MOST_SHOWN)))
    return found


def _sentences(html: str) -> dict[str, str]:
    """By their simplified text, so that script and width make no difference."""
    return {simplify(sentence): sentence for sentence in sentences(body_text(html)[:_LONGEST_CHARACTERS])}


def _changes(ours: dict[str, str], theirs: dict[str, str], *, only_added: bool) -> list[list[Change]]:
    unpaired = {key: _pairs(key) for key in ours if key not in theirs and not is_credit(key)}
    every_pair = {pair for key in ours for pair in _pairs(key)} if only_added else set()
    changes: list[list[Change]] = []
    for key, sentence in theirs.items():
        if key in ours or is_credit(key):
            continue
        pairs = _pairs(key)
        if only_added:
            if len(pairs & every_pair) < _LEAST_LIKENESS * len(pairs) and not is_packaging(key, ""):
                changes.append([Change(sentence, "added")])
        elif len(sentence) <= _LONGEST_SENTENCE and (twin := _twin(pairs, unpaired)):
            del unpaired[twin]
            changes += by_words(ours[twin], sentence)
        else:
            changes.append([Change(sentence, "added")])
    return changes if only_added else changes + [[Change(ours[key], "removed")] for key in unpaired]


def _pairs(sentence: str) -> Pairs:
    """Of neighbouring words, or Chinese characters."""
    return set(pairwise(_UNIT.findall(sentence.lower())))


def _twin(pairs: Pairs, unpaired: dict[str, Pairs]) -> str | None:
    """The sentence that this one is a changed form of."""
    likeness = {
        key: len(pairs & other) / max(len(pairs), len(other), 1)
        for key, other in islice(unpaired.items(), _MOST_PAIRED)
    }
    best = max(likeness, key=likeness.__getitem__, default=None)
    return best if best and likeness[best] >= _LEAST_LIKENESS else None
