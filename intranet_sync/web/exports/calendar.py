"""Deadlines as an iCalendar file."""

from collections.abc import Callable, Iterable
from datetime import timedelta

from django.utils import timezone
from icalendar import Calendar, Event

from intranet_sync.people.deadlines import OwnDeadline
from shared.messages import Message
from shared.text.xml import xml_text
from shared.web.responses import said


def calendar_bytes(name: str, deadlines: Iterable[OwnDeadline], absolute: Callable[[str], str]) -> bytes:
    """Each takes its whole day. A notice names no time zone, so its time of day stands in the summary."""
    calendar = Calendar()
    calendar.add("prodid", "-//Gapferry//Deadlines//EN")
    calendar.add("version", "2.0")
    calendar.add("x-wr-calname", name)
    for one in deadlines:
        article, event, link = one.article, Event(), absolute(one.article.link)
        clock = f" {one.time:%H:%M}" if one.time else ""
        facts = " ".join([*article.issuers, article.document_number]).strip()
        event.add("uid", f"{article.item}-{one.key}@gapferry")
        event.add("dtstamp", timezone.now())
        event.add("dtstart", one.date)
        event.add("dtend", one.date + timedelta(days=1))
        event.add("summary", xml_text(said(Message(f"Due{clock}: ", f"截止{clock}：")) + article.title))
        event.add("description", xml_text("\n".join(filter(None, [one.stated.text, facts, link]))))
        event.add("url", link)
        event.add("transp", "TRANSPARENT")
        calendar.add_component(event)
    return bytes(calendar.to_ical())
