import copy
import itertools
import pickle
import random
import subprocess
import sys
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import shared.hashtrie
from shared.hashtrie import HASHES
from tests.support.tries import both_cores, needs_compiled

KEYS = st.sampled_from([b"", "", b"a", "a", "\ud800", "指纹", "指纹".encode(), b"\0"]) | st.binary() | st.text()
VALUES = st.integers(-(2**63), 2**63 - 1)
STEPS = st.lists(st.tuples(st.sampled_from(["set", "set", "set", "pop", "setdefault", "clear"]), KEYS, VALUES))


@both_cores
@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(steps=STEPS, name=st.sampled_from(HASHES))
def test_any_steps_leave_it_equal_to_a_dict(core, steps, name):
    trie, model = core(hash=name), {}
    for step, key, value in steps:
        if step == "set":
            trie[key] = model[key] = value
        elif step == "pop":
            assert trie.pop(key, None) == model.pop(key, None)
        elif step == "setdefault":
            assert trie.setdefault(key, value) == model.setdefault(key, value)
        else:
            trie.clear()
            model.clear()
        assert (key in trie, len(trie)) == (key in model, len(model))
    assert list(trie.items()) == list(model.items())
    keys = [key for _, key, _ in steps]
    assert trie.get_many(keys) == list(map(model.get, keys))


@both_cores
@pytest.mark.parametrize(("name", "root_bits"), [("ferry", None), ("ferry", 8), ("pjw", None), ("dek", 8)])
def test_growth_overflow_and_compaction_keep_it_equal_to_a_dict(core, name, root_bits):
    chance, trie, model, frequencies = random.Random(1), core(hash=name, root_bits=root_bits), {}, Counter()
    keys = [chance.randbytes(chance.randrange(20)) for _ in range(3000)] + [f"词{number}" for number in range(1000)]
    for share_removed in (0.1, 0.95, 0.3):
        for key in chance.choices(keys, k=6000):
            if chance.random() < share_removed:
                assert trie.pop(key, None) == model.pop(key, None)
                del frequencies[key]
            else:
                trie[key] = model[key] = chance.getrandbits(62)
                frequencies[key] += 1
        assert list(trie.items()) == list(model.items())
        assert trie.get_many(iter(keys)) == list(map(model.get, keys))
        assert list(map(trie.frequency, keys)) == [frequencies[key] for key in keys]


@both_cores
def test_keys_with_one_and_the_same_hash_stay_apart(core):
    # "Ez" and "FY" collide under DJB, and so does every series of them.
    model = {"".join(parts): number for number, parts in enumerate(itertools.product(("Ez", "FY"), repeat=6))}
    trie = core(model, hash="djb")
    del trie["FY" * 6], model["FY" * 6]
    assert dict(trie) == model


@both_cores
def test_wrong_use_raises_and_changes_nothing(core):
    trie = core({"a": 1})
    for error, attempt in [
        (KeyError, lambda: trie[b"a"]),
        (KeyError, lambda: trie.__delitem__("b")),
        (TypeError, lambda: trie[1]),
        (TypeError, lambda: trie.__setitem__(bytearray(b"b"), 1)),
        (TypeError, lambda: trie.__setitem__("b", 1.5)),
        (TypeError, lambda: trie.get_many(["a", "\ud800", None])),
        (OverflowError, lambda: trie.__setitem__("a", 2**63)),
        (ValueError, lambda: core(hash="rost")),
        (ValueError, lambda: core(root_bits=40)),
    ]:
        with pytest.raises(error):
            attempt()
    assert trie == {"a": 1}


@both_cores
def test_adding_a_key_during_iteration_is_refused(core):
    trie = core({"a": 1, "b": 2})
    with pytest.raises(RuntimeError):
        for key in trie:
            trie[key * 2] = 0


@both_cores
def test_copies_and_pickles_are_independent(core):
    trie = core({"甲": 1, b"b": 2}, hash="elf")
    copies = [copy.copy(trie), pickle.loads(pickle.dumps(trie))]
    trie.clear()
    assert copies == [{"甲": 1, b"b": 2}] * 2


@both_cores
def test_space_of_removed_keys_is_used_again(core):
    trie = core()
    for number in range(5000):
        trie[b"%d" % number] = number
        trie.pop(b"%d" % (number - 10), None)
    assert sys.getsizeof(trie) < 10_000


@needs_compiled
def test_compiled_core_holds_560000_fingerprints_in_48_bytes_each(tmp_path):
    keys = [b"%016x" % number for number in range(560_000)]
    trie = shared.hashtrie.HashTrie(zip(keys, itertools.count(), strict=False))
    assert sys.getsizeof(trie) <= 48 * len(keys)
    trie.save(tmp_path / "trie")
    assert trie.load(tmp_path / "trie").get_many([*keys, b"absent"]) == [*range(len(keys)), None]


def test_public_names():
    assert shared.hashtrie.__all__ == ["COMPILED", "HASHES", "HashTrie", "SnapshotError"]


def test_pure_core_stands_in_where_nothing_was_compiled():
    script = (
        "import sys; sys.modules['shared.hashtrie._compiled'] = None\n"
        "from shared.hashtrie import COMPILED, HashTrie\n"
        "print(COMPILED, HashTrie({'a': 1}).get_many(['a', 'b']))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False [1, None]"
