"""Work on outside pages in a child process, where its time can be limited."""

import gc
import multiprocessing
import os
import signal
import threading
import time
import traceback
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar, cast

from extranet_agent.fetching.errors import Stopped

_GLANCE_SECONDS = 0.5
# A page is a great many small objects, all alive until it is done. By default they would be scanned every 700.
_OBJECTS_A_COLLECTION = 100_000

_Arguments = ParamSpec("_Arguments")
_Value = TypeVar("_Value")


class Overrun(Exception):
    """The work took too long, or its process died."""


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
        """Raises Overrun, Stopped, or whatever `function` raised."""
        ends_at, pipe = time.monotonic() + seconds, self._pipe()
        try:
            pipe.send((function, args, kwargs))
            while not pipe.poll(_GLANCE_SECONDS):
                if self._stop.is_set():
                    raise Stopped
                if time.monotonic() > ends_at:
                    raise Overrun
            value, failure = pipe.recv()
        except BaseException as error:
            self.close()
            if isinstance(error, EOFError | OSError):
                # A service manager's signal reaches the child too.
                raise (Stopped if self._stop.wait(_GLANCE_SECONDS) else Overrun) from error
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


def _serve(pipe: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent.
    threading.Thread(target=_follow_parent, daemon=True).start()
    gc.set_threshold(_OBJECTS_A_COLLECTION)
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


def _follow_parent() -> None:
    """Do not outlive a parent that is killed."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
