"""The mapping that users see, over either core."""

import io
import os
from collections.abc import Iterable, Iterator, Mapping, MutableMapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from shared.hashtrie import _pure, _snapshots
from shared.hashtrie._hashes import HASHES
from shared.hashtrie._pure import MIN_ROOT_BITS, Key, Layout

try:
    from shared.hashtrie._compiled import Core as FastestCore
except ImportError:
    from shared.hashtrie._pure import Core as FastestCore

COMPILED = FastestCore is not _pure.Core
"""Whether `HashTrie` runs on the compiled core."""

if TYPE_CHECKING:
    _Core = _pure.Core
else:
    # The two cores share no base class. Each class below names its own.
    _Core = type("_Core", (), {})


class _Interface(_Core):
    """What the two cores have in common."""

    def __init__(
        self,
        items: Mapping[Any, int] | Iterable[tuple[Key, int]] = (),
        /,
        *,
        hash: str = HASHES[0],
        root_bits: int | None = None,
    ) -> None:
        if hash not in HASHES:
            raise ValueError(f"hash must be one of {', '.join(HASHES)}")
        super().__init__(HASHES.index(hash), MIN_ROOT_BITS if root_bits is None else root_bits, root_bits is None)
        for key, value in items.items() if isinstance(items, Mapping) else items:
            self[key] = value

    def __iter__(self) -> Iterator[Key]:
        return self._keys(self._changes())

    def _keys(self, changes: int) -> Iterator[Key]:
        position = 0
        while self._changes() == changes:
            if not (found := self._next(position)):
                return
            data, is_text, position = found
            yield data.decode("utf-8", "surrogatepass") if is_text else data
        raise RuntimeError("HashTrie changed size during iteration")

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {len(self)} keys, hash {HASHES[self._layout()[0]]}>"

    def __sizeof__(self) -> int:
        return super().__sizeof__() + self._allocated()

    def __reduce__(self) -> tuple[type[Self], tuple[()], tuple[Layout, bytes]]:
        data = io.BytesIO()
        while chunk := self._chunk(data.tell()):
            data.write(chunk)
        return type(self), (), (self._layout(), data.getvalue())

    def __setstate__(self, state: tuple[Layout, bytes]) -> None:
        self._restore(state[0], io.BytesIO(state[1]).read)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a snapshot, whole or not at all. Raises OSError."""
        _snapshots.save(self, Path(path))

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Open a snapshot that either core wrote. Raises SnapshotError."""
        trie = cls()
        _snapshots.restore(trie, Path(path))
        return trie


class HashTrie(_Interface, FastestCore, MutableMapping[Key, int]):
    """A mutable mapping from bytes or text to signed 64-bit integers, in insertion order.

    `hash` is one of `HASHES`. The root has 2 ** `root_bits` slots, from 8 to 26 bits. By default it grows
    with the keys.
    """


class PureHashTrie(_Interface, _pure.Core, MutableMapping[Key, int]):
    """The same without the compiled core, even where there is one."""
