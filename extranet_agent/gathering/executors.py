"""Who works on the jobs: threads of this process, or workers elsewhere."""

import sqlite3
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from datetime import datetime

from extranet_agent.fetching.fetcher import Fetcher
from extranet_agent.fetching.pacing import LocalTimetable
from extranet_agent.pages.jobs import Deliver, Executor
from extranet_agent.pages.work import LeadProcessor
from extranet_agent.settings.fetching import Fetching
from extranet_agent.settings.gathering import Gathering
from extranet_agent.settings.workers import Workers
from extranet_agent.store import hosts
from shared.disarm.settings import Disarming
from shared.errors import SettingsError
from shared.home import Home
from shared.messages import Message


def open_executor(
    home: Home, db: sqlite3.Connection, now: datetime, stop: threading.Event, deliver: Deliver
) -> AbstractContextManager[Executor]:
    workers = home.settings(Workers)
    if not workers.redis_url:
        return _local_executor(home, db, now, stop, deliver)
    with celery_installed():
        from extranet_agent.workers.dispatch import remote_executor
    return remote_executor(workers, home.settings(Fetching), stop, deliver)


@contextmanager
def celery_installed() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise SettingsError(
            Message(
                'Workers need Celery and its Redis client. Install them with: pip install "gapferry[workers]"',
                '工作进程需要 Celery 及其 Redis 客户端。安装方法：pip install "gapferry[workers]"',
            )
        ) from error


@contextmanager
def _local_executor(
    home: Home, db: sqlite3.Connection, now: datetime, stop: threading.Event, deliver: Deliver
) -> Iterator[Executor]:
    settings, timetable, began = home.settings(Gathering), LocalTimetable(), time.time()
    for host, until in hosts.pauses(db, now).items():
        timetable.pause(host, until - now.timestamp())
    with (
        Fetcher(home.settings(Fetching), timetable=timetable, stop=stop) as fetcher,
        LeadProcessor(fetcher, settings, home.settings(Disarming)) as processor,
        ThreadPoolExecutor(settings.concurrency, "lead") as threads,
    ):
        yield Executor(
            fetcher,
            submit=lambda job: threads.submit(lambda: deliver(job, processor.work(job))),
            # The fetcher limits the requests. Further jobs let one page be read while the next is fetched.
            jobs_a_host=2 * fetcher.settings.host_connections,
        )
    hosts.save_pauses(db, {host: now.timestamp() + until - began for host, until in timetable.pauses().items()})
