"""`portal source`: an administrator's requests to the outside."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gapferry.cli.terminal import HomeOption, JsonOption, emit, say, table, tr
from shared.errors import InputError
from shared.messages import Message

if TYPE_CHECKING:
    from shared.home import Home

app = typer.Typer()
group = typer.Typer(help=tr("Ask the outside to gather a feed, site or page.", "请求外网端采集订阅源、网站或网页。"))
app.add_typer(group, name="source")

_SHORTEST_ID = 4
_Reference = Annotated[str, typer.Argument(help=tr("The request's id or address.", "请求的编号或网址。"))]


def _open(path: Path | None) -> "Home":
    from intranet_sync.database import open_portal
    from intranet_sync.ledger.one_way import require_return_trip
    from shared.home import Home

    home = Home.open("portal", path)
    require_return_trip(home)
    open_portal(home)
    return home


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
    opened = _open(home)
    from bundle_format.payloads.request import Wish
    from intranet_sync.ledger.addressees import addressee as the_addressee
    from intranet_sync.outbound import input, submissions
    from intranet_sync.outbound.grades import grades_of
    from intranet_sync.outbound.models import ENDED, Submission
    from intranet_sync.settings.outbound import Outbound

    address, addressee = input.address_in(location), the_addressee(opened, agent)
    wish = Wish(addresses=(address,), once=once)
    standing = Submission.objects.filter(by_command=True, name=address, agent=addressee).exclude(state=ENDED)
    request = next((one for one in standing.exclude(approved_hash="") if not once and one.wish == wish), None)
    if request:
        say(Message(f"This is request {request.token[:8]} already.", f"该网址已申请过，编号 {request.token[:8]}。"))
    else:
        lowest = grades_of(opened.settings(Outbound))[0]
        request = submissions.submit_by_command(
            opened, submissions.Draft(address, wish, addressee, lowest.name, authorised=True)
        )
        say(
            Message(
                f"Request {request.token[:8]} is approved. It leaves with the next `gapferry portal export`.",
                f"请求 {request.token[:8]} 已批准，将随下一次 `gapferry portal export` 发出。",
            )
        )
    if as_json:
        emit({"id": request.token, "location": address})


@group.command("list", help=tr("Show each such request, and where it stands.", "显示这些请求及其状态。"))
def list_requests(home: HomeOption = None, as_json: JsonOption = False) -> None:
    opened = _open(home)
    from intranet_sync.outbound.describing import joined
    from intranet_sync.outbound.models import Submission
    from intranet_sync.outbound.progress import progress_of

    rows = [(one, progress_of(opened, one)) for one in Submission.objects.filter(by_command=True).order_by("id")]
    if as_json:
        for one, standing in rows:
            facts = {"state": standing.state, "articles": standing.articles, "reasons": standing.reasons}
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
    opened = _open(home)
    from intranet_sync.outbound import submissions
    from intranet_sync.outbound.models import ENDED, Submission
    from shared.urls import canonical

    reference = reference.encode(errors="replace").decode().strip()
    addresses = (canonical(reference), canonical(f"https://{reference}"))
    found = [
        one
        for one in Submission.objects.filter(by_command=True).exclude(state=ENDED)
        if one.name in addresses or (len(reference) >= _SHORTEST_ID and one.token.startswith(reference.lower()))
    ]
    if len(found) != 1:
        raise InputError(
            Message(
                "That does not name exactly one open request. Give an id from `gapferry portal source list`.",
                "无法据此确定唯一一个未结束的请求。请使用 `gapferry portal source list` 列出的编号。",
            )
        )
    submissions.set_state(opened, None, found[0], state)
    say(Message("Done. The next return bundle tells the outside.", "已完成。下一个回程包会通知外网端。"))
