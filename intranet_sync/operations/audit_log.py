"""Reading the portal's audit log: by person, subject, stick and day. Nothing here changes anything."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from functools import cached_property
from typing import Any

from django.db.models import Q, QuerySet
from django.utils import timezone

from intranet_sync.audit import trail
from intranet_sync.audit.models import AuditEntry
from intranet_sync.ferry.sticks import place_of, registered
from intranet_sync.operations import audit_words
from shared.audit import AuditError, Entry, verify
from shared.messages import Message

_WITH_A_STICK = ("import", "export", "stick")


@dataclass(frozen=True)
class Shown:
    entry: Entry

    @cached_property
    def details(self) -> dict[str, Any]:
        return self.entry.read_details()

    @property
    def when(self) -> datetime | None:
        return audit_words.moment_of(self.entry.time)

    @property
    def deed(self) -> Message:
        return audit_words.deed(self.entry.action, self.entry.outcome)

    @property
    def is_alarm(self) -> bool:
        return self.entry.outcome in audit_words.ALARMS

    @cached_property
    def facts(self) -> list[tuple[Message, Message, bool]]:
        return list(audit_words.facts(self.details))

    @property
    def stick(self) -> str:
        """Release 1.0 logged only a path."""
        if self.entry.action not in _WITH_A_STICK:
            return ""
        return str(self.details.get("stick") or place_of(str(self.details.get("path", ""))))


@dataclass(frozen=True)
class Wanted:
    person: str = ""
    subject: str = ""
    """One of `audit_words.SUBJECTS`, or "alarms"."""
    stick: str = ""
    first_day: date | None = None
    last_day: date | None = None
    """Days are local."""

    def rows(self) -> QuerySet[AuditEntry]:
        """Oldest first. For a stick, `entries` narrows them further."""
        rows = AuditEntry.objects.order_by("number")
        if self.person:
            rows = rows.filter(actor=self.person)
        if self.subject == "alarms":
            rows = rows.filter(outcome__in=audit_words.ALARMS)
        elif self.subject:
            rows = rows.filter(Q(action=self.subject) | Q(action__startswith=f"{self.subject}-"))
        if self.stick:
            rows = rows.filter(action__in=_WITH_A_STICK)
        if self.first_day:
            rows = rows.filter(time__gte=_midnight(self.first_day))
        if self.last_day:
            rows = rows.filter(time__lt=_midnight(self.last_day + timedelta(1)))
        return rows

    def entries(self, *, newest_first: bool = False) -> Iterator[Shown]:
        found = shown(self.rows().reverse() if newest_first else self.rows())
        return (one for one in found if not self.stick or one.stick == self.stick)


@dataclass(frozen=True)
class Chain:
    last: Entry | None = None
    fault: Message | None = None


def shown(rows: QuerySet[AuditEntry]) -> Iterator[Shown]:
    return (Shown(Entry(**row)) for row in rows.values().iterator(200))


def chain(noted_hash: str = "") -> Chain:
    """The hash may be typed in groups. Raises InputError for one that is too short."""
    try:
        return Chain(verify(trail.entries(), "".join(noted_hash.split())))
    except AuditError as error:
        return Chain(fault=error.message)


def people() -> list[str]:
    return sorted(AuditEntry.objects.values_list("actor", flat=True).distinct())


def sticks() -> list[str]:
    # A stick in daily use offers its old bundles again each time.
    rows = AuditEntry.objects.filter(action__in=_WITH_A_STICK).exclude(outcome__in=("already", "volume applied"))
    return sorted({*(one.stick for one in shown(rows)), *(stick.name for stick in registered())} - {""})


def as_rows(entries: Iterable[Shown], language: str) -> Iterator[list[object]]:
    """For a spreadsheet: in plain words, and then as stored, from which each hash can be worked out again."""
    headings = Message("Number,Local time,Who,What,Stick,Details", "序号,本地时间,操作人,事项,U 盘,详情")
    yield [*headings.in_language(language).split(","), "time", "action", "outcome", "details", "previous", "hash"]
    for one in entries:
        entry = one.entry
        said = "; ".join(
            f"{label.in_language(language)}: {value.in_language(language)}" for label, value, _ in one.facts
        )
        yield [
            *(entry.number, f"{timezone.localtime(one.when):%Y-%m-%d %H:%M:%S}" if one.when else ""),
            *(entry.actor, one.deed.in_language(language), one.stick, said),
            *(entry.time, entry.action, entry.outcome, entry.details, entry.previous, entry.hash),
        ]


def _midnight(day: date) -> str:
    return datetime.combine(day, time(), timezone.get_current_timezone()).astimezone(UTC).isoformat()
