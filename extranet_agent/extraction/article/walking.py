"""The one pass over a page's tree that gives its layout."""

import re
from collections.abc import Iterator
from itertools import islice
from operator import attrgetter
from urllib.parse import unquote

from lxml import etree
from lxml.html import HtmlElement

from extranet_agent.extraction.article.embedded import (
    FILE_ADDRESS,
    GAPS,
    OFFERED,
    mark_for,
    mark_for_empty,
    mark_for_written,
    opened_file,
    shown_file,
    written_files,
)
from extranet_agent.extraction.article.emphasis import BY_TAG, emphasis_within
from extranet_agent.extraction.article.formulas import formula_text
from extranet_agent.extraction.article.layout import HEADINGS, Box, Layout, Line, Run, visible
from extranet_agent.extraction.article.roles import (
    BODY,
    CAPTION,
    FOOTER,
    FURNITURE,
    HIDDEN,
    TAG_ROLES,
    named_role,
    role_of,
    stated_role,
)

_BLOCKS = HEADINGS | {
    "address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details", "dialog", "div", "dl",
    "dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hgroup", "hr", "li", "main", "menu", "nav",
    "noscript", "ol", "p", "pre", "section", "summary", "table", "tbody", "td", "tfoot", "th", "thead", "tr", "ul",
}  # fmt: skip
_BREAKS = _BLOCKS | {"br"}
_UNSEEN = {
    "annotation", "link", "meta", "noembed", "noframes", "option", "rp", "rt", "style", "template",
    "title",
}  # fmt: skip
_FORMULAS = ("math", "m:math", "mml:math", "m:omath")
_NOT_TEXT = {"button", "datalist", "input", "map", "script", "select", "textarea", *_FORMULAS, *GAPS}
_OFTEN_EMPTY = {"a", "b", "div", "em", "i", "ins", "p", "section", "span", "ul"}
_COMMON = (_BLOCKS | _OFTEN_EMPTY | {"img", "strong", "font"}) - _NOT_TEXT
_SCRIPTED = {"onclick", "data-href", "data-url"}
_TELLING = {"style", "hidden", "role", "itemprop", *_SCRIPTED}
_MAX_STYLE_CHARACTERS = 2_000
_SENTENCE_MARK = re.compile(r"[，。！？；、]|[,.!?;][\"”’')]?(?:\s|$|[^\x00-\x7f])")
_MARGIN = FURNITURE | FOOTER | HIDDEN
_NOT_IN_MENUS = ("h1", "p", "table", "br", "script", "style", "time")
# A sentence, a date, a label, a trail or a pager is read in full.
_NOT_MENU = re.compile(r"[。：>©]|附件|下一|\d[-/.年]\d")
_ADDRESSES = etree.XPath(".//a/@href", smart_strings=False)
_FEWEST_MENU_LINKS = 4
_MOST_CHARACTERS_A_LINK = 40
_MAX_DEPTH = 150
_TAG = attrgetter("tag")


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
        # A stack of its own, since pages nest deeper than Python may call. Most elements are leaves, and skip it.
        outer: list[tuple[Iterator[HtmlElement], HtmlElement, tuple[str, ...], HtmlElement | None]] = []
        siblings, runs = iter([self.box.element]), self.runs
        while True:
            element = next(siblings, None)
            if element is not None:
                emphasis, link, text, is_leaf = self.emphasis, self.link, element.text, not len(element)
                if self._enter(element, text, is_leaf):
                    if text and (runs or not text.isspace()):
                        runs.append(Run(text, self.emphasis, self.link))
                    if not is_leaf:
                        outer.append((siblings, element, emphasis, link))
                        siblings = element.iterchildren()
                        continue
            elif outer:
                siblings, element, emphasis, link = outer.pop()
            else:
                return self.layout
            if element is self.box.element:
                self._close()
            self.emphasis, self.link = emphasis, link
            if (text := element.tail) and (runs or not text.isspace()):
                runs.append(Run(text, emphasis, link))

    def _enter(self, element: HtmlElement, text: str | None, is_leaf: bool) -> bool:
        tag = element.tag
        if tag not in _COMMON:
            if tag in _UNSEEN or not isinstance(tag, str):
                return False
            if tag in _NOT_TEXT and not self._enter_other(element, tag):
                return False
            if tag == "br":
                self._end_line()
                return True
        if is_leaf and tag in _OFTEN_EMPTY and (not text or text.isspace()):
            return self._enter_empty(element, tag)
        role, style, is_link, is_scripted = TAG_ROLES.get(tag, 0), "", False, False
        for name, value in element.items():
            if name == "class" or name == "id":
                role |= named_role(value)
            elif name == "href":
                is_link = True
                is_scripted |= value.startswith("javascript:")
            elif name in _TELLING:
                role |= stated_role(name, value)
                style = value[:_MAX_STYLE_CHARACTERS] if name == "style" else style
                is_scripted |= name in _SCRIPTED
        if tag in ("img", "amp-img") or (tag == "v:imagedata" and not _has_standby(element)):
            if not role & HIDDEN:
                self.runs.append(Run("", (), self.link, element))
            return False
        if is_scripted and (address := opened_file(element)):
            self._link(element, element.makeelement("a", href=visible(address)))
        elif tag == "a" and (is_link or is_scripted):
            if is_leaf:
                self.link = element
            else:
                self._link(element, element)
        if style or tag in BY_TAG:
            self.emphasis = emphasis_within(self.emphasis, tag, style)
        if tag in _BLOCKS:
            self._open(element, tag, 0 if tag == "body" else role)
            return is_leaf or not (tag == "ul" or role & _MARGIN) or not self._sum_up_menu(element)
        if (role or not is_leaf) and tag != "html" and self._acts_as_block(element, role):
            self._open(element, tag, role)
        elif role & HIDDEN:
            return tag == "html"
        return True

    def _sum_up_menu(self, element: HtmlElement) -> bool:
        """Menus are a third of a page's elements, and count only as so much linked text. So each is one line."""
        if not self.box.nearby_role() & _MARGIN:
            return False
        if next(element.iter(*_NOT_IN_MENUS), None) is not None:
            return False
        if len(links := _ADDRESSES(element)) < _FEWEST_MENU_LINKS:
            return False
        words = " ".join(_text_of(element).split())
        if _NOT_MENU.search(words) or len(words) > _MOST_CHARACTERS_A_LINK * len(links):
            return False
        if FILE_ADDRESS.search("#".join(links)):
            return False
        self.runs.append(Run(words, (), next(element.iter("a"))))
        return True

    def _enter_empty(self, element: HtmlElement, tag: str) -> bool:
        """An icon or a spacer needs no box. A player may be waiting to show a file in it."""
        if tag in _BLOCKS and self.runs:
            self._end_line()
        if tag != "a" and element.keys() not in ([], ["class"]):
            self._offer(element, shown_file(element))
            if tag in _BLOCKS and (mark := mark_for_empty(element)):
                self.runs.append(Run("", (), None, None, mark))
                self._end_line()
        return True

    def _link(self, element: HtmlElement, link: HtmlElement) -> None:
        if self.link is not None or not _is_left_open(element):
            self.link = link

    def _enter_other(self, element: HtmlElement, tag: str) -> bool:
        """Note what stands for an element that holds no running text. True if it must be read after all."""
        if tag == "script":
            kind = element.get("type", "")
            if kind.startswith("math/tex"):
                self.runs.append(Run(element.text or "", ("code",), None))
            elif "json" not in kind and "template" not in kind and self.box.tag != "html":
                for address, name in written_files(element.text or ""):
                    self._offer(element, address, name)
                if mark := mark_for_written(element.text or ""):
                    self.runs.append(Run("", (), None, None, mark))
            return False
        if tag in _FORMULAS:
            self.runs.append(Run(formula_text(element), self.emphasis, self.link))
            return False
        if tag in ("input", "textarea"):
            if filled := _filled_in(element):
                self.runs.append(Run(filled, self.emphasis, self.link))
            return False
        if tag == "button":
            # A folding section's heading is often a button.
            in_sentence = self.box.tag == "p" and self.runs and (element.tail or "").strip()
            if self.box.tag in HEADINGS or in_sentence or (element.get("onclick") and opened_file(element)):
                return True
        elif (
            tag in GAPS
            and (self.link is None or element.find("text") is not None)
            and not role_of(tag, element.items()) & (HIDDEN | FURNITURE)
        ):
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
            self.runs.append(Run(name, (), element.makeelement("a", href=visible(address), type=OFFERED)))
            self._end_line()

    def _acts_as_block(self, element: HtmlElement, role: int) -> bool:
        if role & (BODY | CAPTION) or (role & FURNITURE and self.box.tag != "p" and not self.runs):
            return True
        return not _BLOCKS.isdisjoint(map(_TAG, element.iterchildren()))

    def _open(self, element: HtmlElement, tag: str, role: int) -> None:
        if self.runs:
            self._end_line()
        if self.depth < _MAX_DEPTH:
            self.depth += 1
            self.preformatted += tag == "pre"
            box = Box(element, tag, role, self.box, len(self.layout.lines), 0, [])
            self.box.children.append(box)
            self.layout.boxes.append(box)
            self.box = box

    def _close(self) -> None:
        if self.runs:
            self._end_line()
        box = self.box
        box.end = len(self.layout.lines)
        if (parent := box.parent) is not None:
            self.depth -= 1
            self.preformatted -= box.tag == "pre"
            self.box = parent
            parent.size += box.size
            parent.linked += box.linked
            parent.prose += box.prose

    def _end_line(self) -> None:
        if not self.runs:
            return
        runs = self.runs.copy()
        self.runs.clear()
        raw = runs[0].text if len(runs) == 1 else "".join([run.text for run in runs])
        if self.preformatted:
            text = visible(raw).strip("\n").rstrip()
        elif not (text := " ".join(raw.split())).isprintable() or "\ufffd" in text:
            text = " ".join(visible(raw).split())
        if not text and all(run.picture is None and run.mark is None for run in runs):
            return
        size = len(text.encode())
        if len(runs) == 1 and not self.preformatted:
            linked = 0 if runs[0].link is None else size
        else:
            linked = 0
            for run in runs:
                if run.link is not None:
                    linked += len(" ".join(run.text.split()).encode())
            linked = min(size, linked)
        reads = size - linked >= 40 and linked < 0.6 * size and (size > 200 or _SENTENCE_MARK.search(text))
        line = Line(len(self.layout.lines), self.box, runs, text, size, linked, size - linked if reads else 0)
        self.layout.lines.append(line)
        self.box.size += size
        self.box.linked += linked
        self.box.prose += line.prose


def _text_of(element: HtmlElement) -> str:
    return etree.tostring(element, method="text", encoding="unicode", with_tail=False)


def _has_standby(picture: HtmlElement) -> bool:
    """Word draws a picture in VML, and usually gives it again as an <img> just after the shape."""
    shape = picture.getparent()
    return shape is not None and any(after.tag == "img" for after in islice(shape.itersiblings(), 3))


def _filled_in(field: HtmlElement) -> str:
    """Some sites publish a record as a form that cannot be changed."""
    if (field.get("readonly") is None and field.get("disabled") is None) or role_of("", field.items()) & HIDDEN:
        return ""
    kind = field.get("type", "text").lower()
    if kind in ("checkbox", "radio"):
        return "☐" if field.get("checked") is None else "☑"
    text = field.text or field.get("value", "")
    return text if kind in ("text", "number", "date") and "</" not in text else ""


def _is_left_open(element: HtmlElement) -> bool:
    """A link, button or player that was never closed swallows the paragraphs after it."""
    size = breaks = 0
    for count, inner in enumerate(element.iter() if len(element) else ()):
        text = (inner.text or "") + ("" if inner is element else inner.tail or "")
        size += len("".join(text[:100_000].split()).encode()) if text else 0
        breaks += inner.tag in _BREAKS
        if size > 900 or breaks > 60 or count > 300:
            return True
    return False
