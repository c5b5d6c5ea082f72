"""Skeleton ctokens, which stand once and in one order in every tree of a forest, and the slots between them."""

from bisect import bisect_left
from collections import Counter, defaultdict
from itertools import accumulate

from extranet_agent.extraction.templates.features import LABEL, OWN, labels_clash
from extranet_agent.extraction.templates.tree import Node

Slot = list[list[Node]]
"""For each tree of a forest, the run of sibling nodes that it has there."""
Places = tuple[int, ...]
"""A ctoken: its index in each run, or ABSENT."""
ABSENT = -1
_MOST = 0.7


def find_skeleton(slot: Slot) -> list[Places]:
    """The slot's skeleton ctokens in order. Failing those, one that most trees have. Every run must hold a node."""
    votes = _candidates(slot)
    whole = [places for places in votes if ABSENT not in places]
    if whole:
        return _ordered(sorted(whole, key=lambda places: (-votes[places], places)))
    middle = max(map(len, slot)) / 2
    best = min(votes, key=lambda p: (p.count(ABSENT), -votes[p], abs(max(p) - middle), p), default=None)
    return [best] if best else []


def _candidates(slot: Slot) -> Counter[Places]:
    """Each feature that no run has twice votes for the nodes that have it."""
    found: dict[tuple[str, str], dict[int, int]] = defaultdict(dict)
    repeated = set()
    for row, run in enumerate(slot):
        for index, node in enumerate(run):
            for feature in node.features:
                if found[node.tag, feature].setdefault(row, index) != index:
                    repeated.add((node.tag, feature))
    votes: Counter[Places] = Counter()
    for key, indexes in found.items():
        if key in repeated or len(indexes) < max(2, _MOST * len(slot)):
            continue
        labels = {slot[row][index].label for row, index in indexes.items()} - {""}
        if len(labels) > 1 and any(len(run) > 1 for run in slot):
            continue
        feature = key[1]
        weight = 5 if LABEL in feature else 3 if feature.startswith(OWN) else 1
        votes[tuple(indexes.get(row, ABSENT) for row in range(len(slot)))] += weight
    return votes


def _ordered(candidates: list[Places]) -> list[Places]:
    """Take candidates, best first, while they keep one order in every run."""
    kept: list[Places] = []
    for places in candidates:
        at = bisect_left(kept, places)
        follows = at == 0 or all(a < b for a, b in zip(kept[at - 1], places, strict=True))
        precedes = at == len(kept) or all(a < b for a, b in zip(places, kept[at], strict=True))
        if follows and precedes:
            kept.insert(at, places)
    return kept


def divide(slot: Slot, places: Places) -> tuple[Slot, list[Node], Slot]:
    """What lies before a ctoken, the ctoken, and what lies after. A run that lacks it is cut where it fits best."""
    having = [(run, index) for run, index in zip(slot, places, strict=True) if index != ABSENT]
    ctoken = [run[index] for run, index in having]
    before, after = [run[:index] for run, index in having], [run[index + 1 :] for run, index in having]
    left, here, right = _pool(before), _pool([ctoken]), _pool(after)
    for run in (run for run, index in zip(slot, places, strict=True) if index == ABSENT):
        sides = [(_share(node, left), _share(node, right)) for node in run]
        gains = [0.0, *accumulate(earlier - later for earlier, later in sides)]
        cut = gains.index(max(gains))
        stand_ins = [
            index
            for index in (cut, cut - 1)
            if 0 <= index < len(run)
            and _share(run[index], here) >= max(0.3, *sides[index])
            and not labels_clash(run[index].label, ctoken[0].label)
        ]
        if stand_ins:
            ctoken.append(run[stand_ins[0]])
        before.append(run[: stand_ins[0] if stand_ins else cut])
        after.append(run[stand_ins[0] + 1 if stand_ins else cut :])
    return before, ctoken, after


def _pool(slot: Slot) -> dict[str, set[str]]:
    features: dict[str, set[str]] = defaultdict(set)
    for run in slot:
        for node in run:
            features[node.tag] |= node.features
    return features


def _share(node: Node, pool: dict[str, set[str]]) -> float:
    return len(node.features & pool[node.tag]) / len(node.features)
