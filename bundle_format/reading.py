"""Opening a bundle: the signature first, then each volume through a local copy."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bundle_format import limits, parity, signatures
from bundle_format.errors import BundleError, UnfinishedError
from bundle_format.head import BLOCKS_FILE, HEAD_FILES, Head, Manifest, parity_name, statement_name, volume_name
from bundle_format.peers import Peer
from bundle_format.records import fault_of
from bundle_format.signatures import PublicKey
from bundle_format.stick import Folder
from bundle_format.unpacking import NotForThisKey, Unpacked, decrypt, unpack
from shared.home import Role
from shared.messages import Message

# Room for the longest signature that a future key type might put first.
_MARKER_WITHIN_BYTES = 8 * limits.KIB


class UnknownSigner(BundleError):
    """No enrolled key fits either head."""


@dataclass(frozen=True)
class Bundle:
    """A folder whose head an enrolled key signed."""

    folder: Folder
    manifest: Manifest
    peer: Peer
    key: PublicKey

    @property
    def id(self) -> str:
        return self.manifest.id

    @property
    def head(self) -> Head:
        return self.manifest.head

    @property
    def revoked(self) -> bool:
        return self.key in self.peer.revoked


def open_bundle(folder: Folder, peers: Iterable[Peer]) -> Bundle:
    """Raises UnfinishedError, UnknownSigner or BundleError. The caller decides about a revoked key."""
    # Anyone can list another's public key in a statement, and that must not shut its real holder out.
    keys: dict[PublicKey, list[Peer]] = {}
    for peer in peers:
        for key in peer.known_keys():
            keys.setdefault(key, []).append(peer)
    heads = [raw for name in HEAD_FILES if (raw := folder.read(name, limits.HEAD_BYTES))]
    for raw in heads:
        for key, holders in keys.items():
            if len(raw) <= limits.HEAD_BYTES and (signed := key.signed_part(raw)) is not None:
                return Bundle(folder, *_parse(signed, holders), key)
    # head.bak is begun only once head.sig is whole, so a lone head with a cut or zeroed end was being written.
    if all(not any(raw) for raw in heads) or ("head.bak" not in folder.files and not heads[0].endswith(b"\n")):
        raise UnfinishedError(
            Message(
                "It is unfinished: the stick was pulled out, or filled up, before the head was written. "
                "Export again, and wait for “safe to remove”.",
                "摆渡包未写完：写入包头之前 U 盘被拔出或已写满。请重新导出，并等到提示“可以安全拔出”。",
            )
        )
    raise UnknownSigner(
        Message(
            "No trusted key signed it: it is a stranger's, or was altered or damaged. "
            "Stop, keep the stick as it is, and tell the administrator and the security officer.",
            "其签名不属于任何已信任的密钥：摆渡包来历不明，或已被改动、损坏。"
            "请停止操作，保持 U 盘原样，并报告管理员和安全员。",
        )
    )


def claims_sender(folder: Folder, role: Role) -> bool:
    """Whether a head says that this role wrote it. Unverified: good only as a reason to leave a folder alone."""
    marker = signatures.type_prefix(signatures.BUNDLE_TYPES[role])
    return any(marker in (folder.read(name, _MARKER_WITHIN_BYTES) or b"") for name in HEAD_FILES)


def _parse(signed: bytes, holders: Sequence[Peer]) -> tuple[Manifest, Peer]:
    try:
        manifest = Manifest.parse(holders[0].statement.role, signed)
    except ValueError as error:
        raise malformed(error) from error
    for peer in holders:
        if peer.id == manifest.head.sender:
            return manifest, peer
    raise malformed(ValueError("it names another sender"))


def malformed(error: Exception) -> BundleError:
    return BundleError(
        Message(
            f"It is signed, but breaks the format ({fault_of(error)}). "
            "Stop, keep the stick as it is, and tell the security officer: the sending machine may be faulty or "
            "compromised.",
            f"签名有效，但不符合格式（{fault_of(error)}）。请停止操作，保持 U 盘原样，"
            f"并报告安全员：发送方的机器可能有故障或已被入侵。",
        )
    )


def damaged_small_files(bundle: Bundle) -> list[str]:
    """The heads and trust statements that are not as they were written."""
    damaged = []
    for name in HEAD_FILES:
        signed = bundle.key.signed_part(bundle.folder.read(name, limits.HEAD_BYTES) or b"")
        if signed is None or hashlib.sha256(signed).hexdigest() != bundle.id:
            damaged.append(name)
    for name in map(statement_name, range(1, bundle.head.trust_version + 1)):
        raw = bundle.folder.read(name, limits.STATEMENT_BYTES) or b""
        if hashlib.sha256(raw).hexdigest() != bundle.manifest.sums[name]:
            damaged.append(name)
    return damaged


def stage_volume(bundle: Bundle, number: int, staging: Path) -> tuple[Path, bool]:
    """A local copy that matches the signed hash, and whether the stick's was damaged. Raises BundleError."""
    volume, name = bundle.head.volumes[number - 1], volume_name(number, bundle.head.encrypted)
    copy, wanted = staging / "packed", bundle.manifest.sums[name]
    if bundle.folder.copy(name, volume.packed, copy) == wanted:
        return copy, bundle.folder.size(name) != volume.packed
    if volume.parity and _repair(bundle, number, copy, staging) and file_hash(copy) == wanted:
        return copy, True
    raise BundleError(
        Message(
            f"{name} is missing, altered or damaged beyond repair. Stop, keep the stick as it is, and tell the "
            f"security officer. Then export again, onto another stick.",
            f"{name} 丢失、被改动或损坏且无法修复。请停止操作，保持 U 盘原样，并报告安全员；之后换一个 U 盘重新导出。",
        )
    )


def _repair(bundle: Bundle, number: int, copy: Path, staging: Path) -> bool:
    layouts = [volume.layout for volume in bundle.head.volumes]
    layout, shares = layouts[number - 1], [each.hashes_bytes for each in layouts]
    hashes, spare = staging / "blocks", staging / "parity"
    if bundle.folder.copy(BLOCKS_FILE, sum(shares), hashes) != bundle.manifest.sums[BLOCKS_FILE]:
        return False
    bundle.folder.copy(parity_name(number), layout.parity_bytes, spare)
    with hashes.open("rb") as file:
        file.seek(sum(shares[: number - 1]))
        return parity.repair(copy, spare, file.read(layout.hashes_bytes), layout)


def read_volume(bundle: Bundle, number: int, staged: Path, age_identities: Sequence[Any]) -> Unpacked:
    """Decrypt and unpack a staged copy, beside it. Raises BundleError."""
    try:
        if bundle.head.encrypted:
            decrypt(staged, staged.with_name("plain"), age_identities)
            staged = staged.with_name("plain")
        unpacked = unpack(staged, bundle.head.volumes[number - 1], staged.with_name("blobs"))
        # Or a preview could promise articles, and the volume bring retractions.
        if Counter(record.kind for record in unpacked.records) - Counter(bundle.head.counts):
            raise ValueError("it holds records that the head's counts leave out")
        return unpacked
    except ValueError as error:
        raise malformed(error) from error
    except NotForThisKey as error:
        raise BundleError(
            Message(
                "It is encrypted to an age key that is not here. If ours was lost, run `key rotate age` on this "
                "side; on the other, `trust` the new identity.json, run `epoch new` and export again.",
                "它所用的 age 密钥不在本端。如果本端密钥已丢失，请在本端运行 `key rotate age`；"
                "再在对端用 `trust` 登记新的 identity.json，运行 `epoch new` 并重新导出。",
            )
        ) from error


def file_hash(path: Path) -> str:
    with path.open("rb", buffering=0) as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def revoked_key(bundle: Bundle) -> BundleError:
    return BundleError(
        Message(
            f"Its key {bundle.key.id[:8]} is revoked. Stop, keep the stick as it is, and tell the security "
            f"officer. The sender must export again with a new key; "
            "`key rotate signing` there makes one.",
            f"其密钥 {bundle.key.id[:8]} 已被吊销。请停止操作，保持 U 盘原样，并报告安全员。"
            f"须由发送方用新密钥重新导出；"
            "在发送方运行 `key rotate signing` 可生成新密钥。",
        )
    )


def repaired_warning(names: Sequence[str]) -> Message:
    listed = ", ".join(names)
    return Message(
        f"Damaged on the stick, and repaired or not needed: {listed}. Replace the stick.",
        f"U 盘上以下文件已损坏，但已修复或并非必需：{listed}。请更换 U 盘。",
    )
