"""Deciding which records are newest, and handing them to their handlers. What is not understood is kept whole."""

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from pydantic import ValidationError

from bundle_format.engine.notes import Arrival
from bundle_format.engine.receipts import Receipt
from bundle_format.engine.station import Commit, Handler, Handlers, Held, Origin, ReadBlob, Station
from bundle_format.errors import BundleError
from bundle_format.payloads.base import Payload
from bundle_format.peers import Peer
from bundle_format.reading import malformed
from bundle_format.records import Record, is_final
from shared.blobs import BlobStore
from shared.errors import GapferryError
from shared.messages import Message

CLOSED = 0
"""The generation of a record that came after its line was closed."""

_KEPT_AT_ONCE = 50


def supersedes(record: Record, generation: int, held: Held | None) -> bool:
    """Neither order nor repeats matter. A retraction is for good; a closed line adds only unknown items."""
    if held is None or is_final(held.kind):
        return held is None
    return record.final or (generation != CLOSED and (generation, record.sequence) > (held.generation, held.sequence))


@dataclass(frozen=True)
class ParsedRecord:
    """What this release makes of a record."""

    payload: Payload | None
    whole: bool

    @property
    def understood(self) -> str:
        if self.payload is None or self.whole:
            return ""
        return hashlib.sha256(self.payload.model_dump_json().encode()).hexdigest()


class Applier:
    def __init__(self, station: Station, handlers: Handlers) -> None:
        self.station = station
        self.handlers = handlers
        self.models = {model.kind: model for model in handlers}
        # Apart from the home's blobs: nothing has disarmed these.
        self.kept_blobs = BlobStore(station.home.path / "kept")

    def prepare(self, records: Sequence[Record], read_blob: ReadBlob, origin: Origin, generation: int) -> Commit:
        """Do a volume's slow work, and return the rest. Raises BundleError when the volume must be refused."""
        store = self.station.store
        known = store.held(origin.sender, [record.item for record in records])
        rows: list[Held] = []
        repeats: list[Held] = []
        payloads: list[Payload] = []
        for record in records:
            parsed, held = self.read(record), known.get(record.item)
            if not supersedes(record, generation, held):
                continue
            row = Held(record.item, generation, record.sequence, record.kind, record.digest(), origin.bundle)
            # A restored side may repeat an old receipt word for word, and then it is news.
            if held and held.digest == row.digest and (record.kind != Receipt.kind or held.generation == generation):
                repeats.append(replace(row, understood=held.understood, line=held.line))
                continue
            if not parsed.whole:
                row = replace(row, understood=parsed.understood, line=record.line.decode())
                for digest in record.blobs:
                    self.kept_blobs.put(read_blob(digest))
            rows.append(row)
            if parsed.payload:
                payloads.append(parsed.payload)
        self.kept_blobs.sync()
        return self._commit(rows, repeats, payloads, read_blob, origin)

    def read(self, record: Record) -> ParsedRecord:
        """Raises BundleError for a critical record that cannot be read, or an envelope that belies its payload."""
        model, parsed = self.models.get(record.kind), ParsedRecord(None, whole=False)
        if model and record.version <= model.version:
            data = record.data()
            for whole in (True, False):
                try:
                    parsed = ParsedRecord(model.model_validate(data, extra="forbid" if whole else "ignore"), whole)
                    break
                except ValidationError:
                    continue
        if parsed.payload is None and (record.critical or record.final):
            raise BundleError(
                Message(
                    f"It holds a critical {record.kind} record (version {record.version}) that this release cannot "
                    "read. Upgrade Gapferry on this side, then import the stick again.",
                    f"其中有一条本版本无法识别的关键记录 {record.kind}（版本 {record.version}）。"
                    "请升级本端的 Gapferry，然后重新导入。",
                )
            )
        payload = parsed.payload
        if payload and (payload.item() != record.item or not set(payload.blobs()) <= set(record.blobs)):
            raise malformed(ValueError(f"record {record.sequence} does not match its envelope"))
        return parsed

    def catch_up(self) -> list[Message]:
        """Process the kept records that an upgrade has made readable. Returns what went wrong."""
        needed: set[str] = set()
        problems: list[Message] = []
        for peer in self.station.peers.ever_enrolled():
            after = ""
            while rows := self.station.store.kept(peer.id, after, _KEPT_AT_ONCE):
                after = rows[-1].item
                for row in rows:
                    record = Record.parse((row.line or "").encode())
                    try:
                        finished = self._retry(peer, row, record)
                    except GapferryError as error:
                        finished = False
                        problems.append(error.message)
                    needed.update(() if finished else record.blobs)
        for digest in set(self.kept_blobs) - needed:
            self.kept_blobs.delete(digest)
        return list(dict.fromkeys(problems))

    def _retry(self, peer: Peer, row: Held, record: Record) -> bool:
        store, parsed = self.station.store, self.read(record)
        if parsed.payload is None or (not parsed.whole and parsed.understood == row.understood):
            return False
        arrival = Arrival.load(store, peer.id, row.bundle)
        if arrival is None or not peer.enrolled or any(key.id == arrival.key for key in peer.revoked):
            return False
        row = replace(row, understood=parsed.understood, line=None if parsed.whole else row.line)
        origin = Origin(peer.id, peer.statement.name, row.bundle, arrival.key)
        commit = self._commit([row], [], [parsed.payload], self.kept_blobs.get, origin)
        with store.transaction():
            store.audit(
                "import", "kept record read", sender=peer.id, bundle=row.bundle, item=row.item, changes=commit()
            )
        return parsed.whole

    def _commit(
        self, rows: list[Held], repeats: list[Held], payloads: list[Payload], read_blob: ReadBlob, origin: Origin
    ) -> Commit:
        batches: dict[Handler, list[Payload]] = {}
        for payload in payloads:
            batches.setdefault(self.handlers[type(payload)], []).append(payload)
        commits = [handler(batch, read_blob, origin) for handler, batch in batches.items()]
        hold = self.station.store.prepare_hold(origin.sender, rows, repeats)

        def commit() -> Mapping[str, int]:
            hold()
            changes = Counter(kept=sum(row.line is not None for row in (*rows, *repeats)))
            for each in commits:
                changes.update(each())
            return dict(+changes)

        return commit
