"""Analyses many articles on every core, a little ahead of whoever writes them."""

import os
import sys
import threading
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path

import psutil

from intranet_sync.library.index.analysis import Analysis, Material, analyse
from shared.duplicates.fingerprints.fingerprint import Fingerprinter
from shared.duplicates.fingerprints.scheme import Scheme
from shared.processes.errors import Overrun
from shared.processes.pool import Child, Pool

WORTH_PROCESSES = 500
"""Fewer articles are done in about the time that a process takes to load its dictionaries."""

_MOST_PROCESSES = 4
_AT_ONCE = 40
_CHUNKS_AHEAD = 12
_PATIENCE_SECONDS = 3600
_LATE_SECONDS = 0.5
# Readers come first, and the writer does what these leave undone.
if sys.platform == "win32":
    _LOW_PRIORITY = psutil.BELOW_NORMAL_PRIORITY_CLASS
else:
    _LOW_PRIORITY = 10


class Analysts:
    """Its processes start when there is first enough work, and stay until `close`."""

    def __init__(self) -> None:
        self._stop = threading.Event()
        # One core is for the writer, which analyses too whenever it would otherwise wait.
        self._size = min((os.cpu_count() or 1) - 1, _MOST_PROCESSES)
        self._children = Pool(partial(Child, self._stop), self._size or 1)
        self._threads = ThreadPoolExecutor(self._size or 1, "analysts")

    def analyse(self, materials: Iterable[Material], count: int, fingerprinter: Fingerprinter) -> Iterator[Analysis]:
        """In order. `count` is about how many there are."""
        rest = iter(materials)
        if count < WORTH_PROCESSES or not self._size:
            yield from (analyse(material, fingerprinter) for material in rest)
            return
        ahead: deque[tuple[list[Material], Future[list[Analysis] | None]]] = deque()
        while True:
            while len(ahead) < _CHUNKS_AHEAD and (chunk := list(islice(rest, _AT_ONCE))):
                ahead.append((chunk, self._threads.submit(self._elsewhere, chunk, fingerprinter)))
            if not ahead:
                return
            for place, (chunk, future) in enumerate(list(ahead)):
                if ahead[0][1].done():
                    break
                if future.cancel():
                    ahead[place] = chunk, (done := Future[list[Analysis] | None]())
                    done.set_result([analyse(material, fingerprinter) for material in chunk])
            chunk, future = ahead.popleft()
            finished = future.result() if wait([future], _LATE_SECONDS).done else None
            yield from finished or (analyse(material, fingerprinter) for material in chunk)

    def close(self) -> None:
        self._stop.set()
        self._threads.shutdown(wait=False, cancel_futures=True)
        # First, to free a thread that is sending to a process which gets no time; then any that was just started.
        self._children.close()
        self._threads.shutdown()
        self._children.close()

    def _elsewhere(self, chunk: list[Material], fingerprinter: Fingerprinter) -> list[Analysis] | None:
        """None if the process died or could not start. The writer then does the chunk itself."""
        try:
            with self._children.borrow() as child:
                return child.call(_PATIENCE_SECONDS, _analyse_all, chunk, fingerprinter.scheme, fingerprinter.folder)
        except (Overrun, OSError):
            return None


_fingerprinter = lru_cache(maxsize=1)(Fingerprinter)


def _analyse_all(chunk: Sequence[Material], scheme: Scheme, folder: Path) -> list[Analysis]:
    with suppress(psutil.AccessDenied):
        psutil.Process().nice(_LOW_PRIORITY)
    fingerprinter = _fingerprinter(scheme, folder)
    return [analyse(material, fingerprinter) for material in chunk]
