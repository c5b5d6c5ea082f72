"""Long work that a page starts: a preview, an import or expiry.

It runs in a process of its own, so that it takes no time from readers and outlives the browser's tab. Its state is a
file in the home, which every web process can read even while the import holds the database.
"""

import os
import subprocess
import sys
import threading
from datetime import UTC, datetime
from typing import Literal

import psutil
from pydantic import BaseModel, ValidationError

from shared.errors import HomeError
from shared.files import write_atomic
from shared.home import Home
from shared.messages import Message

LOCK = "web-job"
LOCK_WAIT_SECONDS = 30
_FILE = "web-job.json"
_CLOCK_SLACK_SECONDS = 5

Tone = Literal["good", "warn", "bad"]


class Line(BaseModel):
    tone: Tone
    headline: Message
    details: list[Message] = []


class Job(BaseModel):
    format: Literal[1] = 1
    task: Literal["preview", "import", "expire"]
    actor: str
    path: str = ""
    older_than_days: float | None = None
    max_bytes: int | None = None
    process: int = 0
    process_started: float = 0
    done: int = 0
    total: int = 0
    finished_at: datetime | None = None
    lines: list[Line] = []
    importable: bool = False
    """A preview found something to take."""

    def save(self, home: Home) -> None:
        # Windows cannot replace a file that a reader has open.
        with home.lock(LOCK, wait_seconds=LOCK_WAIT_SECONDS):
            _write(home, self)


def latest_job(home: Home) -> Job | None:
    with home.lock(LOCK, wait_seconds=LOCK_WAIT_SECONDS):
        return _read(home)


def start(home: Home, job: Job) -> None:
    """Raises HomeError while another is running."""
    with home.lock(LOCK, wait_seconds=LOCK_WAIT_SECONDS):
        if (latest := _read(home)) and not latest.finished_at:
            raise HomeError(
                Message(
                    f"{latest.actor} has started other work here. Wait until it has finished.",
                    f"{latest.actor} 已启动了另一项任务。请等它结束。",
                )
            )
        command = [sys.executable, "-P", "-m", "intranet_sync.web.background_runner", os.fspath(home.path)]
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
        job.process, job.process_started = process.pid, psutil.Process(process.pid).create_time()
        threading.Thread(target=process.wait, name="web-job", daemon=True).start()
        _write(home, job)


def _write(home: Home, job: Job) -> None:
    write_atomic(home.path / _FILE, job.model_dump_json().encode())


def _read(home: Home) -> Job | None:
    try:
        job = Job.model_validate_json((home.path / _FILE).read_bytes())
    except (FileNotFoundError, ValidationError):
        return None  # It is only a report of the last run. The audit log is the record.
    if not job.finished_at and not _is_running(job):
        cut_off = Message(
            "The work was cut off. Nothing is damaged: start it again. If it stops again, see the portal's log.",
            "任务被中断。数据没有损坏，请重新开始。如果再次中断，请查看门户的日志。",
        )
        job.finished_at, job.lines = datetime.now(UTC), [Line(tone="bad", headline=cut_off)]
        _write(home, job)
    return job


def _is_running(job: Job) -> bool:
    try:
        process = psutil.Process(job.process)
        same = abs(process.create_time() - job.process_started) < _CLOCK_SLACK_SECONDS
        return same and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False
