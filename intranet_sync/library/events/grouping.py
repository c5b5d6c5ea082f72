"""Decides which reports are one event. It reads and writes nothing.

Reports are compared by TF-IDF, and groups join by average linkage, most alike first. Two groups stay apart when
each is much more alike within itself than to the other, or when their headlines name other places or periods.

A happening's first report has only strangers to choose from. So a small event that new reports come near is formed
afresh with them, with its own reports drawn together a little more. A large event, or an operator's, stays whole.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.preprocessing import normalize

from intranet_sync.library.index.profiles import TERM_BITS, Profile

BATCH = 1_000
"""The most new reports to give `group` at once: its memory grows with their square."""
MOST_DAYS_APART = 3

_LEAST_LIKENESS = 0.16
_SHARE_OF_COHESION = 0.85
_MOST_COHESION = 0.6
_LONE_SHARE = 0.3
# A translated gist is short, and so shares fewer words with a report than another report does.
_ACROSS_LANGUAGES = 1.3
# A small library is weighed as if it also held this many reports on other things.
_IMAGINED_REPORTS = 100
# A word that no other report has is mostly noise. Among few reports, though, it is what tells a town's stories apart.
_UNSHARED_WEIGHT = 0.4
_FEW_REPORTS = (30, 60)
_LOYALTY = 1.15
_NEIGHBOURS = 3
_MOST_KNOWN = 3_000
_MEMBERS_COMPARED = 24
_HEADLINES_COMPARED = 5
_ROWS_AT_ONCE = 250
_SPANS = (0x0FFF, 0xF000)  # A profile's months, and its quarters.

Matrix = NDArray[np.float32]


class Member(NamedTuple):
    event: int
    """A new report brings a label of its own."""
    profile: Profile
    day: float = 0


class Outcome(NamedTuple):
    moves: dict[int, int]
    """For each label that gives way, the label in its place."""
    leavers: dict[int, int]
    """The label of each report that parts from its event, by its place among the known and then the new."""

    def event_of(self, place: int, label: int) -> int:
        return self.leavers.get(place, self.moves.get(label, label))


def group(
    known: Sequence[Member], new: Sequence[Member], unused: Iterator[int], ruled: Collection[int] = ()
) -> Outcome:
    """`unused` gives labels for events that split off. A `ruled` event takes new reports, but no other event."""
    members = [*known, *new]
    own, translated = _vectors([member.profile for member in members])
    chosen = [*_near(known, own, translated), *range(len(known), len(members))]
    own, translated = own[chosen], translated[chosen]
    likeness = _likeness(own, translated, own.T.tocsr(), translated.T.tocsr())
    compared, sizes = [members[place] for place in chosen], Counter(member.event for member in members)
    seeds = []
    for label, rows in _rows_by_event(compared).items():
        if 1 < len(rows) == sizes[label] <= _MEMBERS_COMPARED and label not in ruled:
            likeness[np.ix_(rows, rows)] *= _LOYALTY
            seeds += [[row] for row in rows]
        else:
            seeds.append(rows)
    groups = _Linkage(compared, sorted(seeds), likeness, {one.event for one in known}, ruled).run()
    return _labelled([{chosen[row]: compared[row].event for row in sorted(rows)} for rows in groups], unused, ruled)


def _rows_by_event(members: Sequence[Member]) -> dict[int, list[int]]:
    rows = defaultdict(list)
    for row, member in enumerate(members):
        rows[member.event].append(row)
    return rows


def _labelled(groups: list[dict[int, int]], unused: Iterator[int], ruled: Collection[int]) -> Outcome:
    """A label goes with most of its reports. Of those that a group gets, an operator's lasts, or else the oldest."""
    shares = Counter((label, number) for number, labels in enumerate(groups) for label in labels.values())
    heirs = dict(pair for pair, _ in reversed(shares.most_common()))
    outcome = Outcome({}, {})
    for number, labels in enumerate(groups):
        won = sorted((label for label in labels.values() if heirs[label] == number), key=lambda one: one not in ruled)
        event = won[0] if won else next(unused)
        outcome.moves.update({label: event for label in won if label != event})
        outcome.leavers.update({place: event for place, label in labels.items() if heirs[label] != number})
    return outcome


def _vectors(profiles: Sequence[Profile]) -> tuple[Any, Any]:
    parts = [profile.terms for profile in profiles] + [profile.translated for profile in profiles]
    codes = np.frombuffer(b"".join(parts), "<u4")
    terms = (codes & ((1 << TERM_BITS) - 1)).astype(np.int32)
    uses = np.bincount(terms, minlength=1)
    columns = (np.cumsum(uses > 0, dtype=np.int32) - 1)[terms]
    uses = uses[uses > 0]
    unshared = np.interp(len(profiles), _FEW_REPORTS, (1, _UNSHARED_WEIGHT))
    rarity = np.log((len(profiles) + _IMAGINED_REPORTS) / (uses + 0.5)) * np.where(uses == 1, unshared, 1)
    weights = ((codes >> TERM_BITS) * rarity[columns]).astype(np.float32)
    starts = np.cumsum([0, *(len(part) // 4 for part in parts)])
    vectors = normalize(sparse.csr_matrix((weights, columns, starts), (len(parts), len(uses) + 1)), copy=False)
    return vectors[: len(profiles)], vectors[len(profiles) :]


def _likeness(own: Any, translated: Any, others: Any, others_translated: Any) -> Matrix:
    likeness: Matrix = (own @ others).toarray()
    if translated.nnz or others_translated.nnz:
        across = (translated @ others + own @ others_translated).toarray()
        np.maximum(likeness, _ACROSS_LANGUAGES * across, out=likeness)
    return likeness


def _near(known: Sequence[Member], own: Any, translated: Any) -> list[int]:
    """The rows of the known events that some new report resembles: the nearest, and each event's latest."""
    count = len(known)
    if not count:
        return []
    others, others_translated = own[:count].T.tocsr(), translated[:count].T.tocsr()
    best = np.zeros(count, np.float32)
    for start in range(count, own.shape[0], _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        likeness = _likeness(own[rows], translated[rows], others, others_translated)
        every = np.arange(len(likeness))
        for _ in range(_NEIGHBOURS):
            nearest = likeness.argmax(1)
            np.maximum.at(best, nearest, likeness[every, nearest])
            likeness[every, nearest] = 0
    near = [int(row) for row in np.argsort(-best, kind="stable") if best[row] >= _LEAST_LIKENESS]
    of_event = _rows_by_event(known)
    events = [of_event[label] for label in {known[row].event for row in near}]
    sizes = np.array(list(map(len, events)))
    each = next((most for most in range(_MEMBERS_COMPARED, 2, -1) if np.minimum(sizes, most).sum() <= _MOST_KNOWN), 2)
    return sorted({*near, *(row for event in events for row in event[-each:])})


class _Linkage:
    """Joins the `seeds`, each of them some rows of `members`."""

    def __init__(
        self, members: list[Member], seeds: list[list[int]], likeness: Matrix, known: set[int], ruled: Collection[int]
    ) -> None:
        self._rows = seeds
        self._members = [[members[row] for row in rows] for rows in seeds]
        self._known = [first.event in known or first.event in ruled for first, *_ in self._members]
        self._ruled = [first.event in ruled for first, *_ in self._members]
        self._sizes = np.array(list(map(len, seeds)), np.float32)
        order = [row for rows in seeds for row in rows]
        belongs = sparse.csr_matrix((np.ones(len(order), np.float32), order, np.cumsum([0, *map(len, seeds)])))
        np.fill_diagonal(likeness, 0)
        self._sums: Matrix = np.ascontiguousarray(belongs @ (belongs @ likeness).T)
        self._within = self._sums.diagonal().copy()
        np.fill_diagonal(self._sums, 0)
        self._vocabulary = cache(Profile.vocabulary)

    def run(self) -> list[list[int]]:
        links = self._sums / self._sizes / self._sizes[:, None]
        best = links.max(1)
        while best[one := int(best.argmax())] >= _LEAST_LIKENESS:
            other = int(links[one].argmax())
            if (link := links[one, other]) < best[one]:
                best[one] = link
            elif self._stay_apart(one, other, float(link)):
                links[one, other] = links[other, one] = 0
            else:
                one, other = sorted((one, other), key=lambda row: (not self._ruled[row], row))
                self._join(one, other)
                links[other] = links[:, other] = best[other] = 0
                links[one] = links[:, one] = self._sums[one] / self._sizes / self._sizes[one]
                best[one] = links[one].max()
        return list(filter(None, self._rows))

    def _join(self, one: int, other: int) -> None:
        sums = self._sums
        self._within[one] += self._within[other] + 2 * sums[one, other]
        self._sizes[one] += self._sizes[other]
        self._members[one] += self._members[other]
        self._rows[one], self._rows[other] = self._rows[one] + self._rows[other], []
        self._known[one] |= self._known[other]
        sums[one] += sums[other]
        sums[one, one] = sums[one, other] = sums[other] = sums[:, other] = 0
        sums[:, one] = sums[one]

    def _stay_apart(self, one: int, other: int, link: float) -> bool:
        if (self._ruled[one] or self._ruled[other]) and self._known[one] and self._known[other]:
            return True
        ours, theirs = self._members[one], self._members[other]
        our_days, their_days = [member.day for member in ours], [member.day for member in theirs]
        if max(min(our_days) - max(their_days), min(their_days) - max(our_days)) > MOST_DAYS_APART:
            return True
        if ours[0].profile.chinese == theirs[0].profile.chinese and link < self._needed(one, other):
            return True
        clashes = list(self._clashes(ours[:_HEADLINES_COMPARED], theirs[:_HEADLINES_COMPARED]))
        return 2 * sum(clashes) > len(clashes)

    def _needed(self, one: int, other: int) -> float:
        """A small group's cohesion is weak evidence, and counts for less."""
        sizes = [float(self._sizes[row]) for row in (one, other)]
        cohesions = [
            min(self._within[row] / (size * (size - 1)), _MOST_COHESION)
            for row, size in zip((one, other), sizes, strict=True)
            if size > 1
        ]
        if len(cohesions) < 2:
            return float(_LONE_SHARE * sum(cohesions))
        return float(_SHARE_OF_COHESION * (cohesions[0] * cohesions[1]) ** 0.5 * (1 - 1 / min(sizes)))

    def _clashes(self, ours: list[Member], theirs: list[Member]) -> Iterator[bool]:
        """For each pair of headlines that can be compared, whether they tell of two happenings."""
        for (_, one, _), (_, other, _) in product(ours, theirs):
            if not one.periods & other.periods and any(one.periods & bits and other.periods & bits for bits in _SPANS):
                yield True
            elif one.places and other.places and one.chinese == other.chinese:
                yield not (
                    self._vocabulary(other).issuperset(one.places) or self._vocabulary(one).issuperset(other.places)
                )
            elif one.periods and other.periods:
                yield False
