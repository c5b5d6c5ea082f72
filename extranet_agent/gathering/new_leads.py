"""Storing what a source found. A known URL only gains a finding, and is not fetched again for it."""

import hashlib
import json
import sqlite3
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from bundle_format.errors import RecordError
from bundle_format.payloads.article import Article, Retraction, article_item
from extranet_agent.extraction.filters.filter_file import filter_mark
from extranet_agent.gathering import logged
from extranet_agent.model.lead import Lead
from extranet_agent.model.source import Source
from extranet_agent.model.stored_lead import LeadState, Offer, StoredLead
from extranet_agent.model.terms import refusal
from extranet_agent.store import leads, log, sources
from shared.blobs import BlobError, BlobStore
from shared.disarm.markup import body_text
from shared.errors import InputError
from shared.messages import Message
from shared.urls import canonical, is_web_url


def stored_form(found: Lead, now: datetime) -> StoredLead:
    offer = Offer(
        **{name: getattr(found, name) for name in Offer.model_fields if name != "page_hash"},
        page_hash="" if found.page is None else hashlib.sha256(found.page).hexdigest(),
    )
    return StoredLead(found.url, offer, first_seen=now, due_at=now, page=found.page)


def rules_mark(source: Source) -> str:
    """Changes with whatever decides which pages the source wants. What it refused is then looked at again."""
    page_filter = source.filter_file and filter_mark(Path(source.filter_file))
    rules = [source.all_terms, source.any_terms, source.none_terms, source.max_age_days, page_filter]
    return hashlib.sha256(json.dumps(rules).encode()).hexdigest()[:8]


def turn_away(db: sqlite3.Connection, offered: StoredLead, source: Source, query: str, reason: Message) -> bool:
    """Keep a lead that its source refused unfetched, so that the operator can see why. False if it is known."""
    if leads.get(db, offered.item):
        return False
    leads.save(db, replace(offered, state=LeadState.DROPPED, due_at=None, reason=reason))
    leads.add_finding(db, offered.item, source.id, query, "")
    leads.set_refusal(db, offered.item, source.id, rules_mark(source))
    return True


def admit(
    db: sqlite3.Connection, blobs: BlobStore, offered: StoredLead, source: Source, query: str, now: datetime
) -> StoredLead | None:
    """The lead, if there is now work to do on it. Call inside a transaction."""
    known, rules = leads.follow(db, offered.item), rules_mark(source)
    if known is None:
        leads.save(db, offered)
        leads.add_finding(db, offered.item, source.id, query, rules)
        return offered
    is_new_finding = leads.add_finding(db, known.item, source.id, query, rules)
    if _brings_news(offered.offer, known):
        lead = replace(known, offer=offered.offer, page=offered.page, attempts=0)
    elif not is_new_finding:
        return None
    elif known.state is LeadState.DROPPED:
        lead = known  # This source may want what the others did not.
    elif _credit(db, blobs, known, source, now):
        lead = replace(known, complete=False)
    else:
        return None
    lead = replace(lead, state=LeadState.GATHERED if lead.had_at else LeadState.WAITING, due_at=now)
    leads.save(db, lead)
    return lead


def _brings_news(offer: Offer, known: StoredLead) -> bool:
    """A watched page or a script's row has changed."""
    return bool(offer.page_hash) and (offer.page_hash, offer.fields) != (known.offer.page_hash, known.offer.fields)


def _credit(db: sqlite3.Connection, blobs: BlobStore, lead: StoredLead, source: Source, now: datetime) -> bool:
    """Name a later finder in the logged article. True when it wants types that were left out for the earlier ones."""
    article = log.get(db, lead.item)
    if not isinstance(article, Article):
        return False
    earlier = [known for finding in article.findings if (known := sources.get(db, finding.source_id))]
    try:
        text = body_text(blobs.get(article.current.body).decode())
        if not lead.forced and refusal(source, article.current.title, text, article.published, now):
            leads.set_refusal(db, lead.item, source.id, rules_mark(source))
            return False
        logged.add_later_finders(db, article)
    except (BlobError, RecordError):
        return False
    had_types = {kind for known in earlier for kind in known.types}
    return bool(lead.had_at and earlier and not lead.offer.page_hash and set(source.types) - had_types)


def insist(db: sqlite3.Connection, name: str, now: datetime) -> StoredLead:
    """Make the lead with this id or address due, past its sources' terms and filters. Raises InputError."""
    name = name.strip()
    matches = leads.starting_with(db, article_item(canonical(name)) if is_web_url(name) else name.lower())
    lead = leads.follow(db, matches[0].item) if len(matches) == 1 else None
    if lead is None:
        raise InputError(
            Message(
                f"{name} does not name one lead. See `gapferry agent lead list`.",
                f"{name} 不能确定唯一的线索。请查看 `gapferry agent lead list`。",
            )
        )
    if isinstance(log.get(db, lead.item), Retraction):
        raise InputError(Message(f"{lead.url} was retracted for good.", f"{lead.url} 已被永久撤回。"))
    state = LeadState.GATHERED if lead.had_at else LeadState.WAITING
    lead = replace(lead, state=state, due_at=now, attempts=0, forced=True)
    leads.save(db, lead)
    return lead
