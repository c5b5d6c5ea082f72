"""Writes a volume's new articles ahead, in short transactions, where no reader sees them. See `models.staging`.

Whoever calls anything here holds the import lock. What a failed or killed import has staged stays unseen until the next
holder drops it.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from django.utils import timezone

from bundle_format.engine.station import Origin
from bundle_format.payloads import article as crossing
from bundle_format.payloads.health import SourceHealth
from intranet_sync.library.arrivals import note_arrivals, number_arrivals
from intranet_sync.library.bulk_insert import insert_rows
from intranet_sync.library.clock import date_of
from intranet_sync.library.contents import RevisionContent
from intranet_sync.library.index import indexing
from intranet_sync.library.index.analysts import Analysts
from intranet_sync.library.index.indexing import ShownArticle
from intranet_sync.library.index.stories import assign_stories, leave_circles, story_label
from intranet_sync.library.index.version import index_trouble, note_current_index
from intranet_sync.library.intake.amending import note_late_reprints
from intranet_sync.library.intake.copies import copy_of, insert_copies
from intranet_sync.library.intake.disarming import MAX_URL, Disarmed
from intranet_sync.library.intake.history import History
from intranet_sync.library.intake.sources import meet_sources
from intranet_sync.library.limits import close_unnamed
from intranet_sync.library.models import Article, Fingerprint, Resemblance, Ruling
from intranet_sync.library.models.staging import STAGED_ARTICLES
from intranet_sync.library.transactions import drop_mark, in_steps, mark, set_mark, storable, writing
from shared.duplicates.finder import Plan, StoryFinder

_USUAL_TOKEN_CHARACTERS = 5000


@dataclass(frozen=True)
class Staged:
    sent: Mapping[str, crossing.Article]
    arrivals: range = range(0)
    withheld: dict[str, list[RevisionContent]] = field(default_factory=dict)
    """The contents of those with a part to quarantine, which is done when they are shown."""


def stage(
    sent: Mapping[str, crossing.Article],
    healths: Iterable[SourceHealth],
    disarmed: Disarmed,
    origin: Origin,
    finder: StoryFinder,
    analysts: Analysts,
) -> Staged:
    """`sent` has records of articles that the library lacks, by item."""
    if not sent:
        return Staged(sent)
    sources = meet_sources(origin.sender, [one for payload in sent.values() for one in payload.findings], healths)
    rows = {item: _unsaved(item, payload, disarmed, origin, sources) for item, payload in sent.items()}
    staged = Staged(sent, number_arrivals([one.article for one in rows.values()]))
    analyses = analysts.analyse((rows[item].material for item in sent), len(sent), finder.fingerprinter())

    def analysed() -> Iterable[ShownArticle]:
        for item, analysis in zip(sent, analyses, strict=True):
            # Let go of each, so that memory does not hold a whole volume's tokens.
            one = rows.pop(item)
            one.analysis = analysis
            yield one

    for step in in_steps(analysed(), lambda one: max(1, len(one.analysis.tokens) / _USUAL_TOKEN_CHARACTERS)):
        plan = finder.plan([one.document() for one in step])
        for one in step:
            one.article.story = story_label(plan.story_of(one.article.item))
            one.describe()
            contents = [one.content, *one.earlier]
            if any(part.withheld and part.original for content in contents for part in content.parts()):
                staged.withheld[one.article.item] = contents
        with writing(unseen=True):
            _write(list(map(_with_latest_texts, step)), sent, sources, plan, finder)
    return staged


def show(staged: Staged) -> None:
    """Inside the volume's `writing()`."""
    if staged.sent:
        note_arrivals(Article.objects.filter(id__gte=int(mark(STAGED_ARTICLES))), staged.arrivals)
        drop_mark(STAGED_ARTICLES)


def keep_first(changed: Sequence[str], staged: Staged, finder: StoryFinder) -> None:
    """A revised article stays ahead of its new reprints, although they were placed before its revision was."""
    stories = Fingerprint.objects.filter(item__in=changed).values_list("story", flat=True)
    if firsts := [first for first in set(stories) if first in staged.sent]:
        members = Fingerprint.objects.filter(story__in=firsts, reason__isnull=False).values_list("item", flat=True)
        assign_stories(
            finder.put_last([*firsts, *(item for item in members.order_by("number") if item in staged.sent)])
        )


def near_copies(changed: Sequence[int], staged: Staged) -> list[int]:
    """The new articles in these articles' stories, or nearly the same as one of those."""
    stories = Article.objects.filter(id__in=changed).values("story")
    members = Article.objects.filter(story__in=stories)
    near = Resemblance.objects.filter(other__in=members).values_list("article", "article__item")
    return [number for number, item in {*members.values_list("id", "item"), *near} if item in staged.sent]


def drop_staged(finder: StoryFinder) -> None:
    if first := mark(STAGED_ARTICLES):
        # The last first, so that no reprint has to be placed again.
        numbers = Article._base_manager.filter(id__gte=int(first)).order_by("-id").values_list("id", flat=True)
        finder.wake()
        for step in in_steps(list(numbers)):
            with writing(unseen=True):
                # The circles that they joined may be gone when they come again.
                leave_circles(list(Article.objects.filter(id__in=step).values_list("item", flat=True)))
                indexing.remove(step, finder)
        drop_mark(STAGED_ARTICLES)


def _unsaved(
    item: str, payload: crossing.Article, disarmed: Disarmed, origin: Origin, sources: Mapping[str, int]
) -> ShownArticle:
    copy, (content, *earlier), now = copy_of(payload, origin), disarmed.contents(payload), timezone.now()
    content.revision.shown = True
    date = date_of(copy, content.revision.fetched_at, now)
    article = Article(item=item, url=storable(payload.url, MAX_URL), arrived_at=now, date=date)
    return ShownArticle(article, copy, content, {sources[one.source_id] for one in payload.findings}, earlier)


def _with_latest_texts(one: ShownArticle) -> ShownArticle:
    """The backlog may have read one of its scans since it was analysed, and found no article to tell."""
    if not any(content.files() for content in (one.content, *one.earlier)):
        return one
    content, *earlier = (
        RevisionContent(old.revision, old.pictures, old.attachments) for old in (one.content, *one.earlier)
    )
    latest = ShownArticle(one.article, one.copy, content, one.sources, earlier)
    if latest.material == one.material:
        return one
    latest.describe()
    return latest


def _write(
    step: Sequence[ShownArticle],
    sent: Mapping[str, crossing.Article],
    sources: Mapping[str, int],
    plan: Plan,
    finder: StoryFinder,
) -> None:
    # A new database is marked with the first release's version, but an empty index has nothing to renew.
    if index_trouble() and not Article.objects.exists():
        note_current_index()
    items = [one.article.item for one in step]
    hidden = set(Ruling.objects.filter(item__in=items, hidden=True).values_list("item", flat=True))
    for one in step:
        one.article.hidden = one.article.item in hidden
    insert_rows(one.article for one in step)
    if not mark(STAGED_ARTICLES):
        set_mark(STAGED_ARTICLES, str(min(one.article.id for one in step)))
    accounts = [
        (one.article.id, History(one.copy, [one.content, *one.earlier]), sent[one.article.item]) for one in step
    ]
    insert_copies(accounts, sources)
    if unnamed := [item for item in items if not sent[item].findings]:
        close_unnamed(Article.objects.filter(item__in=unnamed), step[0].copy.sender)
    indexing.index_articles(step)
    assign_stories(finder.carry_out(plan))
    note_late_reprints([one.article.id for one in step])
