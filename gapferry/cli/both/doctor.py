"""`doctor`, as both sides offer it."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Protocol

import typer

from gapferry.cli.terminal import ATTENTION, HomeOption, JsonOption, YesOption, confirm, emit, progress, show, tr
from gapferry.cli.wording import command, option, tell
from shared.messages import Message
from shared.progress import Progress, unwatched

if TYPE_CHECKING:
    from contextlib import AbstractContextManager

    from bundle_format.engine.station import Station
    from shared.doctor.blobs import Stock
    from shared.doctor.checks import CheckResult
    from shared.home import Home, Role


class Doctor(Protocol):
    """A side's `doctor` module."""

    def examine(self, home: "Home", progress: Progress = unwatched) -> Iterable["CheckResult"]: ...

    def rebuild(self, home: "Home", progress: Progress) -> None: ...

    def open_stock(self, home: "Home") -> "AbstractContextManager[tuple[Station, Stock]]": ...


RebuildOption = Annotated[
    bool, option("First make the indexes, fingerprints and caches afresh.", "先重建索引、信息指纹和缓存。", "--rebuild")
]
BackupOption = Annotated[
    Path | None,
    option(
        "First copy missing and damaged stored files back from the backups in this folder.",
        "先从此文件夹中的备份找回丢失或损坏的文件。",
        metavar="FOLDER",
    ),
]
LossOption = Annotated[
    bool, option("Give up the stored files that cannot be mended.", "放弃无法修复的存储文件。", "--accept-loss")
]


def doctor_command(role: "Role", load: Callable[[], Doctor]) -> typer.Typer:
    app = typer.Typer()

    @command(
        app,
        "Check keys, database, stored files, index, disk, clock and more, and say how to mend what is wrong.",
        "检查密钥、数据库、存储的文件、索引、磁盘、时钟等，并说明如何修复。",
    )
    def doctor(
        rebuild: RebuildOption = False,
        from_backup: BackupOption = None,
        accept_loss: LossOption = False,
        yes: YesOption = False,
        home: HomeOption = None,
        as_json: JsonOption = False,
    ) -> None:
        from shared.home import Home

        opened, side = Home.open(role, home), load()
        if from_backup or accept_loss:
            with side.open_stock(opened) as (station, stock):
                if from_backup:
                    _repair(station, stock, from_backup)
                if accept_loss:
                    _accept_loss(station, stock, yes=yes)
        if rebuild:
            with progress(Message("Rebuilding", "正在重建")) as advance:
                side.rebuild(opened, advance)
            tell("The indexes were rebuilt.", "索引已重建。")
        with progress(Message("Checking", "正在检查")) as advance:
            results = list(side.examine(opened, advance))
        _print(results, as_json=as_json)

    return app


def _repair(station: "Station", stock: "Stock", folder: Path) -> None:
    from bundle_format.engine.upkeep import repair

    with progress(Message("Repairing", "正在修复")) as advance:
        mended = repair(station, stock, folder, advance)
    tell(f"Stored files copied back: {len(mended)}.", f"已找回 {len(mended)} 个存储的文件。")


def _accept_loss(station: "Station", stock: "Stock", *, yes: bool) -> None:
    from bundle_format.engine.upkeep import accept_loss

    question = Message(
        "Old backups will be rotated away again, even if one holds these files. Have you tried them all?",
        "此后旧备份将恢复轮换删除，即使其中存有这些文件。是否已试过所有备份？",
    )
    confirm(question, yes=yes)
    with progress(Message("Checking", "正在检查")) as advance:
        accept_loss(station, stock, advance)


def _print(results: list["CheckResult"], *, as_json: bool) -> None:
    from shared.doctor.checks import SUBJECTS

    marks = {"ok": tr("ok     ", "正常"), "note": tr("note   ", "提示"), "problem": tr("PROBLEM", "故障")}
    for result in results:
        if as_json:
            emit(vars(result))
        else:
            show(f"{marks[result.state]}  {SUBJECTS[result.check]}{tr(': ', '：')}{result.message}")
    if problems := sum(result.state == "problem" for result in results):
        tell(f"Problems to mend: {problems}.", f"有 {problems} 个问题需要处理。")
        raise typer.Exit(ATTENTION)
    tell("Nothing needs mending.", "没有需要处理的问题。")
