"""Building a whole bundle in a local folder, within the room that a stick has."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bundle_format import limits, parity, signatures
from bundle_format.head import (
    BLOCKS_FILE,
    HEAD_FILES,
    Head,
    Manifest,
    Volume,
    parity_name,
    signed_bytes,
    statement_name,
    volume_name,
)
from bundle_format.packing import LARGEST_CONTENT, BlobPath, Contents, UnusableBlob, blob_sizes, pack
from bundle_format.ranges import Range
from bundle_format.reading import file_hash
from bundle_format.records import Record
from bundle_format.signatures import PrivateKey
from bundle_format.statements import Identity

# FAT32 gives each file whole clusters, of up to this size.
CLUSTER_BYTES = 32 * limits.KIB
# Two files' slack, age's header, the least parity, and this volume's lines in both heads.
_VOLUME_OVERHEAD = 2 * CLUSTER_BYTES + 48 * limits.KIB


@dataclass(frozen=True)
class Packaging:
    volume_bytes: int = 64 * limits.MIB
    parity_percent: int = 5
    age_recipients: Sequence[str] = ()
    """None of them means no encryption."""


def fixed_bytes(identity: Identity, history: int) -> int:
    """What a bundle needs on a stick besides its volumes."""
    head = 67 * history + 80 * len(identity.chain) + 16 * limits.KIB
    return 2 * head + sum(map(len, identity.chain)) + (len(identity.chain) + 5) * CLUSTER_BYTES


class Spool:
    def __init__(self, folder: Path, blob_path: BlobPath, packaging: Packaging, room_bytes: int) -> None:
        self.folder = folder
        self.blob_path = blob_path
        self.packaging = packaging
        self.room_bytes = room_bytes
        self.volumes: list[Volume] = []
        self.sums: dict[str, str] = {}
        self.counts: Counter[str] = Counter()
        self.skipped: list[Record] = []
        """Records whose stored blobs are unusable. The caller must log them again, above this range."""

    def fill(self, records: Iterable[Record], wanted: Range, reached: Callable[[int], None]) -> int | None:
        """Pack as much of `wanted` as fits. Returns the end of the range packed, or None when nothing fits."""
        lo, hi = wanted
        contents = Contents()
        for record in records:
            try:
                sizes = blob_sizes(record, self.blob_path)
            except UnusableBlob:
                self.skipped.append(record)
                continue
            if contents.add(record, sizes, min(self.packaging.volume_bytes, self._content_room())):
                continue
            alone = Contents()
            if not alone.add(record, sizes, LARGEST_CONTENT):
                self.skipped.append(record)
                continue
            if contents.records:
                self._write(contents, (lo, record.sequence - 1))
                lo = record.sequence - 1
                reached(lo)
            contents = alone
            if contents.unpacked > self._content_room():
                return lo if self.volumes else None
        if contents.unpacked > self._content_room():
            return None
        self._write(contents, (lo, hi))
        reached(hi)
        return hi

    def seal(self, identity: Identity, key: PrivateKey, **fields: Any) -> Manifest:
        """Add the trust statements and both heads. `fields` are those of the head that the spool cannot know."""
        for version, raw in enumerate(identity.chain, 1):
            (self.folder / statement_name(version)).write_bytes(raw)
            self.sums[statement_name(version)] = hashlib.sha256(raw).hexdigest()
        if self.packaging.parity_percent:
            self.sums[BLOCKS_FILE] = file_hash(self.folder / BLOCKS_FILE)
        head = Head(
            sender=identity.statement.id,
            trust_version=len(identity.chain),
            range=(self.volumes[0].range[0], self.volumes[-1].range[1]),
            encrypted=bool(self.packaging.age_recipients),
            counts=dict(self.counts),
            volumes=tuple(self.volumes),
            **fields,
        )
        signed = signed_bytes(identity.statement.role, head, self.sums)
        for name in HEAD_FILES:
            (self.folder / name).write_bytes(signatures.sign(key, signed))
        return Manifest.parse(identity.statement.role, signed)

    def _content_room(self) -> int:
        """The most that another volume may hold, if none of it compresses."""
        if len(self.volumes) >= limits.VOLUMES:
            return 0
        return (self.room_bytes - _VOLUME_OVERHEAD) * 100 // (103 + self.packaging.parity_percent)

    def _write(self, contents: Contents, span: Range) -> None:
        number = len(self.volumes) + 1
        path = self.folder / volume_name(number, bool(self.packaging.age_recipients))
        while True:
            try:
                pack(contents, self.blob_path, path, self.packaging.age_recipients)
                break
            except UnusableBlob as unusable:
                contents, dropped = contents.without(unusable.content_hash)
                self.skipped += dropped
        layout = parity.Layout.choose(path.stat().st_size, self.packaging.parity_percent)
        self.sums[path.name] = file_hash(path)
        if layout.recovery:
            spare = self.folder / parity_name(number)
            with (self.folder / BLOCKS_FILE).open("ab") as hashes:
                hashes.write(parity.protect(path, spare, layout))
            self.sums[spare.name] = file_hash(spare)
        self.volumes.append(
            Volume(
                range=span,
                records=len(contents.records),
                packed=layout.packed,
                unpacked=contents.unpacked,
                parity=layout.recovery,
            )
        )
        self.counts.update(record.kind for record in contents.records)
        self.room_bytes -= layout.packed + layout.parity_bytes + layout.hashes_bytes + 2 * CLUSTER_BYTES + limits.KIB
