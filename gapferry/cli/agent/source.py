"""gapferry agent source add, list, show, edit, pause, resume and remove"""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from extranet_agent.model.options import OPTIONS, as_text, parse_options
from gapferry.cli.agent.common import Reference, opened, print_list
from gapferry.cli.terminal import HomeOption, JsonOption, emit, say, show, table, tr
from gapferry.cli.wording import argument, command, option
from shared.messages import Message

app = typer.Typer()


def with_options(function: Callable[..., None]) -> Callable[..., None]:
    """Give a command a flag for each of a source's options, in place of its **given."""
    *own, _ = inspect.signature(function).parameters.values()
    for each in OPTIONS:
        if each.help:
            flag = typer.Option(f"--{each.name}", help=str(each.help), metavar="TEXT")
            annotation = Annotated[list[str] | None, flag] if each.repeats else Annotated[str | None, flag]
            own.append(
                inspect.Parameter(each.field, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
            )
    vars(function)["__signature__"] = inspect.Signature(own)
    function.__annotations__ = {parameter.name: parameter.annotation for parameter in own}
    return function


@command(
    app,
    "Add a feed, site, page, mailbox, mail folder or keyword.",
    "添加订阅源、网站、网页、邮箱、邮件文件夹或关键词。",
)
@with_options
def add(
    location: Annotated[
        str,
        argument(
            "A web address, imaps://USER@HOST/FOLDER, a file or folder, or the words for --kind keyword.",
            "网址、imaps://用户名@服务器/文件夹、文件或文件夹；加 --kind keyword 时为要搜索的词。",
        ),
    ],
    home: HomeOption = None,
    as_json: JsonOption = False,
    **given: Any,
) -> None:
    from extranet_agent.operations import sources

    with opened(home) as agent:
        added = sources.add(agent, parse_options({"location": location, **given}))
    source, test = added.source, f"`gapferry agent source test {added.source.id}`"
    if as_json:
        emit(added.to_json())
    else:
        show(Message(f"Added {source.name} ({source.id}).", f"已添加 {source.name}（{source.id}）。"))
    say(added.advice or Message(f"See what it gives with {test}.", f"可用 {test} 查看它能采集到什么。"))


@command(app, "List the sources, and how each is doing.", "列出信息源及其状态。", "list")
def list_sources(home: HomeOption = None, as_json: JsonOption = False) -> None:
    from extranet_agent.operations import sources

    with opened(home) as agent:
        found = sources.listing(agent)
    print_list(
        as_json,
        (one.to_json() for one in found),
        [tr("Id", "编号"), tr("Name", "名称"), tr("Kind", "类型"), tr("State", "状态"), tr("Location", "地址")],
        [(one.source.id, one.source.name, one.source.kind, one.state, one.source.location) for one in found],
        Message(
            "There are no sources. Use `gapferry agent source add`.",
            "还没有信息源。请用 `gapferry agent source add` 添加。",
        ),
    )


@command(app, "Show a source's options and its last problem.", "显示信息源的选项和最近的问题。", "show")
def show_source(reference: Reference, home: HomeOption = None, as_json: JsonOption = False) -> None:
    from extranet_agent.operations import sources

    with opened(home) as agent:
        found = sources.find(agent, reference)
    row = found.to_json()
    if as_json:
        emit(row)
        return
    lines = [(str(Message(each.name, each.chinese)), as_text(row[each.field])) for each in OPTIONS]
    lines += [(tr("state", "状态"), str(found.state)), (tr("detail", "详情"), as_text(row["detail"]))]
    table([tr("id", "编号"), row["id"]], [line for line in lines if line[1]])


@command(app, 'Change options. An empty value ("") returns one to its default.', '修改选项。空值（""）表示恢复默认。')
@with_options
def edit(
    reference: Reference,
    location: Annotated[str | None, option("Its new location.", "新的地址。")] = None,
    home: HomeOption = None,
    **given: Any,
) -> None:
    changes = parse_options({"location": location, **given})
    if not changes:
        raise typer.BadParameter(tr("Give an option to change, such as --name.", "请给出要修改的选项，如 --name。"))
    name = _change(reference, changes, home)
    show(Message(f"Changed {name}.", f"已修改 {name}。"))


@command(app, "Stop polling a source for now.", "暂停采集某个信息源。")
def pause(reference: Reference, home: HomeOption = None) -> None:
    name = _change(reference, {"paused": True}, home)
    show(Message(f"Paused {name}.", f"已暂停 {name}。"))


@command(app, "Poll a paused source again, from where it stopped.", "从暂停处继续采集某个信息源。")
def resume(reference: Reference, home: HomeOption = None) -> None:
    name = _change(reference, {"paused": False}, home)
    show(Message(f"Resumed {name}.", f"已恢复 {name}。"))


def _change(reference: str, changes: dict[str, Any], home: Path | None) -> str:
    from extranet_agent.operations import sources

    with opened(home) as agent:
        changed = sources.edit(agent, reference, changes)
    if changed.advice:
        say(changed.advice)
    return changed.source.name


@command(app, "Remove a source. What it gathered stays.", "删除信息源。已采集的内容会保留。")
def remove(reference: Reference, home: HomeOption = None) -> None:
    from extranet_agent.operations import sources

    with opened(home) as agent:
        name = sources.remove(agent, reference)
    show(Message(f"Removed {name}. What it gathered stays.", f"已删除 {name}。已采集的内容会保留。"))
