"""What every command shares: options, output and exit statuses. Cheap to import, so that --help is quick."""

import json
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import Annotated, Any

import typer

from shared.errors import InputError
from shared.media import removable_media
from shared.messages import Message
from shared.progress import Progress, unwatched

REFUSED, USAGE, ATTENTION = 1, 2, 3


def tr(en: str, zh: str) -> str:
    """The operator's version of a label or help text that is never stored."""
    return str(Message(en, zh))


def _inherit_home(context: typer.Context, given: Path | None) -> Path | None:
    """--home may stand before the command's name as well as after it."""
    if given:
        context.meta["home"] = given
    return context.meta.get("home")


HomeOption = Annotated[
    Path | None,
    typer.Option(
        "--home", callback=_inherit_home, help=tr("This side's data folder.", "本端的数据目录。"), show_default=False
    ),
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


def choose_media(given: Path | None) -> Path:
    """The given path, else the one stick, else the one that the operator picks. Raises InputError."""
    if given:
        return given
    found = removable_media()
    if not found:
        raise InputError(
            Message(
                "No USB stick was found. Plug one in and open it once, or give its path.",
                "未找到 U 盘。请插入 U 盘并打开一次，或直接给出它的路径。",
            )
        )
    if len(found) == 1:
        say(Message(f"Using {found[0]}.", f"使用 {found[0]}。"))
        return found[0]
    if not has_terminal():
        names = ", ".join(map(str, found))
        raise InputError(
            Message(f"Several sticks are plugged in: {names}. Give a path.", f"插有多个 U 盘：{names}。请给出路径。")
        )
    choices = {str(number): path for number, path in enumerate(found, 1)}
    for number, path in choices.items():
        say(f"{number}. {path}")
    while (answer := typer.prompt(tr("Which one? Type its number", "使用哪一个？请输入序号"), err=True)) not in choices:
        say(Message("That is not in the list.", "列表中没有这一项。"))
    return choices[answer]


@contextmanager
def progress(label: Message) -> Iterator[Progress]:
    """A progress bar on a terminal; silence elsewhere."""
    if not sys.stderr.isatty():
        yield unwatched
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress as Bar

    with Bar(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(escape(printable(label)), total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
