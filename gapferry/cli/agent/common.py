"""What the agent's commands share. Each imports its operation as it runs, so that --help is quick."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from gapferry.cli.terminal import emit, say, table
from gapferry.cli.wording import argument
from shared.messages import Message

if TYPE_CHECKING:
    from extranet_agent.operations.agent import Agent


Reference = Annotated[str, argument("Its id, name or location.", "信息源的编号、名称或地址。", metavar="SOURCE")]


def opened(home: Path | None) -> "Agent":
    from extranet_agent.operations.agent import Agent
    from shared.home import Home

    return Agent(Home.open("agent", home))


def print_list(
    as_json: bool,
    records: Iterable[Mapping[str, Any]],
    headings: Sequence[str],
    rows: Sequence[Sequence[object]],
    if_none: Message | None = None,
) -> None:
    if as_json:
        for record in records:
            emit(record)
    elif rows:
        table(headings, rows)
    elif if_none:
        say(if_none)
