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
    from shared.home import Home, Role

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
            f"Stored files that are missing or damaged, and were left out: {count}. No older backup was deleted. "
            f"Run `gapferry {home.role} doctor`.",
            f"有 {count} 个存储的文件丢失或已损坏，未能备份；旧的备份均未删除。请运行 `gapferry {home.role} doctor`。",
        )
    if made.recovered:
        count, mend = len(made.recovered), f"`gapferry {home.role} doctor --from-backup {path}`"
        tell(
            f"Stored files that the home has lost, and that came from an earlier backup: {count}. Run {mend}.",
            f"数据目录中有 {count} 个文件丢失或已损坏，已改从先前的备份中取得。请运行 {mend}。",
        )
    for spared in made.spared:
        tell(
            f"{spared} was not deleted: it holds something that this backup lacks. Restore it, or delete it by hand.",
            f"未删除 {spared}：其中有本次备份缺少的内容。请恢复该备份，或手动删除。",
        )
    if made.damaged or made.recovered or made.spared:
        raise typer.Exit(ATTENTION)


def warn_if_afresh(role: "Role", path: Path | None, is_lost: Callable[["Home"], bool]) -> None:
    """Before `init`."""
    from shared.home import Home, locate

    if is_lost(Home(role, locate(role, path))):
        tell(
            "This home's database is lost, so an empty one is made, with no articles, sources, accounts or limits. "
            f"If there is a backup, move the home aside and run `gapferry {role} restore` instead.",
            "此数据目录的数据库已丢失，因此将新建空数据库，其中没有文章、信息源、账号和权限限制。"
            f"如有备份，请把数据目录移走，改用 `gapferry {role} restore` 恢复。",
        )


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
    if home.role == "portal":
        show(
            Message(
                "The portal serves administrators alone until one signs in and confirms its accounts, limits and keys.",
                "在管理员登录并确认账号、信息源权限和密钥之前，门户只对管理员开放。",
            )
        )
    if lost:
        tell(
            f"Stored files that were damaged in the backup, and are now missing: {len(lost)}. "
            f"Run `gapferry {home.role} doctor`.",
            f"备份中有 {len(lost)} 个存储的文件已损坏，现已缺失。请运行 `gapferry {home.role} doctor`。",
        )
        raise typer.Exit(ATTENTION)
