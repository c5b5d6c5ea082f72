"""What is worth an item in the next issue, section by section, best first."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from itertools import islice

from django.db.models import Q

from intranet_sync.library.amended import in_words
from intranet_sync.library.events.ranking import MOST_CONSIDERED, rank_arrivals
from intranet_sync.library.events.reading import Event, events_of, origin_of, text_of, vocabularies
from intranet_sync.library.index.profiles import terms_in
from intranet_sync.library.models import Article, Copy, Finding, Uncorrected
from intranet_sync.library.reading import amendments
from intranet_sync.library.reading.amendments import Told, visible_amendments
from intranet_sync.library.reading.deadlines import SOON_DAYS, due_soon
from intranet_sync.library.reading.filters import Filters
from intranet_sync.library.reading.search.query import Query
from intranet_sync.library.reading.search.results import matching_articles
from intranet_sync.library.visibility import Viewer
from intranet_sync.people.digests.office import Heading, Holds, Section
from intranet_sync.people.models import Issue, IssueItem
from shared.text.gists import deadline_gist, notice_gist, shortened

_GIST_ROOM = 170
_HEADLINE_ROOM = 160
_ISSUES_REMEMBERED = 30
_LAST_CALL = timedelta(days=2)


@dataclass(frozen=True)
class Candidate:
    event: Event
    due: date | None = None
    sentence: str = ""
    """The one that sets the deadline."""
    changes: tuple[Told, ...] = ()
    """The amendments that make an old story news, the earliest first."""


def candidates(viewer: Viewer, sections: Sequence[Section], after: int, today: date) -> dict[str, list[Candidate]]:
    """An event may suit several sections. None is offered that an issue has told, unless it has moved on."""
    arrivals, told = rank_arrivals(viewer, after), _told()
    changed = _changed(viewer, after, told)
    news = [one for one in changed if not one.changes[-1].article.is_notice]
    news += [Candidate(one.event) for one in arrivals.events if _is_news(one.event, told)]
    notices = [one for one in changed if one.changes[-1].article.is_notice]
    notices += [Candidate(one.event) for one in arrivals.notices if _is_news(one.event, told)]
    changes = {one.event.label: one.changes for one in changed}
    offered = {
        Holds.NOTICES: notices,
        Holds.DEADLINES: [replace(one, changes=changes.get(one.event.label, ())) for one in _deadlines(viewer, today)],
        Holds.CHINESE: [one for one in news if not one.event.is_foreign],
        Holds.FOREIGN: [one for one in news if one.event.is_foreign],
        Holds.NEWS: news,
    }
    return {one.name: _narrowed(viewer, one, offered[Holds(one.holds)], after) for one in sections}


def is_withdrawn(article: Article) -> bool:
    return Copy.objects.filter(article=article, withdrawn_at__isnull=False).exists()


def item_for(candidate: Candidate, heading: Heading, lead: Article | None = None) -> IssueItem:
    """Unsaved, and in no section yet."""
    event, chinese = candidate.event, heading.language == "zh"
    lead = lead or (candidate.changes[-1].article if candidate.changes else event.lead(chinese))
    translated = chinese and bool(lead.translated_title)
    headline = lead.translated_title if translated else lead.title
    if any(one.what.state != "split" for one in candidate.changes):
        headline = heading.say("[Changed] ", "【有变动】") + headline
        lines = in_words((one.what for one in candidate.changes), heading.language)
        gist = shortened(heading.say(" ", "").join(lines), _GIST_ROOM)
    elif translated and lead.translated_gist:
        gist = lead.translated_gist
    elif candidate.sentence:
        gist = deadline_gist(lead.title, text_of(lead), candidate.sentence, _GIST_ROOM)
    elif lead.is_notice:
        gist = notice_gist(lead.title, text_of(lead), _GIST_ROOM)
    else:
        gist = event.gist(lead, _GIST_ROOM)
    return IssueItem(
        article=lead,
        headline=shortened(headline, _HEADLINE_ROOM),
        gist=gist,
        origin=shortened(lead.issuers[0] if lead.is_notice and lead.issuers else origin_of(lead), 60),
        url=lead.url,
        sources=1 if lead.is_notice else event.sources,
        reports={} if lead.is_notice else {report.item: origin_of(report) for report in event.reports},
        due=candidate.due,
        translated=translated,
    )


def _told() -> dict[int, int]:
    """For each article that a recent issue carried or its editor dropped, how far that issue reached."""
    recent = list(
        Issue.objects.filter(is_draft=False).order_by("-id").values_list("id", flat=True)[:_ISSUES_REMEMBERED]
    )
    items = IssueItem.objects.filter(issue__in=recent).exclude(article=None).order_by("issue")
    return dict(items.values_list("article", "issue__through"))


def _changed(viewer: Viewer, after: int, told: dict[int, int]) -> list[Candidate]:
    """Notices that came before the last issue, and stories that an issue has told, if they were amended since."""
    since = visible_amendments(viewer).filter(arrival__gt=after).order_by("-arrival")
    carried = set(
        IssueItem.objects.filter(article__in=told, issue__is_draft=False, dropped=False).values_list(
            "article__story", flat=True
        )
    )
    lacking = Uncorrected.objects.filter(amendment__arrival__gt=after, article__story__in=carried)
    corrects = set(lacking.values_list("amendment__arrival", flat=True))
    stories: dict[int, list[Told]] = defaultdict(list)
    for one in reversed(amendments.told(since[:MOST_CONSIDERED])):
        is_old_notice = one.article.is_notice and one.article.arrival <= after
        # A report is touched up all day. The director hears of it again only if what it said no longer stands.
        is_corrected = one.what.gone or one.what.state == "withdrawn"
        if is_old_notice or (is_corrected and (one.article.story in carried or one.arrival in corrects)):
            stories[one.article.story].append(one)
    events = events_of(viewer, [many[-1].article.id for many in stories.values()])
    by_story = {story.story: event for event in events for story in event.stories}
    changed = [Candidate(by_story[story], changes=tuple(many)) for story, many in stories.items() if story in by_story]
    return sorted(changed, key=lambda one: not any(change.what.moved for change in one.changes))


def _is_news(event: Event, told: dict[int, int]) -> bool:
    reaches = [max(told[report.id], report.arrival) for report in event.reports if report.id in told]
    return not reaches or _has_moved_on(event, max(reaches))


def _has_moved_on(event: Event, through: int) -> bool:
    """Whether two sources' new headlines agree on something that no report had then: a toll, a verdict, an answer."""
    later = [story for story in event.fresh if story.arrival > through]
    earlier = [story for story in event.stories if story.arrival <= through]
    known = set().union(*vocabularies(earlier[-100:]), *(terms_in(story.title) for story in earlier))
    tellers = defaultdict(set)
    for story in later:
        for term in terms_in(story.title) - known:
            tellers[term].add(origin_of(story))
    if event.independent == 1:
        return len(tellers) >= 2
    return any(len(origins) >= 2 for origins in tellers.values())


def _deadlines(viewer: Viewer, today: date) -> Iterator[Candidate]:
    """A deadline is told when it comes into view, and once more in its last days."""
    due = [one for one in due_soon(viewer, today) if one.article.is_notice]
    events = events_of(viewer, {one.article_id for one in due})
    by_story = {story.story: event for event in events for story in event.stories}
    told = IssueItem.objects.filter(issue__is_draft=False, article__story__in=list(by_story))
    earlier = list(told.values_list("article__story", "issue__day", "due"))
    for one in due:
        days = [day for story, day, was in earlier if day and story == one.article.story and was in (None, one.date)]
        last_told, last_call = max(days, default=date.min), one.date - _LAST_CALL
        is_due = last_told < one.date - timedelta(SOON_DAYS) or last_told < last_call <= today
        if (event := by_story.get(one.article.story)) and is_due:
            yield Candidate(event, one.date, one.text)


def _narrowed(viewer: Viewer, section: Section, offered: list[Candidate], after: int) -> list[Candidate]:
    if not offered or not (section.terms or section.category):
        return offered
    if section.holds == Holds.DEADLINES:
        among = Q(id__in=[report.id for one in offered for report in one.event.reports])
    else:
        among = Q(arrival__gt=after) | Q(id__in=[change.article.id for one in offered for change in one.changes])
    if query := Query.parse(section.terms):
        filters = Filters(categories=(section.category,) if section.category else (), where=among)
        matching = set(islice(matching_articles(viewer, query, filters), MOST_CONSIDERED))
    else:
        findings = Finding.objects.filter(source__in=viewer.sources().filter(category=section.category))
        matching = set(findings.filter(article__in=Article.objects.filter(among)).values_list("article", flat=True))
    return [one for one in offered if any(report.id in matching for report in one.event.reports)]
