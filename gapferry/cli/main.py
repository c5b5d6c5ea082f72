"""Joins the sub-commands, and turns every expected failure into a sentence and an exit status."""

import errno
import io
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from gapferry.cli.terminal import REFUSED, HomeOption, say, show, tr
from shared.errors import GapferryError
from shared.messages import Message

Commands = list[typer.Typer]


# A group is loaded only when it is named: that keeps --help quick, and an inside kit has no agent to load.
def _agent() -> Commands:
    from gapferry.cli.agent.table import COMMANDS

    return COMMANDS


def _portal() -> Commands:
    from gapferry.cli.portal.table import COMMANDS

    return COMMANDS


def _bundle() -> Commands:
    from gapferry.cli.both import verify

    return [verify.app]


def _kit() -> Commands:
    from gapferry.cli import kit

    return [kit.app]


def _inspect() -> Commands:
    from gapferry.cli.inspect.table import COMMANDS

    return COMMANDS


GROUPS = {
    "agent": (_agent, tr("Outside: gather, and write sticks.", "外网端：采集，并写入 U 盘。")),
    "portal": (_portal, tr("Inside: import sticks, and serve readers.", "内网端：导入 U 盘，并供人阅读。")),
    "bundle": (_bundle, tr("Check a bundle, with no home.", "校验摆渡包，无需数据目录。")),
    "kit": (_kit, tr("Build and check offline installation kits.", "制作和校验离线安装包。")),
    "inspect": (_inspect, tr("Show what the agent makes of a file.", "查看采集端如何理解一个文件。")),
}


def _side(home: HomeOption = None) -> None:
    """Declares --home before the command's name. The option's own callback hands it down."""


def _group(name: str, *, load: bool) -> typer.Typer:
    commands, summary = GROUPS[name]
    group = typer.Typer(help=summary, no_args_is_help=True, rich_markup_mode=None)
    if name in ("agent", "portal"):
        group.callback(help=summary)(_side)
    for app in commands() if load else ():
        group.add_typer(app)
    return group


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"gapferry {version('gapferry')}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help=tr("Print the version.", "显示版本号。"))
    ] = False,
) -> None:
    pass


def _demo(
    folder: Annotated[
        Path | None, typer.Option("--dir", help=tr("Keep its files in this folder.", "把演示文件保存在此目录。"))
    ] = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help=tr("The portal's port.", "门户端口。"))] = 8765,
    no_serve: Annotated[
        bool, typer.Option("--no-serve", help=tr("Stop without serving the portal.", "结束时不启动门户。"))
    ] = False,
) -> None:
    from gapferry.demo.tour import run_demo

    run_demo(folder, port, show, serve=not no_serve)


def build(words: list[str]) -> typer.Typer:
    """The command tree, with only the groups named in `words` loaded."""
    app = typer.Typer(
        help=tr("Carry the day's web to an isolated network.", "把每天的网上信息摆渡到物理隔离的内网。"),
        callback=_root,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.command("demo", help=tr("Run the whole ferry on this machine.", "在本机演示完整的摆渡过程。"))(_demo)
    for name in GROUPS:
        app.add_typer(_group(name, load=name in words), name=name)
    return app


def _explain(error: Exception) -> Message | None:
    """What to tell the operator about a fault of the machine. None for a bug, which should surface."""
    if isinstance(error, GapferryError):
        return error.message
    if isinstance(error, ModuleNotFoundError):
        return Message(
            f"This command needs the package {error.name}, which this installation leaves out. "
            "Use the outside installation, or see docs/install.md.",
            f"此命令需要软件包 {error.name}，而本安装不含它。请使用外网端的安装，或参见 docs/install.md。",
        )
    if isinstance(error, OSError):
        cause = f"{error.filename}: {error.strerror}" if error.filename else str(error)
        if error.errno == errno.ENOSPC:
            return Message(f"{cause}. Free some space, then try again.", f"{cause}。请腾出空间后重试。")
        return Message(
            f"{cause}. Check the path, its permissions and the disk, then try again.",
            f"{cause}。请检查路径、权限和磁盘后重试。",
        )
    # SQLite, PostgreSQL and Django each have these two, for a full, locked, unreachable or damaged database.
    if type(error).__name__ in ("OperationalError", "DatabaseError"):
        return Message(
            f"The database cannot be used: {error}. Check the free space, then run this side's `doctor` command.",
            f"数据库无法使用：{error}。请检查剩余空间，然后运行本端的 `doctor` 命令。",
        )
    return None


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A Windows pipe would otherwise use the local code page.
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        build(sys.argv[1:2])(prog_name="gapferry")
    except Exception as error:
        if (message := _explain(error)) is None or os.environ.get("GAPFERRY_DEBUG"):
            raise
        say(message)
        sys.exit(REFUSED)
