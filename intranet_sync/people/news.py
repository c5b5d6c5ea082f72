"""What is new to one reader. Nothing stops being new before it has been shown, read or dismissed."""

from dataclasses import dataclass, field

from django.contrib.auth.models import AnonymousUser, User

from intranet_sync.library.reading.news import comings
from intranet_sync.library.transactions import in_batches
from intranet_sync.library.visibility import Viewer
from intranet_sync.people.personal import read_through
from intranet_sync.people.visit import Visit

MOST_GATHERED = 5_000


@dataclass
class NewStory:
    """A story that is new to the reader, or was amended since they saw it."""

    article: int
    """Its first copy if it is new, else the one that was amended last."""
    story: int
    arrivals: list[int] = field(default_factory=list)
    """The latest first."""
    amendments: list[int] = field(default_factory=list)
    """Those of the arrivals that are amendments."""

    @property
    def is_amended(self) -> bool:
        """Rather than new."""
        return len(self.amendments) == len(self.arrivals)


@dataclass(frozen=True)
class News:
    stories: list[NewStory]
    """The latest first."""
    capped: bool
    since: int
    """Nothing up to this arrival is among them, or, unless `capped`, new at all."""


def news_for(user: User | AnonymousUser, viewer: Viewer, visit: Visit, newest: int) -> News:
    """What this visit has shown stays among them until the visit ends, so that its pages keep still."""
    found: dict[int, NewStory] = {}
    lowest = newest + 1
    for batch in in_batches(one for one in comings(viewer, visit.since, newest) if one.arrival not in visit.done):
        if len(found) >= MOST_GATHERED:
            return News(list(found.values()), True, lowest - 1)
        read = read_through(user, {one.story for one in batch}) if isinstance(user, User) else {}
        for one in batch:
            is_known = one.story in read and (not one.is_amendment or one.arrival <= read[one.story])
            if is_known and one.arrival not in visit.shown:
                continue
            entry = found.get(one.story) or found.setdefault(one.story, NewStory(one.article, one.story))
            entry.arrivals.append(lowest := one.arrival)
            if one.is_amendment:
                entry.amendments.append(one.arrival)
            else:
                entry.article = one.article
    return News(list(found.values()), False, lowest - 1)
