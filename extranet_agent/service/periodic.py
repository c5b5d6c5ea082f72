"""What `agent run` does beside gathering: releases that failed, exports, and pruning."""

from collections.abc import Callable
from datetime import timedelta
from functools import partial
from pathlib import Path

from extranet_agent.model.source import local_zone
from extranet_agent.operations import care, ferry, pruning, sticks
from extranet_agent.operations.agent import Agent
from extranet_agent.returns import outbox
from extranet_agent.service.failures import explain
from extranet_agent.settings.due_times import parse_schedule
from extranet_agent.settings.schedule import Scheduling
from extranet_agent.store import log, tasks
from shared.errors import InputError
from shared.messages import Message

_RETRY = timedelta(minutes=5)


class Chores:
    def __init__(self, agent: Agent, tell: Callable[[Message], None]) -> None:
        self._agent, self._home, self._db, self._clock, self._tell = agent, agent.home, agent.db, agent.clock, tell
        self._plugged_in: set[str] | None = None

    def do_what_is_due(self) -> None:
        outbox.pass_on(self._home, self._db, self._clock())
        settings = self._home.settings(Scheduling)
        present = {name: place for name, place in sticks.listing(self._agent).items() if place}
        # A stick that was there at the start has only just appeared if something waits for it.
        is_start, before = self._plugged_in is None, self._plugged_in or set()
        self._plugged_in = set(present)
        if settings.export_on_insert and (not is_start or log.waiting(self._db)):
            for name, stick in present.items():
                if name not in before:
                    self._do("export", partial(self._export, stick))
        if self._is_due("export", settings.export):
            place = Path(settings.export_to) if settings.export_to else next(iter(present.values()), None)
            self._do("export", partial(self._export, place))
        if self._is_due("prune", settings.prune):
            self._do("prune", self._prune)

    def _is_due(self, name: str, schedule: str) -> bool:
        if not schedule:
            return False
        task, now = tasks.get(self._db, name), self._clock()
        if task.interrupted or (task.problem and task.finished_at and abs(now - task.finished_at) >= _RETRY):
            return True
        return parse_schedule(schedule).is_due(task.started_at, now, local_zone())

    def _do(self, name: str, chore: Callable[[], None]) -> None:
        known, problem = tasks.get(self._db, name).problem, None
        tasks.start(self._db, name, self._clock())
        try:
            chore()
        except Exception as error:
            problem = _FAILED[name] + explain(error)
            if problem != known:
                self._tell(problem)
        tasks.finish(self._db, name, self._clock(), problem)

    def _export(self, place: Path | None) -> None:
        if place is None or not place.is_dir():
            raise InputError(
                Message(
                    "Plug in a known stick, or check export_to under [schedule].",
                    "请插入已登记的 U 盘，或检查 [schedule] 的 export_to。",
                )
            )
        self._tell(Message(f"Exporting to {place}. Leave it plugged in.", f"正在导出到 {place}，请勿拔出。"))
        exported = ferry.export(self._agent, place)
        for message in (exported.summary, *exported.warnings):
            self._tell(message)
        self._tell(Message("The export is finished. The stick can be ejected.", "导出已完成，可以弹出 U 盘。"))

    def _prune(self) -> None:
        care.forget_old(self._agent)
        pruning.prune(self._agent)


_FAILED = {
    "export": Message("The automatic export failed.", "自动导出失败。"),
    "prune": Message("Pruning failed.", "清理旧数据失败。"),
}
