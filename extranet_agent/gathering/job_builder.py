"""From a stored lead to the job for it."""

import sqlite3
from dataclasses import replace
from datetime import datetime, timedelta

from bundle_format.payloads.article import Article, Retraction
from extranet_agent.gathering.results import closed
from extranet_agent.model.source import Source, zone_of
from extranet_agent.model.stored_lead import LeadState, StoredLead
from extranet_agent.pages import sessions
from extranet_agent.pages.jobs import Job
from extranet_agent.pages.source_access import access_for
from extranet_agent.settings.sources import Sources
from extranet_agent.store import hosts, leads, log, sources
from shared.disarm.settings import Disarming
from shared.errors import GapferryError
from shared.home import Home
from shared.messages import Message

_LOOK_AGAIN = timedelta(hours=1)
_REMOVED = Message("Its source was removed.", "其信息源已被删除。")
_PAUSED = Message("Its source is paused.", "其信息源已暂停。")


class JobBuilder:
    def __init__(self, home: Home, db: sqlite3.Connection) -> None:
        self._home = home
        self._db = db
        self._follow_trackers = home.settings(Sources).follow_trackers
        self._must_scan = bool(home.settings(Disarming).clamd)
        self._zones: dict[str, str] = {}

    def job_for(self, item: str, now: datetime) -> Job | None:
        """None when there is nothing to do for the lead now, which is then saved with the reason."""
        lead = leads.get(self._db, item)
        if lead is None or lead.due_at is None:
            return None
        prepared = self._prepare(lead, now)
        if isinstance(prepared, Job):
            return prepared
        leads.save(self._db, prepared)
        return None

    def _prepare(self, lead: StoredLead, now: datetime) -> Job | StoredLead:
        held = log.get(self._db, lead.item)
        if isinstance(held, Retraction):
            return closed(lead)
        finder_ids = dict.fromkeys(source_id for source_id, _ in leads.findings(self._db, lead.item))
        finders = [source for source_id in finder_ids if (source := sources.get(self._db, source_id))]
        # An article that was pruned has no revisions to add to, unless its source brought a new page.
        if lead.had_at and not (finders and (isinstance(held, Article) or lead.page is not None)):
            return replace(lead, due_at=None)
        if not finders:
            return replace(lead, state=LeadState.DROPPED, due_at=None, reason=_REMOVED)
        first = next((source for source in finders if not source.paused), None)
        if first is None:
            return replace(lead, due_at=now + _LOOK_AGAIN, reason=_PAUSED)
        try:
            access, zone = access_for(first, self._home), self._zone_name(first, now)
        except GapferryError as error:
            return replace(lead, due_at=now + _LOOK_AGAIN, reason=error.message)
        known = lead if lead.had_at and lead.complete else None
        # A 304 for the page would say nothing of its attachments, nor where they are now.
        validated = known if known and not known.file_marks else None
        return Job(
            url=lead.url,
            offer=lead.offer,
            page=lead.page,
            sources=tuple(finders),
            zone=zone,
            access=access,
            session=sessions.kept(self._home, first.id) if first.kind == "script" else (),
            screen=not (lead.forced or lead.had_at),
            follow_trackers=self._follow_trackers,
            may_move=not log.knows(self._db, lead.item),
            needs_browser=hosts.needs_browser(self._db, lead.host, now),
            must_scan=self._must_scan,
            repeated=hosts.repeated_marks(self._db, lead.host),
            etag=validated.etag if validated else "",
            last_modified=validated.last_modified if validated else "",
            known_hash=known.content_hash if known and not lead.offer.fields else "",
            known_files=lead.file_marks,
        )

    def _zone_name(self, source: Source, now: datetime) -> str:
        if source.zone not in self._zones:
            zone = zone_of(source, self._home)
            self._zones[source.zone] = getattr(zone, "key", None) or f"{now.astimezone(zone):%z}"
        return self._zones[source.zone]
