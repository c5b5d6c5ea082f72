"""`gapferry agent reindex`: fingerprints and stories, made afresh."""

from typing import Annotated

import typer

from gapferry.cli.agent.common import opened
from gapferry.cli.terminal import HomeOption, JsonOption, emit, progress, show
from gapferry.cli.wording import command, option
from shared.messages import Message

app = typer.Typer()

FitOption = Annotated[
    bool, option("First learn word weights from the articles held here.", "先根据本端已有的文章学习词语权重。", "--fit")
]


@command(
    app,
    "Fingerprint every article again and regroup the stories, after an upgrade or a change to the duplicates "
    "settings. Stop gathering first.",
    "在升级或更改 duplicates 设置后，重新计算所有文章的信息指纹并重新归并报道。请先停止采集。",
)
def reindex(fit: FitOption = False, home: HomeOption = None, as_json: JsonOption = False) -> None:
    from extranet_agent.operations import care

    with opened(home) as agent, progress(Message("Reindexing", "正在重建索引")) as advance:
        done = care.reindex(agent, fit=fit, progress=advance)
    if as_json:
        emit(vars(done))
    else:
        show(
            Message(
                f"Reindexed. Articles: {done.articles:,}. Stories: {done.stories:,}. "
                f"Fingerprint version: {done.version}.",
                f"索引已重建。文章 {done.articles:,} 篇，报道 {done.stories:,} 条，指纹版本 {done.version}。",
            )
        )
