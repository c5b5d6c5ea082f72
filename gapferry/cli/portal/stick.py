"""gapferry portal stick ..."""

from pathlib import Path
from typing import Annotated

from gapferry.cli.portal.opening import open_home
from gapferry.cli.terminal import HomeOption, JsonOption, choose_media, emit, say, show, table, tr
from gapferry.cli.wording import argument, command, group, option, tell
from shared.messages import Message

app = group(
    "stick", "Registered sticks. Once there is one, no other is taken.", "登记的 U 盘。一经登记，其他 U 盘一律拒绝。"
)


@command(app, "Register a stick, by a small file on it.", "登记 U 盘（凭其中的一个小文件识别）。")
def add(
    media: Annotated[
        Path | None, argument("The stick. Default: the one plugged in.", "U 盘路径。默认为已插入的 U 盘。")
    ] = None,
    name: Annotated[str, option("What to call it.", "为其命名。")] = "",
    home: HomeOption = None,
) -> None:
    opened = open_home(home)
    from intranet_sync.ferry import sticks

    name = sticks.register(opened, choose_media(media), name)
    show(Message(f"Registered {name}. Unregistered sticks are refused.", f"已登记 {name}。未登记的 U 盘将被拒绝。"))
    say(sticks.WORTH)


@command(app, "Show the registered sticks.", "列出已登记的 U 盘。", "list")
def list_sticks(home: HomeOption = None, as_json: JsonOption = False) -> None:
    open_home(home)
    from intranet_sync.ferry import sticks

    rows = sticks.registered()
    if as_json:
        for stick in rows:
            emit({"name": stick.name, "registered_at": stick.registered_at})
    elif rows:
        table(
            [tr("Name", "名称"), tr("Registered", "登记日期")],
            [(one.name, one.registered_at.astimezone().date()) for one in rows],
        )
    else:
        tell("No stick is registered, so any is taken.", "尚未登记 U 盘，因此任何 U 盘都可使用。")


@command(app, "Stop taking a stick, as when it is lost.", "取消登记某个 U 盘，如遗失时。")
def remove(name: Annotated[str, argument("Its name.", "它的名称。")], home: HomeOption = None) -> None:
    open_home(home)
    from intranet_sync.ferry import sticks

    show(sticks.remove(name))
