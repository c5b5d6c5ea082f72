"""gapferry agent quarantine ..."""

from typing import Annotated

import typer

from gapferry.cli.agent.source import opened
from gapferry.cli.terminal import HomeOption, JsonOption, YesOption, confirm, emit, say, show, table, tr
from shared.messages import Message

app = typer.Typer()
group = typer.Typer(
    help=tr("Files that the security check kept off the stick.", "未通过安全检查、不予摆渡的文件。"),
    no_args_is_help=True,
)
app.add_typer(group, name="quarantine")

Number = Annotated[
    int, typer.Argument(help=tr("Its number in `quarantine list`.", "它在 `quarantine list` 中的编号。"))
]


@group.command("list", help=tr("Show the files that are held, and why.", "列出被隔离的文件及原因。"))
def list_held(home: HomeOption = None, as_json: JsonOption = False) -> None:
    from extranet_agent.store import leads, quarantine

    with opened(home) as (db, _):
        rows = [(entry, lead.url) for entry in quarantine.held(db) if (lead := leads.get(db, entry.item))]
    if as_json:
        for entry, url in rows:
            file = {name: getattr(entry, name) for name in ("number", "part", "name", "size", "reason")}
            emit(file | {"sha256": entry.blob, "file_url": entry.url, "url": url, "at": entry.held_at})
    elif rows:
        table(
            [tr("Number", "编号"), tr("File", "文件"), tr("Reason", "原因"), tr("Article", "所属文章")],
            [(entry.number, entry.label, entry.reason, url) for entry, url in rows],
        )
    else:
        say(Message("No file is in quarantine.", "隔离区没有文件。"))


@group.command(
    help=tr("Let a file cross as it is. The portal checks it again.", "允许文件按原样摆渡。门户仍会再次检查。")
)
def release(number: Number, yes: YesOption = False, home: HomeOption = None) -> None:
    from extranet_agent.operations import quarantine

    with opened(home) as (db, agent):
        entry = quarantine.held_as(db, number)
        confirm(entry.reason + Message(f"Let {entry.label} cross?", f"仍要摆渡 {entry.label} 吗？"), yes=yes)
        quarantine.release(agent, db, number)
    show(Message(f"{entry.label} will cross with the next export.", f"{entry.label} 将随下次导出摆渡。"))


@group.command(help=tr("Destroy a file. Its article keeps the reason.", "销毁文件。文章中仍会显示原因。"))
def delete(number: Number, yes: YesOption = False, home: HomeOption = None) -> None:
    from extranet_agent.operations import quarantine

    with opened(home) as (db, agent):
        entry = quarantine.held_as(db, number)
        confirm(Message(f"Destroy {entry.label}?", f"确定销毁 {entry.label}？"), yes=yes)
        quarantine.delete(agent, db, number)
    show(Message(f"Destroyed {entry.label}.", f"已销毁 {entry.label}。"))
