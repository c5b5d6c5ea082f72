"""The check of pictures and attachments, as the two sides call it."""

import os
import threading
from typing import Self

from shared.disarm import clamd
from shared.disarm.filetypes import sniff
from shared.disarm.settings import Disarming
from shared.disarm.verdicts import Verdict, Withheld
from shared.messages import Message
from shared.processes.confined import Worker

_MAX_WORKERS = 4


class Disarmer:
    """Safe to share between threads. Workers start when first needed. Every check may raise ScannerUnreachable."""

    def __init__(self, limits: Disarming) -> None:
        self._limits = limits
        self._idle: list[Worker] = []
        self._places = threading.Semaphore(min(os.cpu_count() or 1, _MAX_WORKERS))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    def scan(self, data: bytes) -> Withheld | None:
        """The virus scanner's objection, if one is configured and has any."""
        reason = clamd.scan(self._limits.clamd, data, self._limits.timeout_seconds) if self._limits.clamd else None
        return Withheld(reason, sniff(data)) if reason else None

    def picture(self, data: bytes) -> Verdict:
        return self._check(data, picture_only=True)

    def attachment(self, data: bytes) -> Verdict:
        """Goes by the bytes alone. `filetypes.safe_name` gives the name to offer it under."""
        return self._check(data, picture_only=False)

    def _check(self, data: bytes, *, picture_only: bool) -> Verdict:
        limit = self._limits.max_file_megabytes
        if len(data) > limit << 20:
            return Withheld(Message(f"It is larger than {limit} MB.", f"文件大于 {limit} MB。"), sniff(data))
        if objection := self.scan(data):
            return objection
        with self._places:
            worker = self._take_worker()
            try:
                verdict = worker.check(data, picture_only=picture_only)
            except BaseException:
                worker.close()
                raise
            self._idle.append(worker)
        return verdict

    def _take_worker(self) -> Worker:
        while True:
            try:
                worker = self._idle.pop()
            except IndexError:
                return Worker(self._limits)
            if worker.alive:
                return worker
            worker.close()
