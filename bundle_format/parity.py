"""Reed-Solomon parity over a packed volume.

Blocks are dealt to stripes in turn, so memory stays small and a long run of damage is shared among them.
"""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from bundle_format import erasure
from bundle_format.limits import KIB, MIB

HASH_BYTES = 32
_SMALLEST_BLOCK, _LARGEST_BLOCK = 4 * KIB, 64 * KIB
_BLOCKS_WANTED = 2048
_STRIPE_BYTES = 16 * MIB
# A damaged sector can straddle two blocks.
_LEAST_RECOVERY = 2


@dataclass(frozen=True)
class Layout:
    packed: int
    recovery: int
    """Parity blocks for each stripe."""

    @classmethod
    def choose(cls, packed: int, percent: int) -> "Layout":
        wanted = _ceiling(len(cls(packed, 0).members(0)) * percent, 100)
        return cls(packed, max(_LEAST_RECOVERY, wanted) if percent else 0)

    @property
    def block(self) -> int:
        size = _SMALLEST_BLOCK
        while size < _LARGEST_BLOCK and size * _BLOCKS_WANTED < self.packed:
            size *= 2
        return size

    @property
    def blocks(self) -> int:
        return _ceiling(self.packed, self.block)

    @property
    def stripes(self) -> int:
        return _ceiling(self.packed, _STRIPE_BYTES)

    @property
    def parity_bytes(self) -> int:
        return self.stripes * self.recovery * self.block

    @property
    def hashes_bytes(self) -> int:
        """This volume's share of blocks.bin."""
        return (self.blocks + self.stripes * self.recovery) * HASH_BYTES if self.recovery else 0

    @property
    def valid(self) -> bool:
        return self.recovery <= max(_LEAST_RECOVERY, len(self.members(0)))

    def members(self, stripe: int) -> range:
        return range(stripe, self.blocks, self.stripes)


def _ceiling(amount: int, unit: int) -> int:
    return -(-amount // unit)


def _block(file: BinaryIO, number: int, size: int) -> bytes:
    file.seek(number * size)
    return file.read(size).ljust(size, b"\0")


def protect(volume: Path, parity: Path, layout: Layout) -> bytes:
    """Write the parity file. Returns the hash of each data block, then of each parity block."""
    size = layout.block
    hashes = [b""] * layout.blocks
    with volume.open("rb", buffering=0) as source, parity.open("wb") as target:
        for stripe in range(layout.stripes):
            blocks = [_block(source, number, size) for number in layout.members(stripe)]
            for number, block in zip(layout.members(stripe), blocks, strict=True):
                hashes[number] = hashlib.sha256(block).digest()
            for block in erasure.encode(blocks, layout.recovery):
                hashes.append(hashlib.sha256(block).digest())
                target.write(block)
    return b"".join(hashes)


def repair(volume: Path, parity: Path, hashes: bytes, layout: Layout) -> bool:
    """Mend local copies in place. False when too much is damaged. The caller still checks the volume's hash."""
    size = layout.block

    def intact(file: BinaryIO, numbers: range, first_hash: int) -> dict[int, bytes]:
        # A decoder that is fed a bad block returns wrong data without a word.
        found = {}
        for position, number in enumerate(numbers):
            block, start = _block(file, number, size), (first_hash + number) * HASH_BYTES
            if hashlib.sha256(block).digest() == hashes[start : start + HASH_BYTES]:
                found[position] = block
        return found

    with volume.open("rb+") as data, parity.open("rb") as spare:
        for stripe in range(layout.stripes):
            members = layout.members(stripe)
            good = intact(data, members, 0)
            if len(good) == len(members):
                continue
            recovery = intact(spare, range(stripe * layout.recovery, (stripe + 1) * layout.recovery), layout.blocks)
            if len(good) + len(recovery) < len(members):
                return False
            for position, block in erasure.decode(len(members), layout.recovery, good, recovery).items():
                data.seek(members[position] * size)
                data.write(block)
        data.truncate(layout.packed)
    return True
