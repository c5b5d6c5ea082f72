"""How the agent is doing, for `agent status`."""

import sqlite3
from dataclasses import dataclass
from datetime import datetime

from bundle_format.engine.standing import Standing, standings
from bundle_format.payloads.health import SourceHealth
from extranet_agent.ferry.station import station_of
from extranet_agent.returns.attention import needing_attention
from extranet_agent.store import leads, log, quarantine, sources, stories, tasks
from shared.home import Home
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
    """Whether `agent run` is."""
    portals: list[Standing]
    problems: list[Message]


def read_status(home: Home, db: sqlite3.Connection, now: datetime) -> Status:
    gathering = tasks.get(db, "gather")
    problems = [*tasks.problems(db).values(), *needing_attention(db, now)]
    if gathering.interrupted and not home.is_locked("gather"):
        problems.append(
            Message(
                "The last gathering was cut off. Nothing is lost: run `gapferry agent gather` to finish it.",
                "上次采集被中断。没有内容丢失：请运行 `gapferry agent gather` 继续。",
            )
        )
    if outdated := stories.open_finder(home, db).outdated():
        problems.append(outdated)
    portals = standings(station_of(home, db))
    return Status(
        articles=stories.count_articles(db),
        stories=stories.count(db),
        waiting=log.waiting(db),
        leads=leads.counts(db),
        quarantined=quarantine.count(db),
        sources=[sources.health(db, source, now) for source in sources.all_sources(db)],
        last_gather=gathering.finished_at or gathering.started_at,
        running=home.is_locked("run"),
        portals=portals,
        problems=problems + [warning for portal in portals for warning in portal.warnings],
    )
