"""Keeping the agent's database small and its stories right."""

import logging
from dataclasses import dataclass
from datetime import timedelta

from extranet_agent.operations import quarantine
from extranet_agent.operations.agent import Agent
from extranet_agent.settings.gathering import Gathering
from extranet_agent.store import clock, hosts, leads, stories
from extranet_agent.store.database import transaction
from extranet_agent.store.quarantine import held
from shared.progress import Progress, unwatched

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Reindexed:
    articles: int
    stories: int
    version: str


def reindex(agent: Agent, *, fit: bool = False, progress: Progress = unwatched) -> Reindexed:
    """All or nothing. With `fit`, word weights are first learned from the articles held here."""
    version = stories.reindex(agent.home, agent.db, fit=fit, progress=progress)
    return Reindexed(stories.count_articles(agent.db), stories.count(agent.db), version)


def forget_old(agent: Agent) -> None:
    before = clock.settled(agent.db, agent.clock()) - timedelta(days=agent.home.settings(Gathering).keep_days)
    with transaction(agent.db):
        closed = leads.close_old(agent.db, before)
        hosts.forget_old(agent.db, before)
    old = [file for file in held(agent.db) if file.held_at < before]
    for file in old:
        quarantine.delete(agent, file.number)
    logger.info("closed %d old leads, and deleted %d old quarantined files", closed, len(old))
