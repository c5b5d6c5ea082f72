"""Similarity to example pages.

The share of landmarks in common tells sites apart, but hardly a site's lists from its articles, which have the same
menus. So a page must also fill the examples' slots: the landmarks whose text differs from one example to the next.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from lxml import etree
from lxml.html import HtmlElement

from extranet_agent.extraction.filters.model import Verdict, because
from extranet_agent.extraction.filters.page import Page
from extranet_agent.extraction.filters.substance import DATE, link_texts, size_of, text_of
from shared.messages import Message

LEAST_LANDMARKS = 0.5
LEAST_SLOTS = 0.75

_SAME_DESIGN = 0.6
_FEW_LANDMARKS = 4
_DATELINE_BYTES = 300
_LEADING_SLOTS = 5
_FADING = 0.7
_LIST_LINKS = 5
_MAX_TRIED = 20
_MAX_SHOWN = 4
# What an editor pastes into a body carries classes of its own, which say nothing of the design.
_PASTED = ("p.Mso", "table.Mso", "div.WordSection", "div.Section", "tr.firstRow")


@dataclass(frozen=True)
class _Design:
    examples: tuple[frozenset[str], ...]
    slots: dict[str, float]
    """Each slot's weight. They add up to 1."""
    listless: frozenset[str]
    """The slots that hold no list of links in any example. A site's lists often reuse the body's element."""

    @classmethod
    def of(cls, examples: list[Page]) -> "_Design":
        slots = _slots(examples)
        listless = (name for name in slots if not any(_is_list(page.landmarks[name][0]) for page in examples))
        return cls(tuple(map(_names, examples)), slots, frozenset(listless))

    def is_filled(self, name: str, page: Page) -> bool:
        elements = page.landmarks.get(name, [])[:_MAX_TRIED]
        return any(map(_has_content, elements)) and not (name in self.listless and _is_list(elements[0]))


class Similarity:
    cost = 1.0

    def __init__(
        self, examples: Sequence[Page], at_least: float = LEAST_LANDMARKS, slots_at_least: float = LEAST_SLOTS
    ) -> None:
        self._at_least = at_least
        self._slots_at_least = slots_at_least
        self._designs = [_Design.of(group) for group in _by_design(examples)]

    def judge(self, page: Page) -> Verdict:
        names = _names(page)
        shares = [max(_overlap(names, example) for example in design.examples) for design in self._designs]
        ranked = sorted(zip(shares, self._designs, strict=True), key=lambda pair: -pair[0])
        verdicts = [self._against(page, share, design) for share, design in ranked]
        return next((verdict for verdict in verdicts if verdict.holds), verdicts[0])

    def _against(self, page: Page, share: float, design: _Design) -> Verdict:
        layout = Message(
            f"It shares {share:.0%} of its layout with the examples ({self._at_least:.0%} needed).",
            f"与示例页面的结构相似度为 {share:.0%}（需 {self._at_least:.0%}）。",
        )
        if share < self._at_least:
            return because(False, layout)
        empty = [name for name in design.slots if not design.is_filled(name, page)]
        if not empty:
            return because(True, layout)
        filled = round(1 - sum(design.slots[name] for name in empty), 6)
        shown = ", ".join(name[:40] for name in empty[:_MAX_SHOWN])
        slots = Message(
            f"It fills {filled:.0%} of their slots ({self._slots_at_least:.0%} needed), and not {shown}.",
            f"示例页面的内容位置有 {filled:.0%} 有内容（需 {self._slots_at_least:.0%}），缺少 {shown}。",
        )
        return because(filled >= self._slots_at_least, layout + slots)


def _names(page: Page) -> frozenset[str]:
    names = frozenset(page.landmarks)
    if len(names) > _FEW_LANDMARKS:
        return names
    # Old pages name nothing, and leave only their nesting to go by.
    return names | {f"{parent.tag!s}>{child.tag!s}" for parent in page.root.iter(etree.Element) for child in parent}


def _overlap(one: frozenset[str], other: frozenset[str]) -> float:
    """Of the smaller, so that a long article is like a short one; but a nearly empty page is not like everything."""
    return len(one & other) / max(1, min(len(one), len(other)), max(len(one), len(other)) / 3)


def _by_design(examples: Sequence[Page]) -> list[list[Page]]:
    groups: list[list[Page]] = []
    for page in examples:
        for group in groups:
            if _overlap(_names(page), _names(group[0])) >= _SAME_DESIGN:
                group.append(page)
                break
        else:
            groups.append([page])
    return groups


def _slots(examples: list[Page]) -> dict[str, float]:
    common = [
        name
        for name in examples[0].landmarks
        if not name.startswith(_PASTED) and all(name in page.landmarks for page in examples)
    ]
    texts = [_own_texts(page, common) for page in examples]
    weights: dict[str, float] = {}
    dateline = ""
    for name in common:
        values = [each[name] for each in texts]
        # With one example, or copies of one, there is no telling what varies.
        if all(values) and (len(set(values)) > 1 or all(each == texts[0] for each in texts)):
            # Further down come the parts that a page may do without, such as reviews and comments.
            weights[name] = _FADING ** max(0, len(weights) - _LEADING_SLOTS)
            is_dated = all(size_of(value) <= _DATELINE_BYTES and DATE.search(value) for value in values)
            if is_dated and not dateline and len(weights) <= _LEADING_SLOTS:
                dateline = name
    if dateline:
        # A site's standing pages ("About us") often differ from its articles in nothing else.
        weights[dateline] = max(1, sum(weights.values()) / 2)
    return {name: weight / sum(weights.values()) for name, weight in weights.items()}


def _own_texts(page: Page, names: list[str]) -> defaultdict[str, str]:
    """For each of these landmarks, its text that is neither in a link nor in another of them."""
    owners = {element: name for name in names for element in page.landmarks[name]}
    pieces: defaultdict[str, list[str]] = defaultdict(list)
    stack = [(page.root, "")]
    while stack:
        element, owner = stack.pop()
        if element.tag == "a" and element.get("href") is not None:
            continue
        owner = owners.get(element, owner)
        pieces[owner] += [element.text or "", *(child.tail or "" for child in element)]
        stack += [(child, owner) for child in reversed(element)]
    return defaultdict(str, {name: " ".join("".join(texts).split()) for name, texts in pieces.items() if name})


def _has_content(element: HtmlElement) -> bool:
    """A notice may be no more than a scan, or a link to a file."""
    return bool(text_of(element).strip()) or next(element.iter("img", "iframe", "video", "embed"), None) is not None


def _is_list(element: HtmlElement) -> bool:
    texts = link_texts(element)
    return len(texts) >= _LIST_LINKS and size_of("".join(texts)) > size_of(text_of(element)) / 2
