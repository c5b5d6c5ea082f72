"""Installs or upgrades Gapferry from the kit that this file is in, with no network. 离线安装或升级 Gapferry。"""

# This runs before anything is installed, so it uses the standard library alone, and speaks both languages at once.
# It must also start on Python 3.7, to say that it is too old. What it installs runs on the kit's own Python.
from __future__ import annotations

import argparse
import contextlib
import hashlib
import json
import os
import platform
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

FORMAT = 1
SUMS, SIGNATURE, KEY, LABEL, BILL = "SHA256SUMS", "SHA256SUMS.sig", "kit-key.pem", "kit.json", "sbom.cdx.json"
# Red Hat 8, Debian 10, UOS 20 and Kylin V10 have this or later.
OLDEST_GLIBC = (2, 28)

_STATE = "installed.json"
# In the old release's folder, once an upgrade has begun to migrate the home.
_MIGRATING = "migrating"
_WINDOWS = sys.platform == "win32"
_ROLES = {"inside": "portal", "outside": "agent"}
_ATTENTION = 3
_LARGEST_KIT_BYTES = 2 << 30
# What a file manager leaves behind. None of it is ever installed.
_LITTER = re.compile(r"\.DS_Store|Thumbs\.db|desktop\.ini|\._.*")
_FIND_RUNNING = """import os, sys, psutil
print(*(each.pid for each in psutil.process_iter(["cmdline"]) if each.pid not in (os.getpid(), os.getppid())
        and (each.info["cmdline"] or [""])[0].startswith(sys.prefix + os.sep)))"""

_LOAD_COMPILED = """import importlib, os, pathlib, sys, sysconfig
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import bz2, ctypes, lzma, sqlite3, ssl
root = pathlib.Path(sysconfig.get_path("platlib"))
for path in sorted(path for end in ("so", "pyd", "dll") for path in root.rglob("*." + end)):
    package = path.relative_to(root).parts[0]
    if package.isidentifier() or path.parent == root:
        try:
            # A package shows the system where its own libraries are.
            if package.isidentifier():
                importlib.import_module(package)
            if b"PyInit_" in path.read_bytes():
                ctypes.CDLL(str(path))
        except (ImportError, OSError) as error:
            sys.exit(f"{path.relative_to(root)} cannot be loaded 无法加载: {error}")"""
# The kit's OpenSSL does not know where this system keeps the authorities that it trusts.
_TRUST_THE_SYSTEM = """for file in /etc/ssl/certs/ca-certificates.crt /etc/pki/tls/certs/ca-bundle.crt; do
    [ -r "$file" ] && break
done
export SSL_CERT_FILE="${SSL_CERT_FILE:-$file}" SSL_CERT_DIR="${SSL_CERT_DIR:-/etc/ssl/certs}"
export OPENSSL_CONF="${OPENSSL_CONF:-/dev/null}\""""


class Refusal(Exception):
    """Its two arguments are the reason in English and in Chinese."""


def archive_name(system: str) -> str:
    """Of the kit's own Python."""
    return "python.zip" if system == "win32" else "python.tar.gz"


def hash_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def checksum_of(sums: bytes) -> str:
    """The start of the list's own SHA-256, short enough to copy by hand."""
    return " ".join(re.findall("....", hashlib.sha256(sums).hexdigest()[:32]))


def files_in(kit: Path) -> set[str]:
    found = (path for path in kit.rglob("*") if path.is_symlink() or not path.is_dir())
    return {path.relative_to(kit).as_posix() for path in found if not _LITTER.fullmatch(path.name)} - {SUMS, SIGNATURE}


def check_files(kit: Path, sums: bytes) -> None:
    """Raises Refusal unless the kit holds exactly the listed files."""
    listed = {line[66:]: line[:64] for line in sums.decode("utf-8", "replace").splitlines()}
    present = files_in(kit)
    for name in sorted(present | listed.keys()):
        path = kit / name
        if name not in present or path.is_symlink() or not path.is_file() or hash_file(path) != listed.get(name):
            raise _foreign(name)


def _foreign(name: str) -> Refusal:
    return Refusal(
        f"{name!r} is missing, changed or no part of the kit. Copy the kit again.",
        f"{name!r} 缺失、被改动或不属于本安装包。请重新复制安装包。",
    )


def _say(english: str, chinese: str) -> None:
    print(english, chinese, sep="\n", file=sys.stderr, flush=True)


def _read(path: Path) -> dict[str, Any]:
    try:
        fields: dict[str, Any] = json.loads(path.read_bytes())
        newer = fields["format"] > FORMAT
    except (ValueError, KeyError, TypeError) as error:
        raise Refusal(f"{path} is damaged.", f"{path} 已损坏。") from error
    if newer:
        raise Refusal(f"{path} is a newer Gapferry's. Use its kit.", f"{path} 属于更新的版本。请使用该版本的安装包。")
    return fields


def _check_machine(label: dict[str, Any]) -> None:
    wanted, found = "{system} {processor}".format(**label), f"{sys.platform} {platform.machine()}"
    if wanted != found:
        raise Refusal(
            f"This kit is for {wanted}, and this is {found}. Build one with --target to suit.",
            f"本安装包适用于 {wanted}，而当前是 {found}。请用相应的 --target 重新制作。",
        )
    if sys.version_info < (3, 11):  # noqa: UP036
        how = "docs/install.md" if _WINDOWS else "sh install.sh"
        raise Refusal(f"This Python is too old. Use the kit's own: {how}", f"此 Python 过旧。请使用安装包自带的：{how}")
    glibc = platform.libc_ver()[1]
    if not _WINDOWS and _numbers(glibc) < OLDEST_GLIBC:
        raise Refusal(
            f"Gapferry needs glibc 2.28 or later, and this system has {glibc or 'none'}. Use a newer system.",
            f"Gapferry 需要 glibc 2.28 或更高版本，而本系统为 {glibc or '无'}。请换用较新的系统。",
        )


def _numbers(version: str) -> tuple[int, ...]:
    return tuple(int(number) for number in re.findall(r"\d+", version))


def _python(release: Path) -> Path:
    if not _WINDOWS:
        return release / "bin" / "python"
    # Release 1.0 was installed as a virtual environment.
    return release / "Scripts" / "python.exe" if (release / "pyvenv.cfg").exists() else release / "python.exe"


def _run(*command: str | Path, allowed: tuple[int, ...] = (0,), **options: Any) -> str:
    options |= {"env": {**os.environ, "PIP_CONFIG_FILE": os.devnull}, "stdin": subprocess.DEVNULL}
    result = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace", **options)
    if result.returncode not in allowed:
        raise Refusal(
            f"{result.stderr.strip()}\nThe installed program was not changed. Mend that, and run this again.",
            "已安装的程序未被更改。请解决上述问题后重新运行。",
        )
    return str(result.stdout)


def _owner(home: Path) -> dict[str, Any]:
    """Root works in a home as its owner, or would leave files there that the service cannot use."""
    if sys.platform == "win32" or os.geteuid() != 0:
        return {}
    return {"user": home.stat().st_uid, "group": home.stat().st_gid, "extra_groups": []}


def _on_home(release: Path, role: str, home: Path, *words: str | Path, allowed: tuple[int, ...] = (0,)) -> str:
    command = (_python(release), "-I", "-m", "gapferry", role, *words, "--home", home)
    return _run(*command, allowed=allowed, cwd=home, umask=0o077 if not _WINDOWS else -1, **_owner(home))


def _authenticate(kit: Path, typed: str | None, old: Path | None) -> None:
    """A kit cannot vouch for itself: the paper does, or the key of the program that is installed."""
    sums = (kit / SUMS).read_bytes()
    if old and not typed:
        _run(_python(old), "-I", "-m", "gapferry", "kit", "verify", kit)
        return
    if not typed and sys.stdin and sys.stdin.isatty():
        typed = input("The checksum, from the paper 请输入纸上的校验码: ")
    if re.sub(r"[\s-]", "", typed or "").lower() != checksum_of(sums).replace(" ", ""):
        raise Refusal(
            "Give --checksum, as `kit build` printed it. If it was typed rightly, the kit is altered.",
            "请用 --checksum 给出 `kit build` 显示的校验码。若输入无误，则安装包已被改动。",
        )
    check_files(kit, sums)


def _check_upgrade(label: dict[str, Any], state: dict[str, Any], old: Path | None, *, vouched: bool) -> None:
    if state["side"] != label["side"]:
        raise Refusal("The other side is installed here. Give another --prefix.", "此处装的是另一端。请另选 --prefix。")
    if _numbers(label["version"]) < _numbers(state["version"]) and not vouched:
        raise Refusal(
            f"This kit is older than the installed {state['version']}. To go back on purpose, add --checksum.",
            f"本安装包比已安装的 {state['version']} 旧。如确需回退，请加上 --checksum。",
        )
    running = old and _run(_python(old), "-I", "-c", _FIND_RUNNING).strip()
    if running:
        raise Refusal(
            f"Gapferry is running (process {running}). Stop it first.",
            f"Gapferry 正在运行（进程 {running}）。请先停止。",
        )


def _install_program(kit: Path, release: Path) -> None:
    _say("Installing. This takes a minute or two.", "正在安装，需要一两分钟。")
    release.mkdir()
    # It marks the folder as ours, so that one left by a power cut is tidied away later.
    shutil.copyfile(kit / KEY, release / KEY)
    shutil.unpack_archive(kit / archive_name(sys.platform), release)
    [pip] = kit.glob("wheels/pip-*.whl")
    wheels = [f"wheels/{path.name}" for path in kit.glob("wheels/*.whl") if path != pip]
    options = ("--isolated", "--no-index", "--no-deps", "--no-compile", "--no-cache-dir", "--quiet")
    _run(_python(release), "-I", pip / "pip", "install", *options, *wheels, cwd=kit)
    load_compiled(release)
    # The service cannot write here, so it could not keep what it compiled. Libraries' own tests are never run.
    _run(_python(release), "-I", "-m", "compileall", "-qq", "-j0", "-x", r"[\\/]tests[\\/]", release, allowed=(0, 1))
    _run(_python(release), "-I", "-m", "gapferry", "--version")


def load_compiled(release: Path) -> None:
    """Every compiled file, so that a missing system library stops the installation and not, later, the portal."""
    _run(_python(release), "-I", "-X", "utf8", "-c", _LOAD_COMPILED)


def back_up_and_migrate(old: Path, release: Path, role: str, home: Path, backups: Path) -> None:
    if not backups.exists():
        backups.mkdir(mode=0o700, parents=True)
        owner = _owner(home)
        if owner:
            shutil.chown(backups, owner["user"], owner["group"])
    try:
        report = _on_home(old, role, home, "backup", backups, "--json")
    except Refusal:
        # The old program refuses a home that an earlier attempt left half migrated. That attempt backed it up.
        if not (old / _MIGRATING).exists():
            raise
        report = _on_home(release, role, home, "backup", backups, "--json")
    made = json.loads(report)["path"]
    _say(f"Backed up to {made}. Migrating.", f"已备份到 {made}。正在迁移数据。")
    (old / _MIGRATING).touch()
    try:
        # Any command that opens the database migrates it.
        _on_home(release, role, home, "status", allowed=(0, _ATTENTION))
    except Refusal as error:
        english, chinese = error.args
        raise Refusal(
            f"{english} Until then it may refuse the home. To go back, restore the first try's backup in {backups}.",
            f"{chinese}在此之前，原程序可能拒绝打开数据目录。如需回退，请恢复 {backups} 中首次尝试时的备份。",
        ) from error
    # With no old program that runs, the mark was put in the new one's folder.
    (release / _MIGRATING).unlink(missing_ok=True)


def _replace(path: Path, text: str, mode: int) -> None:
    path.parent.mkdir(exist_ok=True)
    with path.with_suffix(".new").open("w", encoding="oem" if path.suffix == ".cmd" else "utf-8") as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    os.chmod(file.name, mode)
    os.replace(file.name, path)


def _write_launcher(prefix: Path, release: Path, role: str, home: Path) -> Path:
    """Its child processes are not run with -I, so it keeps another Python's libraries from them."""
    name = f"GAPFERRY_{role.upper()}_HOME"
    if _WINDOWS:
        path = prefix / "bin" / "gapferry.cmd"
        lines = ["@echo off", "setlocal", f'if not defined {name} set "{name}={home}"']
        lines += ['set "PYTHONHOME="', 'set "PYTHONPATH="', 'set "PYTHONNOUSERSITE=1"']
        lines.append(f'"{_python(release)}" -I -m gapferry %*')
    else:
        path = prefix / "bin" / "gapferry"
        lines = ["#!/bin/sh", f'[ -n "${name}" ] || export {name}={shlex.quote(str(home))}']
        lines += ["unset PYTHONHOME PYTHONPATH", "export PYTHONNOUSERSITE=1", _TRUST_THE_SYSTEM]
        lines.append(f'exec {shlex.quote(str(_python(release)))} -I -m gapferry "$@"')
    _replace(path, "\n".join([*lines, ""]), 0o755)
    return path


def _install(kit: Path, prefix: Path, options: argparse.Namespace) -> None:
    state = _read(prefix / _STATE) if (prefix / _STATE).exists() else {}
    # Release 1.0 ran on the system's Python, which may have been replaced or removed.
    old = prefix / "releases" / state["release"] if state else None
    old = old if old and _starts(old) else None
    _authenticate(kit, options.checksum or options.typed, old)
    label = _read(kit / LABEL)
    role = _ROLES[label["side"]]
    if state:
        _check_upgrade(label, state, old, vouched=bool(options.checksum))
    data = Path(os.environ["PROGRAMDATA"], "Gapferry") if _WINDOWS else Path("/var/lib/gapferry")
    home = Path(options.home or state.get("home") or data / role).absolute()
    has_home = (home / "identity.json").exists()
    if state and not (has_home or options.home or options.checksum):
        raise Refusal(
            f"There is no home at {home} to back up. Say where it is, with --home.",
            f"{home} 处没有可备份的数据目录。请用 --home 指明其位置。",
        )
    release = Path(tempfile.mkdtemp(dir=prefix / "releases", prefix=label["version"] + "-"))
    # Made again, so that it takes its parent's access and not a private one.
    release.rmdir()
    try:
        _install_program(kit, release)
        if has_home:
            backups = options.backup_to or home.with_name(f"{home.name}-before-upgrade")
            back_up_and_migrate(old or release, release, role, home, backups.absolute())
    except BaseException:
        shutil.rmtree(release, ignore_errors=True)
        raise
    launcher = _write_launcher(prefix, release, role, home)
    _replace(prefix / _STATE, json.dumps({**label, "release": release.name, "home": str(home)}, indent=1), 0o644)
    _tidy(kit, prefix, release)
    step = f"{launcher} {role} {'doctor' if has_home else 'init'}"
    _say(
        f"Gapferry {label['version']} is installed. Its home is {home}. Next, as the home's owner: {step}",
        f"Gapferry {label['version']} 已安装，数据目录为 {home}。下一步，请以数据目录所有者的身份运行：{step}",
    )


def _starts(release: Path) -> bool:
    with contextlib.suppress(OSError, Refusal):
        return bool(_run(_python(release), "-I", "-m", "gapferry", "--version"))
    return False


def _tidy(kit: Path, prefix: Path, release: Path) -> None:
    for name in ("manual", "deploy"):
        shutil.rmtree(prefix / name, ignore_errors=True)
        shutil.copytree(kit / name, prefix / name)
    shutil.copyfile(kit / BILL, prefix / BILL)
    for other in set(release.parent.iterdir()) - {release, kit}:
        if (other / KEY).exists() or (other / "pyvenv.cfg").exists():
            shutil.rmtree(other, ignore_errors=True)


def _copy_kit(stick: Path, copy: Path) -> None:
    """What is checked is then what is installed, whatever the stick does next. Its modes are not carried over."""
    room = _LARGEST_KIT_BYTES
    for name in files_in(stick) | {SUMS, SIGNATURE}:
        if (stick / name).is_symlink() or not (stick / name).is_file():
            raise _foreign(name)
        room -= (stick / name).stat().st_size
        if room < 0:
            raise Refusal("This is over 2 GB, which no kit is. Copy it again.", "安装包不会超过 2 GB。请重新复制。")
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(stick / name, copy / name)


def main() -> None:
    usual = Path(os.environ["PROGRAMFILES"], "Gapferry") if _WINDOWS else Path("/opt/gapferry")
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--checksum", help="as `kit build` printed it 制作安装包时显示的校验码")
    parser.add_argument("--prefix", type=Path, default=usual, help="the program's folder 程序目录 (%(default)s)")
    parser.add_argument("--home", type=Path, help="the data folder; remembered for upgrades 数据目录，升级时沿用")
    parser.add_argument("--backup-to", type=Path, help="for the backup before an upgrade 升级前备份的存放位置")
    # These two are from install.sh.
    parser.add_argument("--typed", help=argparse.SUPPRESS)
    parser.add_argument("--kit", type=Path, default=Path(__file__).parent, help=argparse.SUPPRESS)
    options = parser.parse_args()
    stick, prefix = options.kit.absolute(), options.prefix.absolute()
    os.umask(0o022)
    try:
        _check_machine(_read(stick / LABEL))
        others = set(prefix.glob("*")) - {prefix / "lost+found", *prefix.glob(".starting-*")}
        if others and not (prefix / "releases").is_dir():
            raise Refusal(
                f"{prefix} holds other files. Give an empty --prefix.", f"{prefix} 中有其他文件。请另选 --prefix。"
            )
        (prefix / "releases").mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=prefix / "releases", prefix="kit-") as copy:
            _copy_kit(stick, Path(copy))
            _install(Path(copy), prefix, options)
    except Refusal as error:
        _say(*error.args)
        sys.exit(1)
    except OSError as error:
        _say(f"{error}. Check the path, your rights and the free space.", "请检查路径、权限和剩余空间。")
        sys.exit(1)


if __name__ == "__main__":
    main()
