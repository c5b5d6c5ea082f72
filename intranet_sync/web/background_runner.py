"""The process that `jobs.start` starts."""

import sys
import time
from datetime import UTC, datetime
from pathlib import Path

from bundle_format.engine.reports import Outcome
from intranet_sync.database import open_portal
from intranet_sync.web.background import Job, Line, Tone, latest_job
from shared.errors import GapferryError
from shared.home import Home
from shared.messages import Message
from shared.progress import Progress

_REPORT_EVERY_SECONDS = 0.5


def run(home: Home, job: Job) -> None:
    reported_at = 0.0

    def progress(done: int, total: int) -> None:
        nonlocal reported_at
        job.done, job.total = done, total
        if time.monotonic() - reported_at > _REPORT_EVERY_SECONDS:
            reported_at = time.monotonic()
            job.save(home)

    try:
        open_portal(home)
        job.lines = (_expire if job.task == "expire" else _import)(home, job, progress)
    except GapferryError as error:
        job.lines = [Line(tone="bad", headline=error.message)]
    except OSError as error:
        failure = Message(
            f"Reading or writing failed: {error}. Check the stick and the free disk space, then try again.",
            f"读写失败：{error}。请检查 U 盘和磁盘剩余空间后重试。",
        )
        job.lines = [Line(tone="bad", headline=failure)]
    job.finished_at = datetime.now(UTC)
    job.save(home)


def _import(home: Home, job: Job, progress: Progress) -> list[Line]:
    from intranet_sync.ferry.importer import import_path

    report = import_path(home, Path(job.path), actor=job.actor, dry_run=job.task == "preview", progress=progress)
    job.importable = any(outcome.state == "previewed" for outcome in report.outcomes)
    lines = [
        Line(tone=_tone(one), headline=one.headline, details=[*filter(None, [one.description]), *one.notes])
        for one in report.outcomes
    ]
    return lines + [Line(tone="warn", headline=note) for note in (*report.notes, *report.warnings)]


def _tone(outcome: Outcome) -> Tone:
    if outcome.state in ("refused", "quarantined"):
        return "bad"
    return "warn" if outcome.attention or outcome.state in ("partial", "unfinished", "passed") else "good"


def _expire(home: Home, job: Job, progress: Progress) -> list[Line]:
    from intranet_sync.library.upkeep.expiry import expire

    expired = expire(home, job.older_than_days, job.max_bytes, actor=job.actor, progress=progress)
    summary = Message(
        f"Articles removed: {expired.articles:,}. Starred and spared: {expired.spared:,}.",
        f"已删除 {expired.articles:,} 篇文章，保留了 {expired.spared:,} 篇已收藏的文章。",
    )
    return [Line(tone="good", headline=summary)]


if __name__ == "__main__":
    _home = Home.open("portal", Path(sys.argv[1]))
    if _job := latest_job(_home):
        run(_home, _job)
