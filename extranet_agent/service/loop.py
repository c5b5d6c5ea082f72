"""The two loops of `agent run`. Gathering has a thread of its own, so that a long run never holds up a stick."""

import logging
import sqlite3
import threading
from collections.abc import Callable
from functools import partial

from extranet_agent.gathering import run
from extranet_agent.operations.agent import Agent
from extranet_agent.operations.translating import translating
from extranet_agent.service.due import due_sources
from extranet_agent.service.failures import explain
from extranet_agent.service.periodic import Chores
from extranet_agent.store import leads, tasks
from shared.messages import Message

logger = logging.getLogger(__name__)

_TICK_SECONDS = 2.0
_TICKS_AFTER_TROUBLE = 30


class Scheduler:
    """Sources and settings are read afresh at each tick, so a change needs no restart."""

    def __init__(
        self, agent: Agent, stop: threading.Event, tell: Callable[[Message], None], tick_seconds: float = _TICK_SECONDS
    ) -> None:
        self._agent, self._home, self._clock = agent, agent.home, agent.clock
        self._stop, self._listener, self._tick_seconds = stop, tell, tick_seconds

    def serve(self) -> None:
        """Until `stop` is set. Raises HomeError when the home has a service already."""
        with self._home.lock(tasks.SERVICE_LOCK, wait_seconds=1):
            # A console gives the schedule up when it sees the first lock.
            while self._home.is_locked(tasks.SCHEDULE_LOCK):
                if self._stop.wait(self._tick_seconds):
                    return
            self.keep_schedule()

    def keep_schedule(self) -> None:
        """Until `stop` is set. Raises HomeError while somebody else keeps it."""
        with self._home.lock(tasks.SCHEDULE_LOCK, wait_seconds=5), self._agent.for_thread() as agent:
            chores = Chores(agent, self._tell)
            self._tell(Message("Gathering on schedule. Stop with Ctrl-C.", "定时采集已启动。按 Ctrl-C 停止。"))
            gathering = threading.Thread(target=self._keep_gathering, name="gathering")
            gathering.start()
            try:
                with translating(self._agent, self._stop):
                    self._repeat(chores.do_what_is_due)
            finally:
                self._stop.set()
                gathering.join()
            self._tell(Message("Stopped.", "已停止。"))

    def _keep_gathering(self) -> None:
        try:
            with self._agent.for_thread() as agent:
                self._repeat(partial(self._gather_what_is_due, agent.db))
        finally:
            self._stop.set()

    def _gather_what_is_due(self, db: sqlite3.Connection) -> None:
        choose, now = partial(due_sources, self._home, db), self._clock()
        if not (leads.any_due(db, now) or choose(now)) or self._home.is_locked(tasks.GATHER):
            return
        try:
            tally = run.gather(self._home, db, choose, scheduled=True, stop=self._stop, clock=self._clock)
        except Exception as error:
            problem = Message("Gathering failed.", "采集失败。") + explain(error)
            tasks.start(db, tasks.GATHER, now)
            tasks.finish(db, tasks.GATHER, self._clock(), problem)
            self._tell(problem)
            self._rest()
            return
        for problem in tally.problems:
            self._tell(problem)
        if tally.leads or tally.articles or tally.revised or tally.withdrawn:
            self._tell(tally.summary())

    def _repeat(self, step: Callable[[], None]) -> None:
        while not self._stop.is_set():
            try:
                step()
            except Exception as error:
                self._tell(explain(error))
                self._rest()
            self._stop.wait(self._tick_seconds)

    def _rest(self) -> None:
        # In short waits, because Windows delivers Ctrl-C only between them.
        for _ in range(_TICKS_AFTER_TROUBLE):
            self._stop.wait(self._tick_seconds)

    def _tell(self, message: Message) -> None:
        logger.info("%s", message.en)
        self._listener(message)
