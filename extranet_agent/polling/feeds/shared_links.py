"""Entries that all point to one page, as those of an incident or status feed do. Each is an article of its own."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from hashlib import sha256
from html import escape

from extranet_agent.links.unwrapping import opacity, unwrap
from extranet_agent.model.lead import Lead
from shared.urls import canonical

MAX_REMEMBERED = 200


def shared_links(leads: Sequence[Lead]) -> list[str]:
    """The links under which the entries say different things. One story that is listed twice does not."""
    entries: dict[str, list[Lead]] = {}
    for lead in leads:
        # A search service describes one page differently in each result.
        if unwrap(lead.url) == lead.url and not opacity(lead.url):
            entries.setdefault(canonical(lead.url), []).append(lead)
    return [link for link, same in entries.items() if len(same) > 1 and _differ(same)]


def _differ(entries: list[Lead]) -> bool:
    names = {(entry.title, entry.published) for entry in entries}
    words = {entry.snippet for entry in entries} - {""}
    return len(names) > 2 or (len(names) > 1 and len(words) > 1)


def with_own_pages(leads: Sequence[Lead], shared: Collection[str]) -> tuple[Lead, ...]:
    """The leads, and for each entry under a shared link one more, which brings the entry's words as its page."""
    entries = [lead for lead in leads if canonical(lead.url) in shared] if shared else []
    namesakes = Counter((entry.url, entry.entry_id, entry.title) for entry in entries)
    own = []
    for entry in entries:
        name = (entry.url, entry.entry_id, entry.title)
        # With its words left out of its address, an entry that is updated becomes a revision.
        key = sha256(ascii((*name[1:], entry.snippet if namesakes[name] > 1 else "")).encode()).hexdigest()[:12]
        address = f"{canonical(entry.url).partition('#')[0]}#!entry-{key}"
        own.append(replace(entry, url=address, page=_page(entry), content_type="text/html; charset=utf-8"))
    return (*leads, *own)


def _page(entry: Lead) -> bytes:
    title, body = escape(entry.title), entry.content or f"<p>{escape(entry.snippet)}</p>"
    page = f'<!doctype html><title>{title}</title><h1>{title}</h1><div itemprop="articleBody">{body}</div>'
    return page.encode(errors="ignore")
