"""Long work that a page starts, such as an import.

It runs in a process of its own, so that it takes no time from readers and outlives the browser's tab. Its state is a
file in the home, which every web process can read even while the work holds the database.
"""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from datetime import UTC, datetime
from typing import Literal, Self

import psutil
from pydantic import BaseModel, ValidationError

from shared.errors import GapferryError, HomeError
from shared.files import write_atomic
from shared.home import Home
from shared.messages import Message
from shared.progress import Progress

_LOCK_WAIT_SECONDS = 30
_REPORT_EVERY_SECONDS = 0.5
_FILE = "web-job.json"
_CLOCK_SLACK_SECONDS = 5

Tone = Literal["good", "warn", "bad"]


class ResultLine(BaseModel):
    tone: Tone
    headline: Message
    details: list[Message] = []


class Background(BaseModel):
    """Each side's pages add the fields that say what to do."""

    format: Literal[1] = 1
    actor: str
    process: int = 0
    process_started: float = 0
    done: int = 0
    total: int = 0
    finished_at: datetime | None = None
    lines: list[ResultLine] = []

    @classmethod
    def latest(cls, home: Home) -> Self | None:
        with _lock(home):
            return cls._read(home)

    def start(self, home: Home, module: str) -> None:
        """`module` is given the home's path, and calls `run` on `latest`. Raises HomeError while other work runs."""
        with _lock(home):
            if (latest := self._read(home)) and not latest.finished_at:
                raise HomeError(
                    Message(
                        f"{latest.actor} has started other work here. Wait until it has finished.",
                        f"{latest.actor} 已启动了另一项任务。请等它结束。",
                    )
                )
            command = [sys.executable, "-P", "-m", module, os.fspath(home.path)]
            process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
            self.process, self.process_started = process.pid, psutil.Process(process.pid).create_time()
            threading.Thread(target=process.wait, name="web-job", daemon=True).start()
            self._write(home)

    def run(self, home: Home, work: Callable[[Progress], list[ResultLine]]) -> None:
        """In the process that was started: do the work, and keep the state's file current."""
        reported_at = 0.0

        def progress(done: int, total: int) -> None:
            nonlocal reported_at
            self.done, self.total = done, total
            if time.monotonic() - reported_at > _REPORT_EVERY_SECONDS:
                reported_at = time.monotonic()
                with _lock(home):
                    self._write(home)

        try:
            self.lines = work(progress)
        except GapferryError as error:
            self.lines = [*self.lines, ResultLine(tone="bad", headline=error.message)]
        except OSError as error:
            failure = Message(
                f"Reading or writing failed: {error}. Check the stick and the free disk space, then try again.",
                f"读写失败：{error}。请检查 U 盘和磁盘剩余空间后重试。",
            )
            self.lines = [*self.lines, ResultLine(tone="bad", headline=failure)]
        self.finished_at = datetime.now(UTC)
        with _lock(home):
            self._write(home)

    def _write(self, home: Home) -> None:
        write_atomic(home.path / _FILE, self.model_dump_json().encode())

    @classmethod
    def _read(cls, home: Home) -> Self | None:
        try:
            state = cls.model_validate_json((home.path / _FILE).read_bytes())
        except (FileNotFoundError, ValidationError):
            return None  # It is only a report of the last run. The audit log is the record.
        if not state.finished_at and not _is_running(state):
            side = "门户" if home.role == "portal" else "采集端"
            cut_off = Message(
                "The work was cut off. Nothing is damaged: start it again. "
                f"If it stops again, see the {home.role}'s log.",
                f"任务被中断。数据没有损坏，请重新开始。如果再次中断，请查看{side}的日志。",
            )
            state.finished_at, state.lines = datetime.now(UTC), [ResultLine(tone="bad", headline=cut_off)]
            state._write(home)
        return state


def _lock(home: Home) -> AbstractContextManager[None]:
    """Readers take it too: Windows cannot replace a file that one of them has open."""
    return home.lock("web-job", wait_seconds=_LOCK_WAIT_SECONDS)


def _is_running(state: Background) -> bool:
    try:
        process = psutil.Process(state.process)
        same = abs(process.create_time() - state.process_started) < _CLOCK_SLACK_SECONDS
        return same and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False
