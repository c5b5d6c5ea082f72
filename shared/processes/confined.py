"""A child process that opens untrusted files, under time and memory caps.

Each message is a line of JSON, then the bytes that it counts. A parser may have been subverted by its
file, so the parent never unpickles, and bounds what it reads.
"""

import contextlib
import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from typing import IO, Any

from shared.messages import Message
from shared.processes.errors import Overrun, StartError

_MAX_LINE_BYTES = 64 << 20
_MAX_DATA_BYTES = 256 << 20
_MEMORY_POLL_SECONDS = 0.1
_FIRST_BYTES = 60_000
_READY = b"ready\n"

Packet = tuple[dict[str, Any], bytes]


def _send(pipe: IO[bytes], header: dict[str, Any], data: bytes) -> None:
    # Each write wakes the other end, so a small file goes with its header.
    pipe.write(json.dumps({**header, "size": len(data)}).encode() + b"\n" + data[:_FIRST_BYTES])
    pipe.write(memoryview(data)[_FIRST_BYTES:])
    pipe.flush()


def _receive(pipe: IO[bytes]) -> Packet:
    """Raises ValueError or RecursionError when the other end has gone, or talks nonsense."""
    header = json.loads(pipe.readline(_MAX_LINE_BYTES))
    size = header.pop("size", None) if isinstance(header, dict) else None
    if not isinstance(size, int) or not 0 <= size <= _MAX_DATA_BYTES or len(data := pipe.read(size)) != size:
        raise ValueError("broken message")
    return header, data


class _Watch:
    """Kills a process that overruns. One thread serves a run of files: starting it costs as much as a small file."""

    def __init__(self, process: subprocess.Popen[bytes], timeout_seconds: float, memory_bytes: int) -> None:
        self._process, self._timeout_seconds, self._memory_bytes = process, timeout_seconds, memory_bytes
        self._lock, self.ended = threading.Lock(), threading.Event()
        self._deadline: float | None = None
        self._watching = False

    def __enter__(self) -> None:
        with self._lock:
            self._deadline = time.monotonic() + self._timeout_seconds
            if not self._watching:
                threading.Thread(target=self._watch, daemon=True).start()
                self._watching = True

    def __exit__(self, *error: object) -> None:
        with self._lock:
            self._deadline = None

    def _watch(self) -> None:
        """A later file's deadline is later too, so nothing need wake it."""
        left = 0.0
        while not self.ended.wait(min(left, _MEMORY_POLL_SECONDS) if sys.platform == "win32" else left):
            with self._lock:
                if self._deadline is None:
                    self._watching = False
                    return
                left = self._deadline - time.monotonic()
                if left <= 0 or (sys.platform == "win32" and self._over_memory()):
                    self._process.kill()
                    self._watching = False
                    return

    def _over_memory(self) -> bool:
        """Windows has no rlimit. Its venv starts Python as a child of a small launcher."""
        import psutil

        with contextlib.suppress(psutil.Error):
            process = psutil.Process(self._process.pid)
            return sum(each.memory_info().rss for each in (process, *process.children())) > self._memory_bytes
        return False


class Confined:
    """The parent's end, for one thread at a time. `module` calls `serve` when it is run.

    The process starts when first needed, and again after a file that it did not survive.
    """

    def __init__(self, module: str, timeout_seconds: float, memory_megabytes: int) -> None:
        self._module, self._timeout_seconds, self._memory_bytes = module, timeout_seconds, memory_megabytes << 20
        self._process: subprocess.Popen[bytes] | None = None
        self._watch: _Watch | None = None

    def ask(self, header: dict[str, Any], data: bytes) -> Packet:
        """Raises StartError or Overrun. The reply is JSON, and may hold anything."""
        process = self._running()
        assert process.stdin and process.stdout and self._watch
        try:
            with self._watch:
                _send(process.stdin, header, data)
                return _receive(process.stdout)
        except BaseException as error:
            self.close()
            if isinstance(error, OSError | ValueError | RecursionError):
                raise Overrun from error
            raise

    def _running(self) -> subprocess.Popen[bytes]:
        if self._process and self._process.poll() is None:
            return self._process
        self.close()
        self._process = process = subprocess.Popen(
            # -P: the current folder may be a stick, whose files must not be imported.
            [sys.executable, "-P", "-m", self._module, str(self._memory_bytes)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**os.environ, "OPENBLAS_NUM_THREADS": "1"},
            # Ctrl-C is for the parent: a child that died of it would look like a bad file.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self._watch = _Watch(process, self._timeout_seconds, self._memory_bytes)
        if not process.stdout or process.stdout.readline() != _READY:
            self.close()
            raise StartError(
                Message(
                    "The process that checks files could not start. Check the free memory, or reinstall Gapferry.",
                    "用于检查文件的进程无法启动。请检查可用内存，或重新安装 Gapferry。",
                )
            )
        return process

    def close(self) -> None:
        if self._watch:
            self._watch.ended.set()
        if self._process:
            process, self._process = self._process, None
            process.kill()
            process.wait()
            for pipe in filter(None, (process.stdin, process.stdout)):
                with contextlib.suppress(OSError):
                    pipe.close()


def serve(answer: Callable[[dict[str, Any], bytes], Packet]) -> None:
    """The child's end: cap this process's memory, and answer until the parent goes."""
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (int(sys.argv[1]),) * 2)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # A library that prints must not get into the replies.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    replies.write(_READY)
    replies.flush()
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        _send(replies, *answer(*_receive(sys.stdin.buffer)))
