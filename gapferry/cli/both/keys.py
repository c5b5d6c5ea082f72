"""The `key` commands of either side."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from gapferry.cli.both.options import OpenStation
from gapferry.cli.terminal import HomeOption, JsonOption, YesOption, confirm, emit, show, table, tr
from gapferry.cli.wording import argument, command, group, option, tell
from shared.messages import Message

if TYPE_CHECKING:
    from bundle_format.engine.station import Station

KeyArgument = Annotated[str, argument("A signing key's id in `key list`.", "签名密钥在 `key list` 中的编号。")]
RootOption = Annotated[
    Path | None, option("The root key's file, if it is offline.", "根密钥离线保管时，其文件的路径。")
]


def key_commands(open_station: OpenStation) -> typer.Typer:
    app = group("key", "List, rotate and revoke keys.", "查看、更换和吊销密钥。")

    @command(app, "Show the fingerprints and signing keys of both sides.", "显示两端的指纹和签名密钥。", "list")
    def list_keys(home: HomeOption = None, as_json: JsonOption = False) -> None:
        with open_station(home) as station:
            _print_keys(station, as_json=as_json)

    @command(
        app, "Replace one of this side's keys. Sticks in flight stay good.", "更换本端的一个密钥。在途的 U 盘仍然有效。"
    )
    def rotate(
        which: Annotated[Literal["signing", "age", "root"], argument("Which key.", "哪一个密钥。")],
        root_key: RootOption = None,
        home: HomeOption = None,
    ) -> None:
        from bundle_format.engine import trusting

        with open_station(home) as station:
            new = trusting.rotate(station, which, root_key)
        show(Message(f"The new {which} key is in use.", f"已启用新的 {which} 密钥。") + _carried())
        if which == "root":
            show(Message(f"The fingerprint is now {new.fingerprint}", f"新的指纹是 {new.fingerprint}"))
            tell(
                "The new root key is in the home; `key offline` moves it out.",
                "新的根密钥在数据目录中；可用 `key offline` 移出。",
            )

    @command(
        app,
        "Refuse, for good, all that a key signs: ours, or the other side's.",
        "永久拒绝某个密钥（本端或对端的）签名的一切内容。",
    )
    def revoke(key: KeyArgument, root_key: RootOption = None, yes: YesOption = False, home: HomeOption = None) -> None:
        from bundle_format.engine import trusting

        with open_station(home) as station:
            peer, found = trusting.find_key(station, key)
            owner, short = (peer or station.keyring.identity().statement).label, found.id[:8]
            confirm(
                Message(f"Revoke key {short} of {owner}, for good?", f"确定永久吊销 {owner} 的密钥 {short}？"), yes=yes
            )
            trusting.revoke(station, found.id, root_key)
            done = Message(f"Key {short} is revoked.", f"密钥 {short} 已吊销。")
            if peer:
                show(done)
                _print_deliveries(station, found.id, as_json=False)
            else:
                show(done + _carried() + Message("Send again whatever is in flight.", "在途的内容请重新导出。"))

    @command(app, "List what arrived under one of the other side's keys.", "列出对端某个密钥送来的内容。")
    def delivered(key: KeyArgument, home: HomeOption = None, as_json: JsonOption = False) -> None:
        with open_station(home) as station:
            _print_deliveries(station, key, as_json=as_json)

    @command(
        app,
        "Print a signing key's public half as PEM, for openssl.",
        "以 PEM 格式输出签名密钥的公钥，供 openssl 使用。",
    )
    def pem(key: KeyArgument, home: HomeOption = None) -> None:
        from bundle_format.engine.trusting import find_key

        with open_station(home) as station:
            show(find_key(station, key)[1].pem().decode().strip())

    @command(
        app,
        "Move the root key out of the home. Only changing keys needs it.",
        "把根密钥移出数据目录。只有更换密钥时才需要它。",
    )
    def offline(
        target: Annotated[Path, argument("A folder, or a new file.", "文件夹，或新文件的路径。")],
        home: HomeOption = None,
    ) -> None:
        from bundle_format.engine.trusting import take_root_offline

        with open_station(home) as station:
            written = take_root_offline(station, target)
        show(
            Message(
                f"The root key is now at {written}. Lock it away. Backups made before now still hold a copy.",
                f"根密钥已移至 {written}。请妥善锁存。此前的备份中仍有它的副本。",
            )
        )

    return app


def _carried() -> Message:
    return Message("The next bundle tells the other side.", "下一个摆渡包会通知对端。")


def _print_keys(station: "Station", *, as_json: bool) -> None:
    from bundle_format.engine.trusting import list_keys

    states = {"current": tr("in use", "使用中"), "earlier": tr("earlier", "曾用"), "revoked": tr("revoked", "已吊销")}
    keys = list_keys(station)
    if as_json:
        for each in keys:
            about = each.owner.model_dump(include={"role", "id", "name", "version", "age"})
            emit({**about, "fingerprint": each.owner.fingerprint, "key": each.key.id, "state": each.state})
    else:
        table(
            [tr("Side", "角色"), tr("Name", "名称"), tr("Fingerprint", "指纹"), tr("Key", "密钥"), tr("State", "状态")],
            [
                (one.owner.role, one.owner.label, one.owner.fingerprint, one.key.id[:8], states[one.state])
                for one in keys
            ],
        )


def _print_deliveries(station: "Station", key: str, *, as_json: bool) -> None:
    from bundle_format.engine.trusting import delivered_by

    rows = [
        {"bundle": delivery.arrival.bundle, "seen_at": delivery.arrival.seen_at, "kind": kind, "item": name}
        for delivery in delivered_by(station, key)
        for kind, name in delivery.items
    ]
    if as_json:
        for row in rows:
            emit(row)
    elif rows:
        table(
            [tr("Bundle", "摆渡包"), tr("Imported", "导入日期"), tr("Kind", "类型"), tr("Item", "条目")],
            [(str(row["bundle"])[:8], str(row["seen_at"])[:10], row["kind"], row["item"]) for row in rows],
        )
    else:
        tell("Nothing here rests on that key.", "本端没有依赖该密钥的内容。")
