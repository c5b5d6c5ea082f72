"""Getting back the stored files that the agent has lost, by fetching their pages again."""

import sqlite3
from dataclasses import replace
from datetime import datetime
from typing import TypeVar

from bundle_format.payloads.article import Article, Attachment, Picture, Revision, article_item
from extranet_agent.gathering import logged
from extranet_agent.gathering.placing import fetched_url
from extranet_agent.model.stored_lead import LeadState
from extranet_agent.store import blobs, leads, log, sources
from extranet_agent.store.database import transaction
from shared.home import Home
from shared.losses import give_up, given_up, is_sound, missing_files
from shared.messages import Message

_LOST = Message("The agent lost this file, and could not fetch it again.", "采集端丢失了该文件，且未能重新抓取。")
_PAGE_WANTED = "lost"
"""No page has this hash, so whatever its source brings next is news."""

_File = TypeVar("_File", Picture, Attachment)


def seek_lost_files(home: Home, db: sqlite3.Connection, now: datetime) -> None:
    """Make due the pages of files that are newly found lost, and let articles cross without those given up."""
    needed = blobs.needed(db)
    missing = missing_files(home, needed)
    abandoned = {blob for blob in given_up(home) & needed if not home.blobs.has(blob)}
    with transaction(db):
        fresh = blobs.seek(db, missing)
        for url in blobs.articles_with(db, fresh) if fresh else ():
            _fetch_again(db, fetched_url(url), now)
        for url in blobs.articles_with(db, abandoned) if abandoned else ():
            if isinstance(article := log.get(db, article_item(url)), Article):
                logged.put_within_limit(db, _without(article, abandoned))


def without_lost_files(home: Home, db: sqlite3.Connection, article: Article, *, for_good: bool) -> Article:
    """After a fresh fetch, since a record cannot cross while it names one. Those of its current text go `for_good`."""
    lost = {blob for blob in blobs.sought(db, article.blobs()) if not is_sound(home, blob)}
    if not for_good:
        lost -= set(article.model_copy(update={"earlier": ()}).blobs())
    give_up(home, lost)
    return _without(article, lost) if lost else article


def _fetch_again(db: sqlite3.Connection, url: str, now: datetime) -> None:
    lead = leads.get(db, article_item(url))
    if lead is None or lead.state is LeadState.CLOSED:
        return
    lead = replace(lead, complete=False, attempts=0)
    if lead.offer.page_hash and lead.page is None:
        leads.save(db, replace(lead, offer=lead.offer.model_copy(update={"page_hash": _PAGE_WANTED})))
        for source_id, _ in leads.findings(db, lead.item):
            if (source := sources.get(db, source_id)) and source.kind != "imap":
                sources.start_over(db, source_id)
    else:
        leads.save(db, replace(lead, due_at=now))


def _without(article: Article, lost: set[str]) -> Article:
    def file(one: _File) -> _File:
        return one.model_copy(update={"blob": None, "withheld": _LOST}) if one.blob in lost else one

    def revision(one: Revision) -> Revision:
        files = {"pictures": tuple(map(file, one.pictures)), "attachments": tuple(map(file, one.attachments))}
        return one.model_copy(update=files)

    earlier = tuple(revision(one) for one in article.earlier if one.body not in lost)
    return article.model_copy(update={"current": revision(article.current), "earlier": earlier})
