"""One run: poll sources, work on every lead that is due, and record it all from one thread."""

import logging
import queue
import sqlite3
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta

from bundle_format.payloads.article import article_item
from extranet_agent.gathering.backlog import Backlog
from extranet_agent.gathering.executors import open_executor
from extranet_agent.gathering.fields import fill_fields
from extranet_agent.gathering.job_builder import JobBuilder
from extranet_agent.gathering.new_leads import admit, stored_form, turn_away
from extranet_agent.gathering.polls import Ended, Found, Poll, Polls
from extranet_agent.gathering.rechecking import recheck_held_files
from extranet_agent.gathering.refetching import seek_lost_files
from extranet_agent.gathering.results import Recorder
from extranet_agent.gathering.tally import Tally
from extranet_agent.model.lead import Lead
from extranet_agent.model.source import Source
from extranet_agent.pages.jobs import Job, Result
from extranet_agent.polling import pollers
from extranet_agent.polling.context import Context
from extranet_agent.polling.pollers import Poller
from extranet_agent.returns import outbox, quota
from extranet_agent.returns.reporting import publish_reports
from extranet_agent.settings.gathering import Gathering
from extranet_agent.settings.returns import Returns
from extranet_agent.store import clock as clock_changes
from extranet_agent.store import leads, sources, tasks
from extranet_agent.store.database import transaction
from shared.home import Home
from shared.messages import Message
from shared.progress import Progress, unwatched

logger = logging.getLogger(__name__)

_GLANCE_SECONDS = 0.2
# Results are recorded together, since each commit waits for the disk.
_COMMIT_SECONDS = 0.25
_RESULTS_A_COMMIT = 64
_LOOK_AROUND_SECONDS = 10
# A busy agent's run may never end.
_PUBLISH_SECONDS = 600
_SEEKING, _SEEK_EVERY = "lost files", timedelta(hours=1)

Clock = Callable[[], datetime]
Choose = Callable[[datetime], Iterable[Source]]


def system_clock() -> datetime:
    return datetime.now(UTC)


def gather(
    home: Home,
    db: sqlite3.Connection,
    choose: Choose | None = None,
    *,
    scheduled: bool = False,
    stop: threading.Event | None = None,
    progress: Progress = unwatched,
    clock: Clock = system_clock,
    poller: Poller = pollers.poll,
) -> Tally:
    """Poll the sources that `choose` gives, else all that are active, and work until no lead is due.

    A `scheduled` run keeps taking on what falls due, so that one slow site delays no other source.
    Raises HomeError while another run is under way.
    """
    with home.lock(tasks.GATHER, wait_seconds=1), ExitStack() as opened:
        clock_changes.follow(db, clock(), home.settings(Gathering))
        run = _Run(home, db, opened, clock, stop or threading.Event(), poller)
        tasks.start(db, tasks.GATHER, clock())
        recheck_held_files(home, db, clock())
        run.work(choose or (lambda now: active_sources(db, now)), scheduled, progress)
        run.publish()
        tasks.finish(db, tasks.GATHER, clock(), run.tally.hindrance)
        return run.tally


def active_sources(db: sqlite3.Connection, now: datetime) -> list[Source]:
    return [source for source in sources.all_sources(db) if source.is_active(now)]


class _Run:
    def __init__(
        self, home: Home, db: sqlite3.Connection, opened: ExitStack, clock: Clock, stop: threading.Event, poller: Poller
    ) -> None:
        halt = threading.Event()
        self._home, self._db, self._clock, self._stop = home, db, clock, stop
        self.tally = Tally()
        self._events: queue.SimpleQueue[Found | Ended | tuple[Job, Result]] = queue.SimpleQueue()
        self._finished: list[tuple[Job, Result]] = []
        self._recorded = 0
        executor = open_executor(home, db, clock(), halt, lambda job, result: self._events.put((job, result)))
        self._executor = opened.enter_context(executor)
        # However the run ends, its threads must hear of it before they are waited for.
        opened.callback(halt.set)
        self._backlog = Backlog(home.settings(Gathering).concurrency, self._executor.jobs_a_host)
        self._polls = Polls(poller, self._context_for, self._events.put, halt)
        self._leads_a_day = home.settings(Returns).max_leads_a_day
        self._jobs = JobBuilder(home, db)
        self._recorder = Recorder(home, db, self.tally)

    def _context_for(self, source: Source) -> Context:
        return Context(self._home, self._executor.fetcher, sources.cursor(self._db, source.id), self._clock())

    def work(self, choose: Choose, scheduled: bool, progress: Progress) -> None:
        sought_at = tasks.get(self._db, _SEEKING).started_at
        if not scheduled or not sought_at or abs(self._clock() - sought_at) > _SEEK_EVERY:
            tasks.start(self._db, _SEEKING, self._clock())
            seek_lost_files(self._home, self._db, self._clock())
        self._polls.add(choose(self._clock()))
        self._backlog.add(leads.due(self._db, self._clock(), every_waiting=not scheduled))
        looked_at = recorded_at = published_at = time.monotonic()
        while (self._polls or self._backlog or self._finished) and not self._stop.is_set():
            self._hand_out()
            self._hear()
            idle = not self._backlog.under_way
            if idle or len(self._finished) >= _RESULTS_A_COMMIT or time.monotonic() - recorded_at > _COMMIT_SECONDS:
                self._hand_out()
                self._record()
                recorded_at = time.monotonic()
                progress(self._recorded, self._recorded + len(self._backlog))
            if scheduled and time.monotonic() - looked_at > _LOOK_AROUND_SECONDS:
                self._record()
                clock_changes.follow(self._db, self._clock(), self._home.settings(Gathering))
                self._polls.add(choose(self._clock()))
                self._backlog.add(leads.due(self._db, self._clock()))
                looked_at = time.monotonic()
            if time.monotonic() - published_at > _PUBLISH_SECONDS:
                self.publish()
                published_at = time.monotonic()
        self.tally.stopped = self._stop.is_set()
        # After a stop, the leads that are still under way simply stay due.
        self._record()

    def _hand_out(self) -> None:
        while item := self._backlog.take():
            if job := self._jobs.job_for(item, self._clock()):
                self._executor.submit(job)
            else:
                self._backlog.done(item)

    def _hear(self) -> None:
        try:
            event = self._events.get(timeout=_GLANCE_SECONDS if self._polls or self._backlog else 0)
        except queue.Empty:
            return
        if isinstance(event, Found):
            # A lead that is finished must be recorded before a source names it again.
            self._record()
            self._store(event)
        elif isinstance(event, Ended):
            self._end(event)
        else:
            self._backlog.done(article_item(event[0].url))
            self._finished.append(event)

    def _store(self, found: Found) -> None:
        poll, batch = found.poll, found.batch
        with transaction(self._db):
            for lead, refusal in (*((lead, None) for lead in batch.leads), *batch.dropped):
                try:
                    self._store_lead(poll, lead, refusal)
                except ValueError:
                    logger.exception("could not store a lead of the source %s", poll.source.id)
                    poll.problems.append(
                        Message("A lead could not be stored; see the log.", "有一条线索无法保存，详见日志。")
                    )
            sources.save_cursor(self._db, poll.source.id, batch.cursor)
        poll.notes += batch.notes
        poll.problems += batch.problems
        poll.stored.release()

    def _store_lead(self, poll: Poll, lead: Lead, refusal: Message | None) -> None:
        now = self._clock()
        offered = stored_form(lead, now)
        refusal = refusal or quota.spend(self._db, poll.source.request, offered.item, self._leads_a_day, now)
        if refusal:
            self.tally.dropped += turn_away(self._db, offered, poll.source, lead.query, refusal)
        elif admitted := admit(self._db, self._home.blobs, offered, poll.source, lead.query, now):
            self._backlog.add([(admitted.item, admitted.host)])
            self.tally.leads += admitted is offered
            poll.new_leads += 1

    def _end(self, ended: Ended) -> None:
        poll, now = ended.poll, self._clock()
        self.tally.sources += 1
        if ended.error:
            sources.record_failure(self._db, poll.source.id, now, ended.error.message)
        else:
            sources.record_success(
                self._db, poll.source.id, now, new_leads=poll.new_leads, notes=poll.notes, problems=poll.problems
            )
        # The poll may have named it. The id tells apart sources that still go by one host's name.
        source = sources.get(self._db, poll.source.id) or poll.source
        for problem in [ended.error.message] if ended.error else poll.problems:
            self.tally.add_problem(
                Message(f"{source.name} ({source.id}):", f"{source.name}（{source.id}）：") + problem
            )
        self._polls.done(poll.source)

    def _record(self) -> None:
        finished, self._finished = self._finished, []
        if not finished:
            return
        again = self._recorder.record(finished, self._clock())
        self._backlog.add((lead.item, lead.host) for lead in again)
        self._recorded += len(finished)
        for job, result in finished:
            if result.reason:
                logger.info("lead %s %s: %s", article_item(job.url)[:12], result.outcome, result.reason.en)

    def publish(self) -> None:
        """What is done for many pages at once: their fields, reports for the portals and the index's snapshot."""
        if not self.tally.stopped:
            fill_fields(self._home, self._db, self._clock(), self._stop)
        publish_reports(self._home, self._db, self._clock())
        sources.publish_health(self._db, self._clock())
        if not self.tally.stopped:
            outbox.pass_on(self._home, self._db, self._clock())
        self._recorder.finder.save()
