"""Stories on the same subject: the index proposes some, and TF-IDF similarity chooses among them."""

import math
from collections import Counter
from collections.abc import Iterator
from datetime import timedelta
from functools import lru_cache
from itertools import chain
from pathlib import Path

from django.db.models import QuerySet

from intranet_sync.library.index.conditions import singles, some
from intranet_sync.library.index.inverted import END, article_at, open_index, position_of
from intranet_sync.library.index.tokens import REPEATED, fold, stem, topic_tokens
from intranet_sync.library.models import Article, Revision
from intranet_sync.library.reading.cached_counts import until_changed
from intranet_sync.library.reading.cards import Card, make_cards
from intranet_sync.library.reading.search.query import Term
from intranet_sync.library.statements import given, statement
from intranet_sync.library.visibility import Viewer
from shared.disarm.markup import body_text
from shared.duplicates.fingerprints.weights import STOP_WORDS, Weights
from shared.home import Home
from shared.text.segmenting import words

_KEYWORDS = 10
_HITS_A_KEYWORD = 60
_CANDIDATES = 30
_LATER = timedelta(days=7)
_CHARACTERS_READ = 1500
_LEAST_SIMILARITY = 0.08


def related_stories(home: Home, viewer: Viewer, article: Article, limit: int = 5) -> list[Card]:
    """Most alike first. Never the article's own story."""
    return make_cards(viewer, _alike(home.path, viewer, article)[:limit])


@until_changed(512)
def _alike(home: Path, viewer: Viewer, article: Article) -> list[int]:
    own = _texts_of([article.id]).get(article.id, "")
    texts = _texts_of(_candidates(home, viewer, article, _words(own)))
    ours, *theirs = _unit_vectors([_stems(own), *map(_stems, texts.values())])
    similarities = (sum(ours[term] * other[term] for term in ours.keys() & other.keys()) for other in theirs)
    ranked = sorted(zip(similarities, texts, strict=True), reverse=True)
    return [number for similarity, number in ranked if similarity >= _LEAST_SIMILARITY]


def _unit_vectors(documents: list[dict[str, float]]) -> Iterator[dict[str, float]]:
    """By smoothed IDF. scikit-learn would cost each web process a second to load, and each page far more than this."""
    holders = Counter(chain.from_iterable(documents))
    rarity = [math.log((1 + len(documents)) / (1 + count)) + 1 for count in range(len(documents) + 1)]
    for document in documents:
        weights = [weight * rarity[holders[term]] for term, weight in document.items()]
        length = math.hypot(*weights)
        yield {term: weight / length for term, weight in zip(document, weights, strict=True)}


def _candidates(home: Path, viewer: Viewer, article: Article, own: list[str]) -> list[int]:
    """One article a story, of those that dwell on most of this one's keywords: from its time, and the newest."""
    index, votes = open_index(), Counter[int]()
    boundary = position_of(article.date + _LATER)
    for keyword in map(Term, _weights(home).keywords(Counter(own), _KEYWORDS)):
        about = some([keyword.in_title(), *singles(topic_tokens(keyword.folded, REPEATED))])
        for low, high in ((0, boundary), (boundary, END)):
            votes.update(map(article_at, index.positions(about, low, high, _HITS_A_KEYWORD)))
    firsts = dict(statement(_stories, viewer).rows(votes))
    firsts.pop(article.story, None)
    return sorted(firsts.values(), key=lambda number: (votes[number], number), reverse=True)[:_CANDIDATES]


def _stories(viewer: Viewer) -> QuerySet[Article, tuple[int, int]]:
    return viewer.articles().filter(id__in=given()).order_by("-id").values_list("story", "id")


def _shown() -> QuerySet[Revision, tuple[int, str, str]]:
    return Revision.objects.filter(article__in=given(), shown=True).values_list("article", "title", "html")


def _texts_of(articles: list[int]) -> dict[int, str]:
    rows = statement(_shown).rows(articles)
    return {number: f"{title}\n{title}\n{body_text(html)[:_CHARACTERS_READ]}" for number, title, html in rows}


def _words(text: str) -> list[str]:
    return [word for word in words(fold(text)) if len(word) > 1 and word not in STOP_WORDS]


@lru_cache(maxsize=1024)
def _stems(text: str) -> dict[str, float]:
    """With the logarithm of each one's count. The week's articles are candidates again and again."""
    return {term: 1 + math.log(count) for term, count in Counter(map(stem, _words(text))).items()}


@lru_cache(maxsize=1)
def _weights(home: Path) -> Weights:
    return Weights(b"", home / "index" / "related")
