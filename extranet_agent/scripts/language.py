"""A BODED script as a tree of steps, and its XML form."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path

from lxml import etree

from extranet_agent.scripts.errors import Mistake, Mistaken
from shared.files import read_saved
from shared.messages import Message

VERSION = "1"
MAX_SCRIPT_BYTES = 1_000_000
MAX_NESTING = 8
VARIABLE_REFERENCE = re.compile(r"\{var:([^{}]+)\}")

KEY_TYPES = ("ONKEYDOWN", "ONKEYUP", "ONKEYPRESS")
_MOUSE_TYPES = ("ONCLICK", "ONDBCLICK", "ONMOUSEDOWN", "ONMOUSEUP", "ONMOUSEOVER")
EVENT_TYPES = ("URL", *_MOUSE_TYPES, *KEY_TYPES, "FILL", "SELECT", "SCROLL", "DOWNLOAD")

_SYNONYMS = {"from": "onvar", "path": "xpath"}
_DECLARATION = re.compile(r"\A\s*<\?xml\b[^>]*>")


@dataclass(frozen=True)
class Step:
    """One element. Tags are upper case and attribute names lower case, however they were typed."""

    tag: str
    attributes: Mapping[str, str] = field(default_factory=dict)
    children: tuple["Step", ...] = ()
    line: int = 0
    comments: tuple[str, ...] = ()
    """Those that stand before it. They move with it in the editor."""
    last_comments: tuple[str, ...] = ()
    """Those after its last child."""

    def __getitem__(self, name: str) -> str:
        return self.attributes.get(name, "")

    def all(self, tag: str) -> list["Step"]:
        return [child for child in self.children if child.tag == tag]

    def descendants(self) -> Iterator["Step"]:
        for child in self.children:
            yield child
            yield from child.descendants()

    @property
    def params(self) -> dict[str, str]:
        return {param["name"]: param["value"] for param in self.all("PARAM")}

    def param(self, name: str) -> str:
        return next((value for key, value in self.params.items() if key.lower() == name.lower()), "")


def event_type(name: str) -> str:
    return name.strip().upper().replace("ONDBLCLICK", "ONDBCLICK")


def pages_of(script: Step) -> dict[str, Step]:
    return {page["name"]: page for page in script.all("PAGE")}


def read_script(path: Path) -> Step:
    """Raises InputError or Mistaken."""
    return parse(read_saved(path, MAX_SCRIPT_BYTES))


def parse(text: str) -> Step:
    """Raises Mistaken unless `text` is well-formed. `checking` judges the rest."""
    # The text is decoded already, so a declared encoding would only mislead. Its lines still count.
    text = _DECLARATION.sub(lambda found: "\n" * found[0].count("\n"), text)
    if declared := re.search(r"<!(?:DOCTYPE|ENTITY)", text):
        cause = Message(
            "A script may not declare a DOCTYPE or entities. Remove it.", "脚本不能声明 DOCTYPE 或实体，请删除。"
        )
        raise Mistaken([Mistake(text.count("\n", 0, declared.start()) + 1, cause)])
    parser = etree.XMLParser(resolve_entities=False, no_network=True, load_dtd=False)
    try:
        return _step(etree.fromstring(text.encode(errors="replace"), parser), 0)
    except etree.XMLSyntaxError as error:
        detail = re.sub(r", line \d+, column \d+$", "", error.msg or "")
        cause = Message(
            f'This is not well-formed XML ({detail}). Close each element, put values in straight "quotes", '
            "and write & as &amp;.",
            f"XML 格式有误（{detail}）。请闭合每个元素，用英文双引号括起属性值，并把 & 写成 &amp;。",
        )
        raise Mistaken([Mistake(error.lineno or 1, cause)]) from error


def _step(element: etree._Element, depth: int) -> Step:
    line = element.sourceline or 0
    if depth > MAX_NESTING:
        cause = Message(
            "Elements are nested too deeply. Move some to another PAGE.", "元素嵌套过深，请把一部分移到另一个 PAGE。"
        )
        raise Mistaken([Mistake(line, cause)])
    names = {name: etree.QName(name).localname.lower() for name in element.attrib}
    return Step(
        etree.QName(element).localname.upper(),
        {_SYNONYMS.get(name, name): element.attrib[typed] for typed, name in names.items()},
        tuple(_step(child, depth + 1) for child in element.iterchildren(etree.Element)),
        line,
        _comments(element.itersiblings(preceding=True))[::-1],
        _comments(element.iterchildren(reversed=True))[::-1] + (() if depth else _comments(element.itersiblings())),
    )


def _comments(nodes: Iterable[etree._Element]) -> tuple[str, ...]:
    """Up to the first element."""
    between = takewhile(lambda node: not isinstance(node.tag, str), nodes)
    return tuple(node.text or "" for node in between if isinstance(node, etree._Comment))


def write(script: Step) -> str:
    root = _element(script)
    for comment in script.comments:
        root.addprevious(etree.Comment(comment))
    return etree.tostring(root.getroottree(), encoding="unicode", pretty_print=True)


def _element(step: Step) -> etree._Element:
    element = etree.Element(step.tag, dict(step.attributes))
    for child in step.children:
        element.extend([*map(etree.Comment, child.comments), _element(child)])
    element.extend(map(etree.Comment, step.last_comments))
    return element
