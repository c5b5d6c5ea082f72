"""The demo's steps: pair, gather, carry a stick in, carry a request and a release out, and serve."""

import secrets
import signal
import socket
import sys
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path

from extranet_agent.operations import accounts
from extranet_agent.operations.agent import Agent
from gapferry.demo.newsroom import UNFOLLOWED, Newsroom
from gapferry.demo.office import Office
from gapferry.demo.site import news_site
from gapferry.demo.stage import Show, Stage
from shared.errors import GapferryError
from shared.home import Home
from shared.messages import Message

_HOST = "127.0.0.1"
_LOOK_SECONDS = 1
_CONSOLE_PORT = 8766


def run_demo(folder: Path | None, port: int, show: Show, *, serve: bool) -> None:
    # So that a stop request removes the temporary folder and ends the servers, as Ctrl+C does.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(0))
    with ExitStack() as stack:
        folder = folder or Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="gapferry-demo-")))
        stage, newsroom = Stage(folder.resolve(), show), stack.enter_context(news_site())
        stage.show(
            Message(
                f"An invented news site is running at {newsroom.origin}. The demo's files are in {stage.folder}.",
                f"虚构的新闻网站已在 {newsroom.origin} 运行。演示文件位于 {stage.folder}。",
            )
        )
        _pair(stage)
        _gather(stage, newsroom)
        _carry_in(stage)
        _request(stage, newsroom)
        password = _make_accounts(stage)
        _release(stage)
        _publish(stage)
        _leave_a_bundle(stage, newsroom)
        if serve:
            _serve(stage, newsroom, port, password)
        else:
            _tell_accounts(stage, password)


def _heading(stage: Stage, text: Message) -> None:
    stage.show(f"\n{text}")


def _pair(stage: Stage) -> None:
    _heading(
        stage, Message("1. Each side makes its keys, and trusts the other's.", "1. 两端各自生成密钥，并互相登记。")
    )
    stage.run("agent", "init", "--name", "outside", "--allow-host", _HOST, "--host-delay", "0", quiet=True)
    stage.run("portal", "init", "--name", "inside", "--open-reading", quiet=True)
    sticks = {"stick_folders": [f"../{stage.stick.name}"]}
    Home.open("portal", stage.inside).write_settings("web", sticks)
    Home.open("agent", stage.outside).write_settings("console", sticks)
    stage.run("agent", "trust", stage.inside / "identity.json", "--yes")
    stage.run("portal", "trust", stage.outside / "identity.json", "--yes")


def _gather(stage: Stage, newsroom: Newsroom) -> None:
    _heading(
        stage,
        Message(
            "2. Outside, the agent reads two feeds, alert mails, and a paged notice list that has no feed.",
            "2. 外网端读取两个订阅源、快讯邮件，以及一个没有订阅源的分页通知列表。",
        ),
    )
    for name, mail in newsroom.alerts().items():
        (stage.mail / name).write_bytes(mail)
    stage.run("agent", "source", "add", f"{newsroom.origin}/feed-zh.xml", "--category", "要闻", quiet=True)
    stage.run("agent", "source", "add", f"{newsroom.origin}/feed-en.xml", "--category", "Business", quiet=True)
    stage.run("agent", "source", "add", stage.mail, "--name", "Alerts", quiet=True)
    stage.run("agent", "source", "add", f"{newsroom.origin}/notices/", "--category", "通知公告", quiet=True)
    stage.run("agent", "gather")
    stage.run("agent", "source", "list")


def _carry_in(stage: Stage) -> None:
    _heading(
        stage,
        Message(
            "3. A signed bundle crosses on the stick. Inside, it is verified, checked again and indexed.",
            "3. 签名的摆渡包随 U 盘过网。内网端校验、再次检查并建立索引。",
        ),
    )
    stage.run("agent", "export", stage.stick)
    stage.run("portal", "import", stage.stick)
    stage.run("portal", "search", "海铁联运")


def _request(stage: Stage, newsroom: Newsroom) -> None:
    _heading(
        stage,
        Message(
            "4. The office asks for another feed. The request goes out with a receipt, and its news comes back.",
            "4. 内网申请一个新的订阅源。申请随回执一同送出，相应的新闻再摆渡回来。",
        ),
    )
    stage.run("portal", "source", "add", f"{newsroom.origin}/requested.xml")
    stage.run("portal", "export", stage.stick)
    _work_outside(stage)
    stage.run("portal", "import", stage.stick)
    stage.run("portal", "source", "list")


def _work_outside(stage: Stage) -> None:
    stage.run("agent", "import", stage.stick)
    stage.run("agent", "gather")
    stage.run("agent", "export", stage.stick)


def _make_accounts(stage: Stage) -> str:
    _heading(stage, Message("5. Accounts, with a password made for this run.", "5. 创建账号，密码为本次演示随机生成。"))
    password = secrets.token_urlsafe(12)
    for name, role in (("admin", "administrator"), ("approver", "approver"), ("reader", "reader")):
        stage.run("portal", "user", "add", name, "--role", role, typed=f"{password}\n", quiet=True)
    with Agent(Home.open("agent", stage.outside)) as agent:
        accounts.add(agent, "admin", password)
    return password


def _release(stage: Stage) -> None:
    _heading(
        stage,
        Message(
            "6. On the portal, a reader submits four notes for release, and a second person approves.",
            "6. 读者在门户上提交四份外发内容，由另一人审批。",
        ),
    )
    office = Office(stage.inside, stage.show)
    office.submit_notes()
    stage.run("portal", "export", stage.stick)
    stage.run("agent", "import", stage.stick)
    stage.run("agent", "outbox")
    stage.run("agent", "export", stage.stick, quiet=True)
    stage.run("portal", "import", stage.stick, quiet=True)
    office.show_notes()
    office.subscribe()
    stage.run("portal", "status")


def _publish(stage: Stage) -> None:
    _heading(
        stage,
        Message(
            "7. Three reports on the metro are one event. The one-page digest has drafted itself, and is published.",
            "7. 三篇关于地铁的报道归为一个事件。一页纸的每日要情已自动起草，现予发布。",
        ),
    )
    Office(stage.inside, stage.show).publish_digest()


def _leave_a_bundle(stage: Stage, newsroom: Newsroom) -> None:
    _heading(
        stage,
        Message(
            "8. A late story and a correction wait on the stick. Import them yourself, on the portal's Ferry page.",
            "8. U 盘上还有一篇最新报道和一处更正，请在门户的“摆渡”页面自行导入。",
        ),
    )
    stage.run("agent", "lead", "retry", newsroom.late_edition(), quiet=True)
    stage.run("agent", "gather")
    stage.run("agent", "export", stage.stick)


def _tell_accounts(stage: Stage, password: str) -> None:
    _heading(
        stage,
        Message(
            f"Anyone can read. To do more, sign in as admin, approver or reader, with the password {password}",
            f"阅读无需登录。如需更多功能，请以 admin、approver 或 reader 登录，密码为 {password}",
        ),
    )


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((_HOST, port)) == 0


def _free_port(wanted: int) -> int:
    if wanted and not _listens(wanted):
        return wanted
    with socket.create_server((_HOST, 0)) as probe:
        return int(probe.getsockname()[1])


def _serve(stage: Stage, newsroom: Newsroom, wanted_port: int, password: str) -> None:
    servers = []
    with ExitStack() as stack, suppress(KeyboardInterrupt):
        ports = []
        for words, wanted in ((("agent", "console", "--no-open"), _CONSOLE_PORT), (("portal", "serve"), wanted_port)):
            ports.append(_free_port(wanted_port and wanted))
            servers.append(stack.enter_context(stage.start(*words, "--port", str(ports[-1]))))
            stack.callback(servers[-1].terminate)
            while servers[-1].poll() is None and not _listens(ports[-1]):
                time.sleep(0.1)
        if all(server.poll() is None for server in servers):
            _tell_accounts(stage, password)
            _invite(stage, newsroom, *(f"http://{_HOST}:{port}/" for port in ports))
        while all(server.poll() is None for server in servers):
            time.sleep(_LOOK_SECONDS)
        raise GapferryError(
            Message("A server stopped. Its last message says why.", "有一个服务已停止，原因见其最后的提示。")
        )


def _invite(stage: Stage, newsroom: Newsroom, console: str, portal: str) -> None:
    address = newsroom.origin + UNFOLLOWED
    stage.show(
        Message(
            f"Both sites run until you press Ctrl+C.\n  Outside: {console} (sign in as admin)\n  Inside:  {portal}\n"
            f"Outside, add the source {address} and press “Ferry this stick”.\n"
            "Then press the same button inside, on the Ferry page.",
            f"两端均已启动，按 Ctrl+C 结束。\n  外网控制台：{console} （以 admin 登录）\n  内网门户：  {portal}\n"
            f"请在控制台添加信息源 {address} ，点击“一键摆渡”；\n再到门户的“摆渡”页面点击同名按钮。",
        )
    )
