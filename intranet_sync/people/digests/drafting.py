"""Drafts the next issue from what has arrived since the last. What an editor has done stays."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from django.db import transaction
from django.utils import timezone

from intranet_sync.library.arrivals import last_arrival
from intranet_sync.library.events.placing import place_waiting
from intranet_sync.library.events.ranking import before_last_day
from intranet_sync.library.events.reading import events_of
from intranet_sync.library.models import Article
from intranet_sync.library.reading.amendments import Told, lacked_by
from intranet_sync.library.visibility import Viewer
from intranet_sync.people.digests.choosing import Candidate, candidates, is_withdrawn, item_for
from intranet_sync.people.digests.office import Holds, Section, heading_of, office, sections_of
from intranet_sync.people.digests.page import make_page, next_number, open_items
from intranet_sync.people.digests.template import room_of
from intranet_sync.people.digests.updating import amendments_to, update_items
from intranet_sync.people.models import Issue, IssueItem, Office
from shared.home import Home

_MOST_MISFITS = 12
_OTHERS_EACH = 5


def current_draft() -> Issue | None:
    return Issue.objects.filter(is_draft=True).first()


def is_stale(draft: Issue) -> bool:
    """After an import, a night, or a change to the office's wishes."""
    return draft.through != last_arrival() or draft.heading != _drafted_with(office())


def redraft(home: Home) -> Issue:
    place_waiting(home)
    while True:
        row, through, last = office(), last_arrival(), _last_published()
        sections, viewer = sections_of(row), Viewer.of(None)
        offered = candidates(viewer, sections, last.through if last else before_last_day(), timezone.localdate())
        with transaction.atomic():
            draft, _ = Issue.objects.select_for_update().get_or_create(is_draft=True)
            # An issue that was published meanwhile has told some of these.
            if _last_published() == last:
                kept = open_items(draft, viewer)
                update_items(kept, viewer, heading_of(row), last.through if last else 0, draft.through)
                draft.through, draft.heading = through, _drafted_with(row)
                draft.sections = [section.name for section in sections]
                draft.save()
                _fill(draft, row, viewer, offered)
                return draft


def left_out(draft: Issue) -> list[Article]:
    """The best of what had no room, for an editor to add."""
    row, viewer, last = office(), Viewer.of(None), _last_published()
    offered = candidates(viewer, sections_of(row), last.through if last else before_last_day(), timezone.localdate())
    held = set(draft.items.values_list("article", flat=True))
    events = {
        one.event.label: one.event
        for listed in offered.values()
        for one in islice((one for one in listed if held.isdisjoint(r.id for r in one.event.reports)), _OTHERS_EACH)
    }
    return [event.lead(heading_of(row).language == "zh") for event in events.values()]


def changed_under(items: Sequence[IssueItem]) -> dict[int, list[Told]]:
    """By the id of each item that an editor has reworded, the amendments to check those words against."""
    last = _last_published()
    return amendments_to([item for item in items if item.edited], Viewer.of(None), last.through if last else 0)


def _last_published() -> Issue | None:
    return Issue.objects.filter(is_draft=False).defer("document").order_by("-id").first()


def _drafted_with(row: Office) -> dict[str, object]:
    return {"day": str(timezone.localdate()), "heading": row.heading, "sections": row.sections}


def _fill(draft: Issue, row: Office, viewer: Viewer, offered: dict[str, list[Candidate]]) -> None:
    draft.items.filter(kept=False, edited=False, dropped=False).delete()
    draft.items.exclude(section__in=draft.sections).update(section=draft.sections[-1])
    heading, sections, room, today = heading_of(row), sections_of(row), room_of(row), timezone.localdate()
    held = open_items(draft, viewer)
    taken = {event.label for event in events_of(viewer, [item.article_id for item in held if item.article_id])}
    items = [item for item in held if not item.dropped]
    counts, misfits, number = Counter(item.section for item in items), 0, next_number(today)
    position = max((item.position for item in held), default=0)
    for section, candidate in _in_turn(sections, offered, taken, counts):
        item = item_for(candidate, heading)
        if item.article and (lacked := lacked_by(viewer, [item.article.id]).get(item.article.id)):
            # The corrected copy speaks for it. If the two were parted, that one has a turn of its own.
            if (corrected := lacked[0].article) not in candidate.event.reports:
                continue
            item = item_for(candidate, heading, corrected)
        item.issue, item.section, item.position = draft, section.name, position + 1
        taken.add(candidate.event.label)
        if item.article is None or (is_withdrawn(item.article) and not candidate.changes):
            continue
        page = make_page(heading, number, today, draft.sections, [*items, item])
        if heading.one_page and page.spare_lines(room) < 0:
            if (misfits := misfits + 1) == _MOST_MISFITS:
                break
            continue
        item.save()
        items.append(item)
        counts[section.name] += 1
        position += 1


def _in_turn(
    sections: Sequence[Section], offered: dict[str, list[Candidate]], taken: set[int], counts: Counter[str]
) -> Iterator[tuple[Section, Candidate]]:
    """Each section's best, then each one's next. Deadlines and the narrower sections choose first."""

    def turns(section: Section) -> Iterator[tuple[Section, Candidate]]:
        for candidate in offered[section.name]:
            if counts[section.name] >= section.most:
                return
            if candidate.event.label not in taken and not is_claimed(section, candidate):
                yield section, candidate

    def is_claimed(section: Section, candidate: Candidate) -> bool:
        return not _is_narrow(section) and candidate.event.label in claimed

    claimed = {
        one.event.label for section in sections if _is_narrow(section) for one in offered[section.name][: section.most]
    }
    waiting = [turns(section) for section in sorted(sections, key=lambda section: not _is_narrow(section))]
    while waiting:
        for section_turns in list(waiting):
            if turn := next(section_turns, None):
                yield turn
            else:
                waiting.remove(section_turns)


def _is_narrow(section: Section) -> bool:
    return bool(section.terms or section.category) or section.holds == Holds.DEADLINES
