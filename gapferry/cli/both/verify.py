"""gapferry bundle verify"""

from pathlib import Path
from typing import Annotated

import typer

from gapferry.cli.both.transfer import print_report
from gapferry.cli.terminal import JsonOption, progress
from gapferry.cli.wording import argument, command, option
from shared.messages import Message

app = typer.Typer()


@command(app, "Check each bundle's signature and every byte of its files.", "校验每个摆渡包的签名及其文件的每个字节。")
def verify(
    path: Annotated[Path, argument("A stick, or one bundle's folder.", "U 盘，或某个摆渡包的文件夹。")],
    identity: Annotated[
        Path,
        option("The sender's identity.json; never one from the stick.", "发送方的 identity.json；切勿使用 U 盘上的。"),
    ],
    age_key: Annotated[
        Path | None,
        option(
            "Either side's keys/age.txt, to check inside encrypted volumes too.",
            "任一端的 keys/age.txt，用于同时校验加密分卷的内容。",
        ),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    from bundle_format.engine.verifying import verify_bundles
    from bundle_format.keyring import read_age_identities
    from bundle_format.statements import Identity

    sender, keys = Identity.read(identity).statement, read_age_identities(age_key) if age_key else None
    with progress(Message("Verifying", "正在校验")) as advance:
        report = verify_bundles(path, sender, keys, advance)
    raise typer.Exit(print_report(report, as_json=as_json))
