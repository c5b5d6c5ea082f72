"""The `epoch` commands of either side."""

from pathlib import Path
from typing import Annotated

import typer

from gapferry.cli.both.options import OpenStation
from gapferry.cli.both.transfer import Import, run_import
from gapferry.cli.terminal import HomeOption, JsonOption, YesOption, confirm, emit, show, table, tr
from gapferry.cli.wording import argument, command, group, tell
from shared.messages import Message

BundleArgument = Annotated[
    str | None,
    argument("Its id in `epoch list`. Left out, the newest.", "它在 `epoch list` 中的编号。省略则取最新的。"),
]


def epoch_commands(open_station: OpenStation, take: Import) -> typer.Typer:
    app = group("epoch", "Carry on after a restore, on either side.", "任何一端恢复备份之后，继续摆渡。")

    @command(app, "Show the bundles that wait to be adopted.", "列出等待采纳的摆渡包。", "list")
    def list_waiting(home: HomeOption = None, as_json: JsonOption = False) -> None:
        from bundle_format.engine.lineage import set_aside

        with open_station(home) as station:
            found = set_aside(station)
        states = {"quarantined": tr("quarantined", "已隔离"), "dismissed": tr("dismissed", "已搁置")}
        if as_json:
            for _, arrival in found:
                emit(arrival.model_dump(include={"bundle", "sender", "key", "epoch", "export", "state", "seen_at"}))
        elif found:
            table(
                [
                    tr("Bundle", "摆渡包"),
                    tr("Sender", "发送方"),
                    tr("Epoch", "纪元"),
                    tr("Export", "导出序号"),
                    tr("State", "状态"),
                ],
                [(each.bundle[:8], peer.label, each.epoch, each.export, states[each.state]) for peer, each in found],
            )
        else:
            tell("No bundle is quarantined.", "没有被隔离的摆渡包。")

    @command(
        app, "Follow a restored sender from now on, and import its bundle.", "今后跟随恢复后的发送方，并导入其摆渡包。"
    )
    def adopt(bundle: BundleArgument = None, yes: YesOption = False, home: HomeOption = None) -> None:
        from bundle_format.engine import lineage

        with open_station(home) as station:
            peer, arrival = lineage.find_set_aside(station, bundle)
            short = arrival.bundle[:8]
            question = Message(
                f"Was {peer.label} really restored, and is bundle {short} (epoch {arrival.epoch}) its own?",
                f"{peer.label} 确实恢复过备份，且摆渡包 {short}（第 {arrival.epoch} 纪元）确实由它导出吗？",
            )
            confirm(question, yes=yes)
            lineage.adopt(station, arrival.bundle)
            show(
                Message(
                    f"Now following epoch {arrival.epoch} of {peer.label}.",
                    f"现已跟随 {peer.label} 的第 {arrival.epoch} 纪元。",
                )
            )
            if Path(arrival.folder).is_dir():
                raise typer.Exit(run_import(take, station.home, Path(arrival.folder).parent))
        tell("Now import that stick again.", "现在请重新导入该 U 盘。")

    @command(app, "Set a clone's bundle aside, and stop warning about it.", "搁置克隆机的摆渡包，不再就此发出警告。")
    def dismiss(bundle: BundleArgument = None, home: HomeOption = None) -> None:
        from bundle_format.engine import lineage

        with open_station(home) as station:
            short = lineage.dismiss(station, bundle).bundle[:8]
        show(Message(f"Bundle {short} is set aside.", f"已搁置摆渡包 {short}。"))

    @command(app, "Start this side's exports afresh, with a full bundle.", "以全量摆渡包重新开始本端的导出。")
    def new(yes: YesOption = False, home: HomeOption = None) -> None:
        from bundle_format.engine.lineage import begin_epoch

        question = Message(
            "The other side will have to adopt the new epoch. Begin it?", "对端将需要采纳新的纪元。确定开始吗？"
        )
        with open_station(home) as station:
            confirm(question, yes=yes)
            epoch = begin_epoch(station)
        show(
            Message(
                f"Epoch {epoch} has begun. Export now; on the other side, import and run `epoch adopt`.",
                f"第 {epoch} 纪元已开始。请现在导出；在对端导入后运行 `epoch adopt`。",
            )
        )

    return app
