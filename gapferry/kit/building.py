"""Puts a kit together. It takes its final name only once it is sealed."""

import json
import shutil
import tomllib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from gapferry.kit import install
from gapferry.kit.papers import bill_of_materials, write_manual
from gapferry.kit.program import WEB_CLIENTS, build_program, has_compiled_core
from gapferry.kit.sealing import seal
from gapferry.kit.targets import KitError, Side, Target
from gapferry.kit.wheels import collect
from shared.messages import Message

_SOURCE_MARKS = ("pyproject.toml", "constraints.txt", "docs", "deploy", "gapferry")
_NEVER_INSIDE = WEB_CLIENTS | {"aiohttp", "celery", "redis", "requests", "urllib3"}


@dataclass(frozen=True)
class Kit:
    path: Path
    checksum: str
    wheels: int
    compiled: bool


def find_source(given: Path | None) -> Path:
    """The given folder, else the one that this program runs from, else the current one."""
    for folder in [given] if given else [Path(__file__).parents[2], Path.cwd()]:
        if all((folder / name).exists() for name in _SOURCE_MARKS):
            return folder.absolute()
    raise KitError(
        Message(
            "A kit is built from Gapferry's source folder, the one with pyproject.toml. Name it with --source.",
            "安装包须从 Gapferry 的源代码目录（含 pyproject.toml）制作。请用 --source 指定该目录。",
        )
    )


def build(
    source: Path,
    folder: Path,
    side: Side,
    target: Target,
    extras: Sequence[str],
    key: Ed25519PrivateKey,
    tell: Callable[[Message], None],
) -> Kit:
    version = tomllib.loads((source / "pyproject.toml").read_text(encoding="utf-8"))["project"]["version"]
    path = folder.absolute() / f"gapferry-{version}-{side}-{target.machine}-py{target.python}"
    if path.exists():
        raise KitError(Message(f"{path} exists. Move it away first.", f"{path} 已存在。请先把它移走。"))
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder.absolute(), prefix=".partial-") as name:
        (kit := Path(name, "kit")).mkdir()
        tell(Message("Building Gapferry's wheel.", "正在构建 Gapferry 的软件包。"))
        own = build_program(source, side, target, kit / "wheels")
        tell(Message("Fetching the libraries that it needs.", "正在下载所需的库。"))
        wheels = collect(own, extras, target, source / "constraints.txt")
        if side is Side.INSIDE and (clients := ", ".join(sorted(_NEVER_INSIDE & {each.name for each in wheels}))):
            raise KitError(
                Message(
                    f"An inside kit may hold no network client, and this one would need {clients}. Leave out --extra.",
                    f"内网端安装包不得含有网络客户端，而本次需要 {clients}。请去掉 --extra。",
                )
            )
        write_manual(source, kit / "manual")
        for part in ("windows",) if target.is_windows else ("common", side.value):
            shutil.copytree(source / "deploy" / part, kit / "deploy", dirs_exist_ok=True)
        shutil.copyfile(source / "gapferry" / "kit" / "install.py", kit / "install.py")
        label = {"format": install.FORMAT, "version": version, "side": side, "python": target.python}
        label |= {"system": target.system, "processor": target.processor}
        for file, content in ((install.LABEL, label), (install.BILL, bill_of_materials(own, wheels))):
            (kit / file).write_text(json.dumps(content, indent=1), encoding="utf-8")
        built = Kit(path, seal(kit, key), len(wheels), has_compiled_core(own))
        kit.rename(path)
    return built
