"""What the agent's commands share. Each imports its operation as it runs, so that --help is quick."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from gapferry.cli.terminal import emit, say, table, tr
from shared.messages import Message

if TYPE_CHECKING:
    from extranet_agent.operations.agent import Agent


def group(name: str, en: str, zh: str) -> typer.Typer:
    return typer.Typer(name=name, help=tr(en, zh), no_args_is_help=True)


def command(app: typer.Typer, en: str, zh: str, name: str | None = None) -> Callable[[Callable[..., None]], object]:
    return app.command(name, help=tr(en, zh))


def argument(en: str, zh: str, **how: Any) -> Any:
    return typer.Argument(help=tr(en, zh), **how)


def option(en: str, zh: str, *flags: str, **how: Any) -> Any:
    return typer.Option(*flags, help=tr(en, zh), **how)


def tell(en: str, zh: str) -> None:
    say(Message(en, zh))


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
