"""Turns text into the tokens that the index holds and that queries ask for.

Chinese is indexed as overlapping pairs of characters, so that any stretch of it can be found however a segmenter
would cut it; other scripts as stemmed words. Tokens with a mark in front carry what ranking and filters need, so
that both are answered by the index alone. A change to any of this needs a new VERSION.
"""

import re
import threading
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain
from operator import add

import Stemmer

from shared.text.normalising import HAN, has_han, normalise
from shared.text.segmenting import words

VERSION = 1

# Neither letters nor ASCII: no text yields one, and FTS5's ascii tokenizer keeps them.
BREAK = "¦"
IN_TITLE = "§"
CHARACTER = "·"
TRUE_WORD = "°"
REPEATED = "¶"
FREQUENT = "×"
FACET = "¤"

UNSPACED = f"{HAN}\u3007\u3041-\u3096\u30a1-\u30fa\u30fc\uac00-\ud7a3"
"""Chinese, Japanese and Korean characters, for use inside a regular expression's brackets."""
LETTER = f"[^\\W_{UNSPACED}]"

_REPEATED_TIMES, _FREQUENT_TIMES = 3, 8
_LONGEST_ACCIDENT = 3  # Longer Chinese words hardly ever arise by chance across the ends of others.
_LONGEST_WORD = 64

_UNIT = re.compile(f"([{UNSPACED}]+(?: +[{UNSPACED}]+)*)|({LETTER}+)")
_ACCENTED = re.compile("[\u00c0-\u024f\u1e00-\u1eff]")
_SPACED = re.compile(f"[^{UNSPACED}]+")
_ASCII_WORD = re.compile("[a-z0-9]+")
_stemmer = Stemmer.Stemmer("english", 0)
_stemming = threading.Lock()


def fold(text: str) -> str:
    """One spelling for text that differs in width, script, case or accents."""
    text = normalise(text)
    return text if text.isascii() else _ACCENTED.sub(lambda found: unicodedata.normalize("NFD", found[0])[0], text)


def units(folded: str) -> list[tuple[str, str]]:
    """Pairs of (run of unspaced characters, word), one of them empty. A run may hold spaces, which mean nothing."""
    return _UNIT.findall(folded)


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    with _stemming:
        return str(_stemmer.stemWord(word[:_LONGEST_WORD]))


def _stream(found: list[tuple[str, str]]) -> list[str]:
    """A run's first and last characters also stand alone, so that a phrase can cross from a word into it: A股."""
    tokens: list[str] = []
    for spaced, word in found:
        if word:
            tokens.append(stem(word))
            continue
        run = spaced.replace(" ", "")
        tokens.append(run[0])
        if len(run) > 1:
            tokens += map(add, run, run[1:])
            tokens.append(run[-1])
    return tokens


def _text_tokens(folded: str) -> list[str]:
    return list(map(stem, _ASCII_WORD.findall(folded))) if folded.isascii() else _stream(units(folded))


def phrase_tokens(folded: str) -> tuple[str, ...]:
    """The consecutive tokens that any text holding this phrase has. Empty if there is nothing to search for."""
    found = units(folded)
    tokens = _stream(found)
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


@lru_cache(maxsize=1 << 17)
def _true_words(word: str) -> tuple[str, ...]:
    """The words that a use of `word` proves, of those that the other tokens leave in doubt."""
    if has_han(word):
        return tuple(part for part in _topics(word) if len(part) <= _LONGEST_ACCIDENT)
    return (word,) if stem(word) != word and len(word) <= _LONGEST_WORD else ()


def _marked(mark: str, tokens: Iterable[str]) -> str:
    joined = f" {mark}".join(tokens)
    return joined and mark + joined


def _characters(folded: str) -> Iterable[str]:
    return () if folded.isascii() else _SPACED.sub("", "".join(set(folded)))


def document_tokens(title: str, texts: Iterable[str], facets: Iterable[str]) -> str:
    """Everything that the index holds for one article, with spaces between."""
    folded = [fold(title), *map(fold, texts)]
    streams = list(map(_text_tokens, folded))
    whole = "\n".join(folded)
    used = words(whole)
    topics = Counter(chain.from_iterable(map(_topics, used)))
    true_words = set(chain.from_iterable(map(_true_words, set(used))))
    repeated = [topic for topic, count in topics.items() if count >= _REPEATED_TIMES]
    parts = (
        *(" ".join([*stream, BREAK]) for stream in streams),
        _marked(IN_TITLE, streams[0]),
        _marked(IN_TITLE + CHARACTER, _characters(folded[0])),
        _marked(CHARACTER, _characters(whole)),
        _marked(TRUE_WORD, true_words),
        _marked(REPEATED, repeated),
        _marked(FREQUENT, (topic for topic in repeated if topics[topic] >= _FREQUENT_TIMES)),
        _marked(FACET, facets),
    )
    return " ".join(filter(None, parts))
