"""gapferry agent worker"""

from pathlib import Path
from typing import Annotated

import typer

from gapferry.cli.agent.common import opened
from gapferry.cli.terminal import HomeOption
from gapferry.cli.wording import command, option, tell

app = typer.Typer()


@command(
    app,
    "Fetch and extract for an agent, through Redis, until stopped.",
    "通过 Redis 为采集端抓取和提取内容，直至被停止。",
)
def worker(
    settings: Annotated[
        Path | None,
        option(
            "A copy of the agent's settings.toml. With it, a worker needs no home.",
            "采集端 settings.toml 的副本。给出此文件后，工作进程无需数据目录。",
            exists=True,
            dir_okay=False,
        ),
    ] = None,
    home: HomeOption = None,
) -> None:
    from extranet_agent.gathering.executors import celery_installed

    with celery_installed():
        from extranet_agent.workers.worker import serve

    serve(
        settings or opened(home).home.settings_file,
        ready=lambda: tell("The worker is ready. Stop it with Ctrl-C.", "工作进程已就绪。按 Ctrl-C 停止。"),
    )
