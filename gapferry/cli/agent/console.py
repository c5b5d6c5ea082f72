"""gapferry agent console"""

from datetime import datetime
from typing import Annotated

import typer

from gapferry.cli.agent.process_setup import log_file, stop_on_signal
from gapferry.cli.terminal import HomeOption, has_terminal, say, show
from gapferry.cli.wording import command, option
from shared.messages import Message

app = typer.Typer()


@command(app, "Run this machine from a browser, and keep the schedule.", "启动控制台：用浏览器操作本机，并按计划采集。")
def console(
    port: Annotated[
        int | None,
        option("The port, in place of [console] port (8090).", "端口，代替 [console] port（8090）。", min=0, max=65535),
    ] = None,
    invite: Annotated[
        bool,
        option(
            "Only print a link that makes an account, or replaces a forgotten password.",
            "只输出一个链接，用于创建账号或重设遗忘的密码。",
            "--invite",
        ),
    ] = False,
    open_page: Annotated[
        bool, option("Open the console in your browser.", "在浏览器中打开控制台。", "--open/--no-open")
    ] = True,
    home: HomeOption = None,
) -> None:
    import threading
    import webbrowser

    from extranet_agent.console.server import serving_console
    from extranet_agent.operations import accounts
    from extranet_agent.operations.agent import Agent
    from extranet_agent.service.standby import stand_by
    from extranet_agent.settings.console import Console
    from shared.home import Home, is_vacant

    def announce(message: Message) -> None:
        say(f"{datetime.now().astimezone():%Y-%m-%d %H:%M:%S} {message}")

    if invite:
        with Agent(Home.open("agent", home)) as agent:
            show(f"http://127.0.0.1:{port or agent.home.settings(Console).port}/setup/{accounts.invite(agent)}/")
        return
    opened = Home.create("agent", home) if is_vacant("agent", home) else Home.open("agent", home)
    with log_file(opened, "console"), stop_on_signal() as stop, serving_console(opened, port) as origin:
        with Agent(opened) as agent:
            first = "" if accounts.names(agent) else f"{origin}/setup/{accounts.invite(agent)}/"
        show(Message(f"The console is at {origin}/ (Ctrl+C stops it).", f"控制台地址：{origin}/ （按 Ctrl+C 停止）。"))
        if first:
            show(
                Message(
                    f"{opened.path} has no account yet. Open this link within a day to make the first:\n  {first}",
                    f"{opened.path} 还没有账号。请在一天内打开以下链接，创建第一个账号：\n  {first}",
                )
            )
        if open_page and has_terminal():
            threading.Thread(target=webbrowser.open, args=(first or origin,), daemon=True).start()
        stand_by(Agent(opened), stop, announce)
