"""gapferry portal init, trust, key, epoch, import, export and status"""

from contextlib import nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gapferry.cli.both import options, transfer
from gapferry.cli.both.backups import warn_if_afresh
from gapferry.cli.both.epochs import epoch_commands
from gapferry.cli.both.keys import key_commands
from gapferry.cli.both.trust import introduce, trust_commands
from gapferry.cli.portal.opening import open_home, open_side
from gapferry.cli.portal.read_files import read_waiting
from gapferry.cli.terminal import (
    ATTENTION,
    HomeOption,
    JsonOption,
    YesOption,
    choose_media,
    confirm,
    emit,
    has_terminal,
    say,
    show,
)
from gapferry.cli.wording import command, option, tell
from shared.errors import GapferryError, HomeError
from shared.messages import Message
from shared.progress import Progress

if TYPE_CHECKING:
    from bundle_format.engine.reports import Report
    from bundle_format.engine.sending import Exported
    from shared.home import Home


def _take(home: "Home", path: Path, dry_run: bool, advance: Progress) -> "Report":
    from intranet_sync.ferry.importer import import_path

    return import_path(home, path, dry_run=dry_run, progress=advance)


app = typer.Typer()
app.add_typer(trust_commands(open_side))
app.add_typer(key_commands(open_side))
app.add_typer(epoch_commands(open_side, _take))


@command(app, "Set up this portal's home and keys.", "建立门户的数据目录和密钥。")
def init(
    name: options.NameOption = "portal",
    open_reading: Annotated[bool, option("Reading needs no account.", "阅读无需账号。", "--open-reading")] = False,
    one_way: Annotated[
        bool, option("Never write to a stick from inside.", "内网端永不写入 U 盘。", "--one-way")
    ] = False,
    home: HomeOption = None,
    as_json: JsonOption = False,
) -> None:
    from intranet_sync.database import is_lost
    from intranet_sync.operations.setup import initialise

    warn_if_afresh("portal", home, is_lost)
    introduce(initialise(home, name=name, open_reading=open_reading, one_way=one_way), as_json=as_json)


@command(app, "Verify a stick, and take in what is new.", "校验 U 盘，并导入新内容。", "import")
def import_bundles(
    path: options.BundlesArgument = None,
    dry_run: options.DryRunOption = False,
    watch: Annotated[
        bool, option("Keep running, and import sticks as they appear.", "持续运行，插入 U 盘即导入。", "--watch")
    ] = False,
    read_later: Annotated[
        bool, option("Leave scans for the running portal to read.", "扫描件留给运行中的门户读取。", "--read-later")
    ] = False,
    home: HomeOption = None,
    as_json: JsonOption = False,
) -> None:
    from intranet_sync.ferry.watching import Watcher

    opened, reads = open_home(home), not (dry_run or read_later)
    from intranet_sync.library.upkeep.backlog import reading_in_background

    run = partial(transfer.run_import, _take, opened, dry_run=dry_run, as_json=as_json)
    if not watch:
        status = run(choose_media(path))
        if reads:
            read_waiting(opened)
        raise typer.Exit(status)
    tell("Waiting for sticks. Ctrl+C stops.", "正在等待 U 盘。按 Ctrl+C 停止。")
    watcher = Watcher(path)
    with suppress(KeyboardInterrupt), reading_in_background(opened) if reads else nullcontext():
        for place in watcher:
            try:
                run(place)
                tell(f"Finished with {place}. It is safe to remove.", f"{place} 已处理完毕，可以安全拔出。")
            except (GapferryError, OSError) as error:
                say(str(error))
                if isinstance(error, HomeError):
                    watcher.try_again(place)


@command(
    app, "Write a return bundle: a receipt, and what is approved to leave.", "写入回程包：回执，以及获准外发的内容。"
)
def export(
    media: options.MediaArgument = None,
    agent: Annotated[
        str | None, option("Only for the agent with this name or id.", "只发给此名称或编号的采集端。")
    ] = None,
    kind: options.KindOption = None,
    since: options.SinceOption = None,
    max_mib: options.MaxMibOption = None,
    dry_run: options.DryRunOption = False,
    yes: YesOption = False,
    home: HomeOption = None,
    as_json: JsonOption = False,
) -> None:
    options.refuse_both(kind, since)
    opened, most_bytes = open_home(home), max_mib and max_mib << 20
    from intranet_sync.ferry import returning
    from intranet_sync.ledger.addressees import addressees

    previews = [returning.preview(opened, peer, kind=kind, since=since) for peer in addressees(opened, agent)]
    for preview in previews:
        for line in preview.lines():
            say(line)
    status = ATTENTION if any(preview.blocked for preview in previews) else 0
    if dry_run:
        for preview in previews if as_json else ():
            emit(preview.to_json())
        raise typer.Exit(status)
    stick = choose_media(media)
    confirm(Message(f"Write this to {stick}?", f"确定写入 {stick}？"), yes=yes or not has_terminal())

    def write(preview: returning.Preview, stick: Path, continuing: bool, advance: Progress) -> "Exported":
        chosen, start = (None, None) if continuing else (kind, since)
        return returning.export(
            opened,
            stick,
            preview.agent,
            shown=preview.hashes,
            kind=chosen,
            since=start,
            most_bytes=most_bytes,
            progress=advance,
        )

    for preview in previews:
        outcome, stick = transfer.run_export(partial(write, preview), stick, as_json=as_json)
        status = max(status, outcome)
    transfer.finish_export(status)


@command(app, "Show what the library holds, and what is missing.", "显示资料库的内容数量，以及缺失的部分。")
def status(home: HomeOption = None, as_json: JsonOption = False) -> None:
    from bundle_format.engine.planning import nobody_trusted

    opened = open_home(home)
    from intranet_sync.operations.status import portal_status

    found = portal_status(opened)
    ferry, articles, stories = found.ferry, found.articles, found.stories
    if as_json:
        agents = [agent.to_json() for agent in ferry.agents]
        counts = {"articles": articles, "stories": stories, "missing_files": found.missing_files}
        emit(
            {
                **counts,
                "gaps": ferry.gaps,
                "one_way": ferry.one_way,
                "agents": agents,
                "unread_files": found.backlog.files,
            }
        )
    else:
        show(Message(f"Articles: {articles}; stories: {stories}.", f"文章 {articles} 篇，报道 {stories} 条。"))
        for line in (line for agent in ferry.agents for line in agent.summary()):
            show(line)
        if found.backlog.files:
            show(found.backlog.summary)
        if ferry.one_way:
            show(Message("One-way site: nothing is written to a stick.", "单向摆渡：不向 U 盘写入任何内容。"))
        if not ferry.agents:
            say(nobody_trusted("portal").message)
    for warning in found.warnings:
        say(warning)
    raise typer.Exit(ATTENTION if found.warnings else 0)
