"""One card a story: what listings and search results are made of."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from intranet_sync.library.models import Article, Finding, Picture, Source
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
    articles = viewer.articles().in_bulk(ids)
    stories = {article.story for article in articles.values()}
    sizes = Counter(viewer.articles().filter(story__in=stories).values_list("story", flat=True))
    covers = _covers(list(articles))
    sources: dict[int, dict[int, Source]] = {number: {} for number in articles}
    for finding in Finding.objects.filter(article__in=list(articles)).select_related("source"):
        if finding.source_id not in viewer.barred:
            sources[finding.article_id][finding.source_id] = finding.source
    return [
        Card(
            article=article,
            reprints=max(sizes[article.story] - 1, 0),
            picture=covers.get(number),
            sources=tuple(sorted(sources[number].values(), key=lambda source: source.name)),
            title=(Piece(article.title),),
            snippet=(Piece(article.summary),),
        )
        for number in ids
        if (article := articles.get(number))
    ]


def _covers(ids: list[int]) -> dict[int, Picture]:
    pictures = Picture.objects.filter(
        revision__article__in=ids,
        revision__shown=True,
        width__gte=_SMALLEST_COVER_PIXELS,
        height__gte=_SMALLEST_COVER_PIXELS,
    )
    firsts = dict(pictures.order_by("-number").values_list("revision__article", "id"))
    rows = Picture.objects.in_bulk(firsts.values())
    return {article: rows[picture] for article, picture in firsts.items() if picture in rows}
