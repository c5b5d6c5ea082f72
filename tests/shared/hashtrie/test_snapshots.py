import contextlib
import random
import zlib

import pytest

from shared.hashtrie import HashTrie, SnapshotError
from shared.hashtrie._mapping import PureHashTrie
from tests.support.tries import CORES, both_cores, needs_compiled

HEADER_BYTES = 45


def filled(core, count=3000, **options):
    trie = core(((f"词{number}", number) for number in range(count)), **options)
    for number in range(0, count, 7):
        del trie[f"词{number}"]
    trie["词1"] = -1
    return trie


@pytest.fixture
def path(tmp_path):
    return tmp_path / "trie"


@both_cores
@pytest.mark.parametrize("reader", CORES)
def test_either_core_opens_the_snapshot_and_carries_on(core, reader, path):
    trie = filled(core, hash="crc32")
    trie.save(path)
    opened = reader.load(path)
    assert opened.frequency("词1") == 2
    for each in (trie, opened):
        each.update((b"%d" % number, number) for number in range(2000))
    assert list(opened.items()) == list(trie.items())


@needs_compiled
def test_both_cores_write_the_same_bytes(tmp_path):
    filled(HashTrie, root_bits=8).save(tmp_path / "compiled")
    filled(PureHashTrie, root_bits=8).save(tmp_path / "pure")
    assert (tmp_path / "compiled").read_bytes() == (tmp_path / "pure").read_bytes()


@both_cores
def test_any_changed_byte_or_length_is_refused(core, path):
    filled(core, 10).save(path)
    sound = path.read_bytes()
    places = [*range(HEADER_BYTES), *range(HEADER_BYTES, len(sound), 13), len(sound) - 1]
    flipped = [sound[:place] + bytes([sound[place] ^ 0x81]) + sound[place + 1 :] for place in places]
    for damaged in [*flipped, b"", sound[:20], sound[:-1], sound + b"\0"]:
        path.write_bytes(damaged)
        with pytest.raises(SnapshotError):
            core.load(path)


def test_missing_and_newer_snapshots_are_named(path):
    with pytest.raises(SnapshotError, match="Cannot read"):
        HashTrie.load(path)
    HashTrie().save(path)
    path.write_bytes(b"HashTrie\2" + path.read_bytes()[9:])
    with pytest.raises(SnapshotError, match="newer Gapferry"):
        HashTrie.load(path)


def test_failed_save_leaves_nothing_behind(path):
    path.mkdir()
    with pytest.raises(OSError):
        HashTrie({"a": 1}).save(path)
    assert list(path.parent.iterdir()) == [path]


@needs_compiled
def test_damage_that_the_checksum_misses_cannot_crash_or_hang_the_compiled_core(path):
    trie, chance = filled(HashTrie, root_bits=8), random.Random(1)
    trie.save(path)
    sound, keys = path.read_bytes()[:-4], list(trie)
    for _ in range(40):
        damaged = bytearray(sound)
        for _ in range(100):
            place = HEADER_BYTES + 4 * chance.randrange((len(sound) - HEADER_BYTES) // 4)
            damaged[place : place + 4] = chance.getrandbits(chance.choice((8, 16, 32))).to_bytes(4, "little")
        path.write_bytes(damaged + zlib.crc32(damaged).to_bytes(4, "little"))
        opened = HashTrie.load(path)
        assert len(opened.get_many(keys)) == len(keys)
        with contextlib.suppress(UnicodeDecodeError):
            list(opened)
        for key in keys:
            opened[key + "新"] = 1
            opened.pop(key, None)
