"""From clicked elements to an XPath that should still find them tomorrow."""

import re
from collections.abc import Iterator, Sequence

from lxml.html import HtmlElement

from extranet_agent.scripts.snapshot import Document
from extranet_agent.scripts.xpaths import literal

_MAX_LABEL_CHARACTERS = 20
# Names that a framework made up, that hold a record's number, or that tell of a passing state.
_UNSTEADY = re.compile(
    r"\d{3}|^(?:css|sc|jsx|svelte)-|__\w{5}$|^:|^(?:is-)?(?:active|current|selected|hover|focus|on|odd|even|first|last)$"
)


def xpath_for(document: Document, indexes: Sequence[int]) -> str | None:
    """For one element, itself. For several, all their like; or None if they are not alike."""
    elements = list(dict.fromkeys(document.plain.elements[index] for index in indexes))
    return _one(elements[0], by_label=True) if len(elements) == 1 else widened(elements)


def _classes(element: HtmlElement) -> list[str]:
    return [name for name in element.get("class", "").split() if not _UNSTEADY.search(name)]


def _has_class(name: str) -> str:
    return f"[contains(concat(' ', normalize-space(@class), ' '), {literal(f' {name} ')})]"


def _tests(element: HtmlElement, by_label: bool) -> Iterator[str]:
    """Predicates that might single it out, the sturdiest first."""
    for name in ("id", "name", "rel", "aria-label"):
        if (value := element.get(name)) and not _UNSTEADY.search(value):
            yield f"[@{name}={literal(value)}]"
    label = str(element.xpath("normalize-space()"))
    if by_label and element.tag in ("a", "button") and 0 < len(label) <= _MAX_LABEL_CHARACTERS:
        yield f"[normalize-space()={literal(label)}]"
    yield from map(_has_class, _classes(element))
    if element.tag == "input" and element.get("type"):
        yield f"[@type={literal(element.get('type', ''))}]"
    if element.tag not in ("a", "div", "span", "li", "tr", "td", "p"):
        yield ""


def _one(element: HtmlElement, *, by_label: bool = False) -> str:
    for test in _tests(element, by_label):
        matches = element.xpath(xpath := f"//{element.tag!s}{test}")
        # A pager often stands both above and below its list.
        if matches == [element] or (test.startswith("[normalize") and _lead_alike(matches)):
            return xpath
    parent = element.getparent()
    return f"/{element.tag!s}" if parent is None else f"{_one(parent)}/{_step([element])}"


def _lead_alike(links: Sequence[HtmlElement]) -> bool:
    return len(links) == 2 and links[0].attrib == links[1].attrib and bool(links[0].attrib)


def _step(elements: Sequence[HtmlElement]) -> str:
    """One step that leads to each of them from its parent."""
    tag = str(elements[0].tag) if len({element.tag for element in elements}) == 1 else "*"
    families = [element.xpath(f"../{tag}") for element in elements]
    places = {family.index(element) + 1 for element, family in zip(elements, families, strict=True)}
    if all(len(family) == 1 for family in families):
        return tag
    for name in _classes(elements[0]):
        if all(name in _classes(element) for element in elements):
            sharing = max(sum(name in _classes(each) for each in family) for family in families)
            if len(places) > 1 or sharing == 1:
                return tag + _has_class(name)
    return f"{tag}[{places.pop()}]" if len(places) == 1 else tag


def widened(elements: Sequence[HtmlElement]) -> str | None:
    if len({element.tag for element in elements}) > 1:
        return None
    lineages = [[element, *element.iterancestors()][::-1] for element in elements]
    levels = list(zip(*lineages, strict=False))
    shared = sum(len(set(level)) == 1 for level in levels)
    holder = _one(lineages[0][shared - 1])
    if len(set(map(len, lineages))) == 1:
        return "/".join([holder, *map(_step, levels[shared:])])
    common = [name for name in _classes(elements[0]) if all(name in _classes(element) for element in elements)]
    return f"{holder}//{elements[0].tag!s}{_has_class(common[0])}" if common else None
