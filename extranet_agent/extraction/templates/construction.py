"""Builds the template of an equivalence forest by divide and conquer: skeleton first, then each slot."""

from collections import Counter
from itertools import pairwise
from statistics import mean

from extranet_agent.extraction.templates.features import MAX_FEATURES
from extranet_agent.extraction.templates.forests import equivalence_forests
from extranet_agent.extraction.templates.model import Part, Term
from extranet_agent.extraction.templates.skeleton import ABSENT, Slot, divide, find_skeleton
from extranet_agent.extraction.templates.tree import TEXT, Node

_MAX_DIVISIONS = 8
_MAX_TREES = 60
_MAX_PARTS = 200
_MAX_POSITIONS = 12
_MIN_FEATURE_SHARE = 0.3


def construct(forest: list[Node]) -> Term:
    """The term that generates every tree of `forest`. Its roots must share a tag."""
    # A long list's shape shows in an even sample of its items.
    forest = forest[:: 1 + (len(forest) - 1) // _MAX_TREES]
    counts = Counter(feature for node in forest for feature in sorted(node.features))
    shares = {feature: round(count / len(forest), 2) for feature, count in counts.most_common(MAX_FEATURES + 8)}
    labels = {node.label for node in forest} - {""}
    return Term(
        forest[0].tag,
        {feature: share for feature, share in shares.items() if share >= _MIN_FEATURE_SHARE},
        labels.pop() if len(labels) == 1 else "",
        _parts([node.children for node in forest], len(forest), _MAX_DIVISIONS)[:_MAX_PARTS],
    )


def _parts(slot: Slot, trees: int, divisions: int) -> list[Part]:
    slot = [run for run in slot if run]
    if not slot:
        return []
    # Hundreds of siblings on every page are a list, though some of its rows recur by chance.
    skeleton = find_skeleton(slot) if divisions and min(map(len, slot)) <= _MAX_PARTS else []
    if not skeleton:
        return _without_skeleton(slot, trees)
    if ABSENT in skeleton[0]:
        before, ctoken, after = divide(slot, skeleton[0])
        return [*_parts(before, trees, divisions - 1), _single(ctoken, trees), *_parts(after, trees, divisions - 1)]
    parts: list[Part] = []
    edges = [(-1,) * len(slot), *skeleton, tuple(map(len, slot))]
    for left, right in pairwise(edges):
        parts += _parts([run[a + 1 : b] for run, a, b in zip(slot, left, right, strict=True)], trees, divisions - 1)
        if right is not edges[-1]:
            parts.append(_single([run[index] for run, index in zip(slot, right, strict=True)], trees))
    return parts


def _single(ctoken: list[Node], trees: int) -> Part:
    return Part("once" if len(ctoken) == trees else "optional", [construct(ctoken)])


def _without_skeleton(slot: Slot, trees: int) -> list[Part]:
    if runs := _fixed_positions(slot):
        return [_single(list(ctoken), trees) for ctoken in zip(*runs, strict=True)]
    if _has_own_lead(slot):
        return [_single([run[0] for run in slot], trees), *_without_skeleton([run[1:] for run in slot], trees)]
    rows = {node: row for row, run in enumerate(slot) for node in run}
    parts: list[Part] = []
    taken: set[int] = set()
    for group in _in_order(slot, equivalence_forests(list(rows))):
        appearances = [rows[node] for forest in group for node in forest]
        terms = [construct(forest) for forest in sorted(group, key=len, reverse=True)[:_MAX_PARTS]]
        if len(set(appearances)) < len(appearances):
            parts.append(Part("repeated", terms))
        elif parts and parts[-1].occurs == "optional" and taken.isdisjoint(appearances):
            taken.update(appearances)
            parts[-1] = Part("once" if len(taken) == trees else "optional", parts[-1].terms + terms)
        else:
            taken = set(appearances)
            parts.append(Part("once" if len(taken) == trees else "optional", terms))
    return parts


def _fixed_positions(slot: Slot) -> Slot:
    """Siblings that look alike but always come in the same small number are separate fields, not a list."""
    shapes = [tuple((node.tag, node.label) for node in run) for run in slot]
    shape, count = Counter(shapes).most_common(1)[0]
    if len(shape) > _MAX_POSITIONS or count < max(min(2, len(slot)), 0.8 * len(slot)):
        return []
    if sum(tag == TEXT for tag, _ in shape) > 1 and count < len(slot):
        return []
    return [run for run, own in zip(slot, shapes, strict=True) if own == shape]


def _has_own_lead(slot: Slot) -> bool:
    """A short list whose first item comes from a few values of its own, such as a status, before the others."""
    if len(slot) < 4 or not all(1 < len(run) <= _MAX_POSITIONS and run[0].tag == "li" for run in slot):
        return False
    wordings = [[" ".join(text.text for text in node.texts()) for node in run] for run in slot]
    leads = {wording[0] for wording in wordings}
    return 2 * len(leads) <= len(slot) and all(leads.isdisjoint(wording[1:]) for wording in wordings)


def _in_order(slot: Slot, forests: list[list[Node]]) -> list[list[list[Node]]]:
    """The forests by where they occur. Those that interleave in some tree stay together, as one repetition."""
    numbers = {node: number for number, forest in enumerate(forests) for node in forest}
    places = {node: (index + 0.5) / len(run) for run in slot for index, node in enumerate(run)}
    order = sorted(range(len(forests)), key=lambda number: mean(places[node] for node in forests[number]))
    ranks = {number: rank for rank, number in enumerate(order)}
    reach = list(range(len(order)))
    for run in slot:
        for earlier, later in pairwise(ranks[numbers[node]] for node in run):
            reach[later] = max(reach[later], earlier)
    groups: list[list[list[Node]]] = []
    end = -1
    for rank, number in enumerate(order):
        if rank > end:
            groups.append([])
        groups[-1].append(forests[number])
        end = max(end, reach[rank])
    return groups
