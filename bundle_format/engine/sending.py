"""The sending engine: check the space, spool, record the export, write, read back."""

import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from bundle_format import limits, ranges
from bundle_format.engine.notes import Acknowledgement, Departure, Sending
from bundle_format.engine.planning import Plan
from bundle_format.engine.reports import extent, word_for
from bundle_format.engine.station import Station
from bundle_format.errors import FerryError
from bundle_format.head import Head, Manifest
from bundle_format.records import Record
from bundle_format.settings import Packing
from bundle_format.spool import Packaging, Spool, fixed_bytes
from bundle_format.writing import folder_for, remove_unfinished, top_folder, write_bundle
from shared.errors import GapferryError
from shared.messages import Message
from shared.progress import Progress, unwatched

_STEPS = 1000
# The database must still have room to record the export.
_RESERVE_BYTES = 16 * limits.MIB


@dataclass(frozen=True)
class Options:
    encrypt: bool
    parity_percent: int
    volume_bytes: int
    most_bytes: int | None
    """For the whole bundle, besides the room on the stick."""

    @classmethod
    def of(cls, settings: Packing, *, encrypt: bool, most_bytes: int | None) -> Self:
        return cls(encrypt, settings.parity_percent, settings.volume_mib * limits.MIB, most_bytes)


@dataclass(frozen=True)
class Exported:
    """A bundle that has been read back from its stick."""

    path: Path
    bundle: str
    head: Head
    recipients: tuple[str, ...]
    size_bytes: int
    resend: bool
    warnings: tuple[Message, ...]

    @property
    def kind(self) -> str:
        return self.head.kind

    @property
    def articles(self) -> int:
        return self.head.counts.get("article", 0)

    @property
    def complete(self) -> bool:
        """False when the rest must go on another stick."""
        return self.head.range[1] == self.head.top

    @property
    def summary(self) -> Message:
        kind, held = word_for(self.kind), extent(self.head)
        size, addressees = f"{max(0.1, self.size_bytes / limits.MIB):.1f} MiB", ", ".join(self.recipients)
        summary = Message(
            f"{self.path}: {kind.en} export {self.head.export} for {addressees}, {held.en}, {size}.",
            f"{self.path}：发给 {addressees} 的第 {self.head.export} 次导出（{kind.zh}），{held.zh}，{size}。",
        )
        resent = Message("It resends what a receipt reported missing.", "其中补发了回执报告的缺失部分。")
        return summary + resent if self.resend else summary

    def to_json(self) -> dict[str, Any]:
        return {
            "path": str(self.path),
            "kind": self.kind,
            "articles": self.articles,
            "counts": self.head.counts,
            "bundle": self.bundle,
            "epoch": self.head.epoch,
            "export": self.head.export,
            "range": ranges.inclusive([self.head.range])[0],
            "recipients": self.head.recipients,
            "bytes": self.size_bytes,
            "resend": self.resend,
            "complete": self.complete,
            "warnings": [str(warning) for warning in self.warnings],
        }


def send(station: Station, plan: Plan, media: Path, options: Options, progress: Progress = unwatched) -> Exported:
    """Write one bundle with as much of the plan as fits. Raises FerryError; a failed export changes no range."""
    try:
        return _send(station, plan, media.absolute(), options, progress)
    except Exception as error:
        reason = error.message if isinstance(error, GapferryError) else str(error)
        # The database may be the very thing that failed.
        with suppress(Exception):
            station.store.audit("export", "failed", path=str(media), reason=reason)
        raise


def _send(station: Station, plan: Plan, media: Path, options: Options, progress: Progress) -> Exported:
    if not media.is_dir():
        raise FerryError(
            Message(
                f"{media} is not a folder. Plug the stick in, and give its path.",
                f"{media} 不是文件夹。请插入 U 盘，并给出它的路径。",
            )
        )
    identity = station.keyring.identity()
    own, key = identity.statement, station.keyring.signing_key(identity.statement)
    sending = Sending.of(station.store, plan.log.name)
    if sending.unfinished:
        remove_unfinished(top_folder(media) / sending.unfinished)
    ages = [own.age, *(peer.statement.age for peer in plan.recipients)] if options.encrypt else []

    def spooled(sequence: int) -> None:
        progress(_STEPS * (sequence - plan.lo) // max(1, plan.top - plan.lo), 2 * _STEPS)

    with station.staging() as folder:
        room, tightest = _room(media, folder, options)
        room -= fixed_bytes(identity, len(sending.history))
        packaging = Packaging(options.volume_bytes, options.parity_percent, ages)
        spool = Spool(folder, station.home.blobs.path, packaging, room)
        if spool.fill(plan.records(), (plan.lo, plan.top), spooled) is None:
            raise _no_room(tightest)
        manifest = spool.seal(
            identity,
            key,
            recipients=tuple(peer.id for peer in plan.recipients),
            epoch=sending.epoch,
            export=sending.exports + 1,
            kind=plan.kind,
            top=plan.top,
            pruned_below=sending.pruned_below,
            history=sending.history,
            time=station.clock(),
        )
        target = folder_for(media, own, manifest)
        departure = Departure(**passage_of(manifest), key=own.signing[-1].id)
        _record(station, plan, departure, target, spool.skipped)
        size = sum(path.stat().st_size for path in folder.iterdir())
        write_bundle(folder, manifest, target, lambda share: progress(int(_STEPS * (1 + share)), 2 * _STEPS))
    _confirm(station, plan, departure, target)
    labels = tuple(peer.label for peer in plan.recipients)
    warnings = tuple(map(_skipped_warning, spool.skipped))
    return Exported(target, manifest.id, manifest.head, labels, size, plan.resend, warnings)


def passage_of(manifest: Manifest) -> dict[str, Any]:
    """The fields that a head gives to a Departure or an Arrival."""
    head = manifest.head
    shared = {name: getattr(head, name) for name in ("epoch", "export", "kind", "range", "top", "counts")}
    return {"bundle": manifest.id, "sent_at": head.time, **shared}


def _room(media: Path, spool: Path, options: Options) -> tuple[int, Path | None]:
    """The bytes that the bundle may take, and the place that sets the limit."""
    local = shutil.disk_usage(spool).free - _RESERVE_BYTES
    # The spool holds the whole bundle and one more volume, and may share its disk with the stick's folder.
    rooms: list[tuple[int, Path | None]] = [(shutil.disk_usage(media).free, media), (local // 2, spool.parent)]
    if options.most_bytes is not None:
        rooms.append((options.most_bytes, None))
    return min(rooms, key=lambda room: room[0])


def _no_room(place: Path | None) -> FerryError:
    if place is None:
        return FerryError(
            Message(
                "The next record does not fit in --max-mib. Nothing was written. Give a larger size.",
                "下一条记录超过了 --max-mib 的大小。未写入任何内容。请给出更大的值。",
            )
        )
    return FerryError(
        Message(
            f"There is too little free space at {place}. Nothing was written. Free some, then export again.",
            f"{place} 的剩余空间不足。未写入任何内容。请腾出空间后重新导出。",
        )
    )


def _record(station: Station, plan: Plan, departure: Departure, target: Path, skipped: list[Record]) -> None:
    """Before any byte reaches the stick, so that a crash can never put two bundles under one number."""
    store, name = station.store, plan.log.name
    with store.transaction():
        sending = Sending.of(store, name)
        sending.exports = departure.export
        sending.history = (*sending.history, departure.bundle)[-limits.HISTORY :]
        sending.unfinished = target.name
        sending.save(store, name)
        departure.save(store, name, departure.bundle)
        for record in skipped:
            plan.log.requeue(record.item)
        store.audit("export", "started", **_details(plan, departure, target), skipped=[each.item for each in skipped])


def _confirm(station: Station, plan: Plan, departure: Departure, target: Path) -> None:
    store, name = station.store, plan.log.name
    with store.transaction():
        sending = Sending.of(store, name)
        # A range that starts beyond the last one leaves records behind, which the next export must not pass over.
        if plan.lo <= sending.last_hi:
            sending.last_hi = departure.range[1]
        if plan.kind == "full":
            sending.last_full_hi = plan.top
        if plan.lo == 0:
            sending.introduced = tuple(peer.id for peer in plan.recipients)
        sending.latest, sending.unfinished = departure.bundle, ""
        sending.save(store, name)
        departure.written = True
        departure.save(store, name, departure.bundle)
        for peer in plan.recipients:
            receipt = Acknowledgement.load(store, peer.id)
            if receipt and receipt.resend_from is not None and plan.lo <= receipt.resend_from:
                receipt.resend_from = None
                receipt.save(store, peer.id)
        store.audit("export", "written", **_details(plan, departure, target))


def _details(plan: Plan, departure: Departure, target: Path) -> dict[str, Any]:
    return {
        **departure.model_dump(include={"bundle", "key", "epoch", "export", "kind", "counts"}),
        "range": ranges.inclusive([departure.range])[0],
        "recipients": [peer.id for peer in plan.recipients],
        "path": str(target),
    }


def _skipped_warning(record: Record) -> Message:
    name = str(record.data().get("url", record.item))
    return Message(
        f"{name} was left out: a file that it needs is missing, damaged or too large. Each export tries it again. "
        "Run `doctor`, and copy the file back from a backup, or withdraw the item.",
        f"{name} 未能导出：它需要的文件丢失、损坏或过大。以后每次导出都会重试。"
        "请运行 `doctor` 并从备份中找回该文件，或撤回此条目。",
    )
