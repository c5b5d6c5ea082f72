"""Derives an article, its index entry and its story from its copies. What writes here runs inside `writing()`."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from intranet_sync.library import notice_facts
from intranet_sync.library.clock import believed_fetch, date_of
from intranet_sync.library.contents import RevisionContent, load_contents
from intranet_sync.library.index.analysis import Analysis, Material, analyse
from intranet_sync.library.index.earlier import earlier_text, load_earlier
from intranet_sync.library.index.inverted import IndexEntry, open_index, position_of
from intranet_sync.library.index.reports import store_reports
from intranet_sync.library.index.stories import assign_stories
from intranet_sync.library.index.tokens import FACET
from intranet_sync.library.models import LABELS, Article, Copy, Finding, Kind, Quarantined, Revision
from intranet_sync.library.story_marks import hand_on_marks
from intranet_sync.library.transactions import in_steps, writing
from intranet_sync.library.unused_blobs import discard, discard_files
from shared.duplicates.finder import StoryFinder
from shared.duplicates.storage import Document

_URL_AS_TITLE_CHARACTERS = 160
_TRANSLATED = ("translated_title", "translated_gist")
_DERIVED = ("title", "summary", "origin", "published", "date", "kinds", *_TRANSLATED, *notice_facts.COLUMNS)

Ahead = Mapping[Material, Analysis]
"""Analyses made before the write lock was taken. Whatever has changed since is analysed again."""


@dataclass
class ShownArticle:
    """An article with the copy and revision that readers see."""

    article: Article
    copy: Copy
    content: RevisionContent
    sources: set[int]
    earlier: Sequence[RevisionContent] = ()

    @cached_property
    def material(self) -> Material:
        copy, content = self.copy, self.content
        return Material(
            content.revision.title,
            content.revision.title or self.article.url[:_URL_AS_TITLE_CHARACTERS],
            content.revision.html,
            notice_facts.stated_in(copy),
            (*(getattr(copy, name) for name in LABELS), *(one for _, many in copy.fields for one in many)),
            copy.translated_title,
            copy.translated_gist,
            tuple(content.file_texts),
            tuple(content.searched_texts()),
            earlier_text(content, self.earlier),
        )

    @cached_property
    def analysis(self) -> Analysis:
        return analyse(self.material)

    def describe(self) -> None:
        """Set the article's derived fields, without saving them. A notice's copy loses its junk Data fields."""
        article, copy, analysis = self.article, self.copy, self.analysis
        article.title, article.summary = self.material.shown_title, analysis.summary
        article.translated_title, article.translated_gist = copy.translated_title, copy.translated_gist
        article.origin, article.published = copy.origin, copy.published
        article.date = date_of(copy, self.content.revision.fetched_at, article.arrived_at)
        notice_facts.describe(article, analysis.derived.facts)
        if copy.fields and analysis.is_notice:
            notice_facts.drop_junk_fields(copy, analysis.text)
        kinds = {
            Kind.TEXT: not copy.snippet_only,
            Kind.PICTURES: any(picture.blob for picture in self.content.pictures),
            Kind.TABLES: "<table" in self.content.revision.html,
            Kind.ATTACHMENTS: self.content.attachments,
            Kind.NOTICE: analysis.is_notice,
            Kind.RECORD: copy.fields,
            Kind.SNIPPET: copy.snippet_only,
        }
        article.kinds = " ".join(kind for kind, holds in kinds.items() if holds)

    def entry(self) -> IndexEntry:
        facets = (f"{FACET}{facet}" for facet in (*self.article.kinds.split(), *sorted(self.sources)))
        return IndexEntry(position_of(self.article.date, self.article.id), " ".join([self.analysis.tokens, *facets]))

    def document(self) -> Document:
        # With no time given, the finder goes by the text: a release from quarantine changes one and not the other.
        analysis = self.analysis
        return Document(self.article.item, self.material.title, analysis.text, None, analysis.body, analysis.sketch)


def load_shown(articles: Collection[int], ahead: Ahead | None = None) -> list[ShownArticle]:
    revisions = Revision.objects.filter(article__in=articles, shown=True).select_related("article", "copy")
    shown = {
        content.revision.article_id: ShownArticle(content.revision.article, content.revision.copy, content, set())
        for content in load_contents(revisions.order_by("article"))
    }
    for article, source in Finding.objects.filter(article__in=shown).values_list("article", "source"):
        shown[article].sources.add(source)
    for article, earlier in load_earlier(shown).items():
        shown[article].earlier = earlier
    for one in shown.values():
        if ahead and (analysis := ahead.get(one.material)):
            one.analysis = analysis
    return list(shown.values())


def index_articles(shown: Sequence[ShownArticle]) -> None:
    """Of saved and described articles: their facts, index entries and profiles."""
    notice_facts.store([(one.article, one.analysis.derived) for one in shown])
    open_index().put([one.entry() for one in shown])
    store_reports({one.article: one.analysis.profile for one in shown})


def rederive(shown: Sequence[ShownArticle]) -> None:
    """Read saved articles' facts again from the texts that they now have, and index them. Their stories stay."""
    for one in shown:
        before = [getattr(one.article, name) for name in _DERIVED]
        one.describe()
        if before != [getattr(one.article, name) for name in _DERIVED]:
            one.article.save(update_fields=_DERIVED)
    index_articles(shown)


def analyse_ahead(articles: Collection[int]) -> Ahead:
    """Outside `writing()`, for `load_shown` inside it."""
    return {one.material: one.analysis for one in load_shown(articles)}


def rederive_in_steps(articles: Iterable[int]) -> None:
    """Outside `writing()`, for any number. It thinks between its writes."""
    for step in in_steps(articles):
        ahead = analyse_ahead(step)
        with writing():
            rederive(load_shown(step, ahead))


def refresh(articles: Collection[int], finder: StoryFinder, ahead: Ahead | None = None) -> None:
    """After the copies of at most a few hundred articles changed. One with no copy left is removed."""
    if not articles:
        return
    revisions = Revision.objects.filter(article__in=articles)
    # Sorted here, since the two databases order text differently. The sender only breaks a tie.
    rows = revisions.filter(age=0).values_list("fetched_at", "copy__imported_at", "copy__sender", "article", "id")
    current = sorted((believed_fetch(*row[:2]), *row[2:]) for row in rows)
    chosen = {article: revision for _, _, article, revision in current}
    revisions.filter(shown=True).exclude(id__in=chosen.values()).update(shown=False)
    revisions.filter(id__in=chosen.values(), shown=False).update(shown=True)
    shown = load_shown(chosen, ahead)
    rederive(shown)
    assign_stories(finder.place([one.document() for one in shown]))
    _forget_quarantined([one.article.item for one in shown])
    remove([article for article in articles if article not in chosen], finder)


def remove(articles: Collection[int], finder: StoryFinder) -> None:
    """Take at most a few hundred articles out of the library, with all that hangs on them."""
    if not articles:
        return
    rows = Article.objects.filter(id__in=articles)
    items = list(rows.values_list("item", flat=True))
    discard_files(Revision.objects.filter(article__in=articles))
    open_index().remove(articles)
    hand_on_marks(articles)
    rows.delete()
    assign_stories(finder.remove(items))
    _forget_quarantined(items)


def _forget_quarantined(items: list[str]) -> None:
    """What no revision has any more cannot be released. A deletion is remembered, in case the bytes come again."""
    kept = Quarantined.objects.filter(item__in=items).exclude(state=Quarantined.State.DELETED)
    for row in list(kept):
        contents = load_contents(Revision.objects.filter(article__item=row.item))
        if not any(part.original == row.blob for content in contents for part in content.parts()):
            discard([row.blob])
            row.delete()
