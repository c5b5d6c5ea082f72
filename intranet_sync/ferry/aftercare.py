"""What follows each import: lost files are mended from the stick, and the library catches up."""

from functools import partial
from pathlib import Path

from bundle_format.engine.mending import mend
from bundle_format.engine.notes import Arrival, Following
from bundle_format.engine.reports import Report
from bundle_format.engine.station import Station
from bundle_format.unpacking import Unpacked
from intranet_sync.library.clock import note_outside_time
from intranet_sync.library.intake import lost_files
from intranet_sync.library.upkeep.catching_up import heal_times, upgrade_index
from intranet_sync.library.upkeep.reindexing import resume_reindex

_INDEXING_SECONDS = 20


def follow_import(station: Station, path: Path, report: Report) -> None:
    store = station.store
    mend(station, path, report, partial(lost_files.lost_files, station.home), partial(_remake, station))
    latest = (Arrival.load(store, peer.id, Following.of(store, peer.id).latest) for peer in station.peers)
    if times := [arrival.sent_at for arrival in latest if arrival]:
        note_outside_time(max(times))
    heal_times()
    upgrade_index(seconds=_INDEXING_SECONDS)
    resume_reindex(station.home, seconds=_INDEXING_SECONDS)


def _remake(station: Station, lost: set[str], volume: Unpacked, sender: str) -> set[str]:
    held = station.store.held(sender, [record.item for record in volume.records])
    newest = {
        one.item: one.blobs for one in volume.records if one.item in held and held[one.item].digest == one.digest()
    }
    lost_files.note_answered(lost, sender, newest)
    originals = {blob for record in volume.records for blob in record.blobs}
    return lost_files.remake(station.home, lost, originals, volume.read_blob)
