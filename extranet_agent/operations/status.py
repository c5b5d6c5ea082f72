"""How the agent is doing, and what needs a person."""

from dataclasses import dataclass
from datetime import datetime

from bundle_format.engine.standing import Standing, standings
from bundle_format.payloads.health import SourceHealth
from extranet_agent.operations.agent import Agent
from extranet_agent.operations.requests import needing_attention
from extranet_agent.store import blobs, leads, log, quarantine, sources, stories, tasks
from shared.losses import missing_files, missing_files_warning
from shared.messages import Message


@dataclass(frozen=True)
class Status:
    articles: int
    stories: int
    waiting: int
    """Articles and retractions that are not on a stick yet."""
    leads: dict[str, int]
    quarantined: int
    sources: list[SourceHealth]
    last_gather: datetime | None
    running: bool
    """Whether `agent run` or the console keeps the schedule."""
    portals: list[Standing]
    problems: list[Message]
    missing_files: int

    @property
    def needs_attention(self) -> bool:
        return bool(self.problems) or any(health.state == "failing" for health in self.sources)


def read_status(agent: Agent, *, with_files: bool = True) -> Status:
    """Looking for missing files lists the whole store."""
    home, db, now = agent.home, agent.db, agent.clock()
    gathering = tasks.get(db, tasks.GATHER)
    problems = [*tasks.problems(db).values(), *needing_attention(agent)]
    if gathering.interrupted and not home.is_locked(tasks.GATHER):
        problems.append(
            Message(
                "The last gathering was cut off. Nothing is lost: run `gapferry agent gather` to finish it.",
                "上次采集被中断。没有内容丢失：请运行 `gapferry agent gather` 继续。",
            )
        )
    if outdated := stories.open_finder(home, db).outdated():
        problems.append(outdated)
    if missing := len(missing_files(home, blobs.needed(db))) if with_files else 0:
        problems.append(missing_files_warning(home, missing))
    portals = standings(agent.station)
    return Status(
        articles=stories.count_articles(db),
        stories=stories.count(db),
        waiting=log.waiting(db),
        leads=leads.counts(db),
        quarantined=quarantine.count(db),
        sources=[sources.health(db, source, now) for source in sources.all_sources(db)],
        last_gather=gathering.finished_at or gathering.started_at,
        running=tasks.is_scheduled(home),
        portals=portals,
        missing_files=missing,
        problems=problems + [warning for portal in portals for warning in portal.warnings],
    )
