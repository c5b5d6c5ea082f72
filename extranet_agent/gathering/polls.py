"""Polling sources in threads. What they find is handed to the thread that owns the database."""

import logging
import threading
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from extranet_agent.model.lead import Batch
from extranet_agent.model.source import Source
from extranet_agent.polling.context import Context
from extranet_agent.polling.pollers import Poller
from shared.errors import GapferryError
from shared.messages import Message

logger = logging.getLogger(__name__)

_MOST_AT_ONCE = 16


@dataclass
class Poll:
    source: Source
    new_leads: int = 0
    notes: list[Message] = field(default_factory=list)
    problems: list[Message] = field(default_factory=list)
    stored: threading.Semaphore = field(default_factory=lambda: threading.Semaphore(0))
    """Released for each batch that is stored. The poll waits for it, so a large mailbox is never all in memory."""


@dataclass(frozen=True)
class Found:
    poll: Poll
    batch: Batch


@dataclass(frozen=True)
class Ended:
    poll: Poll
    error: GapferryError | None


class Polls:
    def __init__(
        self,
        poller: Poller,
        context_for: Callable[[Source], Context],
        tell: Callable[[Found | Ended], None],
        stop: threading.Event,
    ) -> None:
        self._poller = poller
        self._context_for = context_for
        self._tell = tell
        self._stop = stop
        self._queued: deque[Source] = deque()
        self._open: set[str] = set()

    def __len__(self) -> int:
        """Queued or under way."""
        return len(self._open)

    def add(self, due: Iterable[Source]) -> None:
        for source in due:
            if source.id not in self._open:
                self._open.add(source.id)
                self._queued.append(source)
        while self._queued and len(self._open) - len(self._queued) < _MOST_AT_ONCE:
            source = self._queued.popleft()
            # A daemon, since a mail server or a script may be deaf to a stop. Its cursor has not moved past anything.
            threading.Thread(target=self._poll, args=(Poll(source), self._context_for(source)), daemon=True).start()

    def done(self, source: Source) -> None:
        self._open.discard(source.id)
        self.add(())

    def _poll(self, this: Poll, context: Context) -> None:
        failure = None
        try:
            for batch in self._poller(this.source, context):
                self._tell(Found(this, batch))
                while not this.stored.acquire(timeout=0.2):
                    if self._stop.is_set():
                        return
        except GapferryError as error:
            failure = error
        except Exception:
            logger.exception("unexpected failure in the source %s", this.source.id)
            failure = GapferryError(
                Message("Gapferry could not read the source; see its log.", "Gapferry 无法读取该信息源，详见日志。")
            )
        self._tell(Ended(this, failure))
