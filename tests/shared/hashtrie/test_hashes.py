import random

import pytest

from shared.hashtrie import HASHES
from shared.hashtrie._hashes import FUNCTIONS
from tests.support.tries import needs_compiled

# The test key of Arash Partow's hash library, for which its ports publish these values.
PARTOW = b"abcdefghijklmnopqrstuvwxyz1234567890"
KNOWN = [
    ("rs", PARTOW, 4097835502),
    ("js", PARTOW, 1651003062),
    ("pjw", PARTOW, 126631744),
    ("elf", PARTOW, 126631744),
    ("bkdr", PARTOW, 3153586616),
    ("sdbm", PARTOW, 3449571336),
    ("djb", PARTOW, 729241521),
    ("dek", PARTOW, 2923964919),
    ("ap", PARTOW, 882643939),
    ("crc32", b"123456789", 0xCBF43926),
    ("fnv", b"", 0x811C9DC5),
    ("fnv", b"a", 0x050C5D7E),
    ("fnv", b"foobar", 0x31F0B262),
    ("superfast", b"Hello World!", 1774740540),
    ("superfast", bytes(range(256)), 3840866583),
    ("superfast", bytes(range(254)), 2920741773),
    # Our own, pinned because snapshots depend on it.
    ("ferry", PARTOW, 2146767479),
    ("ferry", "刻舟求剑".encode(), 2772074405),
]


@pytest.mark.parametrize(("name", "key", "expected"), KNOWN, ids=[row[0] for row in KNOWN])
def test_known_value(name, key, expected):
    assert FUNCTIONS[name](key) == expected


def test_all_thirteen_have_a_known_value():
    assert {name for name, _, _ in KNOWN} == set(HASHES)
    assert len(HASHES) == 13


@needs_compiled
@pytest.mark.parametrize("name", HASHES)
def test_compiled_function_gives_the_same(name):
    from shared.hashtrie._compiled import hash_bytes

    chance = random.Random(name)
    keys = [key for _, key, _ in KNOWN] + [chance.randbytes(size) for size in range(70) for _ in range(5)]
    assert [hash_bytes(HASHES.index(name), key) for key in keys] == list(map(FUNCTIONS[name], keys))


def test_default_spreads_similar_keys_evenly():
    slots = {FUNCTIONS["ferry"](b"https://example.org/news/%d" % number) & 4095 for number in range(4096)}
    # Throwing as many balls at random fills 63% of the bins.
    assert len(slots) > 0.6 * 4096
