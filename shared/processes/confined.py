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
from dataclasses import asdict, replace
from typing import IO, Any

from shared.disarm.settings import Disarming
from shared.disarm.verdicts import TOO_COSTLY, Admitted, Verdict, Withheld
from shared.errors import GapferryError
from shared.messages import Message

MAX_TEXT_CHARACTERS = 2_000_000
_MAX_LINE_BYTES = 16 * MAX_TEXT_CHARACTERS
_MAX_DATA_BYTES = 256 << 20
_READY = b"ready\n"


class WorkerError(GapferryError):
    """The worker would not start. That is the machine's fault, so no file is blamed for it."""


def _send(pipe: IO[bytes], header: dict[str, Any], data: bytes) -> None:
    pipe.write(json.dumps({**header, "size": len(data)}).encode() + b"\n")
    pipe.write(data)
    pipe.flush()


def _receive(pipe: IO[bytes]) -> tuple[dict[str, Any], bytes]:
    """Raises ValueError when the other end has gone, or talks nonsense."""
    header = json.loads(pipe.readline(_MAX_LINE_BYTES))
    size = header.pop("size")
    if not 0 <= size <= _MAX_DATA_BYTES or len(data := pipe.read(size)) != size:
        raise ValueError("short message")
    return header, data


class Worker:
    """The parent's end. Checks one file at a time, and is dead after one that broke a cap."""

    def __init__(self, limits: Disarming) -> None:
        self._limits = limits
        self._process = subprocess.Popen(
            # -P: the current folder may be a stick, whose files must not be imported.
            [sys.executable, "-P", "-m", __name__, limits.model_dump_json()],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**os.environ, "OPENBLAS_NUM_THREADS": "1"},
            # Ctrl-C is for the parent: a worker that died of it would look like a bad file.
            start_new_session=True,
        )
        assert self._process.stdin and self._process.stdout
        self._requests, self._replies = self._process.stdin, self._process.stdout
        if self._replies.readline() != _READY:
            self.close()
            raise WorkerError(
                Message(
                    "The process that checks files could not start. Check the free memory, or reinstall Gapferry.",
                    "用于检查文件的进程无法启动。请检查可用内存，或重新安装 Gapferry。",
                )
            )

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def check(self, data: bytes, *, picture_only: bool) -> Verdict:
        finished = threading.Event()
        threading.Thread(target=self._watch, args=(finished,), daemon=True).start()
        try:
            _send(self._requests, {"picture_only": picture_only}, data)
            reply, harmless = _receive(self._replies)
            if "reason" in reply:
                return Withheld(Message(**reply["reason"]), reply["media_type"])
            return Admitted(**{**reply, "data": harmless, "note": reply["note"] and Message(**reply["note"])})
        except (OSError, ValueError, KeyError, TypeError):
            self.close()
            return Withheld(TOO_COSTLY)
        finally:
            finished.set()

    def _watch(self, finished: threading.Event) -> None:
        deadline = time.monotonic() + self._limits.timeout_seconds
        while not finished.wait(min(0.1, self._limits.timeout_seconds)):
            if time.monotonic() >= deadline or (sys.platform == "win32" and self._over_memory()):
                self._process.kill()
                return

    def _over_memory(self) -> bool:
        """Windows has no rlimit. Its venv starts Python as a child of a small launcher."""
        import psutil

        with contextlib.suppress(psutil.Error):
            process = psutil.Process(self._process.pid)
            used = sum(each.memory_info().rss for each in (process, *process.children()))
            return used > self._limits.memory_megabytes << 20
        return False

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        for pipe in (self._requests, self._replies):
            with contextlib.suppress(OSError):
                pipe.close()


def confine(limits: Disarming) -> IO[bytes]:
    """Cap this process's memory, and return the pipe for its replies."""
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (limits.memory_megabytes << 20,) * 2)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # A library that prints must not get into the replies.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    return replies


def _serve(limits: Disarming) -> None:
    from shared.disarm.checks import check

    replies = confine(limits)
    replies.write(_READY)
    replies.flush()
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        request, data = _receive(sys.stdin.buffer)
        verdict = check(data, limits, **request)
        if isinstance(verdict, Withheld):
            _send(replies, asdict(verdict), b"")
        else:
            text = verdict.text[:MAX_TEXT_CHARACTERS].replace("\0", "").encode("utf-8", "replace").decode()
            _send(replies, {**asdict(replace(verdict, text=text)), "data": None}, verdict.data)


if __name__ == "__main__":
    _serve(Disarming.model_validate_json(sys.argv[1]))
