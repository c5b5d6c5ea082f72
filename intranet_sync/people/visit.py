"""How far a reader has got with what is new.

It goes by arrival numbers, not by the clock: an import that was still running during one visit is new at the next.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

_PAUSE_BETWEEN_VISITS = timedelta(minutes=30)
_NOTE_EVERY = timedelta(minutes=5)


@dataclass(frozen=True)
class Visit:
    since: int = 0
    """Nothing up to this arrival is new."""
    done: frozenset[int] = frozenset()
    """Later arrivals that earlier visits showed."""
    shown: frozenset[int] = frozenset()
    """Those that this visit has shown."""
    at: datetime | None = None
    is_first: bool = False

    def continued(self, now: datetime, *, is_paging: bool = False) -> "Visit":
        """After a pause it is another visit, unless the reader only turns the page. A clock may have been put back."""
        if self.at is None:
            return replace(self, at=now)
        if (pause := abs(now - self.at)) > _PAUSE_BETWEEN_VISITS and not is_paging:
            return Visit(self.since, self.done | self.shown, at=now)
        return self if pause < _NOTE_EVERY else replace(self, at=now)

    def within(self, newest: int) -> "Visit":
        """A restored library has fewer arrivals than a cookie remembers."""
        since = min(self.since, newest)
        done, shown = (frozenset(one for one in many if since < one <= newest) for many in (self.done, self.shown))
        return replace(self, since=since, done=done, shown=shown - done)

    def showing(self, arrivals: Iterable[int]) -> "Visit":
        return replace(self, shown=self.shown.union(arrivals))

    def past(self, arrival: int) -> "Visit":
        return replace(self, since=max(self.since, arrival))

    def joined(self, other: "Visit") -> "Visit":
        """With what another tab has noted meanwhile."""
        is_first = self.is_first and (other.is_first or other.at is None)
        return Visit(max(self.since, other.since), self.done | other.done, self.shown | other.shown, self.at, is_first)
