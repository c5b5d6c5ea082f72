"""An event as one reader may see it. Its reports, counts, gist and address all come from what that reader may see."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from django.db.models import QuerySet

from intranet_sync.library.index.profiles import Profile, terms_in
from intranet_sync.library.models import Article, Report, Revision
from intranet_sync.library.statements import given, statement
from intranet_sync.library.visibility import Viewer
from shared.disarm.markup import body_text
from shared.text.gists import ROOM, news_gist
from shared.text.normalising import is_chinese
from shared.urls import host_of

_STORIES_CONSULTED = 40


def origin_of(article: Article) -> str:
    return article.origin or host_of(article.url).removeprefix("www.")


@dataclass
class Event:
    label: int
    reports: list[Article]
    """Reprints too, the earliest first. A story that nobody else told is an event of its own."""
    since: int = 0
    """The arrival after which a report is new."""
    known: frozenset[int] = frozenset()
    """Later stories that one reader has had."""
    _leads: dict[bool, Article] = field(default_factory=dict)
    _gists: dict[tuple[int, int], str] = field(default_factory=dict)

    @cached_property
    def stories(self) -> list[Article]:
        """The earliest report of each."""
        firsts: dict[int, Article] = {}
        for report in self.reports:
            firsts.setdefault(report.story, report)
        return list(firsts.values())

    @cached_property
    def fresh(self) -> list[Article]:
        """The stories that are new. A new reprint of an old story is not."""
        old = {report.story for report in self.reports if report.arrival <= self.since} | self.known
        return [story for story in self.stories if story.story not in old]

    @cached_property
    def sources(self) -> int:
        return len(set(map(origin_of, self.reports)))

    @cached_property
    def independent(self) -> int:
        """The sources that told it in their own words."""
        return len(set(map(origin_of, self.stories)))

    @property
    def makeup(self) -> str:
        """Changes when a story comes or goes."""
        return " ".join(map(str, sorted(story.story for story in self.stories)))

    @property
    def link(self) -> str:
        """Any report's item leads to its event, so an address outlives regrouping."""
        return f"/events/{self.reports[0].item}/" if len(self.stories) > 1 else self.reports[0].link

    @property
    def is_foreign(self) -> bool:
        return not any(is_chinese(story.title) for story in self.stories)

    def lead(self, chinese: bool) -> Article:
        """The most typical of the new stories, in the language asked for if there is one."""

        def merit(story: Article) -> tuple[bool, bool, bool, float]:
            in_language = is_chinese(story.title) == chinese
            shouts = any(mark in story.title for mark in "!！?？…|")
            typical = self.agreement(story.title) * (0.6 if shouts else 1)
            return in_language, chinese and bool(story.translated_title), "text" in story.kinds, typical

        if chinese not in self._leads:
            choice = (self.fresh or self.stories)[-_STORIES_CONSULTED:]
            self._leads[chinese] = max(choice, key=merit) if len(choice) > 1 else choice[0]
        return self._leads[chinese]

    def gist(self, lead: Article, room: int = ROOM) -> str:
        """The lead's sentences that the other reports bear out best."""
        if (lead.id, room) not in self._gists:
            agreed = self.agreement if len(self.stories) > 1 else None
            self._gists[lead.id, room] = news_gist(lead.title, text_of(lead), agreed, room)
        return self._gists[lead.id, room]

    def agreement(self, text: str) -> float:
        """The share of the stories that use a word of this text, on average. A text of few words says little."""
        terms, (uses, stories) = terms_in(text), self._uses
        return sum(max(uses[term] - 1, 0) for term in terms) / (len(terms) + 3) / max(stories - 1, 1)

    @cached_property
    def _uses(self) -> tuple[Counter[int], int]:
        found = vocabularies(self.stories[-_STORIES_CONSULTED:])
        return Counter(term for terms in found for term in terms), len(found)


def vocabularies(articles: Sequence[Article]) -> list[set[int]]:
    profiles = Report.objects.filter(article__in=articles).values_list("profile", flat=True)
    return [Profile.unpack(bytes(profile)).vocabulary() for profile in profiles]


def text_of(article: Article) -> str:
    return body_text(Revision.objects.filter(article=article, shown=True).values_list("html", flat=True).first() or "")


def event_of(viewer: Viewer, article: Article) -> Event | None:
    """None for an article that the viewer may not see."""
    return next(iter(events_of(viewer, [article.id])), None)


def _labels(viewer: Viewer, column: str) -> QuerySet[Article, tuple[int, int | None]]:
    return viewer.articles().filter(**{f"{column}__in": given()}).values_list("id", "report__event")


def _articles(viewer: Viewer) -> QuerySet[Article]:
    return viewer.articles().filter(id__in=given())


def events_of(viewer: Viewer, articles: Iterable[int], since: int = 0) -> list[Event]:
    """The events that these articles are in, each whole. A story is in the event of its first arrival."""
    found: dict[int, Article] = {}
    labels: dict[int, int | None] = {}

    def take(column: str, values: Iterable[int]) -> None:
        rows = statement(_labels, viewer, column).rows(list(values))
        if missing := {number: label for number, label in rows if number not in found}:
            labels.update(missing)
            found.update((row.id, row) for row in statement(_articles, viewer).objects(missing))

    take("id", articles)
    asked = {article.story for article in found.values()}
    take("story", asked)
    take("report__event", set(filter(None, labels.values())))
    take("story", {article.story for article in found.values()} - asked)
    of_story: dict[int, int] = {}
    for number in sorted(found):
        of_story.setdefault(found[number].story, labels[number] or -found[number].story)
    wanted, members = {of_story[story] for story in asked}, defaultdict(list)
    for article in sorted(found.values(), key=lambda one: (one.date, one.arrival)):
        members[of_story[article.story]].append(article)
    return [Event(label, reports, since) for label, reports in members.items() if label in wanted]
