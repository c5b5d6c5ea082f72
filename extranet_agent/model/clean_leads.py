"""Brings leads from every kind of source to one form."""

import re
from collections.abc import Iterable
from dataclasses import replace
from html import unescape

from extranet_agent.links.account_links import is_account_link
from extranet_agent.links.unwrapping import opacity, unwrap
from extranet_agent.model.lead import Lead
from shared.urls import canonical, is_web_url

MAX_TITLE_CHARACTERS = 500
MAX_SNIPPET_CHARACTERS = 4000

_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff\ud800-\udfff]")
_HIDDEN_MARKUP = re.compile(r"<(script|style)\b.*?(?:</\1\s*>|$)|<!--.*?(?:-->|$)", re.DOTALL | re.IGNORECASE)
_BREAKS = re.compile(r"</?(?:p|br|div|li|tr|td|h\d)\b[^<>]*>", re.IGNORECASE)


def one_line(text: str, limit: int = MAX_TITLE_CHARACTERS) -> str:
    return " ".join(_INVISIBLE.sub("", text[: limit * 20]).split())[:limit]


def without_markup(html: str) -> str:
    """The words of a title or summary. The result is only ever shown as text."""
    visible = _HIDDEN_MARKUP.sub("", html[: MAX_SNIPPET_CHARACTERS * 20])
    return unescape(re.sub(r"</?[a-zA-Z][^<>]*>", "", _BREAKS.sub(" ", visible)))


def one_for_each_url(leads: Iterable[Lead]) -> list[Lead]:
    """For showing: a page that several queries found is gathered once, so it stands once, with all of them."""
    found: dict[str, list[Lead]] = {}
    for lead in leads:
        found.setdefault(lead.url, []).append(lead)
    return [
        replace(same[0], query="; ".join(dict.fromkeys(lead.query for lead in same if lead.query)))
        for same in found.values()
    ]


def tidy(leads: Iterable[Lead]) -> list[Lead]:
    """Unwrapped, canonical and bounded, in their order, without account links.

    A lead's identity is its URL. A repeat only fills in what the first lacks, unless another query found it.
    """
    kept: dict[tuple[str, str], Lead] = {}
    for lead in leads:
        # A ready page is never requested, and a script may tell its rows apart by their anchors alone.
        if lead.page is None:
            url = canonical(unwrap(lead.url))
            if not is_web_url(url) or is_account_link(url):
                continue
            lead = replace(lead, url=url, opaque=opacity(url))
        first = kept.get((lead.url, lead.query), lead)
        kept[lead.url, lead.query] = replace(
            first,
            title=one_line(first.title or lead.title),
            snippet=one_line(first.snippet or lead.snippet, MAX_SNIPPET_CHARACTERS),
            content=first.content or lead.content,
            author=one_line(first.author),
            publisher=one_line(first.publisher),
            query=one_line(first.query),
        )
    return list(kept.values())
