"""An issue as the words on its page, and how much of an A4 sheet they fill."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from math import ceil

from django.db.models import Max
from django.utils import timezone

from intranet_sync.library.models import Article, Retracted
from intranet_sync.library.transactions import in_batches
from intranet_sync.library.visibility import Viewer
from intranet_sync.people.digests.office import Heading, heading_of, office
from intranet_sync.people.models import Issue, IssueItem
from shared.text.normalising import has_han

# In points. Every line has an exact height, so the sum is the same whichever fonts a machine has.
PAPER = (595.3, 841.9)
MARGINS = (62.0, 50.0)
TEXT_SIZE, LINE = 12.0, 17.0
MASTHEAD_SIZE, MASTHEAD_LINE = 40.0, 54.0
SECTION_GAP, ITEM_GAP, RULE_GAP = 5.0, 2.0, 8.0

_MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
_NUMERALS = "一二三四五六七八九十"
_UNBREAKABLE = re.compile(r"[!-~]+ *|.[，。、；：！？）》”’]*", re.DOTALL)
_BETWEEN_SCRIPTS = 0.5
_NARROW, _WIDE = frozenset(" .,:;!'()[]-/fijlrtI"), frozenset("mwMW%@&")


@dataclass(frozen=True)
class Room:
    """What a sheet leaves for the sections."""

    width: float
    height: float


@dataclass(frozen=True)
class Entry:
    item: IssueItem
    lead: str
    """Its number and headline."""
    note: str
    """Who told it."""


@dataclass(frozen=True)
class Page:
    heading: Heading
    number: int
    day: date
    sections: list[tuple[str, list[Entry]]]
    is_whole: bool = True
    """False when something was left out, because the reader may not see it or it was retracted."""

    @property
    def numbering(self) -> str:
        return self.heading.say(f"No. {self.number} of {self.day.year}", f"{self.day.year}年第{self.number}期")

    @property
    def dated(self) -> str:
        day = self.day
        return self.heading.say(
            f"{day.day} {_MONTHS[day.month - 1]} {day.year}", f"{day.year}年{day.month}月{day.day}日"
        )

    @property
    def name(self) -> str:
        return f"{self.heading.masthead} {self.numbering}"

    @property
    def nothing(self) -> str:
        return self.heading.say("Nothing new has arrived since the last issue.", "上期以来没有新的情况。")

    @property
    def distribution(self) -> list[str]:
        lines = ((("To: ", "报："), self.heading.report_to), (("Copies: ", "送："), self.heading.copy_to))
        return [self.heading.say(*label) + names for label, names in lines]

    @property
    def entries(self) -> list[Entry]:
        return [entry for _, entries in self.sections for entry in entries]

    def usual_room(self) -> Room:
        width = PAPER[0] - 2 * MARGINS[0]
        head = MASTHEAD_LINE + 2 * LINE + 2 * RULE_GAP
        foot = sum(lines_of(line, width) for line in self.distribution) * LINE + 2 * RULE_GAP
        return Room(width, PAPER[1] - 2 * MARGINS[1] - head - foot)

    def spare_lines(self, room: Room | None = None) -> int:
        """Below zero when it runs over the sheet."""
        room = room or self.usual_room()
        lines = sum(lines_of(f"{one.lead}{one.item.gist}{one.note}", room.width, indent=2) for one in self.entries)
        used = lines * LINE + len(self.entries) * ITEM_GAP + len(self.sections) * (LINE + SECTION_GAP)
        return int((room.height - used) // LINE)


def lines_of(text: str, width: float, indent: float = 0, size: float = TEXT_SIZE) -> int:
    """Errs towards too many: a machine without Times New Roman may set Latin letters a third wider."""
    room, lines, used = width / size, 1, indent
    for piece in _UNBREAKABLE.findall(text):
        needed = sum(map(_ems, piece)) + _BETWEEN_SCRIPTS * (piece[-1].isascii() and piece[-1] != " ")
        if used + needed > room:
            lines, used = lines + ceil(needed / room), needed % room
        else:
            used += needed
    return lines


def _ems(character: str) -> float:
    if not character.isascii():
        return 1
    return 0.39 if character in _NARROW else 1 if character in _WIDE else 0.82 if character.isupper() else 0.65


def next_number(day: date) -> int:
    return (Issue.objects.filter(day__year=day.year).aggregate(last=Max("number"))["last"] or 0) + 1


def open_items(issue: Issue, viewer: Viewer | None = None) -> list[IssueItem]:
    """Those whose article the viewer may see now. With no viewer, that anyone may see."""
    items = list(issue.items.select_related("article"))
    visible = (viewer or Viewer.of(None)).articles().filter(id__in=[item.article_id for item in items])
    seen = set(visible.values_list("id", flat=True))
    return [item for item in items if item.article_id in seen]


def page_of(issue: Issue, viewer: Viewer | None = None) -> Page:
    """A draft has today's date and the next number."""
    items = [item for item in open_items(issue, viewer) if not item.dropped]
    has_all_sources = _recount(items, viewer or Viewer.of(None))
    if issue.day is None or issue.number is None:
        today = timezone.localdate()
        return make_page(heading_of(office()), next_number(today), today, issue.sections, items)
    is_whole = has_all_sources and len(items) == issue.items.filter(dropped=False).count()
    return make_page(Heading(**issue.heading), issue.number, issue.day, issue.sections, items, is_whole)


def _recount(items: list[IssueItem], viewer: Viewer) -> bool:
    """Take from each item's sources, unsaved, those that the viewer may not see now. False if there were any."""
    closed: set[str] = set()
    for batch in in_batches({name for item in items if item.sources > 1 for name in item.reports}):
        # One that has merely expired still counts.
        for rows in (Article.objects, Retracted.objects):
            closed.update(rows.filter(item__in=batch).values_list("item", flat=True))
        closed.difference_update(viewer.articles().filter(item__in=batch).values_list("item", flat=True))
    before = [item.sources for item in items]
    for item in items:
        if not closed.isdisjoint(item.reports):
            item.reports = {name: origin for name, origin in item.reports.items() if name not in closed}
            item.sources = len(set(item.reports.values()))
    return before == [item.sources for item in items]


def make_page(
    heading: Heading, number: int, day: date, names: Sequence[str], items: Iterable[IssueItem], is_whole: bool = True
) -> Page:
    sections: list[tuple[str, list[Entry]]] = []
    listed, count = list(items), 0
    for name in names:
        if inside := [item for item in listed if item.section == name]:
            entries = [_entry(heading, place, item) for place, item in enumerate(inside, count + 1)]
            sections.append((heading.say(name, f"{_NUMERALS[len(sections)]}、{name}"), entries))
            count += len(inside)
    return Page(heading, number, day, sections, is_whole)


def _entry(heading: Heading, place: int, item: IssueItem) -> Entry:
    stop = "。" if has_han(item.headline) else ". "
    headline = item.headline + (stop[1:] if item.headline.endswith(tuple("。！？.!?…")) else stop)
    if due := item.due:
        headline = (
            heading.say(f"[By {due.day} {_MONTHS[due.month - 1]}] ", f"【{due.month}月{due.day}日截止】") + headline
        )
    who = item.origin
    if item.sources > 1:
        who = heading.say(f"{who} and {item.sources - 1} more", f"{who}等{item.sources}家")
    if item.translated:
        who += heading.say("; machine translation", "，机器翻译")
    return Entry(item, f"{place}. {headline}", heading.say(f" ({who})", f"（{who}）"))
