"""gapferry agent backup and restore"""

from contextlib import closing
from functools import partial
from typing import TYPE_CHECKING, Any

import typer

from gapferry.cli.both import backups
from gapferry.cli.terminal import HomeOption, JsonOption

if TYPE_CHECKING:
    from shared.backups.contents import Backup
    from shared.home import Home

app = typer.Typer()


def _record(home: "Home", outcome: str, details: dict[str, Any]) -> None:
    from extranet_agent.store import audit
    from extranet_agent.store.database import connect

    with closing(connect(home)) as db:
        audit.record(db, "backup", outcome, **details)


@app.command(help=backups.BACKUP_HELP)
def backup(
    folder: backups.FolderArgument,
    keep: backups.KeepOption = None,
    home: HomeOption = None,
    as_json: JsonOption = False,
) -> None:
    from extranet_agent.ferry.station import LOCK
    from extranet_agent.store.database import DATABASE
    from shared.backups.sqlite import snapshot_sqlite
    from shared.home import Home

    opened = Home.open("agent", home)
    snapshot, audit = partial(snapshot_sqlite, opened.path / DATABASE), partial(_record, opened, "made")
    backups.run_backup(opened, folder, keep, snapshot=snapshot, lock=LOCK, audit=audit, as_json=as_json)


@app.command(help=backups.RESTORE_HELP)
def restore(path: backups.BackupArgument, home: HomeOption = None) -> None:
    from extranet_agent.ferry.epochs import start_new_epoch
    from shared.home import Home, locate

    target = Home("agent", locate("agent", home))

    def finish(restored: "Backup") -> None:
        _record(target, "restored", {"path": restored.path, "made_at": restored.label.made_at})
        start_new_epoch(target)

    backups.run_restore(target, path, finish)
