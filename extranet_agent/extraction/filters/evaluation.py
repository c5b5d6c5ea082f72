"""Precision, recall and time of each model and of many fusions, on labelled pages."""

import time
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations

from extranet_agent.extraction.filters.fusion import Filter, Fusion, Named, Not, join
from extranet_agent.extraction.filters.page import Page

_MOST_FUSED = 12
_MOST_PARTS = 4
_BEAM = 10
_USEFUL_PRECISION = 0.7
# Each further model must earn its place, or the recommendation would fit the accidents of these pages.
_PRICE_OF_A_PART = 0.01


@dataclass(frozen=True)
class Score:
    fusion: Fusion
    kept: int
    """One bit for each page."""
    precision: float
    recall: float
    milliseconds: float
    """For a page, without the parse. A model that an earlier one spares is not counted."""

    @property
    def f1(self) -> float:
        return 2 * self.precision * self.recall / (self.precision + self.recall or 1)

    @property
    def size(self) -> int:
        return len(list(names_in(self.fusion)))


def names_in(fusion: Fusion) -> Iterator[str]:
    if isinstance(fusion, Named):
        yield fusion.name
    else:
        for part in [fusion.part] if isinstance(fusion, Not) else fusion.parts:
            yield from names_in(part)


class Trial:
    """Each model's answer for each page. Fusions are scored from these, so that no page is judged twice."""

    def __init__(self, candidate: Filter, pages: Iterable[tuple[Page, bool]]) -> None:
        """Only one page is held at a time."""
        self._names = candidate.names
        self._held = dict.fromkeys(candidate.models, 0)
        self._seconds = dict.fromkeys(candidate.models, 0.0)
        self.targets = self.count = 0
        for page, is_target in pages:
            self.targets |= is_target << self.count
            for name, model in candidate.models.items():
                fresh, started = page.unmeasured(), time.perf_counter()
                self._held[name] |= model.judge(fresh).holds << self.count
                self._seconds[name] += time.perf_counter() - started
            self.count += 1

    def score(self, fusion: Fusion) -> Score:
        asked = dict.fromkeys(self._names, 0)
        kept = self._kept(fusion, (1 << self.count) - 1, asked)
        hits = (kept & self.targets).bit_count()
        seconds = sum(self._seconds[name] * pages.bit_count() for name, pages in asked.items() if pages)
        return Score(
            fusion,
            kept,
            precision=hits / max(1, kept.bit_count()),
            recall=hits / max(1, self.targets.bit_count()),
            milliseconds=1000 * seconds / max(1, self.count) ** 2,
        )

    def _kept(self, fusion: Fusion, pages: int, asked: dict[str, int]) -> int:
        """Which of `pages` it keeps. Notes the pages that each model is asked about."""
        if isinstance(fusion, Named):
            asked[fusion.name] |= pages
            return pages & self._held[fusion.name]
        if isinstance(fusion, Not):
            return pages & ~self._kept(fusion.part, pages, asked)
        undecided = pages
        for part in fusion.parts:
            kept = self._kept(part, undecided, asked)
            undecided = kept if fusion.word == "and" else undecided & ~kept
        return undecided if fusion.word == "and" else pages & ~undecided

    def singles(self) -> list[Score]:
        return [self.score(named) for named in self._names.values()]

    def fusions(self) -> list[Score]:
        """Every pair of the best models, and the best of those that grow from them by one model at a time."""
        parts = self._parts()
        found = [self.score(join(word, pair)) for pair in combinations(parts.values(), 2) for word in ("and", "or")]
        latest = found
        for _ in range(_MOST_PARTS - 2):
            grown = {
                fusion: score
                for base in latest
                for name, part in parts.items()
                if name not in set(names_in(base.fusion))
                for fusion in (join("and", [base.fusion, part]), join("or", [base.fusion, part]))
                if (score := self.score(fusion)).f1 > base.f1
            }
            latest = sorted(grown.values(), key=lambda score: -score.f1)[:_BEAM]
            found = found + latest
        return found + [self.score(part) for part in parts.values() if isinstance(part, Not)]

    def _parts(self) -> Mapping[str, Fusion]:
        """A model that describes the pages to drop takes part under `not`."""
        ways = {
            name: max(self.score(named), self.score(Not(named)), key=self._informedness)
            for name, named in self._names.items()
        }
        best = sorted(ways, key=lambda name: -self._informedness(ways[name]))[:_MOST_FUSED]
        return {name: ways[name].fusion for name in ways if name in best}

    def _informedness(self, score: Score) -> float:
        return score.recall - (score.kept & ~self.targets).bit_count() / max(1, self.count - self.targets.bit_count())


def recommend(scores: Iterable[Score], least_recall: float) -> Score:
    """The best F1 among those that lose few enough pages, else the best of all; then the simplest and cheapest."""
    return max(
        scores,
        key=lambda score: (
            score.recall >= least_recall and score.precision >= _USEFUL_PRECISION,
            round(score.f1 - _PRICE_OF_A_PART * score.size, 6),
            -score.fusion.cost,
        ),
    )
