"""One card a story: what listings and search results are made of."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet

from intranet_sync.library.models import Article, Finding, Picture, Source
from intranet_sync.library.statements import given, statement
from intranet_sync.library.visibility import Viewer
from shared.messages import Message

_SMALLEST_COVER_PIXELS = 100


@dataclass(frozen=True)
class Piece:
    """A stretch of plain text, which the page must escape. A marked one is what the reader searched for."""

    text: str
    marked: bool = False


@dataclass(frozen=True)
class FileHit:
    """With no number, the words are in the file's name; with no name either, in the body's pictures."""

    number: int = 0
    name: str = ""
    sheet: str = ""
    page: int = 0
    words: str = ""
    """A query that finds the same place in the preview."""
    machine_read: bool = False


@dataclass(frozen=True)
class Card:
    article: Article
    reprints: int
    picture: Picture | None
    sources: tuple[Source, ...]
    title: tuple[Piece, ...]
    snippet: tuple[Piece, ...]
    file: FileHit | None = None
    """The file that the snippet comes from, if any."""
    in_earlier: bool = False
    """The snippet comes from a revision that is no longer shown."""
    matched: tuple[str, ...] = ()
    """The query's terms that the article holds."""
    reasons: tuple[Message, ...] = ()
    """Whatever else made it count for a subscription."""


@dataclass(frozen=True)
class CardPage:
    cards: list[Card]
    number: int
    has_next: bool
    total: int
    """Stories in all pages. Counting stops early in a large library; `capped` then says that there are more."""
    capped: bool
    loosened: bool = False
    """Nothing held the query as it was typed, so these hold its words apart."""


def make_cards(viewer: Viewer, ids: Sequence[int]) -> list[Card]:
    """Cards for those of the articles that the viewer may see, in the order given."""
    if not ids:
        return []
    articles = {article.id: article for article in statement(_articles, viewer).objects(ids)}
    stories = {article.story for article in articles.values()}
    sizes = Counter(story for (story,) in statement(_copies, viewer).rows(stories))
    covers = _covers(list(articles))
    sources = _sources(viewer, list(articles))
    return [
        Card(
            article=article,
            reprints=max(sizes[article.story] - 1, 0),
            picture=covers.get(number),
            sources=tuple(sorted(sources[number], key=lambda source: source.name)),
            title=(Piece(article.title),),
            snippet=(Piece(article.summary),),
        )
        for number in ids
        if (article := articles.get(number))
    ]


def _articles(viewer: Viewer) -> QuerySet[Article]:
    return viewer.articles().filter(id__in=given())


def _copies(viewer: Viewer) -> QuerySet[Article, tuple[int]]:
    return viewer.articles().filter(story__in=given()).values_list("story")


def _sources(viewer: Viewer, ids: list[int]) -> dict[int, list[Source]]:
    findings = statement(_findings).rows(ids)
    seen = {source for _, source in findings} - viewer.barred
    sources, found = {source.id: source for source in statement(_by_id, Source).objects(seen)}, defaultdict(list)
    for article, source in findings:
        if source in sources:
            found[article].append(sources[source])
    return found


def _findings() -> QuerySet[Finding, tuple[int, int]]:
    return Finding.objects.filter(article__in=given()).values_list("article", "source").distinct()


def _covers(ids: list[int]) -> dict[int, Picture]:
    firsts = dict(statement(_large_pictures).rows(ids))
    rows = {picture.id: picture for picture in statement(_by_id, Picture).objects(firsts.values())} if firsts else {}
    return {article: rows[picture] for article, picture in firsts.items() if picture in rows}


def _large_pictures() -> QuerySet[Picture, tuple[int, int]]:
    pictures = Picture.objects.filter(
        revision__article__in=given(),
        revision__shown=True,
        width__gte=_SMALLEST_COVER_PIXELS,
        height__gte=_SMALLEST_COVER_PIXELS,
    )
    return pictures.order_by("-number").values_list("revision__article", "id")


def _by_id(table: Any) -> QuerySet[Any]:
    rows: QuerySet[Any] = table.objects.filter(id__in=given())
    return rows
