"""Stories on the same subject: the index proposes some, and TF-IDF similarity chooses among them."""

from collections import Counter
from datetime import timedelta
from functools import lru_cache
from pathlib import Path

from intranet_sync.library.index.conditions import singles, some
from intranet_sync.library.index.inverted import END, article_at, open_index, position_of
from intranet_sync.library.index.tokens import REPEATED, fold, stem, topic_tokens
from intranet_sync.library.models import Article, Revision
from intranet_sync.library.reading.cards import Card, make_cards
from intranet_sync.library.reading.search.query import Term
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
    own = _words_of([article.id]).get(article.id, [])
    candidates = _words_of(_candidates(home, viewer, article, own))
    if not candidates:
        return []
    # scikit-learn takes a second to load, which importing and searching need not pay.
    from sklearn.feature_extraction.text import TfidfVectorizer

    vectorizer = TfidfVectorizer(analyzer=lambda found: map(stem, found), sublinear_tf=True)
    vectors = vectorizer.fit_transform([own, *candidates.values()])
    similarities = (vectors[1:] @ vectors[0].T).toarray().ravel()
    ranked = sorted(zip(similarities, candidates, strict=True), reverse=True)
    return make_cards(viewer, [number for similarity, number in ranked[:limit] if similarity >= _LEAST_SIMILARITY])


def _candidates(home: Home, viewer: Viewer, article: Article, own: list[str]) -> list[int]:
    """One article a story, of those that dwell on most of this one's keywords: from its time, and the newest."""
    index, votes = open_index(), Counter[int]()
    boundary = position_of(article.date + _LATER)
    for keyword in map(Term, _weights(home.path).keywords(Counter(own), _KEYWORDS)):
        about = some([keyword.in_title(), *singles(topic_tokens(keyword.folded, REPEATED))])
        for low, high in ((0, boundary), (boundary, END)):
            votes.update(map(article_at, index.positions(about, low, high, _HITS_A_KEYWORD)))
    others = viewer.articles().filter(id__in=list(votes)).exclude(story=article.story)
    firsts = dict(others.order_by("-id").values_list("story", "id"))
    return sorted(firsts.values(), key=lambda number: (votes[number], number), reverse=True)[:_CANDIDATES]


def _words_of(articles: list[int]) -> dict[int, list[str]]:
    rows = Revision.objects.filter(article__in=articles, shown=True).values_list("article", "title", "html")
    texts = {number: f"{title}\n{title}\n{body_text(html)[:_CHARACTERS_READ]}" for number, title, html in rows}
    return {
        number: [word for word in words(fold(text)) if len(word) > 1 and word not in STOP_WORDS]
        for number, text in texts.items()
    }


@lru_cache(maxsize=1)
def _weights(home: Path) -> Weights:
    return Weights(b"", home / "index" / "related")
