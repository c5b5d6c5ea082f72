"""Logistic regression on the operator's examples. It is stored as JSON weights, so loading one runs no code."""

import json
import math
import operator
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from extranet_agent.extraction.filters.clues import Clue
from extranet_agent.extraction.filters.model import FilterError, Verdict, because
from extranet_agent.extraction.filters.page import Page
from shared.files import read_saved
from shared.messages import Message
from shared.text.normalising import HAN

FORMAT = 1

_MAX_FILE_BYTES = 8 << 20
_MAX_FEATURES = 5_000
_OPENING_CHARACTERS = 200
_WORD = re.compile("[a-z]{3,20}")
_HAN_RUN = re.compile(f"[{HAN}]{{2,}}")
_DIGITS = re.compile(r"\d+")
# There are hundreds of landmarks and terms to a page, which would drown its few clues.
_SCALES = {"clue": 1.0, "address": 0.5, "tag": 0.25, "word": 0.25}


def _features(page: Page) -> dict[str, Iterable[str]]:
    title = (page.root.findtext("head/title") or "")[:_OPENING_CHARACTERS]
    words = f"{title} {page.substance.story_text()[:_OPENING_CHARACTERS]}".lower()
    pairs = [pair for run in _HAN_RUN.findall(words) for pair in map(operator.add, run, run[1:])]
    return {
        "clue": [clue.name for clue in page.clues],
        "address": filter(None, _DIGITS.sub("#", page.url[:_OPENING_CHARACTERS]).lower().split("/")[3:]),
        "tag": page.landmarks,
        "word": _WORD.findall(words) + pairs,
    }


class Weights(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    format: Literal[1] = 1
    intercept: Annotated[float, Field(ge=-1e6, le=1e6)]
    weights: dict[str, Annotated[float, Field(ge=-1e6, le=1e6)]]

    def to_bytes(self) -> bytes:
        return self.model_dump_json(indent=1).encode()


def train(examples: Iterable[tuple[Page, bool]]) -> Weights:
    """Raises FilterError unless there are pages of both kinds."""
    from sklearn.feature_extraction import DictVectorizer
    from sklearn.linear_model import LogisticRegression

    rows = [
        ({f"{kind}:{name}" for kind, names in _features(page).items() for name in names}, is_target)
        for page, is_target in examples
    ]
    counts = Counter(feature for features, _ in rows for feature in features)
    kept = set(sorted((name for name in counts if counts[name] > 1), key=lambda n: (-counts[n], n))[:_MAX_FEATURES])
    labels = [is_target for _, is_target in rows]
    if min(labels.count(True), labels.count(False)) < 2 or not kept:
        raise FilterError(
            Message(
                "A classifier needs at least two pages to keep and two to drop, with some content. Label more pages.",
                "训练分类器至少需要两个要保留和两个要筛除的非空页面。请标注更多页面。",
            )
        )
    vectorizer = DictVectorizer()
    matrix = vectorizer.fit_transform([{name: _scale(name) for name in features & kept} for features, _ in rows])
    fitted = LogisticRegression(C=3, class_weight="balanced", max_iter=1_000).fit(matrix, labels)
    pairs = zip(vectorizer.feature_names_, fitted.coef_[0], strict=True)
    weights = {name: round(float(weight) * _scale(name), 5) for name, weight in pairs}
    ranked = sorted(weights.items(), key=lambda pair: -abs(pair[1]))
    return Weights(intercept=float(fitted.intercept_[0]), weights={name: weight for name, weight in ranked if weight})


def _scale(feature: str) -> float:
    return _SCALES[feature.partition(":")[0]]


def read_weights(path: Path) -> Weights:
    """Raises InputError."""
    text = read_saved(path, _MAX_FILE_BYTES)
    try:
        return Weights.model_validate_json(text)
    except ValidationError as error:
        if any(problem["loc"] == ("format",) for problem in error.errors()):
            version = json.loads(text)["format"]
            raise FilterError(
                Message(
                    f"{path} has format {version}, and this Gapferry reads format {FORMAT}. Upgrade Gapferry.",
                    f"{path} 的格式版本为 {version}，而本程序只能读取版本 {FORMAT}。请升级或重新训练。",
                )
            ) from error
        raise FilterError(
            Message(
                f"{path} is not a classifier. Make one with `gapferry agent filter train`.",
                f"{path} 不是分类器文件。请用 `gapferry agent filter train` 生成。",
            )
        ) from error


class Classifier:
    cost = 3.0

    def __init__(self, fitted: Weights, at_least: float = 0.5) -> None:
        self._intercept = fitted.intercept
        self._weights: dict[str, dict[str, float]] = {kind: {} for kind in _SCALES}
        for feature, weight in fitted.weights.items():
            kind, _, name = feature.partition(":")
            self._weights.setdefault(kind, {})[name] = weight
        self._at_least = at_least

    def judge(self, page: Page) -> Verdict:
        present = sorted(
            (self._weights[kind][name], kind, name)
            for kind, names in _features(page).items()
            for name in self._weights[kind].keys() & names
        )
        score = self._intercept + sum(weight for weight, _, _ in present)
        chance = (1 + math.tanh(score / 2)) / 2
        holds = chance >= self._at_least
        chief = present[:-4:-1] if holds else present[:3]
        shown = [_described(kind, name) for weight, kind, name in chief if (weight > 0) == holds]
        shown = shown or [Message("what it lacks", "未出现的特征")]
        english, chinese = ", ".join(each.en for each in shown), "；".join(each.zh for each in shown)
        return because(
            holds,
            Message(
                f"The classifier gives it {chance:.0%} ({self._at_least:.0%} needed), chiefly for {english}.",
                f"分类器给出的概率为 {chance:.0%}（需 {self._at_least:.0%}），主要依据：{chinese}。",
            ),
        )


def _described(kind: str, name: str) -> Message:
    if kind == "clue":
        return Clue[name].text
    if kind == "address":
        return Message(f"/{name} in its address", f"网址中的 /{name}")
    return Message(f"“{name}”", f"“{name}”") if kind == "word" else Message(f"<{name}>", f"<{name}>")
