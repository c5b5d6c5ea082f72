"""gapferry agent status"""

from datetime import datetime
from typing import TYPE_CHECKING

import typer

from gapferry.cli.agent.common import opened
from gapferry.cli.terminal import ATTENTION, HomeOption, JsonOption, emit, say, show, table, tr
from gapferry.cli.wording import command
from shared.messages import Message

if TYPE_CHECKING:
    from extranet_agent.operations.status import Status

app = typer.Typer()


@command(app, "Show how each source is doing, and what waits for the ferry.", "显示各信息源的状况及待摆渡的内容。")
def status(home: HomeOption = None, as_json: JsonOption = False) -> None:
    from extranet_agent.operations.status import read_status

    with opened(home) as agent:
        found = read_status(agent)
    if as_json:
        sources, portals = [dict(each) for each in found.sources], [each.to_json() for each in found.portals]
        emit(vars(found) | {"sources": sources, "portals": portals})
    else:
        _show(found)
    for problem in found.problems:
        say(problem)
    if found.needs_attention:
        raise typer.Exit(ATTENTION)


def _when(moment: datetime | None) -> str:
    return f"{moment.astimezone():%Y-%m-%d %H:%M}" if moment else tr("never", "从未")


def _show(found: "Status") -> None:
    from bundle_format.payloads.health import HEALTH_WORDS

    leads, last = found.leads, _when(found.last_gather)
    show(
        Message(
            f"Articles: {found.articles}. Stories: {found.stories}.",
            f"文章 {found.articles} 篇，报道 {found.stories} 条。",
        )
    )
    show(Message(f"Waiting for the ferry: {found.waiting}.", f"待摆渡 {found.waiting} 篇。"))
    show(
        Message(
            f"Leads to fetch: {leads['waiting']}, to try again: {leads['retrying']}, "
            f"given up: {leads['given_up']}, not wanted: {leads['dropped']}.",
            f"线索：待抓取 {leads['waiting']}，待重试 {leads['retrying']}，"
            f"已放弃 {leads['given_up']}，不需要 {leads['dropped']}。",
        )
    )
    if found.quarantined:
        show(
            Message(
                f"In quarantine: {found.quarantined}. See `gapferry agent quarantine list`.",
                f"隔离区有 {found.quarantined} 项，可用 `gapferry agent quarantine list` 查看。",
            )
        )
    if found.running:
        schedule = Message("The schedule is running.", "定时采集正在运行。")
    else:
        schedule = Message("The schedule is not running.", "定时采集未运行。")
    show(Message(f"Last gathering: {last}.", f"上次采集：{last}。") + schedule)
    for portal in found.portals:
        for line in portal.summary():
            show(line)
    states = HEALTH_WORDS | {
        "failing": Message("FAILING", HEALTH_WORDS["failing"].zh),
        "quiet": HEALTH_WORDS["quiet"] + Message("(answers, nothing new)", "（可访问，无新内容）"),
    }
    if found.sources:
        show("")
        table(
            [
                tr("Source", "信息源"),
                tr("State", "状态"),
                tr("Last read", "上次读取"),
                tr("Last lead", "最近线索"),
                tr("Detail", "说明"),
            ],
            [
                (each.name, states[each.state], _when(each.last_success), _when(each.last_lead), each.detail)
                for each in found.sources
            ],
        )
