"""Gathering now, whatever the schedule says."""

import threading
from contextlib import suppress
from functools import partial

from extranet_agent.gathering import run
from extranet_agent.gathering.tally import Tally
from extranet_agent.operations.agent import Agent
from extranet_agent.operations.translating import translating
from extranet_agent.returns.reporting import publish_reports
from extranet_agent.store import leads, sources, tasks, yields
from shared.errors import HomeError
from shared.progress import Progress, unwatched

_LOOK_SECONDS = 0.5


def has_sources(agent: Agent) -> bool:
    return bool(sources.all_sources(agent.db))


def gather(
    agent: Agent,
    *,
    retry: bool = False,
    stop: threading.Event | None = None,
    progress: Progress = unwatched,
) -> Tally:
    """With `retry`, also every page that could not be had. Raises HomeError while another run is under way."""
    if retry:
        leads.retry_failed(agent.db, agent.clock())
    with translating(agent, stop):
        return run.gather(agent.home, agent.db, stop=stop, progress=progress, clock=agent.clock)


def is_gathering(agent: Agent) -> bool:
    return agent.home.is_locked(tasks.GATHER)


def catch_up(agent: Agent, seconds: float, progress: Progress = unwatched) -> bool:
    """Gather what is newly asked for, or wait while the schedule does. False if the time ran out first."""
    db, late, most = agent.db, threading.Event(), 0

    def outstanding() -> int:
        return len(sources.unpolled(db, agent.clock())) + yields.count_awaited(db, agent.clock())

    timer = threading.Timer(seconds, late.set)
    timer.start()
    try:
        while (left := outstanding()) and not late.is_set():
            most = max(most, left)
            progress(most - left, most)
            if not is_gathering(agent):
                # The schedule may have begun a run this instant.
                with suppress(HomeError), translating(agent, late):
                    choose = partial(sources.unpolled, db)
                    return not run.gather(
                        agent.home, db, choose, stop=late, progress=progress, clock=agent.clock
                    ).stopped
            late.wait(_LOOK_SECONDS)
        return not left
    finally:
        timer.cancel()
        # A run that the schedule is still in has not told the portals yet.
        publish_reports(agent.home, db, agent.clock())
        sources.publish_health(db, agent.clock())
