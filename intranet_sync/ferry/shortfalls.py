"""Why the library may lack what was published, in a reader's words. It names only sources that the reader may see."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from itertools import pairwise
from statistics import median_high

from django.utils import timezone

from bundle_format.engine.standing import Standing, age_of
from intranet_sync.ferry.status import FerryStatus, arrivals, believed_time, ferry_status
from intranet_sync.library.models import Source
from intranet_sync.library.visibility import Viewer
from intranet_sync.settings.ferry import Ferry
from shared.home import Home
from shared.messages import Message

_DAY = timedelta(days=1)
_GRACE = timedelta(hours=2)
_DAYS_CONSULTED = 12
_LONGEST_WAIT = timedelta(days=62)
_SATURDAY = 5
_NAMED = 5
_NOT_GATHERING = ("ended", "removed")


@dataclass(frozen=True)
class Shortfalls:
    of_ferry: dict[str, Message] = field(default_factory=dict)
    """By a key that stays the same for as long as that trouble lasts."""
    failing: list[Source] = field(default_factory=list)
    silent: list[Source] = field(default_factory=list)
    """They answer with nothing new, or were paused outside."""

    @property
    def keys(self) -> list[str]:
        """Of those that are worth a mail of their own."""
        return [*self.of_ferry, *(f"source {source.id}" for source in self.failing)]

    @property
    def told(self) -> list[Message]:
        lines = list(self.of_ferry.values())
        if self.failing:
            cause = Message("Not gathered, so newer items may be missing:", "以下信息源采集失败，可能有内容未收到：")
            lines.append(cause + _names(self.failing))
        if self.silent:
            lines.append(Message("Silent or paused:", "以下信息源久无更新或已暂停：") + _names(self.silent))
        return lines


def shortfalls(
    home: Home, viewer: Viewer, among: list[int] | None = None, status: FerryStatus | None = None
) -> Shortfalls:
    """`among` narrows it to those sources, and to the agents that gather them."""
    agents = (status or ferry_status(home)).agents
    sources = viewer.sources() if among is None else viewer.sources().filter(id__in=among)
    troubled = sources.filter(state__in=("failing", "quiet", "paused")).order_by("name")
    if agents:
        # Nobody reports on the sources of an agent that was removed.
        troubled = troubled.filter(sender__in=[agent.peer.id for agent in agents])
    of_ferry: dict[str, Message] = {}
    for agent in agents:
        if found := dict(_of_ferry(home, agent)):
            own = Source.objects.filter(sender=agent.peer.id).exclude(state__in=_NOT_GATHERING)
            if own.filter(id__in=sources).exists() or not (among or own.exists()):
                of_ferry |= {key: line for key, line in found.items() if line not in of_ferry.values()}
    listed = list(troubled)
    return Shortfalls(
        of_ferry, [one for one in listed if one.state == "failing"], [one for one in listed if one.state != "failing"]
    )


def _of_ferry(home: Home, agent: Standing) -> Iterator[tuple[str, Message]]:
    if (latest := agent.latest_taken) and _is_late(home, agent.peer.id, latest.sent_at, believed_time(latest)):
        age = age_of(min(latest.sent_at, believed_time(latest)))
        late = Message(
            f"A ferry is late: the last one left the outside {age.en} ago. What was published since is not here yet.",
            f"摆渡已逾期：上一次摆渡距今 {age.zh}，此后发布的内容尚未到达。",
        )
        yield f"late {latest.bundle}", late
    if agent.gaps or agent.quarantined or agent.awaiting_upgrade or agent.latest != agent.latest_taken:
        missing = Message(
            "A ferry is missing or was not wholly imported, so some stories are not here yet.",
            "有一次摆渡缺失或未能完整导入，部分报道尚未到达。",
        )
        yield f"missing {agent.peer.id}", missing


def _is_late(home: Home, sender: str, sent_at: datetime, came_at: datetime) -> bool:
    # A stick may be written in the evening and carried in the morning, but an old one brings no news.
    now, began = timezone.now(), min(came_at, sent_at + _DAY)
    if hours := home.settings(Ferry).late_after_hours:
        return (now - began) / timedelta(hours=1) > hours
    if not _DAY + _GRACE < now - began < _LONGEST_WAIT:
        return now - began >= _LONGEST_WAIT
    days = {timezone.localdate(believed_time(one)) for one in arrivals(home) if one.sender == sender and one.applied}
    return now > due_by(timezone.localtime(began), sorted(days)[-_DAYS_CONSULTED:])


def due_by(last: datetime, days: list[date]) -> datetime:
    """When the next ferry is late, by the days on which the latest came. Weekends count if ferries come on them."""
    rests = sum(day.weekday() >= _SATURDAY for day in days) < 2

    def counts(day: date) -> bool:
        return not (rests and day.weekday() >= _SATURDAY)

    spans = [sum(counts(low + (step + 1) * _DAY) for step in range((high - low).days)) for low, high in pairwise(days)]
    left = max(median_high(spans or [1]), 1)
    while left:
        last += _DAY
        left -= counts(last.date())
    return last + _GRACE


def _names(sources: list[Source]) -> Message:
    names, more = [source.name for source in sources[:_NAMED]], len(sources) > _NAMED
    return Message(
        ", ".join(names) + (f" and {len(sources) - _NAMED} more." if more else "."),
        "、".join(names) + (f"等 {len(sources)} 个。" if more else "。"),
    )
