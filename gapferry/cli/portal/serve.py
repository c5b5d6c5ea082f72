"""gapferry portal serve"""

from typing import TYPE_CHECKING, Annotated

import typer

from gapferry.cli.terminal import ATTENTION, HomeOption, show
from gapferry.cli.wording import command, option, tell
from shared.messages import Message

if TYPE_CHECKING:
    from intranet_sync.web.server import Listening

app = typer.Typer()


@command(app, "Serve the portal to readers' browsers.", "启动门户，供读者用浏览器访问。")
def serve(
    port: Annotated[
        int | None,
        option("The port, in place of [web] port (8080).", "端口，代替 [web] port（8080）。", min=0, max=65535),
    ] = None,
    host: Annotated[
        str | None,
        option(
            "The address to listen on, in place of [web] host (this machine only). 0.0.0.0 admits the office.",
            "监听的地址，代替 [web] host（仅限本机）。填 0.0.0.0 则允许其他计算机访问。",
        ),
    ] = None,
    check: Annotated[
        bool, option("Only run Django's deployment checks.", "只运行 Django 的部署检查，不启动门户。", "--check")
    ] = False,
    home: HomeOption = None,
) -> None:
    from intranet_sync.operations.setup import open_or_initialise
    from intranet_sync.web import server
    from shared.home import Home

    opened = Home.open("portal", home) if check else open_or_initialise(home)
    if not check:
        server.serve(opened, _announce, host=host, port=port)
    elif warnings := server.deployment_warnings(opened):
        show("\n".join(warnings))
        tell(
            "Put a TLS proxy in front and set [web] public_url to its https address, as docs/install.md shows.",
            "请按 docs/install.md 在门户前部署 TLS 代理，并把 [web] public_url 设为其 https 地址。",
        )
        raise typer.Exit(ATTENTION)
    else:
        show(Message("The deployment checks found nothing.", "部署检查未发现问题。"))


def _announce(listening: "Listening") -> None:
    address = listening.address
    if listening.unencrypted:
        tell(
            "Passwords will cross the network unencrypted. docs/install.md shows how to put TLS in front.",
            "密码将在网络上明文传输。docs/install.md 说明了如何启用 TLS。",
        )
    show(Message(f"The portal is at {address}/ (Ctrl+C stops it).", f"门户地址：{address}/ （按 Ctrl+C 停止）。"))
    if path := listening.setup_path:
        show(
            Message(
                f"There is no administrator yet. Open this link within a day to become the first:\n  {address}{path}",
                f"目前还没有管理员。请在一天内打开以下链接，创建第一个管理员：\n  {address}{path}",
            )
        )
