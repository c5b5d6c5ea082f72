"""Registered sticks. Once there is one, no other is imported or written to.

A stick is known by a token in a file, which anyone who holds it can copy. That stops the wrong stick, not an attacker:
only a bundle's signature says who wrote it.
"""

import hashlib
import re
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from secrets import token_hex
from typing import ClassVar

from django.db import transaction
from django.utils import timezone

from bundle_format.engine import notes
from bundle_format.engine.foreign import foreign_files
from bundle_format.engine.station import Station
from bundle_format.errors import FerryError
from bundle_format.stick import stick_of
from intranet_sync.audit import trail
from intranet_sync.ledger.models import Note
from intranet_sync.ledger.one_way import is_one_way
from intranet_sync.ledger.station import station_of
from intranet_sync.ledger.store import PortalStore
from shared.errors import InputError
from shared.files import write_atomic
from shared.home import Home
from shared.media import STICK_MARKER, TOKEN_BYTES, stick_token
from shared.messages import Message

_LONGEST_NAME = 100
WORTH = Message(
    "A stick is known by a small file that anyone who holds it can copy. That stops a mix-up or a stray stick, "
    "not an attacker: only the signature shows who wrote a bundle.",
    "U 盘凭其中的一个小文件识别，拿到 U 盘的人都能复制它。这能防止拿错或混入别的 U 盘，但防不住蓄意伪造："
    "摆渡包出自谁手，只以签名为准。",
)


class Stick(notes.Note):
    """Kept by the hash of its token."""

    shelf: ClassVar[str] = "stick"

    name: str
    digest: str
    registered_at: datetime


def registered() -> list[Stick]:
    return sorted(Stick.every(PortalStore(None)), key=lambda stick: stick.name)


def name_of(path: Path) -> str:
    """Empty unless it is registered."""
    token = stick_token(stick_of(path))
    return known.name if token and (known := Stick.load(PortalStore(None), _digest(token))) else ""


def register(home: Home, path: Path, name: str = "", *, actor: str | None = None) -> str:
    """Returns its name. A stick that the outside has registered is not written to. Raises InputError."""
    if not path.is_dir():
        raise InputError(Message(f"{path} is not a folder. Plug the stick in.", f"{path} 不是目录。请插入 U 盘。"))
    name = "".join(filter(str.isprintable, name.strip() or path.absolute().name or str(path)))[:_LONGEST_NAME]
    if not (found := stick_token(path)) and is_one_way(home):
        raise InputError(
            Message(
                "This is a one-way site, so register the stick outside first, with `gapferry agent stick add`.",
                "本单位为单向摆渡，请先在外网端用 `gapferry agent stick add` 登记该 U 盘。",
            )
        )
    token = found or token_hex(TOKEN_BYTES)
    stick = Stick(name=name, digest=_digest(token), registered_at=timezone.now())
    with transaction.atomic():
        if any(other.name == name and other.digest != stick.digest for other in registered()):
            raise InputError(
                Message(
                    f"Another stick is called {name}. Give this one another name.",
                    f"已有名为 {name} 的 U 盘。请另取名称。",
                )
            )
        trail.record("stick", "registered", actor=actor, stick=name, sha256=stick.digest, before=name_of(path))
        stick.save(PortalStore(actor), stick.digest)
        if not found:
            try:
                write_atomic(path / STICK_MARKER, token.encode())
            except OSError as error:
                raise InputError(
                    Message(
                        f"Cannot write to {path} ({error.strerror}). Unlock it.",
                        f"无法写入 {path}（{error.strerror}）。请解除写保护。",
                    )
                ) from error
    return name


@transaction.atomic
def remove(name: str, *, actor: str | None = None) -> Message:
    """Says what follows. Raises InputError."""
    if (stick := next((one for one in registered() if one.name == name), None)) is None:
        raise InputError(
            Message(
                f"No stick is called {name}. See `gapferry portal stick list`.",
                f"没有名为 {name} 的 U 盘。请查看 `gapferry portal stick list`。",
            )
        )
    Note.objects.filter(name=f"{Stick.shelf}/{stick.digest}").delete()
    trail.record("stick", "removed", actor=actor, stick=name, still_registered=len(rest := registered()))
    if rest:
        return Message(f"{name} is refused from now on.", f"今后将拒绝 {name}。")
    return Message("No stick is registered now, so any is taken.", "现已没有登记的 U 盘，因此任何 U 盘都可使用。")


def station_for(home: Home, path: Path, action: str, actor: str | None) -> Station:
    """One whose audit entries name the stick. Raises FerryError for an unknown stick, and logs that."""
    name = name_of(path)
    station = replace(station_of(home, actor), store=PortalStore(actor, name or place_of(path)))
    if name or not path.exists() or not registered():
        return station
    reason = Message(
        f"{path} is not a registered stick. Stop, keep it as it is, and tell the administrator and the security "
        f"officer.",
        f"{path} 不是已登记的 U 盘。请停止操作，保持 U 盘原样，并报告管理员和安全员。",
    )
    station.store.audit(action, "unknown stick", path=str(path), reason=reason, **foreign_files(path).to_json())
    raise FerryError(reason)


def place_of(path: Path | str) -> str:
    """What an unregistered stick is called in the log: where it was plugged in."""
    text = str(path.absolute() if isinstance(path, Path) else path)
    return re.sub(r"(?i)[\\/]gapferry(?:[\\/][^\\/]*)?$", "", text) or text


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
