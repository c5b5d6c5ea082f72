"""Derives an article, its index entry and its story from its copies. All of it runs inside `writing()`."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

from intranet_sync.library import notice_facts
from intranet_sync.library.clock import believed_fetch, date_of
from intranet_sync.library.contents import RevisionContent, load_contents
from intranet_sync.library.index.earlier import earlier_text, load_earlier
from intranet_sync.library.index.inverted import IndexEntry, open_index, position_of
from intranet_sync.library.index.profiles import Profile, looks_like_notice, profile_of
from intranet_sync.library.index.reports import store_reports
from intranet_sync.library.index.stories import assign_stories
from intranet_sync.library.index.tokens import document_tokens, notice_tokens
from intranet_sync.library.models import LABELS, Article, Copy, Finding, Kind, Quarantined, Revision
from intranet_sync.library.story_marks import hand_on_marks
from intranet_sync.library.unused_blobs import discard, discard_files
from shared.duplicates.finder import StoryFinder
from shared.duplicates.storage import Document
from shared.notices.facts import is_notice
from shared.notices.numbers import search_keys
from shared.text.gists import news_gist, notice_gist

_URL_AS_TITLE_CHARACTERS = 160
_TRANSLATED = ("translated_title", "translated_gist")
_DERIVED = ("title", "summary", "origin", "published", "date", "kinds", *_TRANSLATED, *notice_facts.COLUMNS)


@dataclass
class ShownArticle:
    """An article with the copy and revision that readers see."""

    article: Article
    copy: Copy
    content: RevisionContent
    sources: set[int]
    earlier: Sequence[RevisionContent] = ()

    def describe(self) -> None:
        """Set the article's derived fields, without saving them."""
        article, copy, text = self.article, self.copy, self.content.text
        article.title = self.content.revision.title or article.url[:_URL_AS_TITLE_CHARACTERS]
        article.translated_title, article.translated_gist = copy.translated_title, copy.translated_gist
        article.origin, article.published = copy.origin, copy.published
        article.date = date_of(copy, self.content.revision.fetched_at, article.arrived_at)
        self.derived.describe(article)
        kinds = {
            Kind.TEXT: not copy.snippet_only,
            Kind.PICTURES: any(picture.blob for picture in self.content.pictures),
            Kind.TABLES: "<table" in self.content.revision.html,
            Kind.ATTACHMENTS: self.content.attachments,
            Kind.NOTICE: is_notice(article.title, self.derived.facts),
            Kind.RECORD: copy.fields,
            Kind.SNIPPET: copy.snippet_only,
        }
        article.kinds = " ".join(kind for kind, holds in kinds.items() if holds)
        article.summary = (notice_gist if article.is_notice else news_gist)(article.title, text)

    @cached_property
    def profile(self) -> Profile | None:
        """None for a notice, and for what is titled like one."""
        title = self.content.revision.title
        if looks_like_notice(title) or is_notice(title, self.derived.facts):
            return None
        return profile_of(title, self.document.body, self.copy.translated_title, self.copy.translated_gist)

    def entry(self) -> IndexEntry:
        copy = self.copy
        labels = [*(getattr(copy, name) for name in LABELS), *(one for _, many in copy.fields for one in many)]
        labels += filter(None, [self.article.issuer, self.article.index_number])
        others = [*self.content.searched_texts(), "\n".join(labels)]
        others += filter(None, [earlier_text(self.content, self.earlier)])
        facets = [*self.article.kinds.split(), *map(str, self.sources)]
        tokens = document_tokens(self.content.revision.title, self.document.body, others, facets)
        if of_notice := notice_tokens(self.article.issuers, search_keys(self.article.document_number)):
            tokens += f" {of_notice}"
        return IndexEntry(position_of(self.article.date, self.article.id), tokens)

    @cached_property
    def derived(self) -> notice_facts.Derived:
        """Its facts. A notice that is only a scan or a file has them in the text of that."""
        revision = self.content.revision
        text = notice_facts.text_with_rows(revision.html) if "<table" in revision.html else self.content.text
        return notice_facts.derive(revision.title, text, self.copy, self.content.file_texts)

    @cached_property
    def document(self) -> Document:
        # With no time given, the finder goes by the text: a release from quarantine changes one and not the other.
        return Document(self.article.item, self.content.revision.title, self.content.text)


def load_shown(articles: Collection[int]) -> list[ShownArticle]:
    revisions = Revision.objects.filter(article__in=articles, shown=True).select_related("article", "copy")
    shown = {
        content.revision.article_id: ShownArticle(content.revision.article, content.revision.copy, content, set())
        for content in load_contents(revisions.order_by("article"))
    }
    for article, source in Finding.objects.filter(article__in=shown).values_list("article", "source"):
        shown[article].sources.add(source)
    for article, earlier in load_earlier(shown).items():
        shown[article].earlier = earlier
    return list(shown.values())


def index_articles(shown: Sequence[ShownArticle], finder: StoryFinder) -> None:
    """Index saved articles, and place each in its story."""
    if shown:
        notice_facts.store([(one.article, one.derived) for one in shown])
        open_index().put([one.entry() for one in shown])
        store_reports({one.article: one.profile for one in shown})
        assign_stories(finder.place([one.document for one in shown]))


def rederive(shown: Sequence[ShownArticle]) -> None:
    """Read saved articles' facts again from the texts that they now have, and index them. Their stories stay."""
    for one in shown:
        before = [getattr(one.article, name) for name in _DERIVED]
        one.describe()
        if before != [getattr(one.article, name) for name in _DERIVED]:
            one.article.save(update_fields=_DERIVED)
    notice_facts.store([(one.article, one.derived) for one in shown])
    open_index().put([one.entry() for one in shown])
    store_reports({one.article: one.profile for one in shown})


def refresh(articles: Collection[int], finder: StoryFinder) -> None:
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
    shown = load_shown(chosen)
    for one in shown:
        one.describe()
        one.article.save(update_fields=_DERIVED)
    index_articles(shown, finder)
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
