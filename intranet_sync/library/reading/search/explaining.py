"""Gives each card of a search the terms that its article holds, and the passage where they stand."""

from collections.abc import Sequence
from dataclasses import replace

from django.db.models import QuerySet

from intranet_sync.library.contents import load_contents
from intranet_sync.library.index.conditions import holds
from intranet_sync.library.index.earlier import earlier_text, load_earlier
from intranet_sync.library.index.inverted import article_at, open_index
from intranet_sync.library.index.tokens import BREAK, CHARACTER
from intranet_sync.library.models import Kind, Revision
from intranet_sync.library.reading.cards import Card, Piece
from intranet_sync.library.reading.search.highlighting import Highlighter
from intranet_sync.library.reading.search.passages import passage_in_files
from intranet_sync.library.reading.search.query import Query, Term
from intranet_sync.library.statements import given, statement
from shared.disarm.markup import body_text

_OPENING_CHARACTERS = 10_000


def explained(cards: list[Card], query: Query) -> list[Card]:
    ids, terms = [card.article.id for card in cards], query.terms()
    if not (ids and terms):
        return cards
    # With no alternatives, every hit holds every term.
    held = _tokens(ids) if len(terms) > len(query.groups) else {}
    bodies = dict(statement(_bodies).rows(ids))
    found, unshown = {}, {}
    for number, card in zip(ids, cards, strict=True):
        own = [term for term in terms if number not in held or holds(term.phrase(), held[number])]
        highlighter = Highlighter(own)
        if not (snippet := _body_snippet(highlighter, bodies.get(number, ""))):
            unshown[number] = own
        matched = dict.fromkeys(f"{term.text} ({term.alias_of})" if term.alias_of else term.text for term in own)
        title = highlighter.marked(card.article.title)
        found[number] = replace(card, title=title, snippet=snippet or card.snippet, matched=tuple(matched))
    for number, tokens in (held or _tokens(list(unshown))).items():
        if further := [term for term in unshown.get(number, ()) if _may_be_beyond_body(term, tokens)]:
            found[number] = _from_further_texts(found[number], further)
    return list(found.values())


def _body_snippet(highlighter: Highlighter, html: str) -> tuple[Piece, ...]:
    """A long body's opening usually has it, so the rest need not be turned into text."""
    if (cut := html.find("</p>", _OPENING_CHARACTERS)) > 0:
        snippet = highlighter.snippet(body_text(html[:cut]))
        if snippet and snippet[-1] == Piece("…"):
            return snippet
    return highlighter.snippet(body_text(html))


def _tokens(ids: list[int]) -> dict[int, str]:
    return {article_at(position): f" {tokens} " for position, tokens in open_index().entries(ids)}


def _bodies() -> QuerySet[Revision, tuple[int, str]]:
    return Revision.objects.filter(article__in=given(), shown=True).values_list("article", "html")


def _may_be_beyond_body(term: Term, tokens: str) -> bool:
    """So that a hit in the title does not have every attachment read through."""
    further = tokens.split(BREAK, 2)[-1].rpartition(BREAK)[0]
    return term.is_key or " ".join(term.tokens).removeprefix(CHARACTER) in further


def _from_further_texts(card: Card, terms: Sequence[Term]) -> Card:
    has_files = Kind.ATTACHMENTS in card.article.kinds or Kind.PICTURES in card.article.kinds
    if has_files and (passage := passage_in_files(card.article, terms)):
        return replace(card, snippet=passage.snippet, file=passage.hit)
    if earlier := Highlighter(terms).snippet(_earlier_text(card.article.id)):
        return replace(card, snippet=earlier, in_earlier=True)
    return card


def _earlier_text(article: int) -> str:
    if not (earlier := load_earlier([article]).get(article)):
        return ""
    shown = load_contents(Revision.objects.filter(article=article, shown=True))
    return earlier_text(shown[0], earlier) if shown else ""
