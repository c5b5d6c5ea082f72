"""gapferry portal quarantine ..."""

from typing import Annotated

from gapferry.cli.portal.opening import open_home
from gapferry.cli.terminal import HomeOption, JsonOption, YesOption, confirm, emit, show, table, tr
from gapferry.cli.wording import argument, command, group, tell
from shared.messages import Message

app = group("quarantine", "Content that failed the security check here.", "未通过内网端安全检查的内容。")

Number = Annotated[int, argument("Its number in the list.", "它在列表中的编号。")]


@command(app, "Show what is held, and why.", "列出被隔离的内容及原因。", "list")
def list_held(home: HomeOption = None, as_json: JsonOption = False) -> None:
    open_home(home)
    from intranet_sync.library.intake.quarantine import held

    rows = list(held())
    if as_json:
        for row in rows:
            what = {"number": row.id, "part": row.part, "name": row.name, "size": row.size, "sha256": row.blob}
            emit({**what, "reason": row.reason_message, "url": row.article_url, "bundle": row.bundle, "at": row.at})
    elif rows:
        table(
            [tr("Number", "编号"), tr("Name", "名称"), tr("Reason", "原因"), tr("Article", "所属文章")],
            [(row.id, row.name, row.reason_message, row.article_url) for row in rows],
        )
    else:
        tell("Nothing is in quarantine.", "隔离区是空的。")


@command(app, "Let readers download it as it is.", "允许读者按原样下载。")
def release(number: Number, yes: YesOption = False, home: HomeOption = None) -> None:
    opened = open_home(home)
    from intranet_sync.library.intake import quarantine

    row = quarantine.held_as(number)
    question = Message(f"Release {row.name} all the same?", f"仍要放行 {row.name} 吗？")
    confirm(row.reason_message + question, yes=yes)
    quarantine.release(opened, number)
    show(Message(f"Released {row.name}.", f"已放行 {row.name}。"))


@command(app, "Destroy it. The article keeps the reason.", "将其销毁。文章中仍会显示原因。")
def delete(number: Number, yes: YesOption = False, home: HomeOption = None) -> None:
    opened = open_home(home)
    from intranet_sync.library.intake import quarantine

    row = quarantine.held_as(number)
    confirm(Message(f"Delete {row.name} for good?", f"确定永久删除 {row.name}？"), yes=yes)
    quarantine.delete(opened, number)
    show(Message(f"Deleted {row.name}.", f"已删除 {row.name}。"))
