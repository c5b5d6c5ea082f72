"""What the return trip brings: requests, the alerts that they need, and releases."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bundle_format.payloads.request import RequestReport
from extranet_agent.operations.agent import Agent
from extranet_agent.returns import outbox
from extranet_agent.returns.alerts import AlertWork, alert_work
from extranet_agent.returns.reporting import publish_reports, reports
from extranet_agent.store import alerts, audit, releases
from extranet_agent.store.database import transaction
from extranet_agent.store.requests import Taken
from shared.files import read_limited
from shared.messages import Message


@dataclass(frozen=True)
class ShownRelease:
    manifest: dict[str, Any]
    state: str
    problem: Message | None
    path: Path


def listing(agent: Agent) -> list[tuple[Taken, RequestReport]]:
    return reports(agent.db, agent.clock())


def alerts_to_do(agent: Agent) -> AlertWork:
    return alert_work(agent.db, agent.clock())


def mark_alerts_done(agent: Agent, work: AlertWork) -> None:
    """Only the work that the operator was shown. The portals hear of it with the next export."""
    with transaction(agent.db):
        alerts.change(agent.db, work.to_register, work.to_delete)
        audit.record(agent.db, "alerts", "done", registered=work.to_register, deleted=work.to_delete)
        publish_reports(agent.home, agent.db, agent.clock())


def mark_shown_alerts_done(agent: Agent, registered: Collection[str], deleted: Collection[str]) -> None:
    """For a page that may be old: what has come since stays to do."""
    work = alerts_to_do(agent)
    shown = AlertWork(
        [query for query in work.to_register if query in registered],
        [query for query in work.to_delete if query in deleted],
    )
    mark_alerts_done(agent, shown)


def released_file(agent: Agent, release: str, number: int) -> tuple[str, bytes] | None:
    """The name and bytes of a release's file, counted from 1. Raises InputError once it has left the outbox."""
    for one in list_releases(agent):
        if one.manifest["release"] == release and 0 < number <= len(one.manifest["files"]):
            file = one.manifest["files"][number - 1]
            data = read_limited(one.path / file["file"], file["size"])
            audit.record(agent.db, "release-download", "done", release=release, sha256=file["sha256"])
            return file["name"], data
    return None


def list_releases(agent: Agent) -> list[ShownRelease]:
    return [
        ShownRelease(outbox.manifest_of(one), one.state, one.problem, outbox.folder_of(agent.home) / one.name)
        for one in releases.all_releases(agent.db)
    ]


def retry_releases(agent: Agent) -> None:
    outbox.pass_on(agent.home, agent.db, agent.clock(), at_once=True)


def release_problems(agent: Agent) -> list[Message]:
    failed = ((one.release.release[:8], one.problem) for one in releases.failed(agent.db))
    return [Message(f"Release {short}:", f"外发 {short}：") + problem for short, problem in failed if problem]


def needing_attention(agent: Agent) -> list[Message]:
    return [*filter(None, [alerts_to_do(agent).reminder()]), *release_problems(agent)]
