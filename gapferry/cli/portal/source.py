"""`portal source`: an administrator's requests to the outside."""

from pathlib import Path
from typing import Annotated

import typer

from gapferry.cli.portal.opening import open_home
from gapferry.cli.terminal import HomeOption, JsonOption, emit, say, table, tr
from shared.messages import Message

app = typer.Typer()
group = typer.Typer(help=tr("Ask the outside to gather a feed, site or page.", "请求外网端采集订阅源、网站或网页。"))
app.add_typer(group, name="source")

_Reference = Annotated[str, typer.Argument(help=tr("The request's id or address.", "请求的编号或网址。"))]


@group.command(
    help=tr(
        "Request a feed or site. It is graded public, scanned, approved and audited at once.",
        "申请订阅源或网站。该请求定为公开，随即完成扫描、批准并记入审计日志。",
    )
)
def add(
    location: Annotated[str, typer.Argument(help=tr("A web address.", "网址。"))],
    once: Annotated[bool, typer.Option("--once", help=tr("Fetch just this page.", "只抓取这一个网页。"))] = False,
    agent: Annotated[
        str | None, typer.Option(help=tr("Which agent, if there are several.", "有多个采集端时，指定其一。"))
    ] = None,
    home: HomeOption = None,
    as_json: JsonOption = False,
) -> None:
    opened = open_home(home)
    from intranet_sync.operations import requests

    request, is_new = requests.add(opened, location, once=once, agent=agent)
    if not is_new:
        say(Message(f"This is request {request.token[:8]} already.", f"该网址已申请过，编号 {request.token[:8]}。"))
    else:
        say(
            Message(
                f"Request {request.token[:8]} is approved. It leaves with the next `gapferry portal export`.",
                f"请求 {request.token[:8]} 已批准，将随下一次 `gapferry portal export` 发出。",
            )
        )
    if as_json:
        emit({"id": request.token, "location": request.name})


@group.command("list", help=tr("Show each such request, and where it stands.", "显示这些请求及其状态。"))
def list_requests(home: HomeOption = None, as_json: JsonOption = False) -> None:
    opened = open_home(home)
    from intranet_sync.operations import requests
    from intranet_sync.outbound.describing import joined

    rows = requests.listed(opened)
    if as_json:
        for one, at in rows:
            facts = {"state": at.state, "articles": at.articles, "reasons": at.reasons}
            emit({"id": one.token, "location": one.name, **facts})
    elif rows:
        table(
            [tr("Id", "编号"), tr("Address", "网址"), tr("State", "状态"), tr("Articles", "文章"), ""],
            ((one.token[:8], one.name, at.label, at.articles, joined(at.reasons)) for one, at in rows),
        )
    else:
        say(
            Message(
                "There are none. See `gapferry portal source add`.", "暂无请求。参见 `gapferry portal source add`。"
            )
        )


@group.command(help=tr("Stop gathering for a request, for now.", "暂停为某个请求采集。"))
def pause(request: _Reference, home: HomeOption = None) -> None:
    _change(home, request, "paused")


@group.command(help=tr("Gather for a paused request again.", "恢复为已暂停的请求采集。"))
def resume(request: _Reference, home: HomeOption = None) -> None:
    _change(home, request, "active")


@group.command(help=tr("End a request. What it brought stays.", "结束某个请求。已采集的内容保留。"))
def remove(request: _Reference, home: HomeOption = None) -> None:
    _change(home, request, "ended")


def _change(home: Path | None, reference: str, state: str) -> None:
    opened = open_home(home)
    from intranet_sync.operations import requests

    requests.set_state(opened, reference, state)
    say(Message("Done. The next return bundle tells the outside.", "已完成。下一个回程包会通知外网端。"))
