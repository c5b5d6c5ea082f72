"""Runs a script's steps."""

import hashlib
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Protocol

from extranet_agent.scripts.browsing.trail import Action, PageState, Trail
from extranet_agent.scripts.errors import LimitReached, Mistake, StepFailed
from extranet_agent.scripts.events import action_for
from extranet_agent.scripts.language import Step, event_type, pages_of
from extranet_agent.scripts.scope import Scope
from extranet_agent.scripts.snapshot import Found
from extranet_agent.settings.scripts import Scripts
from shared.messages import Message


class Performer(Protocol):
    problems: list[Message]

    def perform(self, before: Trail | None, action: Action, deadline: float) -> PageState: ...


@dataclass(frozen=True)
class Call:
    """A page that has been opened, and the PAGE that is to read it."""

    page: Step
    scope: Scope


class Interpreter:
    def __init__(
        self,
        script: Step,
        browser: Performer,
        limits: Scripts,
        run_plugin: Callable[["Interpreter", Step, Scope], None],
    ) -> None:
        self.pages = 0
        self.problems: dict[Message, None] = {}
        self.notes: dict[Message, None] = {}
        self._script = script
        self._page_scripts = pages_of(script)
        self._browser = browser
        self._limits = limits
        self._run_plugin = run_plugin
        self._deadline = time.monotonic() + limits.max_seconds

    def start(self) -> Call:
        """Open the first page. Raises GapferryError."""
        init = self._script.all("INIT")[0]
        state = self._perform(init, None, Action("URL", init["url"].strip(), has_secrets=True))
        return self._call(init, state, Scope(state)) or Call(Step("PAGE"), Scope(state))

    def run(self, call: Call | None) -> None:
        """Raises a GapferryError that ends the run. One that ends only a branch is kept among the problems."""
        while call:
            call = self._block(call.page, call.scope)

    def _block(self, block: Step, scope: Scope) -> Call | None:
        """A page that the last step opens is handed back, so that a long chain of next pages holds only one."""
        for step in block.children:
            if time.monotonic() > self._deadline:
                raise LimitReached("max_seconds")
            try:
                call = self.step(step, scope)
                if step is block.children[-1]:
                    return call
                self.descend(call)
            except StepFailed as error:
                self.problems[Mistake(step.line, error.message).message] = None
                # An event with a page acts on a replica, so the steps after it are none the worse.
                if not step["page"]:
                    break
        return None

    def descend(self, call: Call | None) -> None:
        if call:
            call.scope.depth += 1
            if call.scope.depth > self._limits.max_depth:
                raise StepFailed(
                    Message(
                        "Pages are nested too deeply. Put the next-page step last, or raise max_depth under [scripts].",
                        "页面打开的层数过深。请把翻页步骤放在最后，或调高 [scripts] 中的 max_depth。",
                    )
                )
            self.run(call)

    def step(self, step: Step, scope: Scope) -> Call | None:
        if step.tag == "VAR":
            is_text = not (step["xpath"] or step["onvar"])
            scope.define(step["name"], [Found(scope.filled_in(step["value"]))] if is_text else scope.locate(step))
        elif step.tag == "EVENT":
            return self.event(step, scope)
        elif step.tag == "FOREACH":
            return self._loop(step, scope)
        elif step.tag == "WAIT":
            self._wait(step, scope)
        else:
            self._run_plugin(self, step, scope)
        return None

    def _loop(self, loop: Step, scope: Scope) -> Call | None:
        items = scope.locate(loop)
        for item in items:
            call = self._block(loop, scope.branch(loop, item))
            if len(items) == 1:
                return call
            self.descend(call)
        return None

    def event(self, event: Step, scope: Scope, target: Found | None = None) -> Call | None:
        """With a page, the event leaves `scope` as it was. Without one, the later steps see what it did."""
        acting = Scope(scope.state, scope.variables, item=scope.item)
        for turn in range(int(event["repeat"] or 1)):
            action = action_for(event, target or next(iter(acting.locate(event)), None), acting)
            if action is None:
                if turn:
                    break
                if event["page"] or event["repeat"] or event["optional"] == "true":
                    return None
                raise StepFailed(_NOTHING_FOUND)
            before, acting.state = acting.state, self._perform(event, acting.state.trail, action)
            if event["repeat"] and acting.state.snapshot.content_hash == before.snapshot.content_hash:
                break
        if event_type(event["type"]) == "DOWNLOAD" and not acting.state.snapshot.download:
            raise StepFailed(Message("No file was downloaded. Check the XPath.", "没有下载到文件。请检查 XPath。"))
        if event["page"]:
            return self._call(event, acting.state, scope)
        scope.state = acting.state
        return None

    def visit(self, step: Step, before: PageState, url: str, referrer: str) -> PageState | None:
        """Open a link that no PAGE is to read. None, and a problem, if it does not open."""
        if self.pages >= self._limits.max_pages:
            raise LimitReached("max_pages")
        self.pages += 1
        try:
            return self._perform(step, before.trail, Action("URL", url, referrer=referrer))
        except StepFailed as error:
            self.problems[Mistake(step.line, error.message).message] = None
            return None

    def _wait(self, step: Step, scope: Scope) -> None:
        xpath, frame = step["xpath"], step["frame"]
        if xpath and scope.state.snapshot.select(xpath, frame):
            return
        seconds = float(step["seconds"] or self._limits.settle_seconds)
        scope.state = self._perform(step, scope.state.trail, Action("WAIT", xpath, frame=frame, seconds=seconds))
        if xpath and step["optional"] != "true" and not scope.state.snapshot.select(xpath, frame):
            raise StepFailed(_NOTHING_FOUND)

    def _perform(self, step: Step, before: Trail | None, action: Action) -> PageState:
        if step["page"] and self.pages >= self._limits.max_pages:
            raise LimitReached("max_pages")
        state = self._browser.perform(before, action, self._deadline)
        while self._browser.problems:
            cause = Message("A part of the page did not load.", "页面有一部分未能加载。") + self._browser.problems.pop()
            self.problems[Mistake(step.line, cause).message] = None
        return state

    def _call(self, event: Step, state: PageState, caller: Scope) -> Call | None:
        if (name := event["page"]) not in self._page_scripts:
            raise StepFailed(Message(f"No PAGE is named {name}.", f"没有名为 {name} 的 PAGE。"))
        page, scope = self._page_scripts[name], Scope(state, dict(caller.variables), depth=caller.depth)
        # Until its opening WAITs are over, one page of a list may look just like the last.
        while page.children and (wait := page.children[0]).tag == "WAIT":
            try:
                self._wait(wait, scope)
            except StepFailed as error:
                self.problems[Mistake(wait.line, error.message).message] = None
                return None
            page = replace(page, children=page.children[1:])
        marks = _marks(page, scope.state)
        if marks & caller.route:
            cause = Message(
                "This leads back to a page already read, so the branch ended.", "此处回到了已读过的页面，该分支已结束。"
            )
            self.notes[Mistake(event.line, cause).message] = None
            return None
        self.pages += 1
        scope.route = caller.route | marks
        return Call(page, scope)


_NOTHING_FOUND = Message(
    'Nothing on the page matches. Correct the XPath, or add optional="true" if it may be absent.',
    '页面上没有匹配的内容。请改正 XPath；如果它可能不存在，请加上 optional="true"。',
)


def _marks(page: Step, state: PageState) -> set[bytes]:
    """A page is the same if it reads the same; or, as counters and clocks change, if its address and data are."""
    snapshot = state.snapshot
    marks = [snapshot.content_hash.hex()]
    if state.trail.fetched:
        readers = [
            step for step in page.children if step.tag in ("VAR", "FOREACH") and step["xpath"] and not step["onvar"]
        ]
        if data := [
            found.text + found.link for step in readers for found in snapshot.select(step["xpath"], step["frame"])
        ]:
            marks.append("\n".join([snapshot.url, *data]))
    return {hashlib.sha256(f"{page['name']}\n{mark}".encode()).digest()[:16] for mark in marks}
