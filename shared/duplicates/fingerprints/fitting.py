"""Fits an IDF table on a site's own articles."""

from collections.abc import Iterable

from shared.duplicates.fingerprints.weights import UNKNOWN, pack_table

MIN_DOCUMENTS = 200
MAX_DOCUMENTS = 30_000
"""A sample of this size bounds the memory, and settles the weight of every word that is common enough to matter."""

_MAX_WORDS = 200_000


def fit_table(documents: Iterable[list[str]]) -> bytes:
    """A packed table from each document's words. The documents are read once, one at a time."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    # UNKNOWN is put in the first document alone, so it weighs as much as the rarest word.
    marked = ({*words, UNKNOWN} if not number else set(words) for number, words in enumerate(documents))
    vectorizer = TfidfVectorizer(analyzer=list).fit(marked)
    weights = dict(zip(vectorizer.get_feature_names_out().tolist(), vectorizer.idf_.tolist(), strict=True))
    rarest = weights[UNKNOWN]
    common = sorted((weight, word) for word, weight in weights.items() if weight < rarest)[:_MAX_WORDS]
    return pack_table({UNKNOWN: rarest} | {word: weight for weight, word in common})
