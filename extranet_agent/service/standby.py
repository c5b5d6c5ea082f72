"""The console's schedule: kept while nobody else keeps it, and given up as soon as `agent run` starts."""

import threading
from collections.abc import Callable

from extranet_agent.operations.agent import Agent
from extranet_agent.operations.setup import has_keys
from extranet_agent.service.failures import explain
from extranet_agent.service.loop import Scheduler
from extranet_agent.store import tasks
from shared.messages import Message

_LOOK_SECONDS = 1.0
_LOOKS_AFTER_TROUBLE = 30


def stand_by(
    agent: Agent, stop: threading.Event, tell: Callable[[Message], None], look_seconds: float = _LOOK_SECONDS
) -> None:
    """Until `stop` is set."""
    while not stop.wait(look_seconds):
        if has_keys(agent.home) and not tasks.is_scheduled(agent.home):
            _keep_until_relieved(agent, stop, tell, look_seconds)


def _keep_until_relieved(
    agent: Agent, stop: threading.Event, tell: Callable[[Message], None], look_seconds: float
) -> None:
    relieved = threading.Event()

    def keep() -> None:
        try:
            Scheduler(agent, relieved, tell).keep_schedule()
        except Exception as error:
            tell(explain(error))
            stop.wait(_LOOKS_AFTER_TROUBLE * look_seconds)

    keeper = threading.Thread(target=keep, name="schedule")
    keeper.start()
    # Twice, since a page that looks at the lock holds it for an instant.
    sightings = 0
    while keeper.is_alive() and sightings < 2 and not stop.wait(look_seconds):
        sightings = sightings + 1 if agent.home.is_locked(tasks.SERVICE_LOCK) else 0
    relieved.set()
    keeper.join()
