"""Groups, commands, parameters and remarks, each worded in both languages."""

from collections.abc import Callable
from typing import Any

import typer

from gapferry.cli.terminal import say, tr
from shared.messages import Message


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
