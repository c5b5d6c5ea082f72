"""Running an export or an import at the terminal."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from gapferry.cli.terminal import ATTENTION, REFUSED, emit, has_terminal, progress, say, show, tr
from gapferry.cli.wording import tell
from shared.messages import Message
from shared.progress import Progress

if TYPE_CHECKING:
    from bundle_format.engine.reports import Report
    from bundle_format.engine.sending import Exported
    from shared.home import Home

_IDLE_LISTED = 3

Write = Callable[[Path, bool, Progress], "Exported"]
"""Writes one bundle to a stick. The flag is set when it continues an export that filled the last stick."""
Import = Callable[["Home", Path, bool, Progress], "Report"]
"""Imports a stick into a side. The flag is set for a dry run."""


def run_export(write: Write, media: Path, *, as_json: bool) -> tuple[int, Path]:
    """Write to as many sticks as it takes. Returns the exit status, and the stick that is in at the end."""
    status, continuing = 0, False
    while True:
        with progress(Message("Exporting", "正在导出")) as advance:
            exported = write(media, continuing, advance)
        if as_json:
            emit(exported.to_json())
        else:
            show(exported.summary)
        for warning in exported.warnings:
            say(warning)
            status = ATTENTION
        if exported.complete:
            return status, media
        tell("The rest did not fit. This stick is safe to remove.", "其余内容放不下。此 U 盘可以安全拔出。")
        if not (
            has_terminal() and typer.confirm(tr("Go on with another stick?", "换一个 U 盘继续吗？"), True, err=True)
        ):
            tell("Export again, with no options, onto another stick.", "请换一个 U 盘，不带选项再次导出。")
            raise typer.Exit(ATTENTION)
        typed = typer.prompt(tr("Plug it in, and give its path", "请插入 U 盘并给出路径"), str(media), err=True)
        media, continuing = Path(typed.strip().strip('"')), True


def finish_export(status: int) -> None:
    tell("Written and read back. The stick is safe to remove.", "已写入并回读校验。U 盘可以安全拔出。")
    raise typer.Exit(status)


def run_import(take: Import, home: "Home", path: Path, *, dry_run: bool = False, as_json: bool = False) -> int:
    """Returns the exit status."""
    with progress(Message("Importing", "正在导入")) as advance:
        report = take(home, path, dry_run, advance)
    return print_report(report, as_json=as_json)


def print_report(report: "Report", *, as_json: bool) -> int:
    """Returns the exit status."""
    idle = {outcome.path for outcome in report.outcomes if outcome.is_idle}
    folded = set() if as_json or len(idle) <= _IDLE_LISTED else idle
    if folded:
        count = len(folded)
        show(
            Message(
                f"{count} bundles were imported before, or are for others.",
                f"{count} 个摆渡包此前已导入，或是发给别处的。",
            )
        )
    for outcome in (outcome for outcome in report.outcomes if outcome.path not in folded):
        if as_json:
            emit(outcome.to_json())
        else:
            show(outcome.headline)
            if outcome.description and outcome.state not in ("already", "passed"):
                show(f"  {outcome.description}")
        for note in outcome.notes:
            say(f"{outcome.path.name}: {note}" if as_json else f"  {note}")
    for message in (*report.notes, *report.warnings):
        say(message)
    return {"done": 0, "attention": ATTENTION, "refused": REFUSED}[report.status]
