"""`portal source`: an administrator's requests to the outside."""

from pathlib import Path
from typing import Annotated

import typer

from gapferry.cli.portal.opening import open_home
from gapferry.cli.terminal import HomeOption, JsonOption, emit, table, tr
from gapferry.cli.wording import argument, command, option, tell

app = typer.Typer()
group = typer.Typer(help=tr("Ask the outside to gather a feed, site or page.", "请求外网端采集订阅源、网站或网页。"))
app.add_typer(group, name="source")

_Reference = Annotated[str, argument("The request's id or address.", "请求的编号或网址。")]


@command(
    group,
    "Request a feed or site. It is graded public, scanned, approved and audited at once.",
    "申请订阅源或网站。该请求定为公开，随即完成扫描、批准并记入审计日志。",
)
def add(
    location: Annotated[str, argument("A web address.", "网址。")],
    once: Annotated[bool, option("Fetch just this page.", "只抓取这一个网页。", "--once")] = False,
    agent: Annotated[str | None, option("Which agent, if there are several.", "有多个采集端时，指定其一。")] = None,
    home: HomeOption = None,
    as_json: JsonOption = False,
) -> None:
    opened = open_home(home)
    from intranet_sync.operations import requests

    request, is_new = requests.add(opened, location, once=once, agent=agent)
    if not is_new:
        tell(f"This is request {request.token[:8]} already.", f"该网址已申请过，编号 {request.token[:8]}。")
    else:
        tell(
            f"Request {request.token[:8]} is approved. It leaves with the next `gapferry portal export`.",
            f"请求 {request.token[:8]} 已批准，将随下一次 `gapferry portal export` 发出。",
        )
    if as_json:
        emit({"id": request.token, "location": request.name})


@command(group, "Show each such request, and where it stands.", "显示这些请求及其状态。", "list")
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
        tell("There are none. See `gapferry portal source add`.", "暂无请求。参见 `gapferry portal source add`。")


@command(group, "Stop gathering for a request, for now.", "暂停为某个请求采集。")
def pause(request: _Reference, home: HomeOption = None) -> None:
    _change(home, request, "paused")


@command(group, "Gather for a paused request again.", "恢复为已暂停的请求采集。")
def resume(request: _Reference, home: HomeOption = None) -> None:
    _change(home, request, "active")


@command(group, "End a request. What it brought stays.", "结束某个请求。已采集的内容保留。")
def remove(request: _Reference, home: HomeOption = None) -> None:
    _change(home, request, "ended")


def _change(home: Path | None, reference: str, state: str) -> None:
    opened = open_home(home)
    from intranet_sync.operations import requests

    requests.set_state(opened, reference, state)
    tell("Done. The next return bundle tells the outside.", "已完成。下一个回程包会通知外网端。")
