"""What matters among the new arrivals, and why."""

from collections.abc import Container, Mapping
from dataclasses import dataclass
from datetime import timedelta
from math import log2

from intranet_sync.library.events.reading import Event, events_of, origin_of
from intranet_sync.library.models import Article, Finding, Source
from intranet_sync.library.reading.cached_counts import until_changed
from intranet_sync.library.transactions import in_batches
from intranet_sync.library.visibility import Viewer
from shared.messages import Message

WEIGHTS = {
    0: Message("Low", "较低"),
    1: Message("Usual", "一般"),
    2: Message("High", "较高"),
    3: Message("Highest", "最高"),
}
MOST_CONSIDERED = 5_000

_WORTH = {0: 0.25, 1: 1.0, 2: 2.5, 3: 5.0}
_USUAL = 1
_SUBSCRIBED = 4.0
_OLD_NEWS = timedelta(days=7)


@dataclass(frozen=True)
class Ranked:
    event: Event
    score: float
    reasons: list[Message]
    """Empty for a story with nothing to set it above the rest."""


@dataclass(frozen=True)
class Arrivals:
    notices: list[Ranked]
    events: list[Ranked]


def before_last_day() -> int:
    """The last arrival before the day that ended with the newest import, whatever the clock says now."""
    by_arrival = Article.objects.order_by("-arrival")
    if (newest := by_arrival.values_list("arrived_at", flat=True).first()) is None:
        return 0
    outside = by_arrival.exclude(arrived_at__range=(newest - timedelta(days=1), newest + timedelta(days=1)))
    return outside.values_list("arrival", flat=True).first() or 0


def rank_arrivals(viewer: Viewer, after: int, most: int = MOST_CONSIDERED) -> Arrivals:
    """Of the `most` latest arrivals, and as many notices. It is shared until the library changes: do not alter it."""
    return _rank_arrivals(viewer, after, most)


def only_new(viewer: Viewer, ranked: list[Ranked], new: Container[int]) -> list[Ranked]:
    """For a reader to whom only those stories are new. An event that they have had in part counts for the rest."""
    kept = [one for one in ranked if any(story.story in new for story in one.event.fresh)]
    partly = {
        one.event.label: Event(one.event.label, one.event.reports, one.event.since, known)
        for one in kept
        if (known := frozenset(story.story for story in one.event.fresh if story.story not in new))
    }
    if not partly:
        return kept
    finders = _finders(viewer, [report.id for event in partly.values() for report in event.reports])
    again = (_ranked(partly[one.event.label], finders, False) if one.event.label in partly else one for one in kept)
    return sorted(again, key=lambda one: -one.score)


def for_reader(ranked: list[Ranked], wanted: Mapping[int, str]) -> list[Ranked]:
    """Raises what a reader's subscriptions match. `wanted` names the subscription for each article."""

    def raised(one: Ranked) -> Ranked:
        names = sorted({wanted[report.id] for report in one.event.reports if report.id in wanted})
        reasons = [Message(f"your subscription “{name}”", f"您的订阅“{name}”") for name in names[:2]]
        return Ranked(one.event, one.score + _SUBSCRIBED, [*one.reasons, *reasons]) if names else one

    return sorted(map(raised, ranked), key=lambda one: -one.score) if wanted else ranked


@until_changed(8)
def _rank_arrivals(viewer: Viewer, after: int, most: int) -> Arrivals:
    new = viewer.articles().filter(arrival__gt=after).order_by("-arrival").values_list("id", flat=True)
    numbers = {*new[:most], *new.filter(kinds__contains="notice")[:most]}
    events = [event for event in events_of(viewer, numbers, after) if event.fresh]
    finders = _finders(viewer, [report.id for event in events for report in event.reports])
    newest = max((event.reports[-1].date for event in events), default=None)
    ranked = [_ranked(event, finders, bool(newest and newest - event.reports[-1].date > _OLD_NEWS)) for event in events]
    ranked.sort(key=lambda one: (one.score, one.event.reports[-1].date, one.event.reports[-1].arrival), reverse=True)
    return Arrivals(
        [one for one in ranked if one.event.stories[0].is_notice],
        [one for one in ranked if not one.event.stories[0].is_notice],
    )


def _finders(viewer: Viewer, articles: list[int]) -> dict[int, list[Source]]:
    sources = viewer.sources().in_bulk()
    found: dict[int, list[Source]] = {}
    for batch in in_batches(articles):
        for article, source in Finding.objects.filter(article__in=batch).values_list("article", "source"):
            if source in sources:
                found.setdefault(article, []).append(sources[source])
    return found


def _ranked(event: Event, finders: Mapping[int, list[Source]], is_old: bool) -> Ranked:
    worth: dict[str, float] = {}
    for story in event.fresh:
        weight = max((source.weight for source in finders.get(story.id, ())), default=_USUAL)
        worth[origin_of(story)] = max(worth.get(origin_of(story), 0), _WORTH[weight])
    sources = frozenset(source for report in event.reports for source in finders.get(report.id, ()))
    score = sum(worth.values()) + log2(len(event.reports)) / 4
    reasons = []
    if (count := event.independent) > 1:
        reasons.append(Message(f"{count} independent sources", f"{count} 个独立来源"))
    elif (count := len(event.stories)) > 1:
        reasons.append(Message(f"told {count} times", f"连续 {count} 篇报道"))
    if reasons and (count := len(event.fresh)) < len(event.stories):
        reasons.append(Message(f"{count} new", f"新增 {count} 篇"))
    if (best := max(sources, key=lambda source: (source.weight, source.name), default=None)) and best.weight > _USUAL:
        reasons.append(Message(f"{best.name} is a key source", f"{best.name}为重点信息源"))
    return Ranked(event, score / 2 if is_old else score, reasons)
