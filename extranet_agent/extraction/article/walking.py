"""The one pass over a page's tree that gives its layout."""

import re
from urllib.parse import unquote

from lxml import etree
from lxml.html import HtmlElement

from extranet_agent.extraction.article.embedded import GAPS, mark_for, opened_file, shown_file, written_files
from extranet_agent.extraction.article.emphasis import BY_TAG, emphasis_within
from extranet_agent.extraction.article.formulas import formula_text
from extranet_agent.extraction.article.layout import HEADINGS, Box, Layout, Line, Run, visible
from extranet_agent.extraction.article.roles import BODY, CAPTION, FURNITURE, HIDDEN, role_of

_BLOCKS = HEADINGS | {
    "address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details", "dialog", "div", "dl",
    "dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hgroup", "hr", "li", "main", "menu", "nav",
    "noscript", "ol", "p", "pre", "section", "summary", "table", "tbody", "td", "tfoot", "th", "thead", "tr", "ul",
}  # fmt: skip
_UNSEEN = {
    "annotation", "input", "link", "meta", "noembed", "noframes", "option", "rp", "rt", "style", "template",
    "textarea", "title",
}  # fmt: skip
_FORMULAS = ("math", "m:math", "mml:math")
_NOT_TEXT = {"button", "datalist", "map", "script", "select", *_FORMULAS, *GAPS}
_OFTEN_EMPTY = {"a", "b", "div", "em", "i", "ins", "p", "section", "span", "ul"}
_MAX_STYLE_CHARACTERS = 2_000
_SENTENCE_MARK = re.compile(r"[，。！？；、]|[,.!?;][\"”’')]?(?:\s|$|[^\x00-\x7f])")
_MAX_DEPTH = 150


def lay_out(root: HtmlElement) -> Layout:
    return _Walker(root).walk()


class _Walker:
    def __init__(self, root: HtmlElement) -> None:
        self.box = Box(root, "html", 0, None, 0)
        self.layout = Layout([], [self.box])
        self.runs: list[Run] = []
        self.emphasis: tuple[str, ...] = ()
        self.link: HtmlElement | None = None
        self.depth = 0
        self.preformatted = 0

    def walk(self) -> Layout:
        outer: list[tuple[tuple[str, ...], HtmlElement | None]] = []
        events = etree.iterwalk(self.box.element, events=("start", "end"))
        for event, element in events:
            if event == "start":
                outer.append((self.emphasis, self.link))
                if self._enter(element):
                    text = element.text
                else:
                    events.skip_subtree()
                    continue
            else:
                if element is self.box.element:
                    self._close()
                self.emphasis, self.link = outer.pop()
                text = element.tail
            if text and (self.runs or not text.isspace()):
                self.runs.append(Run(text, self.emphasis, self.link))
        return self.layout

    def _enter(self, element: HtmlElement) -> bool:
        tag = element.tag
        if tag in _UNSEEN or not isinstance(tag, str):
            return False
        if tag in _NOT_TEXT and not self._enter_other(element, tag):
            return False
        if tag == "br":
            self._end_line()
            return True
        if tag in _OFTEN_EMPTY and not len(element) and not (element.text or "").strip():
            return self._enter_empty(element, tag)
        attributes = element.items()
        role = role_of(tag, attributes) if tag not in ("body", "html") else 0
        if tag in ("img", "amp-img"):
            if not role & HIDDEN:
                self.runs.append(Run("", (), self.link, element))
            return False
        style = ""
        for name, value in attributes:
            if name == "style":
                style = value[:_MAX_STYLE_CHARACTERS]
            elif name in ("href", "onclick"):
                self._link(element, tag, is_scripted=name == "onclick" or value.startswith("javascript:"))
        if style or tag in BY_TAG:
            self.emphasis = emphasis_within(self.emphasis, tag, style)
        if tag in _BLOCKS or (tag != "html" and self._acts_as_block(element, role)):
            self._open(element, tag, role)
            return True
        return not role & HIDDEN

    def _enter_empty(self, element: HtmlElement, tag: str) -> bool:
        """An icon or a spacer needs no box. A player may be waiting to show a file in it."""
        if tag in _BLOCKS and self.runs:
            self._end_line()
        if tag != "a" and element.keys() != ["class"]:
            self._offer(element, shown_file(element))
        return True

    def _link(self, element: HtmlElement, tag: str, *, is_scripted: bool) -> None:
        address = opened_file(element) if is_scripted else ""
        if (tag == "a" or address) and (self.link is not None or not len(element) or not _is_left_open(element)):
            self.link = element.makeelement("a", href=visible(address)) if address else element

    def _enter_other(self, element: HtmlElement, tag: str) -> bool:
        """Note what stands for an element that holds no running text. True if it must be read after all."""
        if tag == "script":
            kind = element.get("type", "")
            if kind.startswith("math/tex"):
                self.runs.append(Run(element.text or "", ("code",), None))
            elif "json" not in kind and "template" not in kind and self.box.tag != "html":
                for address, name in written_files(element.text or ""):
                    self._offer(element, address, name)
            return False
        if tag in _FORMULAS:
            self.runs.append(Run(formula_text(element), self.emphasis, self.link))
            return False
        if tag == "button":
            # A folding section's heading is often a button.
            if self.box.tag in HEADINGS or (element.get("onclick") and opened_file(element)):
                return True
        elif tag in GAPS and self.link is None and not role_of(tag, element.items()) & (HIDDEN | FURNITURE):
            if address := shown_file(element):
                self._offer(element, address)
            elif mark := mark_for(element, GAPS[tag]):
                self.runs.append(Run("", (), None, None, mark))
        # libxml2 does not know that <embed> is empty, and puts what follows inside it.
        return tag == "embed" or (next(element.iter("p", "br"), None) is not None and _is_left_open(element))

    def _offer(self, element: HtmlElement, address: str, name: str = "") -> None:
        """A file that is shown or linked by script becomes a plain link, on a line of its own."""
        if address:
            self._end_line()
            name = name.strip() or unquote(re.split("[?#]", address)[0].rpartition("/")[2])
            self.runs.append(Run(name, (), element.makeelement("a", href=visible(address))))
            self._end_line()

    def _acts_as_block(self, element: HtmlElement, role: int) -> bool:
        if role & (BODY | CAPTION) or (role & FURNITURE and self.box.tag != "p" and not self.runs):
            return True
        return len(element) > 0 and any(child.tag in _BLOCKS for child in element)

    def _open(self, element: HtmlElement, tag: str, role: int) -> None:
        if self.runs:
            self._end_line()
        if self.depth < _MAX_DEPTH:
            self.depth += 1
            self.preformatted += tag == "pre"
            box = Box(element, tag, role, self.box, len(self.layout.lines))
            self.box.children.append(box)
            self.layout.boxes.append(box)
            self.box = box

    def _close(self) -> None:
        if self.runs:
            self._end_line()
        box = self.box
        box.end = len(self.layout.lines)
        if box.parent is not None:
            self.depth -= 1
            self.preformatted -= box.tag == "pre"
            self.box = box.parent
            self.box.size += box.size
            self.box.linked += box.linked
            self.box.prose += box.prose

    def _end_line(self) -> None:
        runs = self.runs
        if not runs:
            return
        self.runs = []
        raw = visible(runs[0].text if len(runs) == 1 else "".join([run.text for run in runs]))
        text = raw.strip("\n").rstrip() if self.preformatted else " ".join(raw.split())
        if not text and all(run.picture is None and run.mark is None for run in runs):
            return
        size = len(text.encode())
        if len(runs) == 1 and not self.preformatted:
            linked = 0 if runs[0].link is None else size
        else:
            linked = min(size, sum([len(" ".join(run.text.split()).encode()) for run in runs if run.link is not None]))
        reads = size - linked >= 40 and linked < 0.6 * size and (size > 200 or _SENTENCE_MARK.search(text))
        line = Line(len(self.layout.lines), self.box, runs, text, size, linked, size - linked if reads else 0)
        self.layout.lines.append(line)
        self.box.size += size
        self.box.linked += linked
        self.box.prose += line.prose


def _is_left_open(element: HtmlElement) -> bool:
    """A link, button or player that was never closed swallows the paragraphs after it."""
    size = breaks = 0
    for count, inner in enumerate(element.iter() if len(element) else ()):
        text = (inner.text or "") + ("" if inner is element else inner.tail or "")
        size += len("".join(text[:100_000].split()).encode())
        breaks += inner.tag == "br" or inner.tag in _BLOCKS
        if size > 900 or breaks > 60 or count > 300:
            return True
    return False
