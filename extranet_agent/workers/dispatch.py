"""The agent's end: sends jobs, takes results, and sends again what a dead worker had.

Redis is only the post. What is still to be done is in the agent's database, so each article arrives once.
"""

import itertools
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from secrets import token_hex
from typing import Any, cast

from kombu.exceptions import OperationalError
from pydantic import ValidationError
from redis import Redis, RedisError

from extranet_agent.fetching.fetcher import Fetcher
from extranet_agent.pages.jobs import Deliver, Executor, Job, JobOutcome, Result
from extranet_agent.settings.fetching import Fetching
from extranet_agent.settings.workers import Workers
from extranet_agent.workers import broker
from extranet_agent.workers.timetable import SharedTimetable
from shared.messages import Message

_ROUND_SECONDS = 0.5
_MOST_DEATHS = 3
_NO_WORKER = Message(
    "No worker took the leads. Start `gapferry agent worker`, or remove redis_url under [workers].",
    "没有工作进程接收线索。请启动 `gapferry agent worker`，或删除 [workers] 的 redis_url。",
)
_UNREADABLE = Message(
    "A worker's result could not be read. Install the same Gapferry on the agent and every worker.",
    "无法读取工作进程返回的结果。请在采集端和所有工作进程上安装相同版本的 Gapferry。",
)
_DEADLY = Message("Several workers were lost while working on this page.", "多个工作进程在处理此页面时中断。")


@contextmanager
def remote_executor(
    settings: Workers, fetching: Fetching, stop: threading.Event, deliver: Deliver
) -> Iterator[Executor]:
    """Raises BrokerUnreachable."""
    with (
        broker.connected(settings) as client,
        broker.celery_app(settings) as app,
        Fetcher(fetching, timetable=SharedTimetable(client), stop=stop) as fetcher,
    ):
        dispatcher = _Dispatcher(client, app, settings, deliver)
        listener = threading.Thread(target=dispatcher.listen, args=(stop,), name="results")
        listener.start()
        try:
            # A job makes one request at a time, so this holds the limit of connections across all workers.
            yield Executor(fetcher, dispatcher.submit, jobs_a_host=fetching.host_connections)
        finally:
            stop.set()
            listener.join()


@dataclass
class _Sent:
    job: Job
    seen_at: float
    claimed: bool = False
    deaths: int = 0


class _Dispatcher:
    def __init__(self, client: Redis, app: Any, settings: Workers, deliver: Deliver) -> None:
        self._client, self._app, self._settings, self._deliver = client, app, settings, deliver
        self._name = token_hex(8)
        self._numbers = itertools.count()
        self._sent: dict[str, _Sent] = {}
        self._heard_at = time.monotonic()
        self._given_up: Message | None = None
        self._wanted_milliseconds = int(2000 * settings.lease_seconds)

    def submit(self, job: Job) -> None:
        if self._given_up:
            self._deliver(job, Result(outcome=JobOutcome.POSTPONED, reason=self._given_up))
            return
        if not self._sent:
            self._heard_at = time.monotonic()
        ticket = f"{self._name}.{next(self._numbers)}"
        self._sent[ticket] = _Sent(job, time.monotonic())
        self._send(ticket, job)

    def _send(self, ticket: str, job: Job) -> None:
        """A job that does not get through is claimed by nobody, and so is sent again."""
        with suppress(RedisError, OperationalError):
            self._client.set(broker.wanted_key(ticket), 1, px=self._wanted_milliseconds)
            # A job may hold a source's cookies, which Celery would otherwise print in its log.
            self._app.send_task(broker.TASK, (ticket, job.model_dump_json()), argsrepr=ticket, ignore_result=True)

    def listen(self, stop: threading.Event) -> None:
        checked_at = time.monotonic()
        while not stop.is_set():
            trouble = _NO_WORKER
            try:
                if popped := self._client.blpop([broker.results_key(self._name)], timeout=_ROUND_SECONDS / 2):
                    self._take(cast("tuple[bytes, bytes]", popped)[1])
                if time.monotonic() - checked_at > _ROUND_SECONDS:
                    self._check_leases()
                    checked_at = time.monotonic()
            except RedisError:
                trouble = broker.BrokerUnreachable().message
                stop.wait(_ROUND_SECONDS)
            if self._sent and time.monotonic() - self._heard_at > self._settings.wait_seconds:
                self._given_up = trouble
                for ticket in list(self._sent):
                    self._finish(ticket, Result(outcome=JobOutcome.POSTPONED, reason=trouble))
        with suppress(RedisError):
            self._client.delete(broker.results_key(self._name), *map(broker.wanted_key, list(self._sent)))

    def _take(self, message: bytes) -> None:
        self._heard_at = time.monotonic()
        ticket, _, text = message.partition(b" ")
        try:
            result = Result.model_validate_json(text)
        except ValidationError:
            result = Result(outcome=JobOutcome.POSTPONED, reason=_UNREADABLE)
        self._finish(ticket.decode(errors="replace"), result)

    def _finish(self, ticket: str, result: Result) -> None:
        """A second result for one job is ignored."""
        if sent := self._sent.pop(ticket, None):
            self._deliver(sent.job, result)

    def _check_leases(self) -> None:
        tickets, now = list(self._sent), time.monotonic()
        with self._client.pipeline() as together:
            together.llen(broker.QUEUE)
            together.llen(broker.results_key(self._name))
            for ticket in tickets:
                together.exists(broker.claim_key(ticket))
                together.pexpire(broker.wanted_key(ticket), self._wanted_milliseconds)
            queued, unread, *answers = together.execute()
        for ticket, is_claimed, is_wanted in zip(tickets, answers[::2], answers[1::2], strict=True):
            sent = self._sent[ticket]
            if is_claimed:
                sent.claimed, sent.seen_at = True, now
                self._heard_at = now
            elif not is_wanted and unread:
                continue  # Its result is among those.
            elif sent.claimed or not is_wanted or (not queued and now - sent.seen_at > self._settings.lease_seconds):
                sent.deaths += sent.claimed
                sent.claimed, sent.seen_at = False, now
                if sent.deaths < _MOST_DEATHS:
                    self._send(ticket, sent.job)
                else:
                    self._finish(ticket, Result(outcome=JobOutcome.FAILED, reason=_DEADLY))
