"""Brings the browser to the page that one PAGE reads, by the shortest way and the first item of every loop."""

import contextlib
from collections.abc import Iterator, Sequence

from extranet_agent.scripts.browsing.browser import Browser
from extranet_agent.scripts.browsing.trail import Action, PageState, Trail, trail_id
from extranet_agent.scripts.errors import StepFailed
from extranet_agent.scripts.interpreter import Interpreter
from extranet_agent.scripts.language import Step, pages_of
from extranet_agent.scripts.scope import Scope
from extranet_agent.scripts.snapshot import Snapshot
from extranet_agent.settings.scripts import Scripts
from shared.messages import Message

_REMEMBERED_STATES = 40
_UNREACHED = Message(
    "No step leads to this page from the page as it is now. Check the step that opens it.",
    "按当前页面的内容，没有步骤能打开此页面。请检查打开它的步骤。",
)


class Walker:
    """It remembers recent states, so that most edits need no browser at all. Plug-ins are not run."""

    def __init__(self, browser: Browser, limits: Scripts) -> None:
        self.problems = browser.problems
        self._browser = browser
        self._limits = limits
        self._states: dict[str, PageState] = {}

    def perform(self, before: Trail | None, action: Action, deadline: float) -> PageState:
        key = trail_id(before, action)
        if key not in self._states:
            try:
                self._states[key] = self._browser.perform(before, action, deadline)
            except StepFailed:
                if before is None:
                    self._browser.exchange.recording.forget_failures(key)  # So that Open tries again.
                raise
        self._states[key] = self._states.pop(key)
        if len(self._states) > _REMEMBERED_STATES:
            del self._states[next(iter(self._states))]
        return self._states[key]

    def walk(self, script: Step, page: str) -> tuple[Snapshot, Message | None]:
        """The page after its own clicks and fills, or as far as they got and why. Raises GapferryError."""
        interpreter = Interpreter(script, self, self._limits, lambda *plugin: None)
        call = interpreter.start()
        block, scope = call.page, call.scope
        try:
            for step in _route(script, page):
                _prepare(interpreter, block, step, scope)
                if step.tag == "FOREACH" and (items := scope.locate(step)):
                    block, scope = step, scope.branch(step, items[0])
                elif step.tag == "EVENT" and (opened := interpreter.event(step, scope)):
                    block, scope = opened.page, opened.scope
                else:
                    raise StepFailed(_UNREACHED)
            _prepare(interpreter, block, None, scope)
        except StepFailed as error:
            return scope.state.snapshot, error.message
        return scope.state.snapshot, None


def _prepare(interpreter: Interpreter, block: Step, until: Step | None, scope: Scope) -> None:
    for step in block.children:
        if step is until:
            return
        if step.tag == "VAR":
            with contextlib.suppress(StepFailed):
                interpreter.step(step, scope)
        elif step.tag in ("EVENT", "WAIT") and not step["page"]:
            interpreter.step(step, scope)


def _route(script: Step, goal: str) -> Sequence[Step]:
    """The loops and events on the way from the first page."""
    pages, first = pages_of(script), script.all("INIT")[0]["page"]
    routes: dict[str, tuple[Step, ...]] = {first: ()}
    queue = [first]
    for name in queue:
        for way in _ways_out(pages[name]):
            if (onward := way[-1]["page"]) in pages and onward not in routes:
                routes[onward] = routes[name] + way
                queue.append(onward)
    if goal not in routes:
        raise StepFailed(_UNREACHED)
    return routes[goal]


def _ways_out(block: Step) -> Iterator[tuple[Step, ...]]:
    for step in block.children:
        if step.tag == "EVENT" and step["page"]:
            yield (step,)
        yield from ((step, *way) for way in _ways_out(step))
