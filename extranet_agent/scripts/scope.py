"""Variables, and the page that a block of steps is looking at."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from extranet_agent.scripts import xpaths
from extranet_agent.scripts.browsing.trail import PageState
from extranet_agent.scripts.errors import StepFailed, already_set
from extranet_agent.scripts.language import VARIABLE_REFERENCE, Step
from extranet_agent.scripts.snapshot import Found
from shared.messages import Message

Values = tuple[Found, ...]


@dataclass
class Scope:
    """A PAGE, or one turn of a FOREACH. It starts with a copy of the outer variables, so nothing leaks outwards."""

    state: PageState
    variables: dict[str, Values] = field(default_factory=dict)
    columns: list[str] = field(default_factory=list)
    """The variables that this page has set, in order."""
    item: Found | None = None
    """What a relative XPath starts from."""
    depth: int = 0
    route: frozenset[bytes] = frozenset()
    """Marks of the pages that led here, by which a loop is known."""
    _own: set[str] = field(default_factory=set)

    def get(self, name: str) -> Values:
        if name not in self.variables:
            raise StepFailed(
                Message(f"No variable {name} is set here. Check the name.", f"此处没有变量 {name}。请检查名称。")
            )
        return self.variables[name]

    def define(self, name: str, values: Sequence[Found]) -> None:
        if name in self._own:
            raise StepFailed(already_set(name))
        self._own.add(name)
        self.variables[name] = tuple(values)
        self.columns = [*(column for column in self.columns if column != name), name]

    def branch(self, loop: Step, item: Found) -> "Scope":
        columns = [name for name in self.columns if name not in (loop["onvar"], loop["name"])]
        variables = self.variables | {loop["name"]: (item,)}
        return Scope(self.state, variables, columns, item, self.depth, self.route, {loop["name"]})

    def locate(self, where: Step | Mapping[str, str]) -> list[Found]:
        """What a step's xpath, onvar and frame come to."""
        xpath, base, snapshot = where["xpath"].strip(), where["onvar"], self.state.snapshot
        if not xpath:
            return list(self.get(base)) if base else []
        if xpaths.is_absolute(xpath) or not (base or self.item):
            return snapshot.select(xpath, where["frame"])
        found = []
        for start in self.get(base) if base else filter(None, [self.item]):
            if xpath == "." and not start.is_element:
                found.append(start)
            elif start.node:
                node = snapshot.same(start.node) or start.node
                found += node.document.select(xpath, node.index)
        return found

    def filled_in(self, text: str) -> str:
        """`text` with each {var:NAME} replaced by that variable's first value."""
        return VARIABLE_REFERENCE.sub(lambda name: next((each.text for each in self.get(name[1])), ""), text)
