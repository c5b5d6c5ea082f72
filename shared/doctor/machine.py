"""Checks of a home's settings, disk, permissions and virus scanner, and clearing its caches."""

import os
import shutil
import sys
from collections.abc import Generator, Iterator

from shared.disarm import clamd
from shared.disarm.settings import Disarming
from shared.doctor.checks import Check, CheckResult, Verdict, run_checks, run_vital
from shared.errors import SettingsError
from shared.home import Home
from shared.messages import Message
from shared.settings import Sections, check_names

_GIGABYTE = 1 << 30
_LEAST_FREE_BYTES = _GIGABYTE
_LOW_FREE_SHARE = 0.1
_SCANNER_SECONDS = 10


def check_home(home: Home, sections: Sections, keys: Check) -> Generator[CheckResult, None, bool]:
    """All that needs no database. Returns whether the settings can be read."""
    yield from run_checks(
        {"disk": lambda: _check_disk(home), "permissions": lambda: _check_permissions(home), "keys": keys}
    )
    if readable := (yield from run_vital("settings", lambda: _check_settings(home, sections))):
        yield from run_checks({"scanner": lambda: _check_scanner(home)})
    return readable


def drop_caches(home: Home) -> None:
    for name in ("index", "cache"):
        shutil.rmtree(home.path / name, ignore_errors=True)


def _check_settings(home: Home, sections: Sections) -> Iterator[Verdict]:
    check_names(home.settings_file, sections)
    mistakes = []
    for model in sections:
        try:
            home.settings(model)
        except SettingsError as error:
            mistakes.append(error.message)
    yield from (("problem", mistake) for mistake in mistakes)
    if not mistakes:
        yield "ok", Message("Every setting is valid.", "所有设置均有效。")


def _check_disk(home: Home) -> Iterator[Verdict]:
    usage = shutil.disk_usage(home.path)
    free, total = usage.free / _GIGABYTE, usage.total / _GIGABYTE
    room = Message(f"{free:,.1f} GB of {total:,.1f} GB are free.", f"共 {total:,.1f} GB，剩余 {free:,.1f} GB。")
    command = "gapferry agent prune" if home.role == "agent" else "gapferry portal expire"
    fix = Message(f"Free some space, for example with `{command}`.", f"请腾出空间，例如运行 `{command}`。")
    if usage.free < _LEAST_FREE_BYTES:
        yield "problem", room + fix
    elif usage.free < usage.total * _LOW_FREE_SHARE:
        yield "note", room + fix
    else:
        yield "ok", room


def _check_permissions(home: Home) -> Iterator[Verdict]:
    """Windows has access lists in place of modes, and they are not examined."""
    if sys.platform == "win32":
        return
    folder = home.path.stat()
    # A command run by root leaves files that the service's own account cannot use.
    strangers = [
        path
        for pattern in ("*", "*/*")
        for path in home.path.glob(pattern)
        if path.name != "lost+found" and os.path.exists(path) and path.lstat().st_uid != folder.st_uid
    ]
    exposed = [path for path in home.path.glob("keys/*") if path.stat().st_mode & 0o077]
    if strangers:
        command = f"chown -R --reference={home.path} {home.path}"
        yield (
            "problem",
            Message(
                f"{strangers[0]} belongs to another account than the home does. As root, run `{command}`.",
                f"{strangers[0]} 与数据目录不属于同一账号。请以 root 身份运行 `{command}`。",
            ),
        )
    if exposed:
        yield (
            "problem",
            Message(
                f"{exposed[0]} is open to other accounts. Run `chmod -R go= {home.path}`.",
                f"{exposed[0]} 对其他账号开放。请运行 `chmod -R go= {home.path}`。",
            ),
        )
    if not strangers and not exposed:
        yield "ok", Message("Only the home's owner can read the keys.", "只有数据目录的所有者能读取密钥。")


def _check_scanner(home: Home) -> Iterator[Verdict]:
    if address := home.settings(Disarming).clamd:
        clamd.scan(address, b"Gapferry", _SCANNER_SECONDS)
        yield "ok", Message(f"ClamAV answers at {address}.", f"ClamAV 在 {address} 正常应答。")
