"""Models joined by and, or and not, to any depth. The cheaper part is asked first, and may spare the other."""

import difflib
import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from extranet_agent.extraction.filters.model import FilterError, Model, Verdict
from extranet_agent.extraction.filters.page import Page
from shared.messages import Message

MAX_DEPTH = 50
WORDS = {"and": "and", "or": "or", "not": "not", "且": "and", "或": "or", "非": "not"}

_TOKEN = re.compile(r"[\w-]+|\S")

Ask = Callable[[str], Verdict]


@dataclass(frozen=True)
class Named:
    name: str
    cost: float

    def decide(self, ask: Ask) -> Verdict:
        return ask(self.name)

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True)
class Not:
    part: "Fusion"

    @property
    def cost(self) -> float:
        return self.part.cost

    def decide(self, ask: Ask) -> Verdict:
        verdict = self.part.decide(ask)
        return Verdict(not verdict.holds, verdict.reasons)

    def __str__(self) -> str:
        return f"not {_bracketed(self.part)}"


@dataclass(frozen=True)
class Joined:
    word: Literal["and", "or"]
    parts: tuple["Fusion", ...]
    cost: float

    def decide(self, ask: Ask) -> Verdict:
        decisive, reasons = self.word == "or", list[Message]()
        for part in self.parts:
            verdict = part.decide(ask)
            if verdict.holds == decisive:
                return verdict
            reasons += verdict.reasons
        return Verdict(not decisive, tuple(dict.fromkeys(reasons)))

    def __str__(self) -> str:
        return f" {self.word} ".join(map(_bracketed, self.parts))


Fusion = Named | Not | Joined


def _bracketed(part: Fusion) -> str:
    return f"({part})" if isinstance(part, Joined) else str(part)


def join(word: Literal["and", "or"], parts: Sequence[Fusion]) -> Fusion:
    flat: list[Fusion] = []
    for part in parts:
        flat += part.parts if isinstance(part, Joined) and part.word == word else [part]
    if len(flat) == 1:
        return flat[0]
    return Joined(word, tuple(sorted(flat, key=lambda part: part.cost)), sum(part.cost for part in flat))


class Filter:
    def __init__(self, models: Mapping[str, Model], keep: str = "") -> None:
        """With no `keep`, every model must hold. Raises FilterError."""
        self.models = dict(models)
        self.names = {name: Named(name, model.cost) for name, model in models.items()}
        self.fusion = _Parser(keep, self.names).whole() if keep.strip() else join("and", list(self.names.values()))

    @property
    def cost(self) -> float:
        return self.fusion.cost

    def judge(self, page: Page) -> Verdict:
        """Whether to keep the page. No model is asked twice."""
        known: dict[str, Verdict] = {}

        def ask(name: str) -> Verdict:
            if name not in known:
                verdict = self.models[name].judge(page)
                known[name] = Verdict(verdict.holds, (Message(f"[{name}]", f"【{name}】") + verdict.reason,))
            return known[name]

        return self.fusion.decide(ask)


class _Parser:
    """`not` binds tightest, then `and`, then `or`."""

    def __init__(self, text: str, names: Mapping[str, Named]) -> None:
        tokens = _TOKEN.findall(unicodedata.normalize("NFKC", text))
        self._ahead = [WORDS.get(token.lower(), token) for token in reversed(tokens)]
        self._names = names

    def whole(self) -> Fusion:
        fusion = self._any_of(0)
        if self._ahead:
            raise self._unexpected()
        return fusion

    def _takes(self, token: str) -> bool:
        return self._ahead[-1:] == [token] and bool(self._ahead.pop())

    def _any_of(self, depth: int) -> Fusion:
        parts = [self._all_of(depth)]
        while self._takes("or"):
            parts.append(self._all_of(depth))
        return join("or", parts)

    def _all_of(self, depth: int) -> Fusion:
        parts = [self._one(depth)]
        while self._takes("and"):
            parts.append(self._one(depth))
        return join("and", parts)

    def _one(self, depth: int) -> Fusion:
        if depth > MAX_DEPTH:
            raise FilterError(
                Message(
                    f"keep is nested over {MAX_DEPTH} deep. Simplify it.", f"keep 嵌套超过 {MAX_DEPTH} 层。请简化。"
                )
            )
        if self._takes("not"):
            return Not(self._one(depth + 1))
        if self._takes("("):
            inner = self._any_of(depth + 1)
            if not self._takes(")"):
                raise self._unexpected()
            return inner
        if not self._ahead or self._ahead[-1] in WORDS or not re.match(r"\w", self._ahead[-1]):
            raise self._unexpected()
        name = self._ahead.pop()
        if name not in self._names:
            choices = ", ".join(difflib.get_close_matches(name, self._names, n=1) or self._names)
            raise FilterError(
                Message(
                    f"keep names {name}, which is not a model. Did you mean: {choices}?",
                    f"keep 中的 {name} 不是模型名。是否应为：{choices}？",
                )
            )
        return self._names[name]

    def _unexpected(self) -> FilterError:
        if self._ahead:
            fault = Message(f"keep has a stray “{self._ahead[-1]}”.", f"keep 中的“{self._ahead[-1]}”位置有误。")
        else:
            fault = Message("keep ends too soon.", "keep 不完整。")
        return FilterError(fault + Message('Write it like "a and (b or not c)".', '写法示例："a and (b or not c)"。'))
