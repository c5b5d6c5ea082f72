"""What the front page leads with: new notices, then the events that matter most to this reader."""

from dataclasses import dataclass

from django.contrib.auth.models import AnonymousUser, User
from django.db.models import Q
from django.utils.translation import get_language

from intranet_sync.library.events.ranking import Ranked, for_reader, rank_arrivals
from intranet_sync.library.events.reading import Event
from intranet_sync.library.models import Article
from intranet_sync.library.reading.cards import Card, make_cards
from intranet_sync.library.visibility import Viewer
from intranet_sync.outbound.wanted import wanted_by
from intranet_sync.people import personal
from shared.messages import Message

_MOST_CONSIDERED = 2_000
_NOTICES_IN_FULL, _EVENTS_IN_FULL = 4, 8
_MOST_IN_BRIEF = 60


@dataclass(frozen=True)
class Shown:
    event: Event
    card: Card
    marks: personal.Marks
    gist: str
    reasons: list[Message]


@dataclass(frozen=True)
class Part:
    in_full: list[Shown]
    in_brief: list[Event]

    @property
    def events(self) -> list[Event]:
        return [*(one.event for one in self.in_full), *self.in_brief]


@dataclass(frozen=True)
class Lead:
    notices: Part
    events: Part

    @property
    def stories(self) -> list[int]:
        return [story.story for part in (self.notices, self.events) for one in part.events for story in one.stories]


def reads_chinese() -> bool:
    return (get_language() or "").startswith("zh")


def lead_of(user: User | AnonymousUser, viewer: Viewer, after: int) -> Lead:
    arrivals = rank_arrivals(viewer, after, _MOST_CONSIDERED)
    wanted = wanted_by(user, viewer, Q(arrival__gt=after)) if isinstance(user, User) else {}
    events = [one for one in for_reader(arrivals.events, wanted) if one.reasons]
    notices = for_reader(arrivals.notices, wanted)
    return Lead(_part(user, viewer, notices, _NOTICES_IN_FULL), _part(user, viewer, events, _EVENTS_IN_FULL))


def _part(user: User | AnonymousUser, viewer: Viewer, ranked: list[Ranked], in_full: int) -> Part:
    leads = {one.event.lead(reads_chinese()).id: one for one in ranked[:in_full]}
    shown = []
    for card, marks in personal.entries(user, make_cards(viewer, list(leads))) if leads else ():
        one = leads[card.article.id]
        shown.append(Shown(one.event, card, marks, gist_of(one.event, card.article), one.reasons or [_NEW_NOTICE]))
    return Part(shown, [one.event for one in ranked[in_full : in_full + _MOST_IN_BRIEF]])


def gist_of(event: Event, lead: Article) -> str:
    return event.gist(lead) if len(event.stories) > 1 else lead.summary


_NEW_NOTICE = Message("a new notice", "新到的公文")
