"""gapferry agent source test"""

from collections import Counter
from typing import Annotated, Any

import typer

from extranet_agent.model.options import parse_options
from gapferry.cli.agent.common import opened, print_list
from gapferry.cli.agent.source import with_options
from gapferry.cli.terminal import ATTENTION, HomeOption, JsonOption, say, tr
from gapferry.cli.wording import argument, command, tell
from shared.messages import Message

app = typer.Typer()

_OUTCOMES = {"new": Message("new", "新"), "known": Message("known", "已知"), "dropped": Message("dropped", "丢弃")}


@command(
    app,
    "Show what a source would gather, and store nothing. Options are tried, not saved.",
    "显示信息源会采集到什么，但不保存任何内容。所给选项仅用于本次测试。",
    "test",
)
@with_options
def try_out(
    reference: Annotated[
        str,
        argument(
            "A source's id or name, or a location not yet added.",
            "信息源的编号或名称，或尚未添加的地址。",
            metavar="SOURCE",
        ),
    ],
    home: HomeOption = None,
    as_json: JsonOption = False,
    **given: Any,
) -> None:
    from extranet_agent.operations.trial import try_source

    with opened(home) as agent:
        trial = try_source(agent, reference, parse_options(given))
    records, rows = [], []
    for found in trial.leads:
        lead, day = found.lead, found.lead.published and found.lead.published.date()
        records.append(lead.to_json() | {"outcome": found.outcome, "reason": found.reason})
        rows.append((_OUTCOMES[found.outcome], day, lead.title, lead.url, found.reason))
    print_list(as_json, records, ["", tr("Date", "日期"), tr("Title", "标题"), tr("Address", "地址"), ""], rows)
    for message in (*trial.notes, *trial.problems):
        say(message)
    count = Counter(found.outcome for found in trial.leads)
    tell(
        f"Kind: {trial.kind}. New: {count['new']}. Already known: {count['known']}. Dropped: {count['dropped']}.",
        f"类型：{trial.kind}。新线索 {count['new']} 条，已知 {count['known']} 条，丢弃 {count['dropped']} 条。",
    )
    if trial.problems:
        raise typer.Exit(ATTENTION)
