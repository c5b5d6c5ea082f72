"""A notice's deadlines on a page."""

from dataclasses import replace
from datetime import date, time, timedelta

from django import template
from django.contrib.auth.models import AnonymousUser, User
from django.utils import timezone

from intranet_sync.library.reading.deadlines import SOON_DAYS
from intranet_sync.web.agenda import Agenda, agenda_of
from shared.messages import Message
from shared.web import wording
from shared.web.responses import said

register = template.Library()

_URGENT_DAYS = 3
_NEAR_DAYS = {-1: Message("Yesterday", "昨天"), 0: Message("Today", "今天"), 1: Message("Tomorrow", "明天")}


@register.simple_tag
def due_soon(user: User | AnonymousUser) -> Agenda:
    """A date in the news is only counted, unless the reader follows that story."""
    today = timezone.localdate()
    soon = agenda_of(user, today, today + timedelta(days=SOON_DAYS))
    return soon if soon.is_narrowed else replace(soon, mine=[one for one in soon.mine if not one.is_in_news])


@register.filter
def on_day(day: date, clock: time | None = None) -> str:
    return wording.day(day) + (f" {clock:%H:%M}" if clock else "")


@register.filter
def days_left(day: date) -> str:
    days = (day - timezone.localdate()).days
    if days in _NEAR_DAYS:
        return said(_NEAR_DAYS[days])
    return said(Message(f"In {days} days", f"还有 {days} 天") if days > 0 else Message("Passed", "已过期"))


@register.filter
def urgency(day: date) -> str:
    """The class of its badge."""
    days = (day - timezone.localdate()).days
    return "" if not 0 <= days <= SOON_DAYS else "bad" if days <= _URGENT_DAYS else "warn"
