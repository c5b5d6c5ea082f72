"""`gapferry agent reindex`: fingerprints and stories, made afresh."""

from typing import Annotated

import typer

from gapferry.cli.terminal import HomeOption, JsonOption, emit, progress, show, tr
from shared.messages import Message

app = typer.Typer()

FitOption = Annotated[
    bool,
    typer.Option(
        "--fit",
        help=tr("First learn word weights from the articles held here.", "先根据本端已有的文章学习词语权重。"),
    ),
]


@app.command(
    help=tr(
        "Fingerprint every article again and regroup the stories, after an upgrade or a change to the duplicates "
        "settings. Stop gathering first.",
        "在升级或更改 duplicates 设置后，重新计算所有文章的信息指纹并重新归并报道。请先停止采集。",
    )
)
def reindex(fit: FitOption = False, home: HomeOption = None, as_json: JsonOption = False) -> None:
    from contextlib import closing

    from extranet_agent.store import stories
    from extranet_agent.store.database import connect
    from shared.home import Home

    opened = Home.open("agent", home)
    with closing(connect(opened)) as db, progress(Message("Reindexing", "正在重建索引")) as advance:
        version = stories.reindex(opened, db, fit=fit, progress=advance)
        articles, story_count = stories.count_articles(db), stories.count(db)
    if as_json:
        emit({"articles": articles, "stories": story_count, "version": version})
    else:
        show(
            Message(
                f"Reindexed. Articles: {articles:,}. Stories: {story_count:,}. Fingerprint version: {version}.",
                f"索引已重建。文章 {articles:,} 篇，报道 {story_count:,} 条，指纹版本 {version}。",
            )
        )
