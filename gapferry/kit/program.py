"""Builds Gapferry's own wheel for one side and one target."""

import shutil
import sys
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import tomlkit
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from gapferry.kit.binaries import faults, read_wheel
from gapferry.kit.targets import Side, Target
from gapferry.kit.wheels import Wheel, run_pip

_PACKAGES = ("gapferry", "extranet_agent", "intranet_sync", "bundle_format", "shared")
_OUTSIDE_CODE = ("extranet_agent", "gapferry/demo", "gapferry/cli/agent", "gapferry/cli/inspect", "gapferry/plugins.py")
WEB_CLIENTS = {"feedparser", "httpcore", "httpx", "imapclient", "playwright", "protego"}
_NOT_NEEDED_INSIDE = WEB_CLIENTS | {"certifi", "cronsim", "matplotlib"}
_FOR_BUILDING_KITS = {"pefile", "py-rattler", "pyelftools"}
# A core that was compiled in place suits this machine only.
_LITTER = shutil.ignore_patterns("__pycache__", "*.so", "*.pyd")


def build_program(source: Path, side: Side, target: Target, folder: Path) -> Wheel:
    """From a copy, so that the source stays clean. The inside's wheel has no agent, nor need of its libraries."""
    wheel = _build(source, side, folder, _compiler_variables(target))
    if not target.is_windows and faults(read_wheel(wheel.path), target):
        # This machine's compiler tied it to a newer glibc than the target may have.
        wheel.path.unlink()
        return _build(source, side, folder, None)
    return wheel


def _build(source: Path, side: Side, folder: Path, compiler: dict[str, str] | None) -> Wheel:
    with TemporaryDirectory() as name:
        copy = Path(name)
        for package in _PACKAGES:
            shutil.copytree(source / package, copy / package, ignore=_LITTER)
        for file in ("pyproject.toml", "README.md", "LICENSE", *(["setup.py"] if compiler is not None else [])):
            shutil.copyfile(source / file, copy / file)
        if side is Side.INSIDE:
            _leave_out_the_agent(copy)
        _do_without(copy, _FOR_BUILDING_KITS | (_NOT_NEEDED_INSIDE if side is Side.INSIDE else set()))
        run_pip("wheel", "--wheel-dir", folder, copy, variables=compiler)
    [path] = folder.glob("gapferry-*.whl")
    return Wheel.read(path)


def _compiler_variables(target: Target) -> dict[str, str] | None:
    """None where the core cannot be compiled here. It keeps to the stable ABI, so this Python's headers will do."""
    if target.is_this_machine:
        return {}
    if sys.platform == target.system == "linux" and (gcc := shutil.which(f"{target.processor}-linux-gnu-gcc")):
        flags = {"CFLAGS": "-O2", "LDSHARED": f"{gcc} -shared"}
        return {"CC": gcc, "_PYTHON_HOST_PLATFORM": f"linux-{target.processor}", **flags}
    return None


def has_compiled_core(wheel: Wheel) -> bool:
    with zipfile.ZipFile(wheel.path) as archive:
        return any(name.endswith((".so", ".pyd")) for name in archive.namelist())


def _leave_out_the_agent(copy: Path) -> None:
    for path in (copy / name for name in _OUTSIDE_CODE):
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink()


def _do_without(copy: Path, names: set[str]) -> None:
    document: Any = tomlkit.parse((copy / "pyproject.toml").read_text(encoding="utf-8"))
    document["project"]["dependencies"] = [
        line for line in document["project"]["dependencies"] if canonicalize_name(Requirement(line).name) not in names
    ]
    (copy / "pyproject.toml").write_text(tomlkit.dumps(document), encoding="utf-8")
