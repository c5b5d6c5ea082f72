"""A browser for each open editor tab, closed when it has lain idle."""

import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from shared.home import Home

if TYPE_CHECKING:
    from extranet_agent.console.editor.workbench import Workbench

_MOST_OPEN = 3
_IDLE_SECONDS = 1800
_LOOK_SECONDS = 60


@dataclass
class _Bench:
    workbench: "Workbench"
    opened: ExitStack
    turn: threading.Lock = field(default_factory=threading.Lock)
    used_at: float = field(default_factory=time.monotonic)


class Benches:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._open: dict[str, _Bench] = {}
        self._lock = threading.Lock()
        self._closed = threading.Event()
        threading.Thread(target=self._close_idle, name="editor", daemon=True).start()

    @contextmanager
    def using(self, tab: str, *, in_turn: bool = True) -> Iterator["Workbench"]:
        """Raises GapferryError."""
        with self._lock:
            if tab not in self._open:
                self._open[tab] = self._new()
            bench = self._open[tab]
            bench.used_at = time.monotonic()
            surplus = sorted(self._open, key=lambda each: self._open[each].used_at)[:-_MOST_OPEN]
        self._close(surplus)
        with bench.turn if in_turn else nullcontext():
            yield bench.workbench

    def close(self) -> None:
        self._closed.set()
        self._close(list(self._open))

    def _new(self) -> _Bench:
        # Imported here, because it loads Playwright.
        from extranet_agent.console.editor.workbench import open_workbench

        opened = ExitStack()
        return _Bench(opened.enter_context(open_workbench(self._home)), opened)

    def _close(self, tabs: list[str]) -> None:
        for tab in tabs:
            with self._lock:
                bench = self._open.pop(tab, None)
            if bench:
                bench.workbench.stop()
                with bench.turn:
                    bench.opened.close()

    def _close_idle(self) -> None:
        while not self._closed.wait(_LOOK_SECONDS):
            with self._lock:
                idle = [tab for tab, bench in self._open.items() if time.monotonic() - bench.used_at > _IDLE_SECONDS]
            self._close(idle)
