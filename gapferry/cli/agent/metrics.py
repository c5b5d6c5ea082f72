"""gapferry agent metrics"""

from typing import Annotated

import typer

from gapferry.cli.agent.common import opened
from gapferry.cli.terminal import HomeOption, show
from gapferry.cli.wording import command, option, tell

app = typer.Typer()


@command(app, "Print metrics for Prometheus, or serve them.", "输出供 Prometheus 采集的指标，或持续提供。")
def metrics(
    port: Annotated[
        int | None,
        option("Serve /metrics and /health on this port.", "在此端口提供 /metrics 和 /health。", min=0, max=65535),
    ] = None,
    host: Annotated[
        str, option("The address to listen on. There is no sign-in.", "监听的地址。访问无需登录。")
    ] = "127.0.0.1",
    home: HomeOption = None,
) -> None:
    from extranet_agent.service import monitoring

    def announce(address: str) -> None:
        tell(f"Metrics are at {address}/metrics (Ctrl+C stops).", f"指标地址：{address}/metrics （按 Ctrl+C 停止）。")

    with opened(home) as agent:
        if port is None:
            show(monitoring.read_metrics(agent).decode().rstrip())
        else:
            monitoring.serve(agent, host, port, announce)
