"""gapferry portal read-files"""

from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

import typer

from gapferry.cli.portal.opening import open_home
from gapferry.cli.terminal import HomeOption, progress, say
from gapferry.cli.wording import command, option, tell
from shared.messages import Message

if TYPE_CHECKING:
    from shared.home import Home

app = typer.Typer()


@command(app, "Read the scans and other files that wait to be read.", "读取等待读取的扫描件和其他文件。", "read-files")
def read_files(
    again: Annotated[
        bool, option("Also those that were not read in full.", "同时重读未能完整读取的文件。", "--again")
    ] = False,
    home: HomeOption = None,
) -> None:
    opened = open_home(home)
    from intranet_sync.library.upkeep.backlog import read_again

    if again:
        read_again()
    if not read_waiting(opened):
        tell("No file waits to be read.", "没有等待读取的文件。")


def read_waiting(home: "Home") -> bool:
    """Returns whether there were any."""
    from intranet_sync.library.reading.files import backlog
    from intranet_sync.library.upkeep.backlog import read_backlog

    if not (waiting := backlog()).files:
        return False
    say(waiting.summary)
    tell(
        "This needs no stick. Ctrl+C stops it, and nothing is lost.",
        "此步骤不需要 U 盘。可按 Ctrl+C 停止，不会丢失内容。",
    )
    with suppress(KeyboardInterrupt):
        with progress(Message("Reading", "正在读取")) as advance:
            finished = read_backlog(home, advance)
        if finished:
            tell("All have been read.", "已全部读取。")
        else:
            tell("The running portal reads them in the background.", "正在运行的门户会在后台读取。")
    return True
