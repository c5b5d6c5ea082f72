"""Packing and unpacking against `tar | zstd -3` with a signature, and the peak memory of a large export.

    python -m bench.ferry --data FOLDER [--megabytes 200] [--memory-megabytes 2048]

FOLDER holds saved pages (*.html or *.html.gz, at any depth). They make half of the bytes, and JPEG pictures the rest.

Figures are CPU seconds (user and system), the median of interleaved rounds, without starting Python. The peer packs
the same files, hashes the result with sha256sum or `openssl dgst`, and signs the hash with openssl. To unpack, it
verifies both and extracts.

Gapferry's packing is a whole export: it checks each blob's hash, spools, copies to the stick, syncs and reads back.
Its unpacking verifies the head, stages each volume, and checks each record and blob. It writes the blobs to one
staging file where tar makes a file for each, and stops before the security check and indexing. Memory is the peak of
`agent export`, and of `bundle verify --age-key`, with age and parity.
"""

import argparse
import gzip
import io
import itertools
import random
import resource
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from statistics import median

from PIL import Image

from bundle_format.engine.trusting import enrol
from bundle_format.keyring import Keyring
from bundle_format.payloads.article import Article, Picture, Revision
from bundle_format.peers import Peer
from bundle_format.reading import open_bundle, read_volume, stage_volume
from bundle_format.stick import find_bundles
from extranet_agent.ferry.station import open_station
from extranet_agent.operations.agent import Agent
from extranet_agent.operations.ferry import export
from extranet_agent.operations.setup import initialise
from extranet_agent.store import log
from extranet_agent.store.database import connect, transaction
from shared.home import Home

PEER_PACK = """tar -C agent -cf - blobs | zstd -3 -q -f -o peer.zst
sha256sum peer.zst > peer.sum
openssl pkeyutl -sign -rawin -inkey peer.key -in peer.sum -out peer.sig"""
PEER_UNPACK = """openssl pkeyutl -verify -rawin -inkey peer.key -in peer.sum -sigfile peer.sig
sha256sum -c peer.sum
zstd -dc peer.zst | tar -x -C scratch"""
# coreutils may hash without the processor's SHA instructions, which would flatter us.
OPENSSL_HASH = {
    "sha256sum peer.zst": "openssl dgst -sha256 -r peer.zst",
    "sha256sum -c peer.sum": "openssl dgst -sha256 peer.zst",
}
PEAK = """
from gapferry.cli.main import main
try:
    main()
finally:
    print(next(line.split()[1] for line in open("/proc/self/status") if line.startswith("VmHWM")))"""


def pictures() -> Iterator[bytes]:
    chance = random.Random(1)
    while True:
        output, grain = io.BytesIO(), Image.frombytes("RGB", (160, 120), chance.randbytes(160 * 120 * 3))
        grain.resize((640, 480)).save(output, "JPEG", quality=80)
        yield output.getvalue()


def fill(home: Home, data: Path, total_bytes: int) -> int:
    """Log articles until their blobs come to `total_bytes`. Returns how many."""
    files = sorted(data.rglob("*.html*"))
    pages = [gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes() for path in files]
    photographs = itertools.cycle(itertools.islice(pictures(), 500))
    text_bytes = picture_bytes = count = 0
    with closing(connect(home)) as db, transaction(db):
        while text_bytes + picture_bytes < total_bytes:
            count += 1
            # The mark makes each blob a new one. Repeats lie much further apart than zstd's window.
            body, shown = b"%s<!--%d-->" % (pages[count % len(pages)], count), []
            text_bytes += len(body)
            while picture_bytes < text_bytes:
                picture_bytes += len(picture := b"%s%d" % (next(photographs), picture_bytes))
                shown.append(Picture(url="https://news.example/picture.jpg", blob=home.blobs.put(picture)))
            now = datetime.now(UTC)
            current = Revision(title=str(count), body=home.blobs.put(body), fetched_at=now, pictures=tuple(shown))
            log.put(db, Article(url=f"https://news.example/{count}", current=current, first_seen=now))
    return count


def paired_agent(folder: Path) -> Home:
    home, portal = initialise(folder / "agent"), Keyring(Home.create("portal", folder / "portal"))
    portal.create("portal")
    with open_station(home) as station:
        enrol(station, portal.identity())
    return home


def unpack_all(home: Home, folder: Path) -> None:
    keyring, [found] = Keyring(home), find_bundles(folder / "stick")
    bundle = open_bundle(found, [Peer.first(keyring.identity().statement)])
    for number in range(1, len(bundle.head.volumes) + 1):
        staged, _ = stage_volume(bundle, number, folder / "scratch")
        read_volume(bundle, number, staged, keyring.age_identities())


def cpu_seconds(work: Callable[[], object], emptied: Path) -> float:
    def used() -> float:
        return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))

    shutil.rmtree(emptied, ignore_errors=True)
    emptied.mkdir()
    before = used()
    work()
    return used() - before


def compare(folder: Path, data: Path, megabytes: int, rounds: int) -> None:
    home, stick, scratch = paired_agent(folder), folder / "stick", folder / "scratch"
    print(f"{megabytes} MB in {fill(home, data, megabytes * 10**6)} articles; median CPU seconds of {rounds} rounds")

    def shell(script: str, *, openssl_hash: bool = False) -> float:
        for old, new in OPENSSL_HASH.items() if openssl_hash else ():
            script = script.replace(old, new)
        command = ["bash", "-eo", "pipefail", "-c", script]
        return cpu_seconds(lambda: subprocess.run(command, cwd=folder, check=True, capture_output=True), scratch)

    def ours(*, protected: bool) -> tuple[float, float]:
        home.write_settings("ferry", {"encrypt": protected, "parity_percent": 5 if protected else 0})
        with Agent(home) as agent:
            packing = cpu_seconds(lambda: export(agent, stick, kind="full"), stick)
        return packing, cpu_seconds(lambda: unpack_all(home, folder), scratch)

    shell("openssl genpkey -algorithm ed25519 -out peer.key")
    measured = [
        {
            "peer, sha256sum": (shell(PEER_PACK), shell(PEER_UNPACK)),
            "peer, openssl dgst": (shell(PEER_PACK, openssl_hash=True), shell(PEER_UNPACK, openssl_hash=True)),
            "Gapferry, plain": ours(protected=False),
            "Gapferry, age and parity": ours(protected=True),
        }
        for _ in range(rounds)
    ]
    medians = {name: [median(each[name][step] for each in measured) for step in (0, 1)] for name in measured[0]}
    for name, seconds in medians.items():
        for step, label in enumerate(("pack", "verify and unpack")):
            ratios = (f"{seconds[step] / medians[peer][step]:.2f} x {peer}" for peer in list(medians)[:2])
            print(f"{name:26}{label:19}{seconds[step]:6.2f} s   {';  '.join(ratios)}")


def peak_memory(folder: Path, data: Path, megabytes: int) -> None:
    home = paired_agent(folder)
    fill(home, data, megabytes * 10**6)
    (stick := folder / "stick").mkdir()
    for arguments in (
        ["agent", "export", stick, "--home", home.path],
        ["bundle", "verify", stick, "--identity", home.path, "--age-key", Keyring(home).age_file],
    ):
        output = subprocess.run([sys.executable, "-c", PEAK, *map(str, arguments)], check=True, capture_output=True)
        peak = int(output.stdout.split()[-1]) * 1024 // 10**6
        print(f"{arguments[1]} of {megabytes} MB, with age and parity: peak memory {peak} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--megabytes", type=int, default=200, help="0 skips the comparison")
    parser.add_argument("--memory-megabytes", type=int, default=2048, help="0 skips the memory figure")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    if options.megabytes:
        with tempfile.TemporaryDirectory() as folder:
            compare(Path(folder), options.data, options.megabytes, options.rounds)
    if options.memory_megabytes:
        with tempfile.TemporaryDirectory() as folder:
            peak_memory(Path(folder), options.data, options.memory_megabytes)


if __name__ == "__main__":
    main()
