"""A question for the index, in a form that either database can be asked."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Phrase:
    """These tokens, one after another."""

    tokens: tuple[str, ...]


@dataclass(frozen=True)
class Every:
    parts: "tuple[Condition, ...]"


@dataclass(frozen=True)
class Some:
    parts: "tuple[Condition, ...]"


@dataclass(frozen=True)
class Without:
    wanted: "Condition"
    unwanted: "Condition"


Condition = Phrase | Every | Some | Without


def every(parts: Iterable[Condition]) -> Condition:
    """`parts` must not be empty."""
    flat = (inner for part in parts for inner in (part.parts if isinstance(part, Every) else (part,)))
    distinct = tuple(dict.fromkeys(flat))
    return distinct[0] if len(distinct) == 1 else Every(distinct)


def some(parts: Iterable[Condition]) -> Condition:
    """`parts` must not be empty."""
    distinct = tuple(dict.fromkeys(parts))
    return distinct[0] if len(distinct) == 1 else Some(distinct)


def singles(tokens: Iterable[str]) -> list[Condition]:
    return [Phrase((token,)) for token in tokens]


def holds(condition: Condition, tokens: str) -> bool:
    """What the index would say of one entry. `tokens` has a space at each end."""
    match condition:
        case Phrase(phrase):
            return f" {' '.join(phrase)} " in tokens
        case Every(parts):
            return all(holds(part, tokens) for part in parts)
        case Some(parts):
            return any(holds(part, tokens) for part in parts)
        case Without(wanted, unwanted):
            return holds(wanted, tokens) and not holds(unwanted, tokens)
