"""What the readers give."""

import datetime as dt
from dataclasses import dataclass
from typing import NamedTuple


@dataclass(frozen=True)
class Deadline:
    """A last day on which somebody must act."""

    date: dt.date
    text: str
    """Its sentence. A long one is cut, with … in place of the rest."""
    time: dt.time | None = None
    """By the issuer's clock."""
    counted: bool = False
    """The notice gives a number of days, and the date was worked out from them."""


@dataclass(frozen=True)
class Facts:
    issuers: tuple[str, ...] = ()
    document_number: str = ""
    index_number: str = ""
    written: dt.date | None = None
    effective: dt.date | None = None
    lapses: dt.date | None = None
    """The last day on which it is in force."""
    deadlines: tuple[Deadline, ...] = ()


class Due(NamedTuple):
    """A deadline as one language's rules find it in a sentence."""

    at: int
    day: dt.date
    clock: dt.time | None = None
    counted: bool = False
    certain: bool = False
    """Its wording leaves no doubt, so it counts even on a page that was posted after the day."""


@dataclass(frozen=True)
class Occasion:
    """What the rules know of the notice around a sentence."""

    title: str
    written: dt.date | None
    published: dt.date | None
    is_official: bool
    """False for news, in which "within 15 days of the notice" speaks of some other text."""
    year: int | None = None
    """For one with no date: the year that it speaks of."""
    month_first: bool | None = None
    """Whether its other dates show that 10/05/2026 is in October."""

    @property
    def day(self) -> dt.date | None:
        return self.written or self.published
