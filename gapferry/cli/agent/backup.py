"""gapferry agent backup and restore"""

import typer

from gapferry.cli.both import backups
from gapferry.cli.terminal import HomeOption, JsonOption

app = typer.Typer()


@app.command(help=backups.BACKUP_HELP)
def backup(
    folder: backups.FolderArgument,
    keep: backups.KeepOption = None,
    home: HomeOption = None,
    as_json: JsonOption = False,
) -> None:
    from extranet_agent.operations.backups import back_up
    from shared.home import Home

    opened = Home.open("agent", home)
    backups.run_backup(opened, lambda advance: back_up(opened, folder, keep=keep, progress=advance), as_json=as_json)


@app.command(help=backups.RESTORE_HELP)
def restore(path: backups.BackupArgument, home: HomeOption = None) -> None:
    from extranet_agent.operations.backups import restore

    backups.run_restore(lambda advance: restore(path, home, progress=advance))
