"""gapferry agent run"""

import typer

from gapferry.cli.terminal import HomeOption, say, tr
from shared.messages import Message

app = typer.Typer()


@app.command(
    help=tr("Gather, export and prune on schedule, until stopped.", "按计划持续采集、导出和清理，直至被停止。")
)
def run(home: HomeOption = None) -> None:
    from datetime import datetime

    from extranet_agent.service.loop import Service
    from extranet_agent.service.process_setup import log_file, stop_on_signal
    from shared.home import Home

    def tell(message: Message) -> None:
        say(f"{datetime.now().astimezone():%Y-%m-%d %H:%M:%S} {message}")

    agent = Home.open("agent", home)
    with log_file(agent, "run"), stop_on_signal() as stop:
        Service(agent, stop, tell).serve()
