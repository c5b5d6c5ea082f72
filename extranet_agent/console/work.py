"""The long work that the console's buttons start, in a process of its own."""

import sys
import time
from functools import partial
from pathlib import Path
from typing import Literal

from bundle_format.engine import upkeep
from bundle_format.engine.planning import nobody_trusted
from bundle_format.engine.reports import BundleOutcome
from extranet_agent.operations import backups, doctor, ferry, gathering
from extranet_agent.operations.agent import Agent
from extranet_agent.settings.console import Console
from shared.doctor.checks import SUBJECTS
from shared.home import Home
from shared.messages import Message
from shared.processes.background import Background, ResultLine, Tone
from shared.progress import Progress

_WAIT_FOR_OTHERS_SECONDS = 3600
_CHECK_TONES: dict[str, Tone] = {"ok": "good", "note": "warn", "problem": "bad"}

Task = Literal["ferry", "backup", "check", "rebuild", "repair", "give-up"]


class ConsoleWork(Background):
    task: Task
    path: str = ""
    since: int | None = None
    """Send everything after this record again."""
    step: int = 0
    """Of a ferry: taking in, gathering, writing, done."""
    articles: int = 0
    complete: bool = False
    """Everything fitted, and was read back."""


def start(home: Home, work: ConsoleWork) -> None:
    work.start(home, __name__)


def _ferry(agent: Agent, work: ConsoleWork, progress: Progress) -> list[ResultLine]:
    stick = Path(work.path)
    if not list(agent.station.peers):
        raise nobody_trusted("agent")
    work.lines = _take_in(agent, stick, progress)
    work.step = 1
    if not gathering.catch_up(agent, agent.home.settings(Console).gather_seconds, progress):
        late = Message(
            "Some pages are still being gathered. They go on the next stick.", "部分网页仍在采集，将随下次摆渡送达。"
        )
        work.lines.append(ResultLine(tone="warn", headline=late))
    work.step = 2
    progress(0, 0)
    _wait_for_others(agent)
    exported = ferry.export(agent, stick, since=work.since, progress=progress)
    work.step, work.articles, work.complete = 3, exported.articles, exported.complete
    written = ResultLine(tone="good", headline=exported.summary)
    return [*work.lines, written, *(ResultLine(tone="warn", headline=warning) for warning in exported.warnings)]


def _take_in(agent: Agent, stick: Path, progress: Progress) -> list[ResultLine]:
    _wait_for_others(agent)
    report = ferry.take_in(agent, stick, progress)
    lines = [
        ResultLine(tone=_tone(one), headline=one.headline, details=one.notes)
        for one in report.outcomes
        if not one.is_idle
    ]
    lines += [ResultLine(tone="warn", headline=note) for note in report.notes]
    return lines + [ResultLine(tone="bad", headline=warning) for warning in report.warnings]


def _tone(outcome: BundleOutcome) -> Tone:
    if outcome.state in ("refused", "quarantined"):
        return "bad"
    return "good" if outcome.state == "imported" and not outcome.attention else "warn"


def _wait_for_others(agent: Agent) -> None:
    """The schedule exports to a known stick as soon as it is plugged in."""
    deadline = time.monotonic() + _WAIT_FOR_OTHERS_SECONDS
    while ferry.is_busy(agent) and time.monotonic() < deadline:
        time.sleep(0.5)


def _back_up(agent: Agent, work: ConsoleWork, progress: Progress) -> list[ResultLine]:
    made = backups.back_up(agent.home, Path(work.path), actor=work.actor, progress=progress)
    path, files, damaged = made.backup.path, made.backup.label.files, len(made.damaged)
    done = Message(
        f"Backed up {files:,} files to {path}. It holds the private keys, so guard it as you do this machine.",
        f"已把 {files:,} 个文件备份到 {path}。其中含有私钥，请像保护本机一样妥善保管。",
    )
    left_out = Message(
        f"Damaged files that were left out: {damaged}. Run `gapferry agent doctor`.",
        f"有 {damaged} 个文件已损坏，未能备份。请运行 `gapferry agent doctor`。",
    )
    return [ResultLine(tone="good", headline=done), *[ResultLine(tone="bad", headline=left_out)] * bool(damaged)]


def _check(agent: Agent, work: ConsoleWork, progress: Progress) -> list[ResultLine]:
    if work.task == "rebuild":
        doctor.rebuild(agent.home, progress, work.actor)
    elif work.task != "check":
        with doctor.open_stock(agent.home, work.actor) as (station, stock):
            if work.task == "repair":
                upkeep.repair(station, stock, Path(work.path), progress)
            else:
                upkeep.accept_loss(station, stock, progress)
    return [
        ResultLine(tone=_CHECK_TONES[result.state], headline=SUBJECTS[result.check], details=[result.message])
        for result in doctor.examine(agent.home, progress)
    ]


def _perform(home: Home, work: ConsoleWork, progress: Progress) -> list[ResultLine]:
    with Agent(home, work.actor) as agent:
        return {"ferry": _ferry, "backup": _back_up}.get(work.task, _check)(agent, work, progress)


if __name__ == "__main__":
    _home = Home.open("agent", Path(sys.argv[1]))
    if _work := ConsoleWork.latest(_home):
        _work.run(_home, partial(_perform, _home, _work))
