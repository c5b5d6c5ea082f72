"""The long work that the portal's pages start: a preview, an import or expiry."""

import sys
from functools import partial
from pathlib import Path
from typing import Literal

from bundle_format.engine.reports import BundleOutcome
from intranet_sync.database import open_portal
from shared.home import Home
from shared.messages import Message
from shared.processes.background import Background, ResultLine, Tone
from shared.progress import Progress


class Job(Background):
    task: Literal["preview", "import", "expire"]
    path: str = ""
    older_than_days: float | None = None
    max_bytes: int | None = None
    importable: bool = False
    """A preview found something to take."""


def start(home: Home, job: Job) -> None:
    job.start(home, __name__)


def _work(home: Home, job: Job, progress: Progress) -> list[ResultLine]:
    open_portal(home)
    return (_expire if job.task == "expire" else _import)(home, job, progress)


def _import(home: Home, job: Job, progress: Progress) -> list[ResultLine]:
    from intranet_sync.ferry.importer import import_path

    report = import_path(home, Path(job.path), actor=job.actor, dry_run=job.task == "preview", progress=progress)
    job.importable = any(outcome.state == "previewed" for outcome in report.outcomes)
    lines = [
        ResultLine(tone=_tone(one), headline=one.headline, details=[*filter(None, [one.description]), *one.notes])
        for one in report.outcomes
    ]
    return lines + [ResultLine(tone="warn", headline=note) for note in (*report.notes, *report.warnings)]


def _tone(outcome: BundleOutcome) -> Tone:
    if outcome.state in ("refused", "quarantined"):
        return "bad"
    return "warn" if outcome.attention or outcome.state in ("partial", "unfinished", "passed") else "good"


def _expire(home: Home, job: Job, progress: Progress) -> list[ResultLine]:
    from intranet_sync.library.upkeep.expiry import expire

    expired = expire(home, job.older_than_days, job.max_bytes, actor=job.actor, progress=progress)
    summary = Message(
        f"Articles removed: {expired.articles:,}. Starred and spared: {expired.spared:,}.",
        f"已删除 {expired.articles:,} 篇文章，保留了 {expired.spared:,} 篇已收藏的文章。",
    )
    return [ResultLine(tone="good", headline=summary)]


if __name__ == "__main__":
    _home = Home.open("portal", Path(sys.argv[1]))
    if _job := Job.latest(_home):
        _job.run(_home, partial(_work, _home, _job))
