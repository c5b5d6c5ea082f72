"""Changes of trust and of our own keys, each under the lock and in the audit log."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from bundle_format.engine.notes import Arrival
from bundle_format.engine.station import Station
from bundle_format.errors import BundleError, TrustError
from bundle_format.peers import Peer, names_id
from bundle_format.signatures import PublicKey
from bundle_format.statements import Identity, Statement
from bundle_format.stick import Folder
from shared.messages import Message


def create_keys(station: Station, name: str) -> Statement:
    """Make this side's keys, unless it has them."""
    with station.lock():
        if not station.keyring.exists():
            made = station.keyring.create(name)
            station.store.audit("init", "keys made", id=made.id, key=made.signing[-1].id, fingerprint=made.fingerprint)
        return station.keyring.identity().statement


def plan_enrolment(station: Station, identity: Identity) -> Statement:
    """Whom `enrol` would trust, for somebody to compare the fingerprint. Raises TrustError as it would."""
    return station.peers.enrolment(identity).statement


def enrol(station: Station, identity: Identity) -> Peer:
    with station.lock():
        peer = station.peers.enrolment(identity)
        _save(station, peer, "enrolled")
    return peer


def remove(station: Station, wanted: str) -> Peer:
    with station.lock():
        peer = station.peers.find(wanted).model_copy(update={"enrolled": False})
        _save(station, peer, "removed")
    return peer


def _save(station: Station, peer: Peer, outcome: str) -> None:
    # The entry comes first: trust must never change without one.
    station.store.audit(
        "trust",
        outcome,
        sender=peer.id,
        name=peer.statement.name,
        fingerprint=peer.statement.fingerprint,
        version=peer.statement.version,
        keys=[key.id for key in peer.statement.signing],
        revoked=[key.id for key in peer.revoked],
    )
    station.peers.save(peer)


def follow_statements(station: Station, folders: Sequence[Folder], *, save: bool) -> tuple[list[Peer], list[Message]]:
    """The peers after every statement on a stick, so that a revocation bites on the bundles beside it."""
    peers, warnings = [], []
    for known in station.peers:
        peer = known
        for folder in folders:
            try:
                peer = peer.following(folder.statements())
            except BundleError as error:
                warnings.append(Message(f"{folder.path.name}:", f"{folder.path.name}：") + error.message)
        if save and peer != known:
            _save(station, peer, "advanced")
        for key in (key for key in peer.revoked if key not in known.revoked):
            listing = f"gapferry {station.home.role} key delivered {key.id[:8]}"
            warnings.append(
                Message(
                    f"{peer.label} has revoked its key {key.id[:8]}. Review what it delivered with `{listing}`.",
                    f"{peer.label} 已吊销其密钥 {key.id[:8]}。请用 `{listing}` 查看该密钥此前送来的内容。",
                )
            )
        peers.append(peer)
    return peers, warnings


@dataclass(frozen=True)
class ListedKey:
    owner: Statement
    key: PublicKey
    state: Literal["current", "earlier", "revoked"]


def list_keys(station: Station) -> list[ListedKey]:
    """This side's signing keys, then those of each side that it trusts."""
    return [
        ListedKey(
            peer.statement,
            key,
            "revoked" if key in peer.revoked else "current" if key == peer.statement.signing[-1] else "earlier",
        )
        for peer in (Peer.first(station.keyring.identity().statement), *station.peers)
        for key in peer.known_keys()
    ]


def find_key(station: Station, wanted: str) -> tuple[Peer | None, PublicKey]:
    """A signing key by the start of its id, with its peer. None stands for this side."""
    own = station.keyring.identity().statement
    known: list[tuple[Peer | None, PublicKey]] = [(None, key) for key in (*own.signing, *own.revoked)]
    known += [(peer, key) for peer in station.peers.ever_enrolled() for key in peer.known_keys()]
    found = [pair for pair in known if names_id(wanted, pair[1].id)]
    if len({key for _, key in found}) != 1:
        listing = f"gapferry {station.home.role} key list"
        raise TrustError(
            Message(
                f"{wanted} does not name exactly one signing key. Give an id from `{listing}`.",
                f"{wanted} 不能唯一确定一个签名密钥。请从 `{listing}` 中选一个编号。",
            )
        )
    return found[0]


def revoke(station: Station, wanted: str, root_file: Path | None = None) -> None:
    """A peer's key is refused here at once. One of ours is disowned in a new statement, which bundles carry."""
    with station.lock():
        peer, key = find_key(station, wanted)
        if peer:
            for holder in [each for each in station.peers.ever_enrolled() if key in each.known_keys()]:
                _save(station, holder.revoking([key]), "key revoked here")
        elif key not in station.keyring.identity().statement.revoked:
            statement = station.keyring.revoke(key, root_file)
            station.store.audit("key", "revoked", key=key.id, version=statement.version)


def rotate(station: Station, which: str, root_file: Path | None = None) -> Statement:
    with station.lock():
        new = station.keyring.rotate(which, root_file)
        details = {"key": new.signing[-1].id, "version": new.version, "fingerprint": new.fingerprint}
        station.store.audit("key", f"{which} key rotated", **details)
    return new


def take_root_offline(station: Station, target: Path) -> Path:
    station.check_target(target)
    with station.lock():
        written = station.keyring.move_root(target)
        station.store.audit("key", "root taken offline", path=str(written))
    return written


@dataclass(frozen=True)
class Delivery:
    arrival: Arrival
    items: list[tuple[str, str]]
    """Kind and name of each item that no later bundle has replaced or vouched for."""


def delivered_by(station: Station, wanted: str) -> list[Delivery]:
    _, key = find_key(station, wanted)
    return [
        Delivery(arrival, station.store.delivered(arrival.sender, arrival.bundle))
        for arrival in sorted(Arrival.every(station.store), key=lambda each: (each.epoch, each.export))
        if arrival.key == key.id and arrival.applied
    ]
