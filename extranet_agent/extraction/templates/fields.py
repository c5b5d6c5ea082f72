"""Learning a template from a site's detail pages, and reading a page's fields with it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from lxml.html import HtmlElement

from extranet_agent.extraction.templates.columns import choose_columns, is_value, landmark_of, listed_together, role_of
from extranet_agent.extraction.templates.features import add_features
from extranet_agent.extraction.templates.labels import apply_vocabulary, learn_vocabulary
from extranet_agent.extraction.templates.matcher import match
from extranet_agent.extraction.templates.model import Fields, Template, Term
from extranet_agent.extraction.templates.tree import Node, Sizes, build_tree

MAX_EXAMPLES = 30
MAX_VALUES = 2_000
MAX_VALUE_CHARACTERS = 2_000
MIN_FIT = 0.5
"""A page that fits less is of another design."""

Measure = Callable[[Sequence[HtmlElement]], Sizes]
_Page = TypeVar("_Page")


@dataclass(frozen=True)
class TemplateMatch:
    fields: Fields
    fit: float
    """From 0 to 1: how much of what the example pages had in common this page has too."""


def learn_template(pages: Sequence[HtmlElement], measure: Measure | None = None) -> Template:
    """The template behind one or more pages. One page alone shows only its labelled values and its title."""
    # scikit-learn takes a second to import, which reading with a stored template never needs.
    from extranet_agent.extraction.templates.construction import construct

    examples = spread(pages, MAX_EXAMPLES)
    sizes = measure(examples) if measure else {}
    trees = [build_tree(page, sizes) for page in examples]
    vocabulary = learn_vocabulary(trees)
    for tree in trees:
        apply_vocabulary(tree, vocabulary)
        add_features(tree)
    root = construct(trees)
    columns = choose_columns(root, trees)
    _prune(root)
    return Template(root, vocabulary, columns, len(trees))


def spread(pages: Sequence[_Page], count: int) -> Sequence[_Page]:
    """At most `count`, from all over the list."""
    return pages if len(pages) <= count else [pages[index * len(pages) // count] for index in range(count)]


def _prune(term: Term) -> bool:
    """Empty the terms that lead to no field; they stay as landmarks for their siblings. True if `term` leads to one."""
    useful = [_prune(inner) for part in term.parts for inner in part.terms]
    if not any(useful):
        term.parts = []
    return bool(term.fields or term.parts)


def read_fields(template: Template, page: HtmlElement) -> TemplateMatch:
    tree = build_tree(page)
    apply_vocabulary(tree, template.vocabulary)
    add_features(tree)
    found: dict[str, list[str]] = {}
    names = {
        node: term.fields.get(role_of(node)) or term.fields.get(node.label) for node, term in match(tree, template.root)
    }
    last: Node | None = None
    for node in filter(is_value, tree.texts()):
        # The examples may all have had one author where this page has two.
        if not names.get(node) and last and listed_together(last, node):
            names[node] = names[last]
        if name := names.get(node):
            found.setdefault(name, []).append(node.text[:MAX_VALUE_CHARACTERS])
        last = node if name else None
    # One unclosed tag moves all that follows it to another depth, where the matcher does not look.
    if missing := {column.landmark: column.name for column in template.columns if column.name not in found}:
        for node in tree.texts():
            if (name := missing.get(landmark_of(node))) and is_value(node):
                found.setdefault(name, []).append(node.text[:MAX_VALUE_CHARACTERS])
    fields = {
        column.name: tuple(
            dict.fromkeys(text.removeprefix(column.prefix).removesuffix(column.suffix) for text in found[column.name])
        )[:MAX_VALUES]
        for column in template.columns
        if column.name in found
    }
    usual = [column.name in fields for column in template.columns if column.usual]
    return TemplateMatch(fields, sum(usual) / len(usual) if usual else 1.0)
