"""Receipts: each side tells the other what it holds, and resends what it is told is missing."""

from collections.abc import Mapping, Sequence
from typing import Annotated, ClassVar

from pydantic import Field

from bundle_format import ranges
from bundle_format.engine.notes import Acknowledgement, Departure, Following, Sending
from bundle_format.engine.station import Commit, Handler, Log, Origin, ReadBlob, Station
from bundle_format.head import Number
from bundle_format.payloads.base import Payload
from bundle_format.peers import Peer
from bundle_format.ranges import Ranges
from bundle_format.signatures import ShortHash

# Reporting less than is held costs only a resend.
_MOST_RANGES = 1000


class Receipt(Payload):
    kind: ClassVar[str] = "receipt"

    about: ShortHash
    """The side whose log this describes."""
    epoch: Number
    """0 when nothing has arrived yet."""
    held: Annotated[tuple[tuple[Number, Number], ...], Field(max_length=_MOST_RANGES)]
    heard: Number
    latest: Annotated[str, Field(pattern=r"^([0-9a-f]{64})?$")]
    serial: Number = 0
    """Makes a portal's receipt a new record each time, so that every return bundle has one."""

    def item(self) -> str:
        return f"receipt-{self.about}"


def log_receipts(station: Station, log: Log, peers: Sequence[Peer]) -> None:
    always = station.home.role == "portal"
    for peer in peers:
        following = Following.of(station.store, peer.id)
        if always or following.line:
            # A record whose files are lost is reported as not held, which every release answers with a resend.
            wanted = station.store.held(peer.id, station.wanted_again(peer.id)).values()
            holes = [(row.sequence - 1, row.sequence) for row in wanted if row.generation == following.line]
            log.put(
                Receipt(
                    about=peer.id,
                    epoch=following.epoch,
                    held=ranges.without(following.held, holes)[:_MOST_RANGES],
                    heard=following.heard,
                    latest=following.latest,
                    serial=log.top() + 1 if always else 0,
                )
            )


def receipt_handler(station: Station) -> Handler:
    own_id = station.keyring.identity().statement.id

    def handle(payloads: Sequence[Payload], read_blob: ReadBlob, origin: Origin) -> Commit:
        def commit() -> Mapping[str, int]:
            ours = [each for each in payloads if isinstance(each, Receipt) and each.about == own_id]
            for receipt in ours:
                _acknowledge(station, receipt, origin)
            return {"receipts": len(ours)}

        return commit

    return handle


def _acknowledge(station: Station, receipt: Receipt, origin: Origin) -> None:
    store, log = station.store, station.log_for(origin.sender)
    sending = Sending.of(store, log.name)
    current = receipt.epoch == sending.epoch
    named = Departure.load(store, log.name, receipt.latest)
    rolled_back = receipt.epoch > sending.epoch or (current and (named is None or named.epoch != sending.epoch))
    held = ranges.union(receipt.held) if current and not rolled_back else ()
    owed = [(0, receipt.heard)] if current else []
    earlier, following = Acknowledgement.load(store, origin.sender), Following.of(store, origin.sender)
    restored = following.line != earlier.line if earlier else following.epoch > 1
    if restored:
        # A restore also took what that side had imported but not yet acknowledged.
        owed.append((0, sending.last_hi))
    if earlier:
        # A later receipt may report less: that side was restored.
        owed += earlier.held if earlier.epoch == sending.epoch else ()
        if earlier.resend_from is not None:
            owed.append((earlier.resend_from, earlier.resend_from + 1))
    missing = ranges.without(owed, [*held, (0, sending.pruned_below - 1)])
    Acknowledgement(
        epoch=receipt.epoch,
        held=held,
        received_at=station.clock(),
        line=following.line,
        resend_from=missing[0][0] if missing and not rolled_back else None,
        rolled_back=rolled_back,
    ).save(store, origin.sender)
    store.audit(
        "receipt",
        "rolled back" if rolled_back else "accepted",
        sender=origin.sender,
        bundle=origin.bundle,
        epoch=receipt.epoch,
        held=ranges.inclusive(held),
        missing=ranges.inclusive(missing),
    )


def acknowledged(station: Station, peer_id: str) -> Ranges:
    """The sequences of our log that this peer says it holds."""
    found = Acknowledgement.load(station.store, peer_id)
    epoch = Sending.of(station.store, station.log_for(peer_id).name).epoch
    return found.held if found and found.epoch == epoch else ()
