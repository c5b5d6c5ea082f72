"""The long work that the portal's pages start: a preview, an import or expiry."""

import sys
from functools import partial
from pathlib import Path
from typing import Literal

from bundle_format.engine.reports import BundleOutcome
from intranet_sync.database import IMPORT_LOCK, open_portal
from shared.home import Home
from shared.messages import Message
from shared.processes.background import Background, ResultLine, Tone
from shared.progress import Progress

_TURN_SECONDS = 3600


class PortalWork(Background):
    task: Literal["preview", "import", "expire"]
    path: str = ""
    older_than_days: float | None = None
    max_bytes: int | None = None
    shown: str = ""
    """The digest of what expiry was agreed to remove."""
    then_return: bool = False
    """The page goes on to the return bundle."""
    importable: bool = False
    """A preview found something to take."""


def start(home: Home, work: PortalWork) -> None:
    work.start(home, __name__)


def _perform(home: Home, work: PortalWork, progress: Progress) -> list[ResultLine]:
    open_portal(home)
    return (_expire if work.task == "expire" else _import)(home, work, progress)


def _import(home: Home, work: PortalWork, progress: Progress) -> list[ResultLine]:
    from intranet_sync.ferry.importer import import_path

    # Plugging the stick in may have started an import already, and the clerk's press comes after it.
    with home.lock(IMPORT_LOCK, wait_seconds=_TURN_SECONDS):
        pass
    report = import_path(home, Path(work.path), actor=work.actor, dry_run=work.task == "preview", progress=progress)
    work.then_return = work.then_return and not report.is_evidence
    work.importable = any(outcome.state == "previewed" for outcome in report.outcomes)
    lines = [
        ResultLine(tone=_tone(one), headline=one.headline, details=[*filter(None, [one.description]), *one.notes])
        for one in report.outcomes
        if not one.is_idle
    ]
    if old := sum(one.is_idle for one in report.outcomes):
        rest = Message(
            f"Bundles that were imported before, or are not for this portal: {old}.",
            f"此前已导入或不是发给本门户的摆渡包：{old} 个。",
        )
        lines.append(ResultLine(tone="good", headline=rest))
    return lines + [ResultLine(tone="warn", headline=note) for note in (*report.notes, *report.warnings)]


def _tone(outcome: BundleOutcome) -> Tone:
    if outcome.state in ("refused", "quarantined"):
        return "bad"
    return "warn" if outcome.troubled else "good"


def _expire(home: Home, work: PortalWork, progress: Progress) -> list[ResultLine]:
    from intranet_sync.library.upkeep.expiry import expire

    expired = expire(home, work.older_than_days, work.max_bytes, shown=work.shown, actor=work.actor, progress=progress)
    summary = Message(
        f"Articles removed: {expired.articles:,}. Spared for a star, briefing or digest: {expired.spared:,}.",
        f"已删除 {expired.articles:,} 篇文章，保留了 {expired.spared:,} 篇被收藏、简报或每日要情引用的文章。",
    )
    return [ResultLine(tone="good", headline=summary)]


if __name__ == "__main__":
    _home = Home.open("portal", Path(sys.argv[1]))
    if _work := PortalWork.latest(_home):
        _work.run(_home, partial(_perform, _home, _work))
