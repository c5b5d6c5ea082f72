"""Mending lost files from a stick: from any bundle that was taken, now or before, and from this side's own."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from bundle_format.engine.reports import Report
from bundle_format.engine.station import Station
from bundle_format.peers import Peer
from bundle_format.reading import Bundle, open_bundle, read_volume, stage_volume
from bundle_format.stick import find_bundles
from bundle_format.unpacking import Unpacked
from shared.errors import GapferryError
from shared.losses import missing_files_warning
from shared.messages import Message

Remake = Callable[[set[str], Unpacked, str], set[str]]
"""Given the lost files, a volume and its sender, mends those that were made from other bytes, and returns them."""


def mend(
    station: Station,
    path: Path,
    report: Report,
    find_lost: Callable[[], set[str]],
    remake: Remake = lambda lost, volume, sender: set(),
) -> None:
    """After the import of `path`, whose report it adds to. Only bytes with the hash that a row names are used."""
    if not find_lost():
        return
    own = Peer.first(station.keyring.identity().statement)
    outcomes = {outcome.path: outcome for outcome in report.outcomes}
    with station.lock():
        lost = find_lost()
        for folder in find_bundles(path.absolute()):
            outcome, before = outcomes.get(folder.path), len(lost)
            if not lost or outcome is None or not (outcome.taken or outcome.state == "passed"):
                continue
            with suppress(GapferryError):
                bundle = open_bundle(folder, station.peers if outcome.taken else [own])
                if not bundle.revoked:
                    _mend_from(station, bundle, lost, remake)
            if count := before - len(lost):
                outcome.changes["mended"] = count
                outcome.notes.append(
                    Message(f"Stored files mended from it: {count}.", f"已用它修复 {count} 个存储的文件。")
                )
                station.store.audit("import", "files mended", path=str(folder.path), bundle=bundle.id, files=count)
    if lost:
        report.warnings.append(missing_files_warning(station.home, len(lost)))


def _mend_from(station: Station, bundle: Bundle, lost: set[str], remake: Remake) -> None:
    blobs = station.home.blobs
    for number in range(1, len(bundle.head.volumes) + 1):
        if not lost:
            return
        # One bad volume does not stop the rest.
        with suppress(GapferryError), station.staging() as staging:
            staged, _ = stage_volume(bundle, number, staging)
            volume = read_volume(bundle, number, staged, station.keyring.age_identities())
            for digest in lost.intersection(digest for record in volume.records for digest in record.blobs):
                # A bad sector would fail the comparison that `put` begins with.
                blobs.delete(digest)
                lost.discard(blobs.put(volume.read_blob(digest)))
            blobs.sync()
            lost -= remake(lost, volume, bundle.peer.id)
