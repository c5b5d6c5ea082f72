"""News for the portal's benchmarks: real texts, and as many more as wanted in their vocabulary."""

import gzip
import hashlib
import json
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from html import escape
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import rjieba

from bundle_format.payloads.article import Article, Finding, Revision

SOURCES = 40
ARTICLES_A_DAY = 500
_CHINESE_SHARE, _REPRINT_SHARE = 0.7, 0.1
_FEWEST_WORDS, _MOST_WORDS = 100, 700
_SENTENCE_ENDS = ("。", ". ")

DATA_HELP = "holds duplicates/set.jsonl.gz: JSON Lines of title, text, lang and cluster"


class Text(NamedTuple):
    title: str
    body: str
    language: str


def real_texts(data: Path, *, reprints: bool = False) -> list[Text]:
    with gzip.open(data / "duplicates" / "set.jsonl.gz", "rt", encoding="utf-8") as file:
        rows = [json.loads(line) for line in file]
    chosen = rows if reprints else {row["cluster"]: row for row in rows}.values()
    return [Text(row["title"], row["text"], row["lang"]) for row in chosen]


class _Chain:
    """Each word follows the one before as often as it does in the real texts."""

    def __init__(self, texts: Sequence[Text], language: str) -> None:
        bodies = [text.body for text in texts if text.language == language]
        cut = rjieba.cut if language == "zh" else lambda body: [word + " " for word in body.split()]
        self._words = [word for body in bodies for word in cut(body)]
        self._after: dict[str, list[str]] = defaultdict(list)
        for word, following in pairwise([*self._words, self._words[0]]):
            self._after[word].append(following)

    def write(self, count: int, chance: random.Random) -> str:
        words, roll = [word := chance.choice(self._words)], chance.random
        for _ in range(count):
            options = self._after[word]
            words.append(word := options[int(roll() * len(options))])
            if word.endswith(_SENTENCE_ENDS) and roll() < 0.3:
                words.append("\n")
        return "".join(words)


def invented_texts(real: Sequence[Text], seed: int) -> Iterator[Text]:
    """Endless. Seven in ten are Chinese, and one in ten reprints the one before."""
    chance, chains = random.Random(seed), {language: _Chain(real, language) for language in ("zh", "en")}
    while True:
        language = "zh" if chance.random() < _CHINESE_SHARE else "en"
        title = " ".join(chains[language].write(9, chance).split())
        text = Text(title, chains[language].write(chance.randint(_FEWEST_WORDS, _MOST_WORDS), chance), language)
        yield text
        if chance.random() < _REPRINT_SHARE / (1 - _REPRINT_SHARE):
            yield text._replace(body=f"{text.body}\n{title}")


def as_article(text: Text, number: int, total: int, blobs: dict[str, bytes]) -> Article:
    """The `number`th of `total`, which end today. Its body goes into `blobs`."""
    html = "".join(f"<p>{escape(line)}</p>" for line in text.body.splitlines() if line).encode()
    blobs[digest := hashlib.sha256(html).hexdigest()] = html
    when = datetime.now(UTC) - timedelta(days=max(total - number, 0) / ARTICLES_A_DAY)
    source = number * number % 97 % SOURCES
    return Article(
        url=f"https://news.example/{number}",
        current=Revision(title=text.title, body=digest, fetched_at=when),
        first_seen=when,
        published=when,
        origin=f"Paper {source}",
        findings=(Finding(source_id=str(source), source_name=f"Source {source}", category=f"Desk {source % 6}"),),
    )
