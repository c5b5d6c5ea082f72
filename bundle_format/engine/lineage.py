"""Whether a bundle continues the exports that we know, and what an administrator can do when it does not."""

from dataclasses import dataclass

from bundle_format import ranges
from bundle_format.engine.notes import Acknowledgement, Arrival, Following, History, Sending
from bundle_format.engine.station import Station, Store
from bundle_format.errors import FerryError
from bundle_format.peers import Peer, names_id
from bundle_format.reading import Bundle
from shared.home import Role
from shared.messages import Message

_LISTED_PER_SENDER = 200


@dataclass(frozen=True)
class Placement:
    line: int | None = None
    """The known line that the bundle belongs to."""
    late: bool = False
    """Its line or epoch is closed."""
    objection: Message | None = None
    """Why it must be quarantined."""


def place(store: Store, role: Role, bundle: Bundle) -> Placement:
    following, epoch = Following.of(store, bundle.peer.id), bundle.head.epoch
    same_epoch = [line for line, each in following.epochs.items() if each == epoch]
    for line in sorted(same_epoch, key=lambda line: line != following.line):
        history = History.load(store, bundle.peer.id, line)
        if history and history.agrees(bundle.manifest.lineage()):
            return Placement(line, late=line != following.line)
    adopt = f"gapferry {role} epoch adopt {bundle.id[:8]}"
    if same_epoch:
        renew = f"gapferry {bundle.peer.statement.role} epoch new"
        return Placement(
            objection=Message(
                "Quarantined: its history of exports does not match the one known here, so its sender was restored "
                f"from a backup or cloned. Find out which. Then run `{renew}` there and export, "
                f"or follow this copy from now on with `{adopt}`.",
                "已隔离：它的导出历史与本端所知的不符，说明发送方是从备份恢复的，或被克隆了。请先查明原因，"
                f"然后在发送方运行 `{renew}` 并导出；或运行 `{adopt}`，今后改为跟随这个副本。",
            )
        )
    if following.line and epoch > following.epoch:
        return Placement(
            objection=Message(
                f"Quarantined: its sender has begun epoch {epoch}, as it does after a restore. "
                f"If you expected that, run `{adopt}`.",
                f"已隔离：发送方已开始第 {epoch} 纪元（恢复备份后会如此）。如果情况属实，请运行 `{adopt}`。",
            )
        )
    return Placement(late=epoch < following.epoch)


def admit(store: Store, bundle: Bundle, placement: Placement, arrival: Arrival) -> None:
    """Note a bundle that may be read, before any of its volumes: a lost volume must show as a gap."""
    sender = bundle.peer.id
    with store.transaction():
        following = Following.of(store, sender)
        line = placement.line or following.add_line(bundle.head.epoch)
        if arrival.line != line:
            arrival.line, arrival.applied = line, ()
        arrival.state, arrival.reason = "partial", None
        if not placement.late:
            following.line = line
            following.hear(arrival)
        following.quarantined = tuple(other for other in following.quarantined if other != bundle.id)
        following.save(store, sender)
        known = History.load(store, sender, line) or History()
        History(ids=known.ids | bundle.manifest.lineage()).save(store, sender, line)
        arrival.save(store, sender, bundle.id)


def quarantine(store: Store, bundle: Bundle, objection: Message, arrival: Arrival) -> None:
    """Keep what adoption needs. The volumes stay unread, on the stick."""
    sender = bundle.peer.id
    following = Following.of(store, sender)
    following.quarantined = tuple(dict.fromkeys((*following.quarantined, bundle.id)))[-_LISTED_PER_SENDER:]
    following.save(store, sender)
    arrival.state, arrival.reason = "quarantined", objection
    arrival.save(store, sender, bundle.id)
    History(ids=bundle.manifest.lineage()).save(store, sender, bundle.id)


def set_aside(station: Station) -> list[tuple[Peer, Arrival]]:
    """The quarantined and dismissed bundles, oldest first."""
    found = [
        (peer, arrival)
        for peer in station.peers
        for arrival in Arrival.every(station.store, peer.id)
        if arrival.state in ("quarantined", "dismissed")
    ]
    return sorted(found, key=lambda pair: (pair[0].id, pair[1].epoch, pair[1].export))


def find_set_aside(station: Station, wanted: str | None) -> tuple[Peer, Arrival]:
    """By the start of its id. With none, the newest quarantined bundle, if they all have one sender."""
    if wanted:
        found = [pair for pair in set_aside(station) if names_id(wanted, pair[1].bundle)]
    else:
        found = list({pair[0].id: pair for pair in set_aside(station) if pair[1].state == "quarantined"}.values())
    if len(found) != 1:
        listing = f"gapferry {station.home.role} epoch list"
        raise FerryError(
            Message(
                f"{len(found)} quarantined bundles fit. Import the stick first, then give an id from `{listing}`.",
                f"符合条件的隔离摆渡包有 {len(found)} 个。请先导入 U 盘，再从 `{listing}` 中选一个编号。",
            )
        )
    return found[0]


def adopt(station: Station, wanted: str | None) -> Arrival:
    """Follow a quarantined bundle's epoch or fork from now on. Nothing that has arrived is removed."""
    store = station.store
    with station.lock(), store.transaction():
        peer, arrival = find_set_aside(station, wanted)
        if any(key.id == arrival.key for key in peer.revoked):
            raise FerryError(
                Message(
                    "That bundle's key has been revoked. Have its sender export again.",
                    "该摆渡包的密钥已被吊销。请让发送方重新导出。",
                )
            )
        old = Following.of(store, peer.id)
        # Whatever was pruned before the restore is common to both lines.
        new = Following(epochs=old.epochs, held=ranges.without(old.held, [(arrival.pruned_below - 1, old.heard)]))
        new.line = new.add_line(arrival.epoch)
        new.hear(arrival)
        for other in filter(None, (Arrival.load(store, peer.id, bundle) for bundle in old.quarantined)):
            if other.epoch > arrival.epoch:
                new.quarantined += (other.bundle,)
            else:
                other.state = "dismissed"
                other.save(store, peer.id, other.bundle)
        new.save(store, peer.id)
        (History.load(store, peer.id, arrival.bundle) or History()).save(store, peer.id, new.line)
        arrival.state, arrival.reason = "partial", None
        arrival.save(store, peer.id, arrival.bundle)
        details = {"bundle": arrival.bundle, "key": arrival.key, "epoch": arrival.epoch, "closed_epoch": old.epoch}
        store.audit("epoch", "adopted", sender=peer.id, **details)
    return arrival


def dismiss(station: Station, wanted: str | None) -> Arrival:
    """Stop warning about a quarantined bundle. Imports pass over it, and it can still be adopted."""
    store = station.store
    with station.lock(), store.transaction():
        peer, arrival = find_set_aside(station, wanted)
        following = Following.of(store, peer.id)
        following.quarantined = tuple(other for other in following.quarantined if other != arrival.bundle)
        following.save(store, peer.id)
        arrival.state = "dismissed"
        arrival.save(store, peer.id, arrival.bundle)
        store.audit("epoch", "dismissed", sender=peer.id, bundle=arrival.bundle, key=arrival.key)
    return arrival


def begin_epoch(station: Station) -> int:
    """Start each log's exports afresh, with a full bundle. Returns the new epoch."""
    store = station.store
    with station.lock(), store.transaction():
        logs = {log.name: Sending.of(store, log.name) for log, _ in station.logs()}
        receipts = {peer.id: found for peer in station.peers if (found := Acknowledgement.load(store, peer.id))}
        epoch = 1 + max([1, *(note.epoch for note in logs.values()), *(note.epoch for note in receipts.values())])
        for name, old in logs.items():
            Sending(epoch=epoch, pruned_below=old.pruned_below).save(store, name)
        for peer_id, receipt in receipts.items():
            Acknowledgement(epoch=receipt.epoch, held=(), received_at=receipt.received_at, line=receipt.line).save(
                store, peer_id
            )
        store.audit("epoch", "begun", epoch=epoch)
    return epoch
