"""Passwords and tokens, one private file each. Everything else refers to them by name."""

import re
from pathlib import Path

from shared.errors import InputError
from shared.files import read_saved, write_atomic
from shared.folders import inner_mode
from shared.home import Home
from shared.messages import Message

MAX_SECRET_BYTES = 65_536
REFERENCE = re.compile(r"\{secret:([\w.-]+)\}")

# It also keeps a name such as "con" from meaning a device on Windows.
_PREFIX = "v1-"


def _path(home: Home, name: str) -> Path:
    if not re.fullmatch(r"[\w.-]{0,63}\w", name):
        raise InputError(
            Message(
                "A secret's name is up to 64 letters, digits, dots and dashes. Choose another, such as mail-password.",
                "密钥名称最多 64 个字符，只能包含字母、数字、点和连字符。请换一个名称，如 mail-password。",
            )
        )
    return home.path / "secrets" / (_PREFIX + name.lower())


def put(home: Home, name: str, value: str) -> None:
    path = _path(home, name)
    if not value or len(value.encode()) > MAX_SECRET_BYTES or re.search(r"[\x00-\x1f]", value):
        raise InputError(
            Message(
                f"A secret is one line of 1 to {MAX_SECRET_BYTES:,} bytes. Enter it again.",
                f"密钥须为一行，长度为 1 至 {MAX_SECRET_BYTES:,} 字节。请重新输入。",
            )
        )
    path.parent.mkdir(mode=inner_mode(), exist_ok=True)
    write_atomic(path, value.encode(), private=True)


def get(home: Home, name: str) -> str:
    """Raises InputError when there is none of that name."""
    path = _path(home, name)
    if not path.exists():
        # The name is left out: a password is sometimes typed in its place, and this message may cross.
        raise InputError(
            Message(
                "No secret has that name. See `gapferry agent secret list`, "
                "and store it with `gapferry agent secret set`.",
                "没有该名称的密钥。请用 `gapferry agent secret list` 查看，并用 `gapferry agent secret set` 保存。",
            )
        )
    return read_saved(path, MAX_SECRET_BYTES + 16).strip("\n")


def names(home: Home) -> list[str]:
    return sorted(path.name.removeprefix(_PREFIX) for path in home.path.glob(f"secrets/{_PREFIX}*"))


def remove(home: Home, name: str) -> None:
    get(home, name)
    _path(home, name).unlink()


def expand(home: Home, text: str) -> str:
    """`text` with each {secret:NAME} filled in."""
    return REFERENCE.sub(lambda found: get(home, found[1]), text)
