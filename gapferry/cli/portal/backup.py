"""gapferry portal backup and restore"""

from typing import Annotated

import typer

from gapferry.cli.both import backups
from gapferry.cli.terminal import HomeOption, JsonOption, YesOption, confirm
from gapferry.cli.wording import option

app = typer.Typer()


@app.command(help=backups.BACKUP_HELP)
def backup(
    folder: backups.FolderArgument,
    keep: backups.KeepOption = None,
    yes: YesOption = False,
    home: HomeOption = None,
    as_json: JsonOption = False,
) -> None:
    from intranet_sync.operations.backups import back_up, plan_backup
    from shared.home import Home

    opened = Home.open("portal", home)
    if question := plan_backup(opened, folder):
        confirm(question, yes=yes)
    backups.run_backup(opened, lambda advance: back_up(opened, folder, keep=keep, progress=advance), as_json=as_json)


@app.command(help=backups.RESTORE_HELP)
def restore(
    path: backups.BackupArgument,
    database: Annotated[
        str | None,
        option(
            "For a PostgreSQL portal: an empty database to fill.",
            "用于 PostgreSQL 门户：要恢复到的空数据库。",
            metavar="URL",
        ),
    ] = None,
    home: HomeOption = None,
) -> None:
    from intranet_sync.operations.backups import restore

    backups.run_restore(lambda advance: restore(path, home, database_url=database, progress=advance))
