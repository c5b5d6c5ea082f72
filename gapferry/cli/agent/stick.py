"""gapferry agent stick ..."""

from pathlib import Path
from typing import Annotated

import typer

from gapferry.cli.agent.source import opened
from gapferry.cli.terminal import HomeOption, JsonOption, choose_media, emit, say, show, table, tr
from shared.messages import Message

app = typer.Typer()
group = typer.Typer(
    help=tr("Sticks that `agent run` exports to by itself.", "`agent run` 可自动导出到的 U 盘。"), no_args_is_help=True
)
app.add_typer(group, name="stick")


@group.command(help=tr("Make a stick known, by leaving a small file on it.", "登记 U 盘（会在其中写入一个小文件）。"))
def add(
    media: Annotated[
        Path | None,
        typer.Argument(help=tr("The stick. Default: the one plugged in.", "U 盘路径。默认为已插入的 U 盘。")),
    ] = None,
    name: Annotated[str, typer.Option(help=tr("What to call it.", "为其命名。"))] = "",
    home: HomeOption = None,
) -> None:
    from extranet_agent.store import sticks

    with opened(home) as (db, _):
        stick = sticks.add(db, choose_media(media), name.strip())
    show(
        Message(
            f"While `gapferry agent run` is running, it will export to {stick.name} whenever that is plugged in.",
            f"`gapferry agent run` 运行期间，每次插入 {stick.name} 都会自动导出。",
        )
    )


@group.command("list", help=tr("Show the known sticks.", "列出已登记的 U 盘。"))
def list_sticks(home: HomeOption = None, as_json: JsonOption = False) -> None:
    from extranet_agent.store import sticks
    from shared.media import removable_media

    with opened(home) as (db, _):
        places = {stick.name: stick.path for stick in sticks.present(db, removable_media())}
        rows = [(stick.name, places.get(stick.name)) for stick in sticks.known(db)]
    if as_json:
        for name, place in rows:
            emit({"name": name, "path": place})
    elif rows:
        table([tr("Name", "名称"), tr("Plugged in at", "当前位置")], rows)
    else:
        say(
            Message(
                "No stick is known. Use `gapferry agent stick add`.",
                "尚未登记 U 盘。请使用 `gapferry agent stick add`。",
            )
        )


@group.command(help=tr("Stop exporting to a stick.", "不再自动导出到某个 U 盘。"))
def remove(name: Annotated[str, typer.Argument(help=tr("Its name.", "它的名称。"))], home: HomeOption = None) -> None:
    from extranet_agent.store import sticks

    with opened(home) as (db, _):
        sticks.remove(db, name)
    show(Message(f"Forgot {name}.", f"已取消登记 {name}。"))
