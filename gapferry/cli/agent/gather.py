"""gapferry agent gather"""

from typing import Annotated

import typer

from gapferry.cli.agent.common import opened
from gapferry.cli.agent.process_setup import log_file, stop_on_signal
from gapferry.cli.terminal import ATTENTION, HomeOption, JsonOption, emit, progress, say, show
from gapferry.cli.wording import command, option, tell
from shared.messages import Message

app = typer.Typer()


@command(app, "Poll every source now, fetch what is new, then stop.", "立即轮询所有信息源，抓取新内容后退出。")
def gather(
    retry: Annotated[
        bool, option("Also try again every page that could not be had.", "同时重试所有未能获取的页面。", "--retry")
    ] = False,
    home: HomeOption = None,
    as_json: JsonOption = False,
) -> None:
    from extranet_agent.operations import gathering

    with opened(home) as agent, log_file(agent.home, "gather"), stop_on_signal() as stop:
        if not gathering.has_sources(agent):
            tell(
                "There are no sources. Add one with `gapferry agent source add`.",
                "还没有信息源。请用 `gapferry agent source add` 添加。",
            )
        with progress(Message("Gathering", "正在采集")) as advance:
            tally = gathering.gather(agent, retry=retry, stop=stop, progress=advance)
    for problem in tally.problems:
        say(problem)
    if as_json:
        emit({name: value for name, value in vars(tally).items() if name != "hindrance"})
    else:
        show(tally.summary())
    if tally.failed or tally.dropped or tally.postponed:
        tell("`gapferry agent lead list` gives the reasons.", "原因可用 `gapferry agent lead list` 查看。")
    if tally.stopped:
        tell("Stopped. The next gathering goes on from here.", "已停止。下次采集将从此处继续。")
    if tally.problems or tally.stopped:
        raise typer.Exit(ATTENTION)
