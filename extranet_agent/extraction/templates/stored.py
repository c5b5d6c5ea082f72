"""A template as text: versioned JSON with one column, label or term a line, and the paper's notation for people."""

import json
from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from extranet_agent.extraction.templates.features import OWN
from extranet_agent.extraction.templates.labels import Vocabulary
from extranet_agent.extraction.templates.model import Column, Occurs, Part, Template, Term
from extranet_agent.extraction.templates.tree import MAX_DEPTH, TEXT
from shared.errors import InputError
from shared.messages import Message

FORMAT = 1
_SIGNS = {"once": "", "optional": "?", "repeated": "*"}


class _Line(BaseModel):
    """One term. They stand in the page's order, so a term's parent is the last one with a shorter path."""

    model_config = ConfigDict(extra="forbid")

    path: str
    occurs: Literal[Occurs, "or"] = "once"
    """`or` is an alternative to the sibling before it."""
    label: str = ""
    fields: dict[str, str] = {}
    features: dict[str, Annotated[float, Field(gt=0, le=1)]]


class _File(BaseModel):
    model_config = ConfigDict(extra="forbid")

    format: Literal[1]
    pages: int
    columns: list[Column]
    labels: list[str]
    constants: list[str]
    terms: Annotated[list[_Line], Field(min_length=1)]


def dump_template(template: Template) -> str:
    file = _File(
        format=FORMAT,
        pages=template.pages,
        columns=list(template.columns),
        labels=sorted(template.vocabulary.labels),
        constants=sorted(template.vocabulary.constants),
        terms=list(_lines(template.root, template.root.tag, "once")),
    )
    members = []
    for name, value in file.model_dump(exclude_defaults=True).items():
        if isinstance(value, list):
            value = "[" + ",".join(f"\n    {json.dumps(row, ensure_ascii=False)}" for row in value) + "\n  ]"
        members.append(f'  "{name}": {value}')
    return "{\n" + ",\n".join(members) + "\n}\n"


def _lines(term: Term, path: str, occurs: Literal[Occurs, "or"]) -> Iterator[_Line]:
    yield _Line(path=path, occurs=occurs, label=term.label, fields=term.fields, features=term.features)
    for part in term.parts:
        for index, inner in enumerate(part.terms):
            yield from _lines(inner, f"{path}/{inner.tag}", "or" if index else part.occurs)


def load_template(text: str) -> Template:
    """Raises InputError for anything but a template in this format."""
    try:
        values = json.loads(text)
        if (found := values["format"]) > FORMAT:
            raise InputError(
                Message(
                    f"The template has format {found}, and this Gapferry reads format {FORMAT}. Upgrade Gapferry.",
                    f"该模板的格式版本为 {found}，而本程序只能读取版本 {FORMAT}。请升级 Gapferry。",
                )
            )
        file = _File.model_validate(values)
        root = _tree(file.terms)
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise InputError(
            Message(
                "This is not a Gapferry template, or it is damaged. Learn the template again.",
                "这不是 Gapferry 模板，或模板已损坏。请重新学习模板。",
            )
        ) from error
    vocabulary = Vocabulary(frozenset(file.labels), frozenset(file.constants))
    return Template(root, vocabulary, tuple(file.columns), file.pages)


def _tree(lines: list[_Line]) -> Term:
    open_terms: list[Term] = []
    for line in lines:
        *above, tag = line.path.split("/")
        if len(above) > MAX_DEPTH + 1 or not line.features or bool(above) != bool(open_terms):
            raise ValueError(line.path)
        term = Term(tag, line.features, line.label, fields=line.fields)
        if above and line.occurs == "or":
            open_terms[len(above) - 1].parts[-1].terms.append(term)
        elif above and line.occurs != "or":
            open_terms[len(above) - 1].parts.append(Part(line.occurs, [term]))
        open_terms[len(above) :] = [term]
    return open_terms[0]


def notation(term: Term, sign: str = "", depth: int = 0) -> Iterator[str]:
    """An outline: `{name}` is a field, `?` an option, `*` a repetition and `|` an alternative to the line above."""
    own = [feature.removeprefix(OWN) for feature in term.features if feature.startswith(OWN)]
    sayings = (feature.partition("says=")[2] for feature in term.features if feature.removeprefix(OWN)[:5] == "says=")
    said = "" if term.parts else next((f'"{saying}"' for saying in sayings), "")
    if term.tag == TEXT:
        shown = " ".join(f"{{{name}}}" for name in dict.fromkeys(term.fields.values())) or said or "…"
    else:
        marks = "".join(feature.removeprefix(term.tag) for feature in own if "@" not in feature)
        shown = f"<{term.tag}{marks}> {said}".rstrip()
    yield "  " * depth + (f"{sign} {shown}".lstrip())
    for part in term.parts:
        for index, inner in enumerate(part.terms):
            yield from notation(inner, "|" if index else _SIGNS[part.occurs], depth + 1)
