"""Collects every wheel that a target needs, at the versions in constraints.txt."""

import email
import os
import subprocess
import sys
import zipfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from email.message import Message as Headers
from pathlib import Path
from typing import Self

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from gapferry.kit.targets import KitError, Target
from shared.messages import Message

# Pure Python, but published with no wheel.
_SOURCE_ONLY = {"jieba"}
# RapidOCR would download with it. `shared.documents.ocr` gives it an empty stand-in, so no kit needs it.
_DONE_WITHOUT = {("rapidocr", "requests")}
_PIP_SECONDS = 3600
_LINES_SHOWN = 4


@dataclass(frozen=True)
class Wheel:
    path: Path
    metadata: Headers

    @classmethod
    def read(cls, path: Path) -> Self:
        with zipfile.ZipFile(path) as archive:
            [name] = (
                each
                for each in archive.namelist()
                if each.partition(".dist-info")[2] == "/METADATA" and each.count("/") == 1
            )
            return cls(path, email.message_from_string(archive.read(name).decode("utf-8", "replace")))

    @property
    def name(self) -> str:
        return canonicalize_name(self.metadata["Name"])

    @property
    def version(self) -> str:
        return self.metadata["Version"]

    def needs(self, target: Target, extra: str = "") -> list[Requirement]:
        requirements = map(Requirement, self.metadata.get_all("Requires-Dist", []))
        environment = target.markers | {"extra": extra}
        wanted = (each for each in requirements if (self.name, canonicalize_name(each.name)) not in _DONE_WITHOUT)
        return [each for each in wanted if not each.marker or each.marker.evaluate(environment)]


def run_pip(*arguments: str | Path, variables: Mapping[str, str] | None = None) -> None:
    """With the operator's own pip settings, so that a mirror is used."""
    command = [sys.executable, "-m", "pip", *map(str, arguments), "--no-deps", "--no-input", "--quiet"]
    try:
        result = subprocess.run(
            command,
            env={**os.environ, **(variables or {})},
            capture_output=True,
            text=True,
            errors="replace",
            timeout=_PIP_SECONDS,
        )
    except subprocess.TimeoutExpired as error:
        raise _pip_failed(f"> {_PIP_SECONDS} s") from error
    if result.returncode:
        raise _pip_failed("\n".join(line[:300] for line in result.stderr.splitlines()[-_LINES_SHOWN:]))


def collect(own: Wheel, extras: Iterable[str], target: Target, constraints: Path) -> dict[Wheel, set[str]]:
    """Fetch what `own` needs into its folder, and pip. Returns each wheel with the names of those that it needs."""
    pins = _read_pins(constraints)
    wheels = {own.name: own}
    needs: dict[str, set[str]] = {}
    wanted = {("pip", ""), *((own.name, extra) for extra in ("", *extras))}
    followed: set[tuple[str, str]] = set()
    while fresh := wanted - followed:
        wheels |= _fetch({name for name, _ in fresh} - wheels.keys(), pins, target, own.path.parent)
        for name, extra in fresh:
            needs.setdefault(name, set())
            for requirement in wheels[name].needs(target, extra):
                needs[name].add(needed := canonicalize_name(requirement.name))
                if needed not in pins or not requirement.specifier.contains(pins[needed], prereleases=True):
                    raise _not_pinned(str(requirement))
                wanted |= {(needed, each) for each in ("", *requirement.extras)}
        followed |= fresh
    return {wheels[name]: needs[name] for name in sorted(wheels)}


def _read_pins(constraints: Path) -> dict[str, str]:
    lines = (line.partition("#")[0].partition("==") for line in constraints.read_text(encoding="utf-8").splitlines())
    pins = {str(canonicalize_name(name.strip())): version.strip() for name, _, version in lines if version}
    if "pip" not in pins:
        raise _not_pinned("pip")
    return pins


def _fetch(names: set[str], pins: dict[str, str], target: Target, folder: Path) -> dict[str, Wheel]:
    before = set(folder.iterdir())
    if published := [f"{name}=={pins[name]}" for name in sorted(names - _SOURCE_ONLY)]:
        platforms = (f"--platform={tag}" for tag in target.platforms)
        machine = ("--only-binary=:all:", "--implementation=cp", f"--python-version={target.python}", *platforms)
        run_pip("download", "--dest", folder, *machine, *published)
    for name in names & _SOURCE_ONLY:
        run_pip("wheel", "--wheel-dir", folder, "--use-pep517", f"{name}=={pins[name]}")
    return {wheel.name: wheel for wheel in map(Wheel.read, set(folder.iterdir()) - before)}


def _pip_failed(output: str) -> KitError:
    return KitError(
        Message(
            f"pip failed:\n{output}\nCheck that pip reaches a package index, and that it has wheels for this --python.",
            f"pip 运行失败：\n{output}\n请检查 pip 能否访问软件源，以及其中是否有适用于此 --python 版本的软件包。",
        )
    )


def _not_pinned(requirement: str) -> KitError:
    return KitError(
        Message(
            f"constraints.txt has no version that suits {requirement}. Add one, or choose another --python.",
            f"constraints.txt 中没有符合 {requirement} 的版本。请补上，或改用其他 --python 版本。",
        )
    )
