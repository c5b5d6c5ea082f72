"""gapferry agent run"""

from datetime import datetime

import typer

from gapferry.cli.agent.common import opened
from gapferry.cli.agent.process_setup import log_file, stop_on_signal
from gapferry.cli.terminal import HomeOption, say
from gapferry.cli.wording import command
from shared.messages import Message

app = typer.Typer()


@command(app, "Gather, export and prune on schedule, until stopped.", "按计划持续采集、导出和清理，直至被停止。")
def run(home: HomeOption = None) -> None:
    from extranet_agent.service.loop import Scheduler

    def announce(message: Message) -> None:
        say(f"{datetime.now().astimezone():%Y-%m-%d %H:%M:%S} {message}")

    with opened(home) as agent, log_file(agent.home, "run"), stop_on_signal() as stop:
        Scheduler(agent, stop, announce).serve()
