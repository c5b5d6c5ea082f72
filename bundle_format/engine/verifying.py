"""Checking bundles against one identity, with no home and no import."""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from bundle_format.engine.reports import BundleOutcome, Report, describe, facts
from bundle_format.errors import BundleError, UnfinishedError
from bundle_format.head import BLOCKS_FILE, parity_name, volume_name
from bundle_format.peers import OTHER_SIDE, Peer
from bundle_format.reading import (
    Bundle,
    UnknownSigner,
    claims_sender,
    damaged_small_files,
    open_bundle,
    read_volume,
    repaired_warning,
    revoked_key,
    stage_volume,
)
from bundle_format.statements import Statement
from bundle_format.stick import Folder, find_bundles
from shared.messages import Message
from shared.progress import Progress

_NAMES_SHOWN = 10


def verify_bundles(path: Path, sender: Statement, age_identities: Sequence[Any] | None, progress: Progress) -> Report:
    """Without age identities, encrypted volumes are checked against their signed hashes but not opened."""
    folders, peer, report = find_bundles(path.absolute()), Peer.first(sender), Report()
    for folder in folders:
        peer = peer.following(folder.statements())
    for done, folder in enumerate(folders):
        progress(done, len(folders))
        report.outcomes.append(_verify(folder, peer, age_identities))
    if all(outcome.state == "passed" for outcome in report.outcomes):
        report.warnings.append(
            Message(
                f"{path} holds no bundle from {peer.label}. Check the path, and that the identity is the sender's.",
                f"{path} 上没有来自 {peer.label} 的摆渡包。请检查路径，并确认身份文件属于发送方。",
            )
        )
    return report


def _verify(folder: Folder, peer: Peer, age_identities: Sequence[Any] | None) -> BundleOutcome:
    outcome = BundleOutcome(folder.path)
    try:
        bundle = open_bundle(folder, [peer])
        outcome.facts, outcome.description = facts(bundle), describe(bundle)
        if bundle.revoked:
            raise revoked_key(bundle)
        with tempfile.TemporaryDirectory(prefix="gapferry-") as staging:
            damaged = _damaged_files(bundle, Path(staging), age_identities)
    except BundleError as error:
        if isinstance(error, UnknownSigner) and claims_sender(folder, OTHER_SIDE[peer.statement.role]):
            return BundleOutcome(
                folder.path, "passed", notes=[Message("It is going the other way.", "它是反方向的摆渡包。")]
            )
        outcome.state = "unfinished" if isinstance(error, UnfinishedError) else "refused"
        outcome.notes.append(error.message)
        return outcome
    outcome.state, outcome.attention = "verified", bool(damaged)
    if damaged:
        outcome.notes.append(repaired_warning(damaged))
    if others := folder.unlisted(bundle.manifest.sums):
        names = ", ".join(others[:_NAMES_SHOWN])
        outcome.notes.append(
            Message(f"Also there, unsigned and never imported: {names}", f"另有未签名、不会导入的文件：{names}")
        )
    return outcome


def _damaged_files(bundle: Bundle, staging: Path, age_identities: Sequence[Any] | None) -> list[str]:
    damaged, spares = damaged_small_files(bundle), {}
    for number, volume in enumerate(bundle.head.volumes, 1):
        staged, repaired = stage_volume(bundle, number, staging)
        if repaired:
            damaged.append(volume_name(number, bundle.head.encrypted))
        if age_identities is not None or not bundle.head.encrypted:
            read_volume(bundle, number, staged, age_identities or ())
        if volume.parity:
            spares[parity_name(number)] = volume.layout.parity_bytes
            spares[BLOCKS_FILE] = spares.get(BLOCKS_FILE, 0) + volume.layout.hashes_bytes
    for name, size in spares.items():
        if (
            bundle.folder.size(name) != size
            or bundle.folder.copy(name, size, staging / "spare") != bundle.manifest.sums[name]
        ):
            damaged.append(name)
    return damaged
