"""Tells a template's words from its data, and gives each value its label: 来源 is the label of 新华社."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from extranet_agent.extraction.templates.tokens import DATE, kind_of, tokens, width
from extranet_agent.extraction.templates.tree import TEXT, Node

_COLONS = (":", "：", "︰")
_MAX_LABEL_WIDTH = 36
_MAX_LABEL_WORDS = 5
_MAX_LINE_WIDTH = 1_000
_MAX_LINK_WIDTH = 30  # A longer link with a colon in it is a headline.
_HEADLINES = ("title", "h1", "meta")
_LABEL_TAGS = ("th", "dt", "label")
_INLINE = frozenset({"a", "b", "strong", "span", "font", "i", "em", "u", "small", "label", "nobr"})
_SPACED_OUT = re.compile(r"(?<=[\u3400-\u9fff]) (?=[\u3400-\u9fff])")
_SEPARATORS = " |丨｜│,，;；/·•"
_BRACKETS = {"(": ")", "（": "）", "[": "]", "【": "】"}


@dataclass(frozen=True)
class Vocabulary:
    labels: frozenset[str] = frozenset()
    """Words that recur before a colon."""
    constants: frozenset[str] = frozenset()
    """Short texts that recur in one place, as "place: text"."""


def learn_vocabulary(trees: Sequence[Node]) -> Vocabulary:
    """The paper's label ctokens: the words that the pages share."""
    labels: Counter[str] = Counter()
    leading: set[str] = set()
    constants: Counter[str] = Counter()
    headings: set[str] = set()
    for tree in trees:
        texts = [text for text in tree.texts() if not text.within(*_HEADLINES)]
        found = set()
        for text in texts:
            for start, end, name in _candidates(text):
                found.add(name)
                if start == 0 and end == len(text.text):
                    leading.add(name)
        labels.update(found)
        short = [text for text in texts if not text.linked and width(text.text) <= _MAX_LABEL_WIDTH]
        constants.update({_constant(text) for text in short if kind_of(text.text) == "text"})
        headings.update(_constant(text) for text in short if _is_heading_cell(text))
    pages = len(trees)
    few, most = min(2, pages), max(2, 0.6 * pages)
    return Vocabulary(
        frozenset(name for name, count in labels.items() if count >= max(few, 0.3 * pages) or name in leading),
        frozenset(key for key, count in constants.items() if count >= (few if key in headings else most)),
    )


def _constant(text: Node) -> str:
    return f"{text.place(2)}: {text.text}"


def _is_heading_cell(text: Node) -> bool:
    return any(tag in _LABEL_TAGS for tag in text.place(2).split("/"))


def _candidates(node: Node) -> Iterator[tuple[int, int, str]]:
    """(start, end, name) of each run of words that a colon ends; for one colon, the longest run first."""
    text = node.text
    if not any(colon in text for colon in _COLONS) or width(text) > (
        _MAX_LINK_WIDTH if node.linked else _MAX_LINE_WIDTH
    ):
        return
    words = tokens(text)
    for index, colon in enumerate(words):
        if colon[0] not in _COLONS:
            continue
        for first in range(max(0, index - _MAX_LABEL_WORDS), index):
            run = [word[0] for word in words[first:index]]
            name = _SPACED_OUT.sub("", text[words[first].start() : colon.start()].strip())
            # Chinese labels are spaced out letter by letter ("索 引 号"); whole words apart are a value and a label.
            chinese = [word for word in run if word >= "\u3400" and word.isalpha()]
            if len(chinese) > 1 and any(len(word) > 1 for word in chinese) and "/" not in run:
                continue
            if first and not (run[0] in chinese or text[words[first].start() - 1] in " |([（【"):
                continue
            plain = all(word not in _COLONS and word not in ",，。|" and kind_of(word) != "date" for word in run)
            if plain and run[0].isalpha() and width(name) <= (16 if chinese else _MAX_LABEL_WIDTH):
                yield words[first].start(), colon.end(), name


def apply_vocabulary(tree: Node, vocabulary: Vocabulary) -> None:
    """Split the tree's texts at their labels, and note on each value whose it is."""
    for parent in dict.fromkeys(text.parent for text in tree.texts()):
        if parent is not None and parent.tag not in _HEADLINES and not parent.within(*_HEADLINES):
            parent.children = [piece for child in parent.children for piece in _pieces(child, vocabulary)]
    texts = [text for text in tree.texts() if text.names or text.text in _COLONS or kind_of(text.text) != "mark"]
    for text in texts:
        text.fixed = text.names or (not text.linked and _constant(text) in vocabulary.constants)
    _label_columns(texts)
    _label_rows(texts)


def _pieces(node: Node, vocabulary: Vocabulary) -> Iterator[Node]:
    if node.tag != TEXT:
        yield node
        return
    text, done = node.text, 0
    spans: list[tuple[int, int, str]] = []
    for start, end, name in _candidates(node):
        # English prose has colons too, so there a label opens the line or follows another label, a date or a bar.
        before = text[:start].rstrip()
        opens = not before or spans or not name.isascii() or before[-1] in "|(" or DATE.fullmatch(before)
        if name in vocabulary.labels and opens and (not spans or start >= spans[-1][1]):
            spans.append((start, end, name))
    if not spans:
        lead = DATE.match(text) if not text.isascii() and width(text) <= 60 and not node.linked else None
        if lead is None or text[lead.end() : lead.end() + 1] not in (" ", "|"):
            yield node
            return
        spans = [(lead.end(), lead.end(), "")]
    closer = ""
    for start, end, name in (*spans, (len(text), len(text), "")):
        value = text[done:start].strip(_SEPARATORS)
        opener = value[-1:] if name and value[-1:] in _BRACKETS else ""
        value = value.removesuffix(opener).rstrip(_SEPARATORS).removesuffix(closer).strip(_SEPARATORS)
        closer = _BRACKETS.get(opener, closer)
        if value:
            yield Node(TEXT, node.parent, text=value, marginal=node.marginal, linked=node.linked)
        if name:
            yield Node(TEXT, node.parent, text=name, marginal=node.marginal, label=name, names=True)
        done = end


def _label_columns(texts: list[Node]) -> None:
    """A table's heading row labels the cells below it."""
    rows = dict.fromkeys(next((node for node in text.ancestors() if node.tag == "tr"), None) for text in texts)
    headings: dict[Node | None, list[str]] = {}
    for row in filter(None, rows):
        table = next((node for node in row.ancestors() if node.tag == "table"), None)
        cells = [list(cell.texts()) for cell in row.children]
        filled = [cell for cell in cells if cell]
        if table not in headings:
            marked = len(filled) > 2 or all(cell.tag == "th" for cell in row.children)
            heads = marked and len(filled) > 1 and all(len(c) == 1 and c[0].fixed and not c[0].names for c in filled)
            headings[table] = [cell[0].text if cell else "" for cell in cells] if heads else []
            for cell in filled if heads else ():
                cell[0].names = True
        elif len(cells) == len(headings[table]):
            for name, cell in zip(headings[table], cells, strict=True):
                for text in cell:
                    text.label = text.label or name


def _label_rows(texts: list[Node]) -> None:
    """A label names the next text, and those like it that follow in the same element."""
    name, implied = "", False
    scope: Node | None = None
    first: Node | None = None
    for text, following in zip(texts, [*texts[1:], None], strict=False):
        awaited = bool(name) and first is None and text.lies_in(scope)
        if following and not text.names and not text.label and _acts_as_label(text, following, awaited):
            text.names = text.fixed = True
            text.label = _SPACED_OUT.sub("", text.text)
            text.implied = not (
                following.text.startswith(_COLONS) or _is_heading_cell(text) or _in_row(text, following)
            )
            following.text = following.text.lstrip(":：︰ ") or following.text
        if text.names:
            name, implied, scope, first = text.label, text.implied, _scope(text), None
        elif text.text in _COLONS:
            continue
        elif name and text.lies_in(scope) and (first is None or _alike(first, text)):
            first = first or text
            text.label, text.implied, text.fixed = name, implied, False
        else:
            name = ""


def _acts_as_label(text: Node, following: Node, awaited: bool) -> bool:
    if following.text.startswith(_COLONS):
        return width(text.text) <= _MAX_LABEL_WIDTH and not awaited and not text.text[-1].isdigit()
    if not text.fixed or following.names or not following.lies_in(_scope(text)):
        return False
    if _is_heading_cell(text):
        return not _is_heading_cell(following)
    if _in_row(text, following):
        return not awaited
    cell, next_cell = _cell(text), _cell(following)
    if cell and next_cell and cell is not next_cell and following.fixed:
        return False
    return not awaited and not _alike(text, following)


def _in_row(text: Node, following: Node) -> bool:
    cell, next_cell = _cell(text), _cell(following)
    return bool(cell and next_cell and cell is not next_cell and cell.parent is next_cell.parent)


def _cell(text: Node) -> Node | None:
    return next((node for node in islice(text.ancestors(), 3) if node.tag == "td"), None)


def _scope(label: Node) -> Node | None:
    """Where the label's value may be: its own line or block, or else the nearest element that holds more."""
    for node in label.ancestors():
        if any(text is not label and text.text not in _COLONS for text in node.texts()):
            last = node
            while last.children:
                last = last.children[-1]
            if last is not label or node.tag not in _INLINE:
                return node
    return None


def _alike(one: Node, other: Node) -> bool:
    assert one.parent is not None and other.parent is not None
    return one.place() == other.place() and one.parent.marks == other.parent.marks
