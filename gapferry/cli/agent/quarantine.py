"""gapferry agent quarantine ..."""

from typing import Annotated

from gapferry.cli.agent.common import opened, print_list
from gapferry.cli.terminal import HomeOption, JsonOption, YesOption, confirm, show, tr
from gapferry.cli.wording import argument, command, group
from shared.messages import Message

app = group("quarantine", "Files that the security check kept off the stick.", "未通过安全检查、不予摆渡的文件。")

Number = Annotated[int, argument("Its number in `quarantine list`.", "它在 `quarantine list` 中的编号。")]


@command(app, "Show the files that are held, and why.", "列出被隔离的文件及原因。", "list")
def list_held(home: HomeOption = None, as_json: JsonOption = False) -> None:
    from extranet_agent.operations import quarantine

    with opened(home) as agent:
        held = quarantine.listing(agent)
    records = (
        {name: getattr(file, name) for name in ("number", "part", "name", "size", "reason")}
        | {"sha256": file.blob, "file_url": file.url, "url": url, "at": file.held_at}
        for file, url in held
    )
    headings = [tr("Number", "编号"), tr("File", "文件"), tr("Reason", "原因"), tr("Article", "所属文章")]
    rows = [(file.number, file.label, file.reason, url) for file, url in held]
    print_list(as_json, records, headings, rows, Message("No file is in quarantine.", "隔离区没有文件。"))


@command(app, "Let a file cross as it is. The portal checks it again.", "允许文件按原样摆渡。门户仍会再次检查。")
def release(number: Number, yes: YesOption = False, home: HomeOption = None) -> None:
    from extranet_agent.operations import quarantine

    with opened(home) as agent:
        entry = quarantine.held_as(agent, number)
        confirm(entry.reason + Message(f"Let {entry.label} cross?", f"仍要摆渡 {entry.label} 吗？"), yes=yes)
        quarantine.release(agent, number)
    show(Message(f"{entry.label} will cross with the next export.", f"{entry.label} 将随下次导出摆渡。"))


@command(app, "Destroy a file. Its article keeps the reason.", "销毁文件。文章中仍会显示原因。")
def delete(number: Number, yes: YesOption = False, home: HomeOption = None) -> None:
    from extranet_agent.operations import quarantine

    with opened(home) as agent:
        entry = quarantine.held_as(agent, number)
        confirm(Message(f"Destroy {entry.label}?", f"确定销毁 {entry.label}？"), yes=yes)
        quarantine.delete(agent, number)
    show(Message(f"Destroyed {entry.label}.", f"已销毁 {entry.label}。"))
