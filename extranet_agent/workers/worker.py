"""A worker: takes jobs from Celery, and holds a lease on each while it works."""

import logging
import os
import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from celery.signals import worker_ready, worker_shutting_down
from pydantic import ValidationError
from redis import Redis, RedisError

from extranet_agent.fetching.fetcher import Fetcher
from extranet_agent.pages.jobs import Job, JobOutcome, Result
from extranet_agent.pages.work import LeadProcessor
from extranet_agent.settings.fetching import Fetching
from extranet_agent.settings.gathering import Gathering
from extranet_agent.settings.sections import SECTIONS
from extranet_agent.settings.workers import Workers
from extranet_agent.workers import broker
from extranet_agent.workers.timetable import SharedTimetable
from shared.disarm.settings import Disarming
from shared.errors import SettingsError
from shared.messages import Message
from shared.settings import check_names, read_section

logger = logging.getLogger(__name__)

_RESULTS_KEPT_SECONDS = 3600
_OTHER_VERSION = Message(
    "A worker could not read its job. Install the same Gapferry on the agent and every worker.",
    "有工作进程无法读取任务。请在采集端和所有工作进程上安装相同版本的 Gapferry。",
)


def serve(settings_file: Path, *, ready: Callable[[], None]) -> None:
    """Until a signal. The address policy and limits are this file's, never a job's. Raises GapferryError."""
    check_names(settings_file, SECTIONS)
    settings = read_section(settings_file, Workers)
    if not settings.redis_url:
        raise SettingsError(
            Message(
                f"{settings_file} has no redis_url under [workers]. Give the one that the agent uses.",
                f"{settings_file} 的 [workers] 中没有 redis_url。请填写采集端所用的地址。",
            )
        )
    stop = threading.Event()
    with (
        broker.connected(settings) as client,
        Fetcher(read_section(settings_file, Fetching), timetable=SharedTimetable(client), stop=stop) as fetcher,
        LeadProcessor(
            fetcher, read_section(settings_file, Gathering), read_section(settings_file, Disarming)
        ) as processor,
        broker.celery_app(settings) as app,
    ):
        desk = _Desk(client, processor, settings, stop)

        def work(ticket: str, job_json: str) -> None:
            desk.work(ticket, job_json)

        app.task(name=broker.TASK, shared=False)(work)
        worker_ready.connect(lambda **details: ready(), weak=False)
        worker_shutting_down.connect(lambda **details: stop.set(), weak=False)
        threading.Thread(target=desk.keep_leases, daemon=True).start()
        app.Worker(
            hostname=f"gapferry-{os.getpid()}@{socket.gethostname()}",
            # Threads share one browser and one pool of extracting processes, and work on Windows too.
            pool="threads",
            concurrency=settings.threads,
            loglevel="WARNING",
            quiet=True,
            without_gossip=True,
            without_mingle=True,
            without_heartbeat=True,
        ).start()


class _Desk:
    def __init__(self, client: Redis, processor: LeadProcessor, settings: Workers, stop: threading.Event) -> None:
        self._client = client
        self._processor = processor
        self._lease_milliseconds = int(settings.lease_seconds * 1000)
        self._stop = stop
        self._claims: set[str] = set()

    def work(self, ticket: str, job_json: str) -> None:
        client, claim = self._client, broker.claim_key(ticket)
        try:
            # The agent may send a job twice, and only the first taker does it.
            if not client.exists(broker.wanted_key(ticket)):
                return
            if not client.set(claim, 1, nx=True, px=self._lease_milliseconds):
                return
            self._claims.add(claim)
            result = self._result(job_json)
            if self._stop.is_set() and result.outcome is JobOutcome.POSTPONED:
                client.delete(claim)  # For another worker to take.
                return
            with client.pipeline() as together:
                together.rpush(broker.results_key(ticket), f"{ticket} {result.model_dump_json()}")
                together.expire(broker.results_key(ticket), _RESULTS_KEPT_SECONDS)
                together.delete(broker.wanted_key(ticket))
                together.execute()
        except RedisError:
            logger.warning("lost Redis during a job, which the agent will send again")
        finally:
            self._claims.discard(claim)

    def _result(self, job_json: str) -> Result:
        try:
            job = Job.model_validate_json(job_json)
        except ValidationError:
            return Result(outcome=JobOutcome.POSTPONED, reason=_OTHER_VERSION)
        return self._processor.work(job)

    def keep_leases(self) -> None:
        while not self._stop.wait(self._lease_milliseconds / 4000):
            with suppress(RedisError):
                for claim in self._claims.copy():
                    self._client.pexpire(claim, self._lease_milliseconds)
