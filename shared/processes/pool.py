"""Heavy work in child processes, where its time can be limited.

A `Child` answers in pickles, so a parser that a file could subvert belongs in `confined` instead.
"""

import gc
import multiprocessing
import os
import queue
import signal
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Generic, ParamSpec, Protocol, TypeVar, cast

from shared.processes.errors import Interrupted, Overrun

_USUAL_MOST_PROCESSES = 4
_GLANCE_SECONDS = 0.5
# A page is a great many small objects, all alive until it is done. By default they would be scanned every 700.
_OBJECTS_A_COLLECTION = 100_000

_Arguments = ParamSpec("_Arguments")
_Value = TypeVar("_Value")


class _Closing(Protocol):
    def close(self) -> None: ...


_Member = TypeVar("_Member", bound=_Closing)


class Pool(Generic[_Member]):
    """Lends each of its children to one thread at a time. A size of 0 means one for each core, up to four."""

    def __init__(self, make: Callable[[], _Member], size: int = 0) -> None:
        self._members = [make() for _ in range(size or min(os.cpu_count() or 1, _USUAL_MOST_PROCESSES))]
        # Last in, first out, so that light work starts only one process.
        self._idle = queue.LifoQueue[_Member]()
        for member in self._members:
            self._idle.put(member)

    @contextmanager
    def borrow(self) -> Iterator[_Member]:
        member = self._idle.get()
        try:
            yield member
        finally:
            self._idle.put(member)

    def close(self) -> None:
        for member in self._members:
            member.close()


class Child:
    """For one thread at a time. It starts when first needed, and again after work that it did not survive.

    The caller waits on the pipe itself: with an executor's threads between, the child would idle while each of them
    waits for the interpreter's lock.
    """

    def __init__(self, stop: threading.Event) -> None:
        self._stop = stop
        self._running: tuple[multiprocessing.process.BaseProcess, Any] | None = None

    def call(
        self,
        seconds: float,
        function: Callable[_Arguments, _Value],
        *args: _Arguments.args,
        **kwargs: _Arguments.kwargs,
    ) -> _Value:
        """Raises Overrun, Interrupted, or whatever `function` raised."""
        ends_at, pipe = time.monotonic() + seconds, self._pipe()
        try:
            pipe.send((function, args, kwargs))
            while not pipe.poll(_GLANCE_SECONDS):
                if self._stop.is_set():
                    raise Interrupted
                if time.monotonic() > ends_at:
                    raise Overrun
            value, failure = pipe.recv()
        except BaseException as error:
            self.close()
            if isinstance(error, EOFError | OSError):
                # A service manager's signal reaches the child too.
                raise (Interrupted if self._stop.wait(_GLANCE_SECONDS) else Overrun) from error
            raise
        if failure:
            raise failure
        return cast("_Value", value)

    def _pipe(self) -> Any:
        if self._running and not self._running[0].is_alive():
            self.close()
        if self._running is None:
            context = multiprocessing.get_context("spawn")
            ours, theirs = context.Pipe()
            with theirs:
                process = context.Process(target=_serve, args=(theirs,), daemon=True)
                process.start()
            self._running = process, ours
        return self._running[1]

    def close(self) -> None:
        if self._running:
            (process, pipe), self._running = self._running, None
            process.kill()
            process.join()
            pipe.close()


def collect_seldom() -> None:
    """For a process that reads many pages: each makes thousands of objects, which all live until it is done."""
    gc.set_threshold(_OBJECTS_A_COLLECTION)


def _serve(pipe: Any) -> None:
    follow_parent(lambda: os._exit(1))
    collect_seldom()
    while True:
        try:
            function, args, kwargs = pipe.recv()
        except EOFError:
            return
        try:
            pipe.send((function(*args, **kwargs), None))
        except Exception as error:
            error.add_note(traceback.format_exc())
            pipe.send((None, error))


def follow_parent(end: Callable[[], object]) -> None:
    """For a child: leave Ctrl-C to the parent, and call `end` if the parent is killed."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            end()

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
