"""A template: a regular expression over tags, labels and fields, nested as the pages are."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from extranet_agent.extraction.templates.labels import Vocabulary

Occurs = Literal["once", "optional", "repeated"]
Fields = dict[str, tuple[str, ...]]


@dataclass(eq=False)
class Term:
    """One ctoken: an element or a text, and how to know it again."""

    tag: str
    features: dict[str, float]
    """The share of its appearances that had each feature."""
    label: str = ""
    parts: list["Part"] = field(default_factory=list)
    fields: dict[str, str] = field(default_factory=dict)
    """For a text: the field that it fills, by `columns.role_of` the value."""

    def walk(self) -> Iterator["Term"]:
        yield self
        for part in self.parts:
            for term in part.terms:
                yield from term.walk()


@dataclass
class Part:
    """`a`, `a?` or `a*`. Several terms are alternatives: `(a|b)`, `(a|b)?` or `(a|b)*`."""

    occurs: Occurs
    terms: list[Term]


@dataclass(frozen=True)
class Column:
    name: str
    usual: bool
    """Nearly every example page had it, so its absence speaks of another design."""
    labelled: bool = False
    """The name is a label that the page marks as one, by a colon or a cell."""
    crosses: bool = False
    """It tells of the article, and not of what surrounds it on the page, so it goes with the article."""
    landmark: str = ""
    """Where in the markup it stood, if nothing else stood there. Used when the matcher does not reach it."""
    prefix: str = ""
    suffix: str = ""
    """Words of the template round the value, such as the site's name after a title."""


@dataclass(frozen=True)
class Template:
    root: Term
    vocabulary: Vocabulary
    columns: tuple[Column, ...]
    pages: int
    """How many pages it was learned from."""
