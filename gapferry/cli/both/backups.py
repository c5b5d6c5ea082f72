"""What `backup` and `restore` share on either side."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gapferry.cli.terminal import ATTENTION, emit, progress, show, tr
from gapferry.cli.wording import argument, option, tell
from shared.messages import Message
from shared.progress import Progress

if TYPE_CHECKING:
    from shared.backups.making import Made
    from shared.backups.restoring import Restored
    from shared.home import Home

BACKUP_HELP = tr(
    "Copy the home, private keys included, while it keeps running.", "在运行中备份数据目录，其中包括私钥。"
)
RESTORE_HELP = tr(
    "Fill an empty home from a backup, and begin a new epoch.", "把备份恢复到空的数据目录，并开始新的纪元。"
)
FolderArgument = Annotated[
    Path,
    argument("Each backup gets a dated folder in here.", "每次备份在此目录下新建一个带日期的文件夹。", metavar="DIR"),
]
BackupArgument = Annotated[
    Path,
    argument(
        "One backup's folder, or their parent for the newest.",
        "某次备份的文件夹；给出其上级目录则取最新的一次。",
        metavar="DIR",
    ),
]
KeepOption = Annotated[
    int | None, option("Then delete all but the newest so many.", "备份完成后，只保留最新的这么多份。", min=1)
]


def run_backup(home: "Home", back_up: Callable[[Progress], "Made"], *, as_json: bool) -> None:
    with progress(Message("Backing up", "正在备份")) as advance:
        made = back_up(advance)
    path, files = made.backup.path, made.backup.label.files
    if as_json:
        emit(made.to_json())
    else:
        show(
            Message(
                f"Backed up {files:,} files to {path}. It holds the private keys, so guard it as you do this machine.",
                f"已把 {files:,} 个文件备份到 {path}。其中含有私钥，请像保护本机一样妥善保管。",
            )
        )
    if made.damaged:
        count = len(made.damaged)
        tell(
            f"Stored files that are damaged, and were left out: {count}. No older backup was deleted. "
            f"Run `gapferry {home.role} doctor`.",
            f"有 {count} 个存储的文件已损坏，未能备份；旧的备份均未删除。请运行 `gapferry {home.role} doctor`。",
        )
        raise typer.Exit(ATTENTION)


def run_restore(restore: Callable[[Progress], "Restored"]) -> None:
    from bundle_format.peers import OTHER_SIDE

    with progress(Message("Restoring", "正在恢复")) as advance:
        restored = restore(advance)
    home, backup, lost = restored.home, restored.backup, restored.lost
    when, other = f"{backup.label.made_at.astimezone():%Y-%m-%d %H:%M}", OTHER_SIDE[home.role]
    show(
        Message(
            f"Restored {home.path} as it was at {when}. Never use the old home again. After this side's next "
            f"export, import it on the other side and run `gapferry {other} epoch adopt` there.",
            f"已把 {home.path} 恢复到 {when} 的状态。切勿再使用原来的数据目录。"
            f"本端下次导出后，请在对端导入，并在对端运行 `gapferry {other} epoch adopt`。",
        )
    )
    if lost:
        tell(
            f"Stored files that were damaged in the backup, and are now missing: {len(lost)}. "
            f"Run `gapferry {home.role} doctor`.",
            f"备份中有 {len(lost)} 个存储的文件已损坏，现已缺失。请运行 `gapferry {home.role} doctor`。",
        )
        raise typer.Exit(ATTENTION)
