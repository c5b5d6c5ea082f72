"""Politeness to each host: a gap between requests, few at a time, and a pause when it asks for one."""

import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

from extranet_agent.fetching.errors import HostBusy, Stopped, TimedOut

# A shorter pause is waited out; a longer one frees the thread for other hosts.
_PATIENCE_SECONDS = 3.0
_TIMEOUTS_IN_A_ROW = 4
_SILENT_HOST_PAUSE_SECONDS = 300.0


class Timetable(Protocol):
    """When each host may next be asked. Workers on several machines share one."""

    def take_turn(self, host: str, gap_seconds: float) -> float:
        """0 if the turn is now taken, else the seconds until it is worth asking again."""

    def pause(self, host: str, seconds: float) -> None: ...

    def paused_seconds(self, host: str) -> float: ...


class LocalTimetable:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._next: dict[str, float] = {}
        self._paused: dict[str, float] = {}

    def take_turn(self, host: str, gap_seconds: float) -> float:
        with self._lock:
            now = time.monotonic()
            if (wait := self._next.get(host, now) - now) > 0:
                return wait
            if len(self._next) > 10_000:
                self._next = {name: moment for name, moment in self._next.items() if moment > now}
            self._next[host] = now + gap_seconds
            return 0.0

    def pause(self, host: str, seconds: float) -> None:
        with self._lock:
            self._paused[host] = max(self._paused.get(host, 0.0), time.time() + seconds)

    def paused_seconds(self, host: str) -> float:
        return max(self._paused.get(host, 0.0) - time.time(), 0.0)

    def pauses(self) -> dict[str, float]:
        """Each paused host, and the Unix time at which its pause ends."""
        with self._lock:
            return {host: until for host, until in self._paused.items() if until > time.time()}


class Pacer:
    def __init__(self, timetable: Timetable, connections: int, stop: threading.Event) -> None:
        self.timetable = timetable
        self._connections = connections
        self._stop = stop
        self._lock = threading.Lock()
        self._slots: dict[str, threading.Semaphore] = {}
        self._users: Counter[str] = Counter()
        self._timeouts: Counter[str] = Counter()

    @contextmanager
    def turn(self, host: str, gap_seconds: float) -> Iterator[None]:
        """Wait until `host` may be asked. Raises HostBusy during a long pause, and Stopped."""
        with self._lock:
            slots = self._slots.setdefault(host, threading.Semaphore(self._connections))
            self._users[host] += 1
        try:
            with slots:
                self._wait(host, gap_seconds)
                yield
            self._timeouts.pop(host, None)
        except TimedOut:
            self._timeouts[host] += 1
            if self._timeouts[host] >= _TIMEOUTS_IN_A_ROW:
                self.timetable.pause(host, _SILENT_HOST_PAUSE_SECONDS)
            raise
        finally:
            with self._lock:
                self._users[host] -= 1
                if not self._users[host]:
                    del self._users[host], self._slots[host]

    def _wait(self, host: str, gap_seconds: float) -> None:
        while not self._stop.is_set():
            wait = self.timetable.paused_seconds(host)
            if wait > _PATIENCE_SECONDS:
                raise HostBusy(host, wait)
            if not (wait := wait or self.timetable.take_turn(host, gap_seconds)):
                return
            self._stop.wait(wait)
        raise Stopped
