"""gapferry portal backup and restore"""

from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import typer

from gapferry.cli.both import backups
from gapferry.cli.terminal import HomeOption, JsonOption, YesOption, confirm, tr
from shared.messages import Message

if TYPE_CHECKING:
    from shared.backups.contents import Backup
    from shared.home import Home

app = typer.Typer()


def _record(home: "Home", outcome: str, details: dict[str, Any]) -> None:
    from intranet_sync.database import open_portal

    open_portal(home)
    from intranet_sync.audit import trail

    trail.record("backup", outcome, **details)


@app.command(help=backups.BACKUP_HELP)
def backup(
    folder: backups.FolderArgument,
    keep: backups.KeepOption = None,
    yes: YesOption = False,
    home: HomeOption = None,
    as_json: JsonOption = False,
) -> None:
    from intranet_sync.ledger.one_way import refuse_stick
    from intranet_sync.ledger.station import LOCK
    from intranet_sync.operations.snapshots import take_snapshot
    from shared.home import Home
    from shared.media import removable_media

    opened = Home.open("portal", home)
    refuse_stick(opened, folder)
    if any(folder.resolve().is_relative_to(disk) for disk in removable_media()):
        question = Message(
            f"{folder} is on a removable disk, and a backup holds everything, approved or not. "
            "Will the disk stay inside?",
            f"{folder} 位于可移动磁盘上，而备份包含全部内容，不论是否获准外发。该磁盘是否只在内网使用？",
        )
        confirm(question, yes=yes)
    snapshot, audit = partial(take_snapshot, opened), partial(_record, opened, "made")
    backups.run_backup(opened, folder, keep, snapshot=snapshot, lock=LOCK, audit=audit, as_json=as_json)


@app.command(help=backups.RESTORE_HELP)
def restore(
    path: backups.BackupArgument,
    database: Annotated[
        str | None,
        typer.Option(
            metavar="URL",
            help=tr(
                "For a PostgreSQL portal: an empty database to fill.", "用于 PostgreSQL 门户：要恢复到的空数据库。"
            ),
        ),
    ] = None,
    home: HomeOption = None,
) -> None:
    from intranet_sync.ferry.epochs import start_new_epoch
    from intranet_sync.operations.snapshots import load_snapshot
    from shared.home import Home, locate

    target = Home("portal", locate("portal", home))

    def finish(restored: "Backup") -> None:
        load_snapshot(target, database)
        _record(target, "restored", {"path": restored.path, "made_at": restored.label.made_at})
        start_new_epoch(target)

    backups.run_restore(target, path, finish)
