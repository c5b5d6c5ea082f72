"""Recording results: the lead's new state and its article change in one transaction, so a kill loses nothing."""

import logging
import sqlite3
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from bundle_format.errors import RecordError
from bundle_format.payloads.article import Article, Retraction, article_item
from extranet_agent.gathering import logged
from extranet_agent.gathering.articles import Composer
from extranet_agent.gathering.new_leads import admit, rules_mark
from extranet_agent.gathering.placing import Nowhere, as_later_article, place_of
from extranet_agent.gathering.refetching import without_lost_files
from extranet_agent.gathering.tally import Tally
from extranet_agent.model import retries
from extranet_agent.model.stored_lead import LeadState, Offer, StoredLead
from extranet_agent.model.terms import refusal
from extranet_agent.pages.jobs import Content, Job, JobOutcome, Result
from extranet_agent.settings.gathering import Gathering
from extranet_agent.store import hosts, leads, log, sources, stories, templates
from extranet_agent.store.database import transaction
from shared.disarm.markup import body_text
from shared.duplicates.storage import Document
from shared.home import Home
from shared.messages import Message

logger = logging.getLogger(__name__)

_POSTPONEMENT = timedelta(minutes=5)
# A lead waits this long for a paused host before its snippet crosses in its place.
_PATIENCE = timedelta(hours=1)
_WATCHED_FILES = timedelta(days=1)
_UNSTORABLE = Message("Gapferry could not store the page; see its log.", "Gapferry 无法保存该页面，详见日志。")


class Recorder:
    def __init__(self, home: Home, db: sqlite3.Connection, tally: Tally) -> None:
        self._home, self._blobs = home, home.blobs
        self._db = db
        self._tally = tally
        self._settings = home.settings(Gathering)
        self.finder = stories.open_finder(home, db)
        self._documents: list[Document] = []
        self._firsts: dict[str, tuple[str, tuple[str, ...]]] = {}
        self._again: list[StoredLead] = []

    def record(self, finished: Sequence[tuple[Job, Result]], now: datetime) -> list[StoredLead]:
        """Returns the leads on which there is more to do at once."""
        self._documents, self._firsts, self._again = [], {}, []
        with transaction(self._db):
            for job, result in finished:
                self._record(job, result, now)
            for placement in self.finder.place(self._documents)[: len(self._documents)]:
                if first := self._firsts.get(placement.item):
                    if placement.story == placement.item:
                        hosts.count_marks(self._db, *first, now)
                    else:
                        self._tally.reprints += 1
            self._blobs.sync()
        return self._again

    def _record(self, job: Job, result: Result, now: datetime) -> None:
        lead = leads.get(self._db, article_item(job.url))
        assert lead, "leads are never deleted"
        held = log.get(self._db, lead.item)
        if isinstance(held, Retraction):
            leads.save(self._db, closed(lead))
            return
        assert held is None or isinstance(held, Article)
        asked = {source.id for source in job.sources}
        if result.browser_helped:
            hosts.remember_browser(self._db, lead.host, now)
        if not lead.had_at and result.outcome in (JobOutcome.ARTICLE, JobOutcome.DROPPED):
            for source in job.sources:
                leads.set_refusal(
                    self._db, lead.item, source.id, rules_mark(source) if source.id in result.refusals else ""
                )
        try:
            with transaction(self._db):
                after = self._settled(job, lead, held, result, now)
        except (RecordError, ValueError) as error:
            # Left due, a page that cannot be stored would end every later run too.
            logger.exception("could not store the lead %s", lead.item)
            self._tally.failed += 1
            reason = error.message if isinstance(error, RecordError) else _UNSTORABLE
            after = replace(lead, state=lead.state if lead.had_at else LeadState.FAILED, due_at=None, reason=reason)
        # While the job was under way, a source may have brought a newer page, or wanted what the others did not.
        finders = {source_id for source_id, _ in leads.findings(self._db, lead.item)}
        latecomer = after.state is LeadState.DROPPED and any(sources.get(self._db, other) for other in finders - asked)
        if latecomer or (lead.offer != job.offer and after.state is not LeadState.CLOSED):
            after = replace(
                after, state=LeadState.GATHERED if after.had_at else LeadState.WAITING, due_at=now, page=lead.page
            )
            self._again.append(after)
        leads.save(self._db, after)

    def _settled(self, job: Job, lead: StoredLead, held: Article | None, result: Result, now: datetime) -> StoredLead:
        if result.outcome is JobOutcome.POSTPONED or (not result.tried and abs(now - lead.first_seen) < _PATIENCE):
            self._tally.postponed += 1
            if result.outcome is JobOutcome.POSTPONED and result.reason:
                self._tally.add_problem(result.reason)
                self._tally.hindrance = result.reason
            wait = timedelta(seconds=result.retry_after_seconds) or _POSTPONEMENT
            return replace(lead, due_at=now + wait, reason=result.reason)
        if result.outcome is JobOutcome.MOVED:
            return self._merged(lead, result.final_url, now)
        if result.outcome is JobOutcome.DROPPED and not lead.had_at:
            self._tally.dropped += 1
            return replace(lead, state=LeadState.DROPPED, due_at=None, reason=result.reason)
        if result.outcome is JobOutcome.UNCHANGED:
            if held and held.withdrawn_at:
                logged.mark_back_on_site(self._db, held)
            lead = replace(
                lead,
                etag=result.etag or lead.etag,
                last_modified=result.last_modified or lead.last_modified,
                file_marks=lead.file_marks | result.file_marks,
            )
            return self._had(lead, held, now)
        if result.content:
            return self._gathered(lead, held, result, result.content, now)
        return self._failed(job, lead, held, result, now)

    def _gathered(
        self, lead: StoredLead, held: Article | None, result: Result, content: Content, now: datetime
    ) -> StoredLead:
        if not held and result.final_url != lead.url:
            twin = leads.follow(self._db, article_item(result.final_url))
            if twin is None:
                leads.save(self._db, closed(StoredLead(result.final_url, Offer(), now), alias=lead.item))
            elif twin.content_hash == content.content_hash and twin.state is LeadState.GATHERED:
                return self._merged(lead, twin.url, now)
        # The hash of an article is those of its pages, in order.
        if content.cut_short and lead.content_hash.startswith(content.content_hash + " "):
            return self._had(replace(lead, attempts=lead.attempts + 1), held, now)
        completes = not lead.complete and content.content_hash.startswith(lead.content_hash)
        replaced = any(
            lead.file_marks.get(key, mark).content_hash != mark.content_hash for key, mark in result.file_marks.items()
        )
        is_revision = bool(lead.had_at) and (replaced or (content.content_hash != lead.content_hash and not completes))
        place = place_of(self._db, self._blobs, lead, held, content, result.final_url, now)
        if isinstance(place, Nowhere):
            logger.info("lead %s: the page keeps too little of its article, which stays as it was", lead.item[:12])
            after = self._had(replace(lead, attempts=lead.attempts + (not lead.complete)), held, now)
            due_at = min(filter(None, (after.due_at, place.look_again_at)), default=None)
            return replace(after, due_at=due_at, page=lead.page if due_at else None)
        composer = Composer(self._db, self._blobs, place.lead, place.held, now)
        article = composer.whole(content, result.final_url, is_revision=is_revision)
        if place.lead is not lead and held:
            article = as_later_article(self._db, article, lead, held)
        article = without_lost_files(self._home, self._db, article, for_good=content.complete)
        is_another = place.lead is not lead and not place.held
        self._tally.articles += is_another
        changed = self._put(article, "" if article.snippet_only else content.body)
        self._tally.quarantined += composer.quarantined
        self._tally.revised += is_revision and changed and not is_another
        if not lead.had_at:
            self._tally.articles += 1
            self._firsts[lead.item] = lead.host, content.line_marks
        if content.page and not article.snippet_only:
            finders = (sources.get(self._db, finding.source_id) for finding in article.findings)
            if lister := next((source for source in finders if source and source.kind == "list"), None):
                templates.keep_page(self._db, lister.id, lead.item, content.page)
        lead = replace(
            lead,
            attempts=0 if content.complete else 1 + (lead.attempts if lead.had_at else 0),
            content_hash=content.content_hash,
            complete=content.complete,
            etag=result.etag,
            last_modified=result.last_modified,
            # A file that did not answer this time keeps its mark, while the page lists the same files.
            file_marks=(lead.file_marks if content.content_hash == lead.content_hash else {}) | result.file_marks,
        )
        return self._had(lead, article, now)

    def _had(self, lead: StoredLead, article: Article | None, now: datetime) -> StoredLead:
        """Due for its next check, or sooner for another try at its missing parts."""
        had_at = retries.believed_start(lead, article.published if article else None, now)
        retry = None if lead.complete else retries.next_try(max(lead.attempts, 1), now, 0, self._settings)
        if not lead.offer.page_hash:
            check = retries.next_check(had_at, article.published if article else None, now, self._settings)
        else:
            # Its source brings the changes to a page that came with its lead, but cannot see into its attachments.
            check = now + _WATCHED_FILES if lead.file_marks and self._is_watched(lead, now) else None
        due_at = min(filter(None, (retry, check)), default=None)
        page = lead.page if due_at else None
        lead = replace(lead, offer=lead.offer.model_copy(update={"content": ""}))
        return replace(lead, state=LeadState.GATHERED, had_at=had_at, due_at=due_at, reason=None, page=page)

    def _is_watched(self, lead: StoredLead, now: datetime) -> bool:
        finders = (sources.get(self._db, source_id) for source_id, _ in leads.findings(self._db, lead.item))
        return any(source and source.kind == "page" and not source.has_ended(now) for source in finders)

    def _failed(self, job: Job, lead: StoredLead, held: Article | None, result: Result, now: datetime) -> StoredLead:
        attempts = lead.attempts + 1
        if lead.had_at:
            if result.gone and held and not held.withdrawn_at:
                logged.mark_withdrawn(self._db, held, now)
                self._tally.withdrawn += 1
            return self._had(replace(lead, attempts=attempts), held, now)
        assert result.reason
        self._tally.failed += 1
        offer = lead.offer
        words = f"{offer.snippet}\n{body_text(offer.content)}"
        wanted = any(not refusal(source, offer.title, words, offer.published, now) for source in job.sources)
        if (offer.title or offer.snippet) and (wanted or lead.forced):
            composer = Composer(self._db, self._blobs, lead, held, now)
            article = composer.snippet(result.reason, offer.snippet, result.final_url)
            self._put(article, self._blobs.get(article.current.body).decode())
        hopeless = result.lasting or (result.gone and attempts >= retries.TRIES_AT_A_MISSING_PAGE)
        due_at = None if hopeless else retries.next_try(attempts, now, result.retry_after_seconds, self._settings)
        return replace(lead, state=LeadState.FAILED, attempts=attempts, due_at=due_at, reason=result.reason)

    def _merged(self, lead: StoredLead, url: str, now: datetime) -> StoredLead:
        """Hand the lead's findings to the lead for `url`."""
        onward = StoredLead(
            url, lead.offer.model_copy(update={"opaque": "", "page_hash": ""}), lead.first_seen, due_at=now
        )
        for source_id, query in leads.findings(self._db, lead.item):
            source = sources.get(self._db, source_id)
            if source and (admitted := admit(self._db, self._blobs, onward, source, query, now)):
                self._again.append(admitted)
        return closed(lead, alias=onward.item)

    def _put(self, article: Article, body: str) -> bool:
        changed = logged.put_within_limit(self._db, article)
        if changed:
            self._documents.append(Document(article.item(), article.current.title, body_text(body)))
        return changed


def closed(lead: StoredLead, alias: str = "") -> StoredLead:
    return replace(lead, state=LeadState.CLOSED, due_at=None, reason=None, page=None, alias=alias)
