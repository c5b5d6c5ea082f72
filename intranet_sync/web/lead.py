"""What the front page leads with: changes to what the reader follows, new notices, then the events that matter most."""

from dataclasses import dataclass

from django.contrib.auth.models import AnonymousUser, User
from django.db.models import Q
from django.utils.translation import get_language

from intranet_sync.library.events.ranking import Ranked, before_last_day, for_reader, only_new, rank_arrivals
from intranet_sync.library.events.reading import Event
from intranet_sync.library.models import Article, Kind
from intranet_sync.library.reading.cards import Card, make_cards
from intranet_sync.library.visibility import Viewer
from intranet_sync.outbound.wanted import wanted_amendments, wanted_by
from intranet_sync.people import personal
from intranet_sync.people.news import News, NewStory
from shared.messages import Message

_MOST_CONSIDERED, _FEWEST_RANKED = 2_000, 250
_CHANGES_CONSIDERED, _CHANGES_IN_FULL = 500, 20
_NOTICES_IN_FULL, _NOTICES_IN_BRIEF = 4, 60
_EVENTS_IN_FULL, _EVENTS_IN_BRIEF = 8, 20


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
    changed: list[NewStory]
    notices: Part
    events: Part

    @property
    def stories(self) -> set[int]:
        """Those that it shows. An event's card stands for its new stories, but not for a change to an old one."""
        events = [*self.notices.events, *self.events.events]
        return {*(one.story for one in self.changed), *(story.story for one in events for story in one.fresh)}


def reads_chinese() -> bool:
    return (get_language() or "").startswith("zh")


def lead_of(user: User | AnonymousUser, viewer: Viewer, news: News, newest: int) -> Lead:
    """With nothing new, it is of the last day."""
    after = _shared_start(news.since, newest) if news.stories else before_last_day()
    changed = _changed(user, viewer, news)
    new = {one.story for one in news.stories if not one.is_amended} - {one.story for one in changed}
    if news.stories and not new:
        return Lead(changed, Part([], []), Part([], []))
    arrivals = rank_arrivals(viewer, after, _MOST_CONSIDERED)
    notices, events = (only_new(viewer, many, new) if new else many for many in (arrivals.notices, arrivals.events))
    wanted = _wanted(user, viewer, max(after, newest - _MOST_CONSIDERED), notices) if isinstance(user, User) else {}
    notices = for_reader(notices, wanted)[: _NOTICES_IN_FULL + _NOTICES_IN_BRIEF]
    events = [one for one in for_reader(events, wanted) if one.reasons][: _EVENTS_IN_FULL + _EVENTS_IN_BRIEF]
    return Lead(changed, _part(user, viewer, notices, _NOTICES_IN_FULL), _part(user, viewer, events, _EVENTS_IN_FULL))


def _shared_start(since: int, newest: int) -> int:
    """One of a few places at or before `since`, so that readers who are at different places share a ranking."""
    return max(newest - (_FEWEST_RANKED << ((newest - since - 1) // _FEWEST_RANKED).bit_length()), 0)


def _wanted(user: User, viewer: Viewer, after: int, notices: list[Ranked]) -> dict[int, str]:
    """Among few enough articles that no subscription has to walk through all its matches in the library."""
    older = [report.id for one in notices for report in one.event.reports if report.arrival <= after]
    wanted = wanted_by(user, viewer, Q(arrival__gt=after))
    return wanted | wanted_by(user, viewer, Q(id__in=older[:_MOST_CONSIDERED])) if older else wanted


def _changed(user: User | AnonymousUser, viewer: Viewer, news: News) -> list[NewStory]:
    """Those that the reader has marked, read or subscribed to, then the other notices."""
    amended = [one for one in news.stories if one.amendments][:_CHANGES_CONSIDERED]
    if not amended:
        return []
    among, own = Q(id__in=[one.article for one in amended if one.is_amended]), []
    if isinstance(user, User):
        followed = personal.followed(user, [number for one in amended for number in one.amendments], or_read=True)
        to_old = [number for one in amended if one.is_amended for number in one.amendments]
        followed |= wanted_amendments(user, viewer, to_old, max(to_old, default=0))
        own = [one for one in amended if not followed.isdisjoint(one.amendments)]
    notices = set(Article.objects.filter(among, kinds__contains=Kind.NOTICE).values_list("id", flat=True))
    return [*own, *(one for one in amended if one.article in notices and one not in own)][:_CHANGES_IN_FULL]


def _part(user: User | AnonymousUser, viewer: Viewer, ranked: list[Ranked], in_full: int) -> Part:
    leads = {one.event.lead(reads_chinese()).id: one for one in ranked[:in_full]}
    shown = []
    for card, marks in personal.entries(user, make_cards(viewer, list(leads))) if leads else ():
        one = leads[card.article.id]
        shown.append(Shown(one.event, card, marks, gist_of(one.event, card.article), one.reasons or [_NEW_NOTICE]))
    return Part(shown, [one.event for one in ranked[in_full:]])


def gist_of(event: Event, lead: Article) -> str:
    return event.gist(lead) if len(event.stories) > 1 else lead.summary


_NEW_NOTICE = Message("a new notice", "新到的公文")
