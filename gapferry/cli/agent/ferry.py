"""gapferry agent init, trust, key, epoch, export, import, retract and prune"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gapferry.cli.agent.common import opened
from gapferry.cli.both import options, transfer
from gapferry.cli.both.backups import warn_if_afresh
from gapferry.cli.both.epochs import epoch_commands
from gapferry.cli.both.keys import key_commands
from gapferry.cli.both.trust import introduce, trust_commands
from gapferry.cli.terminal import ATTENTION, HomeOption, JsonOption, YesOption, choose_media, confirm, emit, say, show
from gapferry.cli.wording import argument, command, option, tell
from shared.messages import Message
from shared.progress import Progress

if TYPE_CHECKING:
    from bundle_format.engine.reports import Report
    from bundle_format.engine.sending import Exported
    from bundle_format.engine.station import Station
    from shared.home import Home


@contextmanager
def open_side(home: Path | None) -> Iterator["Station"]:
    with opened(home) as agent:
        yield agent.station


def _take(home: "Home", path: Path, dry_run: bool, advance: Progress) -> "Report":
    from extranet_agent.operations import ferry

    with opened(home.path) as agent:
        return ferry.import_path(agent, path, dry_run=dry_run, progress=advance)


app = typer.Typer()
app.add_typer(trust_commands(open_side))
app.add_typer(key_commands(open_side))
app.add_typer(epoch_commands(open_side, _take))


@command(app, "Set up this agent's home and keys.", "建立采集端的数据目录和密钥。")
def init(
    name: options.NameOption = "agent",
    allow_host: Annotated[
        list[str] | None,
        option(
            "A private host that may be fetched. Repeatable.", "允许抓取的内网地址主机。可多次给出。", metavar="HOST"
        ),
    ] = None,
    host_delay: Annotated[
        float | None,
        option("The pause between requests to one host.", "对同一主机两次请求之间的间隔。", metavar="SECONDS"),
    ] = None,
    one_way: Annotated[
        bool, option("No stick will ever come back from inside.", "内网端不会送回任何 U 盘。", "--one-way")
    ] = False,
    home: HomeOption = None,
    as_json: JsonOption = False,
) -> None:
    from extranet_agent.operations.setup import initialise, would_start_afresh

    warn_if_afresh("agent", home, would_start_afresh)
    made = initialise(home, name=name, allow_hosts=allow_host or (), host_delay_seconds=host_delay, one_way=one_way)
    introduce(made, as_json=as_json)


@command(app, "Write what is new to a stick.", "把新内容写入 U 盘。")
def export(
    media: options.MediaArgument = None,
    kind: options.KindOption = None,
    since: options.SinceOption = None,
    max_mib: options.MaxMibOption = None,
    home: HomeOption = None,
    as_json: JsonOption = False,
) -> None:
    from extranet_agent.operations import ferry

    options.refuse_both(kind, since)
    most_bytes = max_mib and max_mib << 20

    def write(stick: Path, continuing: bool, advance: Progress) -> "Exported":
        chosen, start = (None, None) if continuing else (kind, since)
        return ferry.export(agent, stick, kind=chosen, since=start, most_bytes=most_bytes, progress=advance)

    with opened(home) as agent:
        status, _ = transfer.run_export(write, choose_media(media), as_json=as_json)
    transfer.finish_export(status)


@command(app, "Read return bundles: receipts, requests and releases.", "读取回程包：回执、请求和外发内容。", "import")
def import_bundles(
    path: options.BundlesArgument = None,
    dry_run: options.DryRunOption = False,
    home: HomeOption = None,
    as_json: JsonOption = False,
) -> None:
    from extranet_agent.operations.requests import needing_attention

    with opened(home) as agent:
        status = transfer.run_import(_take, agent.home, choose_media(path), dry_run=dry_run, as_json=as_json)
        to_do = needing_attention(agent)
    for message in to_do:
        say(message)
    raise typer.Exit(status or (ATTENTION if to_do else 0))


@command(app, "Take an article back from every portal, for good.", "从所有门户永久撤回一篇文章。")
def retract(
    url: Annotated[str, argument("The article's original address.", "文章的原始网址。")],
    reason: Annotated[str, option("Why. It crosses with the retraction.", "撤回原因，随撤回记录一同摆渡。")] = "",
    yes: YesOption = False,
    home: HomeOption = None,
) -> None:
    from extranet_agent.operations import retracting

    with opened(home) as agent:
        logged = retracting.logged_url(agent, url)
        confirm(
            Message(f"Retract {logged}? It can never cross again.", f"确定撤回 {logged}？它将永远不能再摆渡。"), yes=yes
        )
        if retracting.retract(agent, logged, reason):
            show(Message("Retracted. The next export carries the retraction.", "已撤回。下次导出会带上撤回记录。"))
        else:
            show(Message("It was retracted before.", "它此前已被撤回。"))


@command(app, "Free the disk of old articles that have crossed.", "清理已摆渡的旧文章，释放磁盘空间。")
def prune(
    keep_days: Annotated[
        int | None, option("In place of the setting of this name.", "代替同名的设置项。", min=0, max=36_500)
    ] = None,
    dry_run: options.DryRunOption = False,
    yes: YesOption = False,
    home: HomeOption = None,
    as_json: JsonOption = False,
) -> None:
    from extranet_agent.operations import pruning

    with opened(home) as agent:
        result = pruning.prune(agent, keep_days=keep_days, dry_run=True)
        if not (count := result.articles):
            tell(
                "No article is both old enough and acknowledged by every portal (on a one-way site: exported).",
                "没有既已到期、又已被所有门户确认（单向摆渡时：已导出）的文章。",
            )
        elif dry_run:
            tell(f"Articles that would be pruned: {count}.", f"将会清理 {count} 篇文章。")
        else:
            question = Message(f"Prune {count} articles?", f"确定清理 {count} 篇文章？")
            confirm(question + Message("They can never be sent again.", "它们将无法再重发。"), yes=yes)
        if not dry_run:
            result = pruning.prune(agent, keep_days=keep_days)
            count, freed = result.articles, f"{result.freed_bytes / 2**20:.1f} MiB"
            if count or result.freed_bytes:
                tell(f"Articles pruned: {count}; space freed: {freed}.", f"已清理 {count} 篇文章，释放 {freed}。")
    if as_json:
        emit(vars(result))
