"""Applies a template to a page. Each node is visited once, so the time is linear in the page's size."""

from collections.abc import Iterator
from math import sqrt
from typing import NamedTuple

from extranet_agent.extraction.templates.features import labels_clash
from extranet_agent.extraction.templates.model import Part, Term
from extranet_agent.extraction.templates.tree import TEXT, Node

_SAME_TAG = 0.1
_SAME_LABEL = 0.5
_PRIOR = {"once": 0.1, "optional": 0.03, "repeated": 0.0}


class _Path(NamedTuple):
    score: float
    step: tuple[Node, Term] | None
    before: "_Path | None"


def match(node: Node, term: Term) -> Iterator[tuple[Node, Term]]:
    """Each text under `node` that the template accounts for, with its term, in the page's order."""
    if node.tag == TEXT:
        yield node, term
    elif term.parts:
        for child, inner in _align(node.children, term.parts):
            yield from match(child, inner)


def _align(nodes: list[Node], parts: list[Part]) -> list[tuple[Node, Term]]:
    """The best run of the parts' automaton over the nodes. It may skip either, so a stray element costs only itself."""
    # best[state] is the best path that has used no part from `state` on, except by repeating that very one.
    best = [_Path(0.0, None, None)] * (len(parts) + 1)
    choices: dict[tuple[str, frozenset[str]], list[tuple[int, float, Term]]] = {}
    for node in nodes:
        shape = node.label, node.features
        if shape not in choices:
            choices[shape] = list(_choices(node, parts))
        moves = [
            (state + (parts[state].occurs != "repeated"), _Path(best[state].score + gain, (node, term), best[state]))
            for state, gain, term in choices[shape]
        ]
        for state, path in moves:
            while state < len(best) and path.score > best[state].score + 1e-9:
                best[state] = path
                state += 1
    steps = []
    end: _Path | None = best[-1]
    while end is not None and end.step is not None:
        steps.append(end.step)
        end = end.before
    return steps[::-1]


def _choices(node: Node, parts: list[Part]) -> Iterator[tuple[int, float, Term]]:
    for state, part in enumerate(parts):
        terms = [term for term in part.terms if term.tag == node.tag and not labels_clash(term.label, node.label)]
        if terms:
            gain, term = max(((_likeness(node, term), term) for term in terms), key=lambda pair: pair[0])
            yield state, gain + _PRIOR[part.occurs], term


def _likeness(node: Node, term: Term) -> float:
    shared = sum(term.features[feature] for feature in node.features & term.features.keys())
    cosine = shared / sqrt(len(node.features) * sum(term.features.values()))
    # Squared, so that one good match outweighs two poor ones.
    return _SAME_TAG + cosine**2 + _SAME_LABEL * bool(node.label and node.label == term.label)
