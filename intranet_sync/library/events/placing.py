"""Gives each waiting report its event. It thinks outside any transaction, and writes the outcome in a short one."""

import secrets
from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta
from operator import attrgetter
from typing import NamedTuple

from django.db import connection

from intranet_sync.library.index.profiles import Profile
from intranet_sync.library.models import EventRuling, Report
from intranet_sync.library.transactions import in_batches, mark, writing
from shared.home import Home

RULINGS = "event-rulings"
"""The mark that changes with each of an operator's rulings."""

_LOCK = "events"
_LOCK_WAIT_SECONDS = 600
_WINDOW = timedelta(days=7)
_MOST_IN_WINDOW = 40_000
_DAY_SECONDS = 86_400


class _Waiting(NamedTuple):
    article: int
    date: datetime
    story: int
    event: int
    placed: bool


def place_waiting(home: Home) -> int:
    """Returns how many were placed. What an interruption leaves waits for the next call."""
    waiting = Report.objects.filter(waiting=True)
    if not waiting.exists():
        return 0
    with home.lock(_LOCK, wait_seconds=_LOCK_WAIT_SECONDS):
        columns = ("article", "article__date", "article__story", "event", "placed")
        # Sorted here: asked to, the database would walk every article in the order of dates.
        rows = sorted(map(_Waiting._make, waiting.values_list(*columns)), key=attrgetter("date", "article"))
        for batch in _batches(rows):
            while not _place(batch):
                pass
    return len(rows)


def _batches(rows: list[_Waiting]) -> Iterator[list[_Waiting]]:
    # scikit-learn takes a second to load, which an import with nothing to place need not pay.
    from intranet_sync.library.events.grouping import BATCH

    start = 0
    for place, row in enumerate(rows):
        if place - start == BATCH or row.date - rows[start].date > _WINDOW:
            yield rows[start:place]
            start = place
    if rows:
        yield rows[start:]


def _place(batch: list[_Waiting]) -> bool:
    """False if an operator ruled meanwhile, so that it must be thought through again."""
    from intranet_sync.library.events.grouping import Member, Outcome, group

    rulings, numbers = mark(RULINGS), [row.article for row in batch]
    profiles = {
        number: (event, bytes(profile))
        for number, event, profile in Report.objects.filter(article__in=numbers).values_list(
            "article", "event", "profile"
        )
    }
    held = Report.objects.filter(placed=True, article__story__in={row.story for row in batch})
    of_story = dict(held.order_by("-article").values_list("article__story", "event"))
    known, new, labels = _window(batch), {}, {}
    for row in batch:
        if row.article not in profiles:
            continue
        event, profile = profiles[row.article]
        # A reprint goes where its story is. A placed report is here again because it was revised or translated.
        if row.placed or row.story not in of_story:
            new[row.story] = Member(event, Profile.unpack(profile), row.date.timestamp() / _DAY_SECONDS)
            of_story[row.story] = event
        labels[row.article] = of_story[row.story]
    members = {
        story: Member(event, Profile.unpack(bytes(profile)), date.timestamp() / _DAY_SECONDS)
        for story, (event, date, profile) in known.items()
        if story not in new
    }
    ruled = set(EventRuling.objects.values_list("event", flat=True).distinct())
    unused = iter(lambda: secrets.randbits(63), None)
    moves, leavers = group(list(members.values()), list(new.values()), unused, ruled) if new else Outcome({}, {})
    stories = [*members.items(), *new.items()]
    partings = [
        (event, moves.get(member.event, member.event), story)
        for place, event in leavers.items()
        for story, member in [stories[place]]
    ]
    with writing():
        if mark(RULINGS) != rulings:
            return False
        _write(labels, moves, {event for event, _, _ in known.values()} | {row.event for row in batch if row.placed})
        _part(partings)
    return True


def _window(batch: list[_Waiting]) -> dict[int, tuple[int, datetime, bytes]]:
    """The first placed report of each story of those days."""
    span = (batch[0].date - _WINDOW, batch[-1].date + _WINDOW)
    near = Report.objects.filter(placed=True, article__date__range=span).order_by("-article__date")
    rows = near.values_list("article__story", "event", "article__date", "profile")[:_MOST_IN_WINDOW]
    firsts: dict[int, tuple[int, datetime, bytes]] = {}
    for story, event, date, profile in reversed(list(rows)):
        firsts.setdefault(story, (event, date, bytes(profile)))
    return firsts


def _write(labels: Mapping[int, int], moves: Mapping[int, int], stored: set[int]) -> None:
    rows = [(moves.get(label, label), False, True, article) for article, label in labels.items()]
    with connection.cursor() as cursor:
        cursor.executemany(
            "UPDATE library_report SET event = %s, waiting = %s, placed = %s WHERE article_id = %s", rows
        )
    absorbed = defaultdict(list)
    for label in moves.keys() & stored:
        absorbed[moves[label]].append(label)
    for winner, losers in absorbed.items():
        for some in in_batches(losers):
            Report.objects.filter(event__in=some).update(event=winner)


def _part(partings: list[tuple[int, int, int]]) -> None:
    """Each is the event to join, the event to leave, and the story, whose reprints go with it."""
    with connection.cursor() as cursor:
        cursor.executemany(
            "UPDATE library_report SET event = %s "
            "WHERE event = %s AND article_id IN (SELECT id FROM library_article WHERE story = %s)",
            partings,
        )
