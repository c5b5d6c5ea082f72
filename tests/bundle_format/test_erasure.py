import hashlib
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bundle_format import erasure

# What release 1.0 computed, with reed-solomon-leopard 0.2.1, for the blocks below.
RELEASED = [
    (1, 2, "00ee8d186e77da53"),
    (2, 2, "bbedbadb458100f1"),
    (3, 2, "355dee5b6a266e15"),
    (4, 3, "6068f3aec5010e09"),
    (7, 5, "68377849b7a3c220"),
    (8, 8, "4e3471a40d2762e4"),
    (40, 2, "a1c18baf6fb4af5d"),
    (256, 13, "bc1a54929e0de452"),
    (2048, 103, "5226485231666d90"),
]


def blocks_of(count):
    chance = random.Random(count)
    return [chance.randbytes(128) for _ in range(count)]


@pytest.mark.parametrize(("count", "recovery", "start"), RELEASED)
def test_parity_is_byte_for_byte_what_the_first_release_wrote(count, recovery, start):
    assert hashlib.sha256(b"".join(erasure.encode(blocks_of(count), recovery))).hexdigest().startswith(start)


@given(st.integers(1, 70), st.integers(1, 70), st.integers())
def test_any_blocks_up_to_the_number_of_spares_are_recovered(count, recovery, seed):
    recovery = min(recovery, max(2, count))
    blocks = blocks_of(count)
    spares, lost = erasure.encode(blocks, recovery), random.Random(seed).sample(range(count + recovery), recovery)
    kept = {at: block for at, block in enumerate(blocks) if at not in lost}
    kept_spares = {at: block for at, block in enumerate(spares) if count + at not in lost}
    assert erasure.decode(count, recovery, kept, kept_spares) == {at: blocks[at] for at in lost if at < count}
