"""Keeps several web processes running on one listening socket."""

import logging
import multiprocessing
import os
import signal
import time
from collections.abc import Callable
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess

from shared.processes.pool import follow_parent

_RESTART_PAUSE_SECONDS = 1
_STOP_WAIT_SECONDS = 10

_log = logging.getLogger(__name__)


def supervise(count: int, work: Callable[[], None], begun: Callable[[], None]) -> None:
    """Run `work`, which must pickle, in `count` processes until interrupted. One that dies is replaced.

    `begun` is called while the first ones start.
    """

    def started() -> BaseProcess:
        # Spawned on every system: a forked child would share the parent's database connection.
        process = multiprocessing.get_context("spawn").Process(target=_until_orphaned, args=(work,))
        process.start()
        return process

    running: list[BaseProcess] = []
    try:
        running.extend(started() for _ in range(count))
        begun()
        while True:
            while len(running) < count:
                running.append(started())
            # Windows delivers Ctrl+C only between waits.
            wait([process.sentinel for process in running], timeout=1)
            for process in [process for process in running if not process.is_alive()]:
                running.remove(process)
                _log.error("Web process %s ended with status %s, and is being replaced.", process.pid, process.exitcode)
                time.sleep(_RESTART_PAUSE_SECONDS)
    except KeyboardInterrupt:
        pass
    finally:
        for process in running:
            process.terminate()
        for process in running:
            process.join(_STOP_WAIT_SECONDS)
            process.kill()


def _until_orphaned(work: Callable[[], None]) -> None:
    """A process that outlived a killed parent would keep the port from the next `serve`."""
    follow_parent(lambda: os.kill(os.getpid(), signal.SIGTERM))
    work()
