"""How the agent is doing, and what needs a person."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from bundle_format.engine.standing import Standing, standings
from bundle_format.payloads.health import SourceHealth
from extranet_agent.operations.agent import Agent
from extranet_agent.operations.requests import needing_attention
from extranet_agent.store import blobs, leads, log, quarantine, sources, stories, tasks
from shared.losses import missing_files, missing_files_warning
from shared.messages import Message

_WHOLE_STORE_LASTS = timedelta(minutes=10)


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


class StatusReader:
    """For a page that is loaded often: a store that was found whole is not listed again for a while."""

    def __init__(self) -> None:
        self._whole_at: datetime | None = None

    def read(self, agent: Agent, doubted_at: datetime | None = None) -> Status:
        """`doubted_at` is when something last ended that may have found damage."""
        now, whole_at = agent.clock(), self._whole_at
        if whole_at and abs(now - whole_at) < _WHOLE_STORE_LASTS and not (doubted_at and doubted_at >= whole_at):
            return read_status(agent, with_files=False)
        status = read_status(agent)
        self._whole_at = None if status.missing_files else now
        return status
