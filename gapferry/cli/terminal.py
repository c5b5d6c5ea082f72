"""What every command shares: options, output and exit statuses. Cheap to import, so that --help is quick."""

import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import Annotated, Any

import typer

from shared.errors import InputError
from shared.messages import Message, tr

REFUSED, USAGE, ATTENTION = 1, 2, 3

HomeOption = Annotated[
    Path | None, typer.Option("--home", help=tr("This side's data folder.", "本端的数据目录。"), show_default=False)
]
JsonOption = Annotated[bool, typer.Option("--json", help=tr("Print JSON Lines.", "输出 JSON Lines。"))]
YesOption = Annotated[bool, typer.Option("--yes", help=tr("Do not ask.", "不再询问。"))]

# Titles and names come from the web, and must not steer the terminal or reorder a line.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: object) -> str:
    return _CONTROLS.sub("", str(text))


def say(message: Message | str) -> None:
    """Tell the operator something, on standard error."""
    print(printable(message), file=sys.stderr, flush=True)


def show(text: Message | str) -> None:
    """Print a result for people, on standard output."""
    print(printable(text), flush=True)


def emit(row: Mapping[str, Any]) -> None:
    """Print one line of --json output."""
    line = json.dumps(row, ensure_ascii=False, default=_jsonable)
    print(_CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", line), flush=True)


def _jsonable(value: object) -> str:
    return value.isoformat() if isinstance(value, date) else str(value)


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    grid = Table(box=None, pad_edge=False)
    for heading in headings:
        grid.add_column(Text(heading), overflow="fold")
    for row in rows:
        grid.add_row(*(Text("" if cell is None else printable(cell)) for cell in row))
    # A pipe has no width, and a folded URL cannot be searched for.
    Console(width=None if sys.stdout.isatty() else 10_000).print(grid)


def has_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


def confirm(question: Message, *, yes: bool) -> None:
    """Go on only with the operator's consent. Raises InputError when it is withheld or cannot be asked for."""
    if yes:
        return
    if not has_terminal():
        raise InputError(
            question + Message("There is no terminal to ask on; add --yes.", "当前没有终端可供询问；请加上 --yes。")
        )
    if not typer.confirm(printable(question), err=True):
        raise InputError(Message("Nothing was changed.", "未作任何更改。"))


Progress = Callable[[int, int], None]
"""Called with (done, total) as long work advances."""


@contextmanager
def progress(label: Message) -> Iterator[Progress]:
    """A progress bar on a terminal; silence elsewhere."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress as Bar

    with Bar(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(escape(printable(label)), total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
