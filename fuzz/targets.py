"""What each fuzzing target does with an input. The reader under test is a real agent, taking a return bundle."""

from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import pyrage
import zstandard

from bundle_format import archive, signatures
from bundle_format.engine import trusting
from bundle_format.engine.applying import Applier
from bundle_format.engine.receipts import Receipt, receipt_handler
from bundle_format.engine.receiving import receive
from bundle_format.engine.standing import standings
from bundle_format.engine.station import Origin
from bundle_format.errors import BundleError
from bundle_format.head import HEAD_FILES, Manifest, Volume
from bundle_format.keyring import Keyring
from bundle_format.payloads.article import Article, Picture, Retraction, Revision
from bundle_format.payloads.health import SourceHealth
from bundle_format.peers import Peer
from bundle_format.records import Record, content_of
from bundle_format.signatures import BUNDLE_TYPES, TRUST_TYPE, PrivateKey, PublicKey
from bundle_format.spool import Packaging, Spool
from bundle_format.statements import Identity, issue
from bundle_format.unpacking import NotForThisKey, decrypt, unpack
from extranet_agent.ferry.handlers import open_handlers
from extranet_agent.ferry.station import station_of
from extranet_agent.operations.setup import initialise
from extranet_agent.store.database import connect
from shared.home import Home

WHEN = datetime(2024, 3, 5, tzinfo=UTC)


class Scene:
    """An agent, the keys of a portal that it trusts, and one genuine return bundle."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.bundle, home = folder, folder / "bundle", initialise(folder / "agent")
        self.db = connect(home)
        self.station = station_of(home, self.db)
        self.own = self.station.keyring.identity().statement
        portal = Keyring(Home.create("portal", folder / "portal"))
        self.sender = portal.create("portal")
        self.key = portal.signing_key(self.sender)
        trusting.enrol(self.station, portal.identity())
        self.receipt = Receipt(about=self.own.id, epoch=1, held=((0, 4),), heard=9, latest="")
        self.bundle.mkdir()
        spool = Spool(self.bundle, home.blobs.path, Packaging(age_recipients=[self.own.age]), 1 << 30)
        spool.fill([Record.numbered(1, content_of(self.receipt))], (0, 1), lambda reached: None)
        first = {"epoch": 1, "export": 1, "kind": "full", "top": 1, "pruned_below": 1, "history": (), "time": WHEN}
        spool.seal(portal.identity(), self.key, recipients=(self.own.id,), **first)

    def report_and_roll_back(self) -> None:
        for standing in standings(self.station):
            standing.summary()
        self.db.execute("ROLLBACK")


class HeadTarget:
    """The input is the signed payload. One that parses is imported."""

    def __init__(self, scene: Scene) -> None:
        self.scene = scene

    def seeds(self) -> list[bytes]:
        return [signatures.decode(BUNDLE_TYPES["portal"], (self.scene.bundle / HEAD_FILES[0]).read_bytes()[64:])]

    def read(self, data: bytes) -> None:
        signed = signatures.encode(BUNDLE_TYPES["portal"], data)
        try:
            Manifest.parse("portal", signed)
        except (ValueError, BundleError):
            return
        for name in HEAD_FILES:
            (self.scene.bundle / name).unlink()
            (self.scene.bundle / name).write_bytes(signatures.sign(self.scene.key, signed))
        self.scene.db.execute("BEGIN")
        receive(self.scene.station, self.scene.bundle, open_handlers(self.scene.station.home, self.scene.db))
        self.scene.report_and_roll_back()


class TrustTarget:
    """The input is a statement's line, which the root signs; it is also tried as a whole statement file."""

    def __init__(self, scene: Scene) -> None:
        self.root = PrivateKey.generate()
        self.known = scene.sender.model_copy(update={"root": PublicKey.of(self.root), "id": PublicKey.of(self.root).id})

    def seeds(self) -> list[bytes]:
        later = self.known.model_copy(update={"version": 2, "revoked": self.known.signing})
        return [later.model_dump_json().encode(), issue(self.known, self.root, self.root)]

    def read(self, data: bytes) -> None:
        proof = self.root.sign(signatures.encode(TRUST_TYPE, data)).hex().encode()
        signed = signatures.sign(self.root, signatures.encode(TRUST_TYPE, b"%s\n%s\n" % (data, proof)))
        with suppress(BundleError):
            peer = Peer.first(self.known).following([data, signatures.sign(self.root, data[64:]), signed])
            assert Peer.model_validate_json(peer.model_dump_json()) == peer
            assert peer.id == self.known.id
            for key in peer.known_keys():
                key.signed_part(data)
                key.pem()
        for first in (data, signed):
            with suppress(ValueError, BundleError):
                Identity.from_chain([first])


class VolumeTarget:
    """By how it starts, the input is an age file, a zstd frame, the lines of records.jsonl, or a tar."""

    def __init__(self, scene: Scene) -> None:
        self.scene, self.keys = scene, scene.station.keyring.age_identities()
        self.handle = receipt_handler(scene.station)
        self.applier = Applier(scene.station, dict.fromkeys((Receipt, Article, Retraction, SourceHealth), self.handle))
        blob = scene.station.home.blobs.put(b"<p>text</p>")
        self.blob_member = _member(blob, b"<p>text</p>")
        current = Revision(title="通知", body=blob, fetched_at=WHEN, pictures=(Picture(url="p", blob=blob),))
        payloads = (
            Article(url="https://news.example/a", current=current, first_seen=WHEN),
            Retraction(url="https://news.example/b"),
            SourceHealth(source_id="1", name="Daily", source_kind="feed", state="new"),
            scene.receipt,
        )
        self.lines = b"".join(Record.numbered(n, content_of(each)).line + b"\n" for n, each in enumerate(payloads, 1))

    def seeds(self) -> list[bytes]:
        frame = zstandard.compress(tar := self._tar(self.lines))
        return [self.lines, tar, frame, pyrage.encrypt(frame, [key.to_public() for key in self.keys])]

    def _tar(self, lines: bytes) -> bytes:
        return _member(archive.RECORDS, lines) + self.blob_member + archive.END

    def read(self, data: bytes) -> None:
        packed, size = self.scene.folder / "packed", len(self._tar(self.lines))
        if not data.startswith((b"age-", zstandard.FRAME_HEADER)):
            tar = self._tar(data) if data.startswith(b"{") else data
            data, size = zstandard.compress(tar), max(1, len(tar))
        # Overwriting a file makes ext4 flush it, which is many times slower than the rest.
        for name in ("packed", "plain", "blobs"):
            packed.with_name(name).unlink(missing_ok=True)
        packed.write_bytes(data)
        try:
            if data.startswith(b"age-"):
                decrypt(packed, packed := packed.with_name("plain"), self.keys)
            volume = Volume(range=(0, 9), records=4, packed=len(data), unpacked=size, parity=0)
            unpacked = unpack(packed, volume, packed.with_name("blobs"))
        except (ValueError, NotForThisKey):
            return
        origin = Origin(self.scene.sender.id, "portal", "0" * 64, "0" * 32)
        self.scene.db.execute("BEGIN")
        with suppress(BundleError):
            self.applier.prepare(unpacked.records, unpacked.read_blob, origin, 1)()
        self.scene.report_and_roll_back()


def _member(name: str, data: bytes) -> bytes:
    return archive.header(name, len(data)) + data + archive.padding(len(data))


TARGETS: dict[str, type[HeadTarget | TrustTarget | VolumeTarget]] = {
    "head": HeadTarget,
    "trust": TrustTarget,
    "volume": VolumeTarget,
}
