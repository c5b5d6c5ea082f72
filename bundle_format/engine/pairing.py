"""Pairing by stick: each side leaves its identity there, and trusts the other's once the fingerprints agree."""

import os
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from bundle_format.engine.station import Station
from bundle_format.engine.trusting import enrol
from bundle_format.errors import FerryError, TrustError
from bundle_format.peers import OTHER_SIDE, Peer
from bundle_format.statements import Identity, Statement
from shared.errors import GapferryError
from shared.files import write_atomic
from shared.messages import Message

_PATTERN = "*identity*.json"
_MOST_A_STICK = 20


@dataclass(frozen=True)
class Offered:
    path: Path
    statement: Statement


@dataclass(frozen=True)
class Pairing:
    own: Statement
    trusted: list[Peer]
    sticks: list[Path]
    offered: list[Offered]
    problems: list[Message]


def overview(station: Station, sticks: Iterable[Path], typed_folder: str = "") -> Pairing:
    folder = Path(typed_folder.strip().strip('"“”'))
    is_usable = folder.is_absolute() and os.path.isdir(folder)
    places = list(dict.fromkeys([*sticks, *[folder] * is_usable]))
    offered, problems = _offered_on(station, places)
    if typed_folder and not is_usable:
        problems.append(_no_folder(folder))
    return Pairing(station.keyring.identity().statement, list(station.peers), places, offered, problems)


def _no_folder(path: Path) -> Message:
    return Message(
        f"{path} is not a folder. Plug the stick in, or give a folder's whole path.",
        f"{path} 不是文件夹。请插入 U 盘，或填写文件夹的完整路径。",
    )


def write_identity(station: Station, stick: Path) -> Path:
    """Under a name of its own, so that both sides' fit on one stick. All of it is public. Raises GapferryError."""
    if not (stick.is_absolute() and stick.is_dir()):
        raise FerryError(_no_folder(stick))
    identity = station.keyring.identity()
    own = identity.statement
    target = stick / f"gapferry-identity-{own.role}-{own.id[:8]}.json"
    station.check_target(target)
    try:
        write_atomic(target, identity.to_json())
    except OSError as error:
        raise FerryError(
            Message(
                f"Cannot write to {stick}: {error.strerror}. Check that it has room and is not locked.",
                f"无法写入 {stick}：{error.strerror}。请确认它还有空间且未被写保护。",
            )
        ) from error
    station.store.audit("identity", "written", path=str(target))
    return target


def _offered_on(station: Station, sticks: Iterable[Path]) -> tuple[list[Offered], list[Message]]:
    """The other side's identities that are not trusted yet, and why any such file cannot be read."""
    found: dict[str, Offered] = {}
    problems, trusted = [], [peer.statement for peer in station.peers]
    for stick in sticks:
        with suppress(OSError):
            for path in sorted(islice(stick.glob(_PATTERN), _MOST_A_STICK)):
                try:
                    statement = Identity.read(path).statement
                except GapferryError as error:
                    problems.append(error.message)
                    continue
                is_known = any(known.id == statement.id and known.version >= statement.version for known in trusted)
                if statement.role == OTHER_SIDE[station.home.role] and not is_known:
                    found[statement.id] = Offered(path, statement)
    return list(found.values()), problems


def trust(station: Station, path: Path, typed_fingerprint: str) -> Peer:
    """The fingerprint comes from paper and never from the stick, which anybody might have written to."""
    identity = Identity.read(path)
    if _plain(typed_fingerprint) != _plain(identity.statement.fingerprint):
        station.store.audit("trust", "refused", sender=identity.statement.id, path=str(path))
        raise TrustError(
            Message(
                "The fingerprints differ, so nothing was trusted. Check your typing against the paper. "
                "If it is right, this file is not the other side's: tell the security officer.",
                "指纹不一致，因此未予信任。请对照纸面核对输入；如果输入无误，说明该文件并非来自对端，请报告安全员。",
            )
        )
    return enrol(station, identity)


def _plain(fingerprint: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", fingerprint))).upper().replace("O", "0")
