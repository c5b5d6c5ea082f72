"""A compact, fast mapping from bytes or text to integers. See docs/hashtrie.md."""

from shared.hashtrie._hashes import HASHES
from shared.hashtrie._mapping import COMPILED, HashTrie
from shared.hashtrie._snapshots import SnapshotError

__all__ = ["COMPILED", "HASHES", "HashTrie", "SnapshotError"]
