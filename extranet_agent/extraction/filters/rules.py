"""The models that a few lines of TOML state in full: address, metadata, strings, tags, subtree and link ratio."""

import fnmatch
import re
from collections.abc import Mapping
from functools import cached_property
from itertools import islice
from typing import Annotated, ClassVar, Self
from urllib.parse import unquote

from lxml import etree
from lxml.html import HtmlElement
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints, model_validator

from extranet_agent.extraction.filters.model import FilterError, Verdict, because
from extranet_agent.extraction.filters.page import Page, reduce_tags
from extranet_agent.html.parsing import parse_html
from shared.messages import Message
from shared.text.normalising import HAN

_MAX_SUBTREE_ELEMENTS = 100
_BETWEEN_HAN = re.compile(f"(?<=[{HAN}])(?=[{HAN}])")

_Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=2_000)]
_Name = Annotated[str, StringConstraints(strip_whitespace=True, to_lower=True, pattern=r"^[A-Za-z][\w:.-]*$")]
Texts = Annotated[
    tuple[_Text, ...],
    BeforeValidator(lambda value: [value] if isinstance(value, str) else value),
    Field(max_length=500),
]
Share = Annotated[float, Field(ge=0, le=1)]


class Declaration(BaseModel):
    """One [models.NAME] table. A misspelt option is an error, not a silent default."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    cost: ClassVar[float]
    one_needed_of: ClassVar[tuple[str, ...]] = ()

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if self.one_needed_of and not any(getattr(self, name) for name in self.one_needed_of):
            names = ", ".join(self.one_needed_of)
            raise FilterError(Message(f"It needs at least one of: {names}.", f"至少需要填写其中一项：{names}。"))
        return self


class Address(Declaration):
    cost = 0.0
    one_needed_of = ("like",)

    like: Texts = ()

    @cached_property
    def _patterns(self) -> dict[str, re.Pattern[str]]:
        """Only * and # are special, since ? and [ are common in addresses."""
        wild = {text: re.sub(r"[?\[]", r"[\g<0>]", text).replace("#", "[0-9]") for text in self.like}
        return {text: re.compile(fnmatch.translate(f"*{each}*"), re.IGNORECASE) for text, each in wild.items()}

    def judge(self, page: Page) -> Verdict:
        if not page.url:
            return because(False, Message("Its address is not known.", "网址未知。"))
        for text, pattern in self._patterns.items():
            if pattern.match(page.url) or pattern.match(unquote(page.url)):
                return because(True, Message(f"Its address is like {text}.", f"网址符合 {text}。"))
        texts = ", ".join(self.like)
        return because(False, Message(f"Its address is like none of: {texts}.", f"网址不符合：{texts}。"))


class Declares(Declaration):
    cost = 0.3
    one_needed_of = ("types", "meta")

    types: Texts = ()
    meta: dict[_Name, str] = {}

    def judge(self, page: Page) -> Verdict:
        found, metadata = [], page.metadata
        if self.types:
            declared = [metadata.open_graph_type, *metadata.schema_types]
            found = [kind for kind in self.types if any(name.endswith(kind.lower()) for name in declared)][:1]
            if not found:
                kinds = ", ".join(self.types)
                return because(False, Message(f"It declares none of the types {kinds}.", f"未声明类型 {kinds}。"))
        for name, part in self.meta.items():
            found.append(shown := f"{name}={part}" if part else name)
            if name not in metadata.tags or part.lower() not in metadata.tags[name].lower():
                return because(False, Message(f"It has no meta tag {shown}.", f"没有元数据 {shown}。"))
        return because(True, Message(f"It declares {', '.join(found)}.", f"声明了 {'、'.join(found)}。"))


class Strings(Declaration):
    cost = 0.5
    one_needed_of = ("all", "any", "none")

    all: Texts = ()
    any: Texts = ()
    none: Texts = ()

    @cached_property
    def _patterns(self) -> dict[str, re.Pattern[str]]:
        """Chinese headings are often spaced out: 通 知."""
        spelt = {text: re.escape(" ".join(text.lower().split())) for text in (*self.all, *self.any, *self.none)}
        return {text: re.compile(_BETWEEN_HAN.sub(" ?", each)) for text, each in spelt.items()}

    def judge(self, page: Page) -> Verdict:
        def is_there(text: str) -> bool:
            return self._patterns[text].search(page.text) is not None

        if banned := next(filter(is_there, self.none), None):
            return because(False, _contains(banned))
        if missing := next((text for text in self.all if not is_there(text)), None):
            return because(False, _lacks(missing))
        found = list(islice(filter(is_there, self.any), 1))
        if self.any and not found:
            return because(False, _lacks(*self.any))
        return because(True, _contains(*self.all, *found) if self.all or found else _lacks(*self.none))


def _contains(*texts: str) -> Message:
    quoted = ", ".join(f"“{text}”" for text in texts)
    return Message(f"It contains {quoted}.", f"含有 {quoted}。")


def _lacks(*texts: str) -> Message:
    quoted = ", ".join(f"“{text}”" for text in texts)
    return Message(f"It does not contain {quoted}.", f"不含 {quoted}。")


def _has_attributes(element: HtmlElement, wanted: Mapping[str, str]) -> bool:
    """An empty value asks only that the attribute be there. Classes may come in any order, among others."""
    for name, value in wanted.items():
        actual = element.get(name)
        if actual is None:
            return False
        if value and actual != value and not (name == "class" and set(value.split()) <= set(actual.split())):
            return False
    return True


class Tag(Declaration):
    cost = 0.1
    one_needed_of = ("tag", "attributes")

    tag: _Name | None = None
    attributes: dict[_Name, str] = {}
    at_least: int = Field(1, ge=1, le=1_000_000)

    def judge(self, page: Page) -> Verdict:
        wanted = self.attributes
        matches = (element for element in page.root.iter(self.tag or "*") if _has_attributes(element, wanted))
        count = sum(1 for _ in islice(matches, self.at_least))
        shown = "<" + " ".join([self.tag or "*", *(f'{name}="{value}"' for name, value in wanted.items())]) + ">"
        if count == self.at_least:
            return because(True, Message(f"It has {shown}.", f"含有 {shown}。"))
        if count:
            return because(False, Message(f"It has only {count} of {shown}.", f"只有 {count} 个 {shown}。"))
        return because(False, Message(f"It has no {shown}.", f"没有 {shown}。"))


class _Shape:
    """An element of a subtree. A page's element may have more attributes, and other children between these."""

    def __init__(self, element: HtmlElement) -> None:
        self.tag = str(element.tag)
        self._attributes = {name: value for name, value in element.items() if name[0].isalpha()}
        self._children = [_Shape(child) for child in element]

    def fits(self, element: HtmlElement) -> bool:
        if element.tag != self.tag or not _has_attributes(element, self._attributes):
            return False
        remaining = iter(element)
        return all(any(map(shape.fits, remaining)) for shape in self._children)

    def __str__(self) -> str:
        name = ".".join([self.tag, *self._attributes.get("class", "").split()])
        return f"{name}({' '.join(map(str, self._children))})" if self._children else name


class Subtree(Declaration):
    cost = 0.2

    html: Annotated[str, StringConstraints(max_length=20_000)]

    @cached_property
    def _shape(self) -> _Shape:
        root = parse_html(f"<body>{self.html}")
        reduce_tags(root)
        tops = root.findall("body/*")
        if len(tops) != 1 or sum(1 for _ in tops[0].iter(etree.Element)) > _MAX_SUBTREE_ELEMENTS:
            raise FilterError(
                Message(
                    f"Its html must be one element, with at most {_MAX_SUBTREE_ELEMENTS} tags in all.",
                    f"html 必须是单个元素，且总共不超过 {_MAX_SUBTREE_ELEMENTS} 个标签。",
                )
            )
        return _Shape(tops[0])

    def model_post_init(self, context: object) -> None:
        _ = self._shape

    def judge(self, page: Page) -> Verdict:
        shape = self._shape
        if any(map(shape.fits, page.root.iter(shape.tag))):
            return because(True, Message(f"It has the subtree {shape}.", f"含有子树 {shape}。"))
        return because(False, Message(f"It has no subtree {shape}.", f"没有子树 {shape}。"))


class LinkRatio(Declaration):
    cost = 0.6

    at_most: Share = 0.5

    def judge(self, page: Page) -> Verdict:
        ratio = page.link_ratio
        return because(
            ratio <= self.at_most,
            Message(
                f"Links make up {ratio:.1%} of its text (limit {self.at_most:.0%}).",
                f"链接文字占 {ratio:.1%}（上限 {self.at_most:.0%}）。",
            ),
        )
