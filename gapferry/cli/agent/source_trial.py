"""gapferry agent source test"""

from collections import Counter
from typing import Annotated, Any

import typer

from extranet_agent.model.options import parse_options
from gapferry.cli.agent.source import group, opened, with_options
from gapferry.cli.terminal import ATTENTION, HomeOption, JsonOption, emit, say, table, tr
from shared.messages import Message

_OUTCOMES = {"new": Message("new", "新"), "known": Message("known", "已知"), "dropped": Message("dropped", "丢弃")}


@group.command(
    "test",
    help=tr(
        "Show what a source would gather, and store nothing. Options are tried, not saved.",
        "显示信息源会采集到什么，但不保存任何内容。所给选项仅用于本次测试。",
    ),
)
@with_options
def try_out(
    reference: Annotated[
        str,
        typer.Argument(
            metavar="SOURCE",
            help=tr("A source's id or name, or a location not yet added.", "信息源的编号或名称，或尚未添加的地址。"),
        ),
    ],
    home: HomeOption = None,
    as_json: JsonOption = False,
    **given: Any,
) -> None:
    from extranet_agent.sources import registry
    from extranet_agent.sources.trial import try_source

    options = parse_options(given)
    with opened(home) as (db, agent):
        if registry.matching(db, reference):
            source = registry.revised(registry.find(db, reference), options)
        else:
            source = registry.draft({"location": reference, **options})
        registry.check(source, agent)
        trial = try_source(db, agent, source)
    if as_json:
        for found in trial.findings:
            emit(found.lead.to_json() | {"outcome": found.outcome, "reason": found.reason})
    elif trial.findings:
        table(
            ["", tr("Date", "日期"), tr("Title", "标题"), tr("Address", "地址"), ""],
            [
                (
                    _OUTCOMES[found.outcome],
                    found.lead.published and found.lead.published.date(),
                    found.lead.title,
                    found.lead.url,
                    found.reason,
                )
                for found in trial.findings
            ],
        )
    for message in (*trial.notes, *trial.problems):
        say(message)
    count = Counter(found.outcome for found in trial.findings)
    say(
        Message(
            f"Kind: {trial.kind}. New: {count['new']}. Already known: {count['known']}. Dropped: {count['dropped']}.",
            f"类型：{trial.kind}。新线索 {count['new']} 条，已知 {count['known']} 条，丢弃 {count['dropped']} 条。",
        )
    )
    if trial.problems:
        raise typer.Exit(ATTENTION)
