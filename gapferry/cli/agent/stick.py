"""gapferry agent stick ..."""

from pathlib import Path
from typing import Annotated

from gapferry.cli.agent.common import opened, print_list
from gapferry.cli.terminal import HomeOption, JsonOption, choose_media, show, tr
from gapferry.cli.wording import argument, command, group, option
from shared.messages import Message

app = group("stick", "Sticks that `agent run` exports to by itself.", "`agent run` 可自动导出到的 U 盘。")


@command(app, "Make a stick known, by leaving a small file on it.", "登记 U 盘（会在其中写入一个小文件）。")
def add(
    media: Annotated[
        Path | None, argument("The stick. Default: the one plugged in.", "U 盘路径。默认为已插入的 U 盘。")
    ] = None,
    name: Annotated[str, option("What to call it.", "为其命名。")] = "",
    home: HomeOption = None,
) -> None:
    from extranet_agent.operations import sticks

    with opened(home) as agent:
        name = sticks.add(agent, choose_media(media), name)
    show(
        Message(
            f"While `gapferry agent run` is running, it will export to {name} whenever that is plugged in.",
            f"`gapferry agent run` 运行期间，每次插入 {name} 都会自动导出。",
        )
    )


@command(app, "Show the known sticks.", "列出已登记的 U 盘。", "list")
def list_sticks(home: HomeOption = None, as_json: JsonOption = False) -> None:
    from extranet_agent.operations import sticks

    with opened(home) as agent:
        rows = list(sticks.listing(agent).items())
    print_list(
        as_json,
        ({"name": name, "path": place} for name, place in rows),
        [tr("Name", "名称"), tr("Plugged in at", "当前位置")],
        rows,
        Message(
            "No stick is known. Use `gapferry agent stick add`.", "尚未登记 U 盘。请使用 `gapferry agent stick add`。"
        ),
    )


@command(app, "Stop exporting to a stick.", "不再自动导出到某个 U 盘。")
def remove(name: Annotated[str, argument("Its name.", "它的名称。")], home: HomeOption = None) -> None:
    from extranet_agent.operations import sticks

    with opened(home) as agent:
        sticks.remove(agent, name)
    show(Message(f"Forgot {name}.", f"已取消登记 {name}。"))
