"""Turns text into the tokens that the index holds and that queries ask for.

Chinese is indexed as overlapping pairs of characters, so that any stretch of it can be found however a segmenter
would cut it; other scripts as stemmed words. Tokens with a mark in front carry what ranking and filters need, so
that both are answered by the index alone. A change to any of this needs a new VERSION.
"""

import re
import threading
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain

import Stemmer

from shared.duplicates.fingerprints.body import COUNTED_CHARACTERS, Body
from shared.notices.mentions import mentioned_keys
from shared.text.loops import UNIT, paired_stream, tally_parts
from shared.text.normalising import has_han, normalise
from shared.text.segmenting import word_counts, words

VERSION = 3

# Neither letters nor ASCII: no text yields one, and FTS5's ascii tokenizer keeps them.
BREAK = "¦"
IN_TITLE = "§"
CHARACTER = "·"
TRUE_WORD = "°"
REPEATED = "¶"
FREQUENT = "×"
FACET = "¤"
IN_ISSUER = "¬"
IN_NUMBER = "¢"
MENTIONED = "£"

_REPEATED_TIMES, _FREQUENT_TIMES = 3, 8
_LONGEST_ACCIDENT = 3  # Longer Chinese words hardly ever arise by chance across the ends of others.
_LONGEST_WORD = 64

_ACCENTED = re.compile("[\u00c0-\u024f\u0300-\u036f\u1e00-\u1eff]")
_PLAIN_LETTERS = {"ß": "ss", "æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ð": "d", "\u0131": "i"}
_stemmer = Stemmer.Stemmer("english", 0)
_stemming = threading.Lock()


def fold(text: str) -> str:
    """One spelling for text that differs in width, script, case or accents."""
    return _unaccented(normalise(text))


def _unaccented(text: str) -> str:
    return text if text.isascii() else _ACCENTED.sub(_plain_letter, text)


def _plain_letter(found: re.Match[str]) -> str:
    letter = unicodedata.normalize("NFD", found[0])[0]
    return "" if unicodedata.category(letter) == "Mn" else _PLAIN_LETTERS.get(letter, letter)


def units(folded: str) -> list[tuple[str, str]]:
    """Pairs of (run of unspaced characters, word), one of them empty. A run may hold spaces, which mean nothing."""
    return UNIT.findall(folded)


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    with _stemming:
        return str(_stemmer.stemWord(word[:_LONGEST_WORD]))


def _text_tokens(folded: str) -> tuple[str, str]:
    """The stream, and the unspaced characters.

    A run's first and last characters also stand alone, so that a phrase can cross from a word into it: A股.
    """
    return paired_stream(folded, stem)


def phrase_tokens(folded: str) -> tuple[str, ...]:
    """The consecutive tokens that any text holding this phrase has. Empty if there is nothing to search for."""
    found = units(folded)
    tokens = _text_tokens(folded)[0].split()
    if len(tokens) == 1 and found[0][0]:
        return (CHARACTER + tokens[0],)
    # In the text, the phrase's outer runs may go on.
    if tokens and len(found[0][0]) > 1:
        del tokens[0]
    if tokens and len(found[-1][0]) > 1:
        del tokens[-1]
    return tuple(tokens)


def true_word_tokens(folded: str) -> list[str]:
    """What a text has if it uses this phrase's very words: 和服 not just in 和服务, animal not just animation."""
    return [TRUE_WORD + word for word in words(folded) if word in _true_words(word)]


def topic_tokens(folded: str, mark: str) -> list[str]:
    """What a text has if it uses this phrase's words often. `mark` is REPEATED or FREQUENT."""
    return [mark + _topics(word)[0] for word in words(folded)]


@lru_cache(maxsize=1 << 17)
def _topics(word: str) -> tuple[str, ...]:
    """What a use of `word` counts towards, its own topic first: 中国人民银行 counts for 银行 too."""
    if not has_han(word):
        return (stem(word),)
    if len(word) <= 2:
        return (word,)
    import rjieba

    return (word[:_LONGEST_WORD], *(part for part in rjieba.cut_for_search(word) if part != word))


def _true_words(word: str) -> tuple[str, ...]:
    """The words that a use of `word` proves, of those that the other tokens leave in doubt."""
    if has_han(word):
        return tuple(part for part in _topics(word) if len(part) <= _LONGEST_ACCIDENT)
    return (word,) if stem(word) != word and len(word) <= _LONGEST_WORD else ()


def _marked(mark: str, tokens: Iterable[str]) -> str:
    joined = f" {mark}".join(tokens)
    return joined and mark + joined


@lru_cache(maxsize=1 << 17)
def _parts(word: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    return _topics(word), _true_words(word)


def _counts(body: Body, folded_body: str, others: str) -> dict[str, int]:
    """The story finder's count of the body will do, unless the body is too long for it or has accents to fold."""
    if len(folded_body) > COUNTED_CHARACTERS or folded_body != body.simplified.lower():
        return word_counts(f"{folded_body}\n{others}")
    counts = body.counts.copy()
    for word, times in word_counts(others).items():
        counts[word] = counts.get(word, 0) + times
    return counts


def notice_tokens(issuers: Iterable[str], number_keys: Iterable[str]) -> str:
    """What `issuer:` and `number:` ask for."""
    texts = [_text_tokens(fold(name)) for name in issuers]
    parts = [
        *(f"{_marked(IN_ISSUER, stream.split())} {BREAK}" for stream, _ in texts if stream),
        _marked(IN_ISSUER + CHARACTER, set().union(*(characters for _, characters in texts))),
        _marked(IN_NUMBER, number_keys),
    ]
    return " ".join(filter(None, parts))


def document_tokens(title: str, body: Body, others: Iterable[str], facets: Iterable[str]) -> str:
    """Everything that the index holds for one article, with spaces between. `others` are its further texts."""
    folded = [fold(title), _unaccented(body.simplified.lower()), *map(fold, others)]
    streams, characters = zip(*map(_text_tokens, folded), strict=True)
    topics, true_words = tally_parts(_counts(body, folded[1], "\n".join([folded[0], *folded[2:]])), _parts)
    repeated = [topic for topic, count in topics.items() if count >= _REPEATED_TIMES]
    parts = (
        *chain.from_iterable((stream, BREAK) for stream in streams),
        _marked(IN_TITLE, streams[0].split()),
        _marked(IN_TITLE + CHARACTER, characters[0]),
        _marked(CHARACTER, set().union(*characters)),
        _marked(TRUE_WORD, set(true_words)),
        _marked(REPEATED, repeated),
        _marked(FREQUENT, (topic for topic in repeated if topics[topic] >= _FREQUENT_TIMES)),
        _marked(MENTIONED, set().union(*map(mentioned_keys, folded))),
        _marked(FACET, facets),
    )
    return " ".join(filter(None, parts))
