"""Puts a kit together. It takes its final name only once it is sealed."""

import json
import shutil
import tomllib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from gapferry.kit import binaries, install
from gapferry.kit.conda import Package, fetch_python
from gapferry.kit.interpreter import Interpreter, assemble, write_archive
from gapferry.kit.papers import bill_of_materials, write_manual
from gapferry.kit.program import WEB_CLIENTS, build_program, has_compiled_core
from gapferry.kit.sealing import seal
from gapferry.kit.targets import KitError, Side, Target
from gapferry.kit.wheels import Wheel, collect
from shared.messages import Message

_SOURCE_MARKS = ("pyproject.toml", "constraints.txt", "docs", "deploy", "gapferry")
_NEVER_INSIDE = WEB_CLIENTS | {"aiohttp", "celery", "redis", "requests", "urllib3"}
# Playwright's driver runs only where a browser was installed, and the manual asks for this along with it.
_WITH_THE_BROWSER = {"playwright": {"libatomic.so.1"}}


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
    channel: str,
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
        tell(Message(f"Fetching Python {target.python}.", f"正在下载 Python {target.python}。"))
        packages = fetch_python(target, channel)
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
        tell(Message("Checking what each compiled file needs.", "正在检查各二进制文件的依赖。"))
        interpreter = _checked_interpreter(packages, wheels, target)
        write_archive(interpreter, target, kit)
        write_manual(source, kit / "manual")
        for part in ("windows",) if target.is_windows else ("common", side.value):
            shutil.copytree(source / "deploy" / part, kit / "deploy", dirs_exist_ok=True)
        for script in ("install.py",) if target.is_windows else ("install.py", "install.sh"):
            # A checkout on Windows may have given it line ends that sh cannot read.
            (kit / script).write_bytes((source / "gapferry" / "kit" / script).read_bytes().replace(b"\r\n", b"\n"))
        label = {"format": install.FORMAT, "version": version, "side": side, "python": target.python}
        label |= {"system": target.system, "processor": target.processor}
        bill = bill_of_materials(own, wheels, interpreter.packages, install.archive_name(target.system))
        for file, content in ((install.LABEL, label), (install.BILL, bill)):
            (kit / file).write_text(json.dumps(content, indent=1), encoding="utf-8")
        built = Kit(path, seal(kit, key), len(wheels), has_compiled_core(own))
        kit.rename(path)
    return built


def _checked_interpreter(packages: Sequence[Package], wheels: Iterable[Wheel], target: Target) -> Interpreter:
    """Raises KitError if it, or a wheel, needs what is neither in the kit nor on the target. Tags can be wrong."""
    compiled = {wheel: binaries.read_wheel(wheel.path) for wheel in wheels}
    interpreter = assemble(packages, target, set().union(*map(binaries.wanted_from_outside, compiled.values())))
    found = binaries.faults(interpreter.binaries, target)
    for wheel, files in compiled.items():
        found += binaries.faults(files, target, interpreter.libraries | _WITH_THE_BROWSER.get(wheel.name, set()))
    binaries.refuse(found)
    return interpreter
