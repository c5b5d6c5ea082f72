"""Gathering now, whatever the schedule says."""

import threading

from extranet_agent.gathering import run
from extranet_agent.gathering.tally import Tally
from extranet_agent.operations.agent import Agent
from extranet_agent.operations.translating import translating
from extranet_agent.store import leads, sources
from shared.progress import Progress, unwatched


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
