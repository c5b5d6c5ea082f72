"""One run: poll sources, work on every lead that is due, and record it all from one thread."""

import logging
import queue
import sqlite3
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, ExitStack
from datetime import UTC, datetime

from bundle_format.payloads.article import article_item
from extranet_agent.fetching.fetcher import Fetcher
from extranet_agent.fetching.pacing import LocalTimetable
from extranet_agent.gathering.admission import admit, stored_form
from extranet_agent.gathering.backlog import Backlog
from extranet_agent.gathering.briefing import Briefing
from extranet_agent.gathering.crews import Crew, local_crew
from extranet_agent.gathering.jobs import Job, Result
from extranet_agent.gathering.polls import Ended, Found, Polls
from extranet_agent.gathering.recording import Recorder
from extranet_agent.gathering.tally import Tally
from extranet_agent.settings.fetching import Fetching
from extranet_agent.settings.gathering import Gathering
from extranet_agent.sources.lead import Context
from extranet_agent.sources.source import Source
from extranet_agent.store import hosts, leads, sources, tasks
from extranet_agent.store.database import transaction
from shared.console import Progress
from shared.home import Home
from shared.messages import Message

logger = logging.getLogger(__name__)

TASK = "gather"
_GLANCE_SECONDS = 0.2
# Results are recorded together, since each commit waits for the disk.
_COMMIT_SECONDS = 0.25
_RESULTS_A_COMMIT = 64
_LOOK_AROUND_SECONDS = 10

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
    progress: Progress = lambda done, total: None,
    clock: Clock = system_clock,
) -> Tally:
    """Poll the sources that `choose` gives, else all that are active, and work until no lead is due.

    A `scheduled` run keeps taking on what falls due, so that one slow site delays no other source.
    Raises HomeError while another run is under way.
    """
    halt = threading.Event()
    with home.lock(TASK), ExitStack() as opened:
        run = _Run(home, db, opened, halt, clock)
        # However the run ends, its threads must hear of it before they are waited for.
        opened.callback(halt.set)
        tasks.start(db, TASK, clock())
        run.work(choose or (lambda now: active_sources(db, now)), scheduled, stop or threading.Event(), progress)
        run.finish()
        return run.tally


def active_sources(db: sqlite3.Connection, now: datetime) -> list[Source]:
    return [source for source in sources.all_sources(db) if source.is_active(now)]


class _Run:
    def __init__(
        self, home: Home, db: sqlite3.Connection, opened: ExitStack, halt: threading.Event, clock: Clock
    ) -> None:
        self._home, self._db, self._halt, self._clock = home, db, halt, clock
        self.tally = Tally()
        self._events: queue.SimpleQueue[Found | Ended | tuple[Job, Result]] = queue.SimpleQueue()
        self._finished: list[tuple[Job, Result]] = []
        self._recorded = 0
        self._timetable = LocalTimetable()
        for host, until in hosts.pauses(db, clock()).items():
            self._timetable.pause(host, until - clock().timestamp())
        self._crew = opened.enter_context(self._hire(opened))
        self._backlog = Backlog(home.settings(Gathering).concurrency, self._crew.jobs_a_host)
        self._polls = Polls(self._context_for, self._events.put, halt)
        self._briefing = Briefing(home, db)
        self._recorder = Recorder(home, db, self.tally)

    def _hire(self, opened: ExitStack) -> AbstractContextManager[Crew]:
        def deliver(job: Job, result: Result) -> None:
            self._events.put((job, result))

        settings = self._home.settings(Fetching)
        self._fetcher = opened.enter_context(Fetcher(settings, timetable=self._timetable, stop=self._halt))
        return local_crew(self._home, self._fetcher, deliver)

    def _context_for(self, source: Source) -> Context:
        return Context(self._home, self._fetcher, sources.cursor(self._db, source.id), self._clock())

    def work(self, choose: Choose, scheduled: bool, stop: threading.Event, progress: Progress) -> None:
        self._polls.add(choose(self._clock()))
        self._backlog.add(leads.due(self._db, self._clock(), every_waiting=not scheduled))
        looked_at = recorded_at = time.monotonic()
        while (self._polls or self._backlog or self._finished) and not stop.is_set():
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
                self._polls.add(choose(self._clock()))
                self._backlog.add(leads.due(self._db, self._clock()))
                looked_at = time.monotonic()
        self.tally.stopped = stop.is_set()
        if not self.tally.stopped:
            return
        # Results that arrive from now on may be the stop's own doing. Their leads simply stay due.
        self._halt.set()
        self._record()

    def _hand_out(self) -> None:
        while item := self._backlog.take():
            if job := self._briefing.job_for(item, self._clock()):
                self._crew.submit(job)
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
        db, now, poll = self._db, self._clock(), found.poll
        with transaction(db):
            for lead in found.batch.leads:
                offered = stored_form(lead, now)
                if admitted := admit(db, self._home.blobs, offered, poll.source, lead.query, now):
                    self._backlog.add([(admitted.item, admitted.host)])
                    self.tally.leads += admitted is offered
                    poll.new_leads += 1
            sources.save_cursor(db, poll.source.id, found.batch.cursor)
        poll.notes += found.batch.notes
        poll.problems += found.batch.problems
        poll.stored.release()

    def _end(self, ended: Ended) -> None:
        poll, now = ended.poll, self._clock()
        self.tally.sources += 1
        if ended.error:
            sources.record_failure(self._db, poll.source.id, now, ended.error.message)
        else:
            sources.record_success(
                self._db, poll.source.id, now, new_leads=poll.new_leads, notes=poll.notes, problems=poll.problems
            )
        name = poll.source.name or poll.source.id
        for problem in [ended.error.message] if ended.error else poll.problems:
            self.tally.add_problem(Message(f"{name}:", f"{name}：") + problem)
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

    def finish(self) -> None:
        db, now = self._db, self._clock()
        with transaction(db):
            hosts.save_pauses(db, self._timetable.pauses())
            sources.publish_health(db, now)
            tasks.finish(db, TASK, now, self.tally.hindrance)
        self._recorder.finder.save()
