"""gapferry kit build and verify"""

import re
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from gapferry.cli.terminal import JsonOption, emit, say, show, tr
from gapferry.cli.wording import argument, command, option, tell
from gapferry.kit.targets import Machine, Side, Target
from shared.messages import Message

app = typer.Typer()


class Extra(StrEnum):
    POSTGRES = "postgres"
    WORKERS = "workers"


def _python_version(typed: str | None) -> str:
    if typed and not re.fullmatch(r"3\.(1[1-9]|[2-9][0-9])", typed):
        raise typer.BadParameter(tr("Give 3.11 or later, as two numbers.", "请给出 3.11 或更高的版本，只写两段数字。"))
    return typed or "{}.{}".format(*sys.version_info)


@command(
    app,
    "Build a signed kit that installs or upgrades Gapferry with no network.",
    "制作带签名的安装包，用于在无网络的机器上安装或升级 Gapferry。",
)
def build(
    folder: Annotated[Path, argument("The kit's folder is made here.", "在此处生成安装包文件夹。")],
    key: Annotated[
        Path,
        option(
            "The private key that signs kits. Made if it is not there.",
            "为安装包签名的私钥；不存在则新建。",
            metavar="FILE",
        ),
    ],
    side: Annotated[Side, option("The side that it is for.", "用于哪一端。")] = Side.INSIDE,
    target: Annotated[Machine, option("The machine that it is for.", "目标机器的类型。")] = Machine.LINUX_X86_64,
    python: Annotated[
        str | None,
        option(
            "The Python that it carries, such as 3.12. Default: this one's.", "安装包自带的 Python 版本，默认同本机。"
        ),
    ] = None,
    channel: Annotated[
        str,
        option(
            "Where that Python comes from. It may be a mirror's address or folder.",
            "该 Python 的来源，可以是镜像的地址或文件夹。",
        ),
    ] = "conda-forge",
    extra: Annotated[list[Extra] | None, option("Add an optional part.", "加入附加组件。")] = None,
    source: Annotated[Path | None, option("Gapferry's source folder.", "Gapferry 的源代码目录。")] = None,
    as_json: JsonOption = False,
) -> None:
    from gapferry.kit import building, sealing
    from shared.errors import InputError

    chosen, found = Target(target, _python_version(python)), building.find_source(source)
    if key.resolve().is_relative_to(folder.resolve()):
        raise InputError(
            Message(
                f"The private key must not travel with the kit. Keep it outside {folder}.",
                f"私钥不得随安装包一起带走。请把它放在 {folder} 之外。",
            )
        )
    if not key.exists():
        sealing.new_key(key)
        tell(f"Made the key {key}. Keep it safe for upgrades.", f"已生成密钥 {key}。请妥善保管，升级时要用。")
    kit = building.build(found, folder, side, chosen, extra or (), channel, sealing.load_key(key), say)
    if not kit.compiled:
        tell(
            "The duplicate index has its slower Python core in this kit. docs/install.md says how to compile it.",
            "本安装包的查重索引使用较慢的 Python 实现。docs/install.md 说明了如何编译。",
        )
    if as_json:
        emit(vars(kit))
    else:
        show(
            Message(
                f"The kit is {kit.path}.\nCarry its checksum separately, on paper: {kit.checksum}",
                f"安装包已生成：{kit.path}\n请把校验码抄在纸上，另行带去：{kit.checksum}",
            )
        )


@command(app, "Check a kit's signature, and every file in it.", "校验安装包的签名及其中每个文件。")
def verify(
    kit: Annotated[Path, argument("The kit's folder.", "安装包文件夹。")],
    key: Annotated[
        Path | None,
        option(
            "A public key. Default: that of the kit that installed this program.",
            "公钥。默认为安装本程序的那个安装包的公钥。",
            metavar="FILE",
        ),
    ] = None,
) -> None:
    from gapferry.kit import install, sealing
    from shared.errors import InputError

    installed = Path(sys.prefix, install.KEY)
    if not key and not installed.exists():
        raise InputError(
            Message(
                f"This program was not installed from a kit. Give a trusted {install.KEY} with --key.",
                f"本程序不是用安装包安装的。请用 --key 给出可信的 {install.KEY}。",
            )
        )
    checksum = sealing.verify(kit, key or installed)
    show(Message(f"The kit is as it was signed. Checksum: {checksum}", f"安装包与签名一致。校验码：{checksum}"))
