"""The `trust` and `distrust` commands of either side."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gapferry.cli.both.options import OpenStation
from gapferry.cli.terminal import HomeOption, YesOption, confirm, emit, show
from gapferry.cli.wording import argument, command, tell
from shared.messages import Message

if TYPE_CHECKING:
    from shared.home import Home


def introduce(home: "Home", *, as_json: bool) -> None:
    """What `init` prints."""
    from bundle_format.keyring import Keyring
    from bundle_format.peers import OTHER_SIDE

    keyring = Keyring(home)
    own, file, other = keyring.identity().statement, keyring.identity_file, OTHER_SIDE[home.role]
    if as_json:
        emit({"home": home.path, "identity": file, "id": own.id, "name": own.name, "fingerprint": own.fingerprint})
        return
    show(Message(f"{own.label} is set up in {home.path}.", f"{own.label} 已在 {home.path} 设置完毕。"))
    show(Message(f"Fingerprint: {own.fingerprint}", f"指纹：{own.fingerprint}"))
    tell(
        f"Write the fingerprint down. Then carry {file} to the {other}, and run `gapferry {other} trust` on it.",
        f"请抄下指纹，然后把 {file} 带到 {other} 所在的机器，对它运行 `gapferry {other} trust`。",
    )


def trust_commands(open_station: OpenStation) -> typer.Typer:
    app = typer.Typer()

    @command(app, "Enrol the other side, by comparing fingerprints.", "核对指纹，登记对端的身份。")
    def trust(
        identity: Annotated[Path, argument("The other side's identity.json.", "对端的 identity.json。")],
        yes: YesOption = False,
        home: HomeOption = None,
    ) -> None:
        from bundle_format.engine.trusting import enrol, plan_enrolment
        from bundle_format.statements import Identity

        with open_station(home) as station:
            offered = Identity.read(identity)
            found = plan_enrolment(station, offered)
            tell(
                f"{found.label} has the fingerprint {found.fingerprint}", f"{found.label} 的指纹是 {found.fingerprint}"
            )
            question = Message(
                f"Is that exactly what `gapferry {found.role} key list` shows on its own machine?",
                f"它与在对端运行 `gapferry {found.role} key list` 所显示的完全一致吗？",
            )
            confirm(question, yes=yes)
            enrol(station, offered)
        show(Message(f"{found.label} is trusted.", f"已信任 {found.label}。"))

    @command(
        app, "Stop exchanging bundles with someone. What has arrived stays.", "停止与某一方摆渡。已收到的内容保留。"
    )
    def distrust(
        who: Annotated[str, argument("Its name or id in `key list`.", "它在 `key list` 中的名称或编号。")],
        yes: YesOption = False,
        home: HomeOption = None,
    ) -> None:
        from bundle_format.engine.trusting import remove

        with open_station(home) as station:
            peer = station.peers.find(who)
            confirm(Message(f"Stop trusting {peer.label}?", f"确定不再信任 {peer.label}？"), yes=yes)
            remove(station, peer.id)
        show(Message(f"{peer.label} is no longer trusted.", f"已不再信任 {peer.label}。"))

    return app
