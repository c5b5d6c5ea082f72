"""The core for machines without a compiler. It keeps the very bytes that trie.h describes."""

import operator
import struct
from collections.abc import Callable, Iterable, Iterator

from shared.hashtrie._hashes import FUNCTIONS, HASHES

Key = bytes | str
Layout = tuple[int, int, int, int, int, int, int]
"""Hash number, root bits, whether the root grows, count, dead bytes, bytes of slots, bytes of entries."""

MIN_ROOT_BITS, MAX_ROOT_BITS = 8, 26
_NODE_BYTES, _LONGEST_CHAIN, _FIRST_ENTRY = 1024, 8, 4
_IS_DEAD, _IS_TEXT, _SIZE_SHIFT = 1, 2, 2
_CHUNK_BYTES = 1 << 18
_MAX_KEY_BYTES = 1 << 28

_LINK = struct.Struct("<I")
_ENTRY = struct.Struct("<IIIq")  # next, form, frequency, value


def _encode(key: Key) -> tuple[bytes, int]:
    """The key's bytes, and its form: its size and whether it is text."""
    if isinstance(key, str):
        data, form = key.encode("utf-8", "surrogatepass"), _IS_TEXT
    elif isinstance(key, bytes):
        data, form = key, 0
    else:
        raise TypeError("a key must be bytes or text")
    if len(data) > _MAX_KEY_BYTES:
        raise ValueError("the key is too long")
    return data, form | len(data) << _SIZE_SHIFT


def _entry_size(form: int) -> int:
    return _ENTRY.size + ((form >> _SIZE_SHIFT) + 3 & ~3)


def _fill(size: int, read: Callable[[int], bytes]) -> bytearray:
    array = bytearray()
    while wanted := min(size - len(array), _CHUNK_BYTES):
        if len(chunk := read(wanted)) != wanted:
            raise ValueError("the data ends early")
        array += chunk
    return array


class Core:
    _change_count = 0

    def __init__(self, hash_number: int, root_bits: int, root_grows: bool, /) -> None:
        self._shape(hash_number, root_bits, root_grows)
        self.clear()

    def _shape(self, hash_number: int, root_bits: int, root_grows: bool) -> None:
        if not (0 <= hash_number < len(HASHES) and MIN_ROOT_BITS <= root_bits <= MAX_ROOT_BITS):
            raise ValueError("no such hash or root size")
        self._hash_number, self._root_bits, self._root_grows = hash_number, root_bits, root_grows
        self._hash = FUNCTIONS[HASHES[hash_number]]

    def __len__(self) -> int:
        return self._count

    def __contains__(self, key: object, /) -> bool:
        return bool(self._offset_of(key))  # type: ignore[arg-type]

    def __getitem__(self, key: Key, /) -> int:
        if not (offset := self._offset_of(key)):
            raise KeyError(key)
        return self._fields(offset)[3]

    def get_many(self, keys: Iterable[Key], /) -> list[int | None]:
        """The value of each key, or None where it is absent."""
        return [self._fields(offset)[3] if offset else None for offset in map(self._offset_of, keys)]

    def frequency(self, key: Key, /) -> int:
        """How many times the key was assigned since it was last absent."""
        offset = self._offset_of(key)
        return self._fields(offset)[2] if offset else 0

    def __setitem__(self, key: Key, value: int, /) -> None:
        if not -(2**63) <= operator.index(value) < 2**63:
            raise OverflowError("a value must fit in 64 bits")
        data, form = _encode(key)
        hashed = self._hash(data)
        if offset := self._find(data, form, hashed):
            link, _, frequency, _ = self._fields(offset)
            _ENTRY.pack_into(self._entries, offset, link, form, min(frequency + 1, 0xFFFFFFFF), value)
            return
        if self._root_grows and self._root_bits < MAX_ROOT_BITS and self._count >> self._root_bits:
            self._rebuild(self._root_bits + 1)
        offset = len(self._entries)
        self._entries += _ENTRY.pack(0, form, 1, value) + data + bytes(-len(data) % 4)
        self._attach(offset, hashed)
        self._count += 1
        self._change_count += 1

    def __delitem__(self, key: Key, /) -> None:
        data, form = _encode(key)
        hashed = self._hash(data)
        if not (offset := self._find(data, form, hashed)):
            raise KeyError(key)
        slot, _ = self._chain_slot(hashed)
        chain = list(self._chain(slot))
        link, _, frequency, value = self._fields(offset)
        if place := chain.index(offset):
            _LINK.pack_into(self._entries, chain[place - 1], link)
        else:
            _LINK.pack_into(self._slots, slot, link)
        _ENTRY.pack_into(self._entries, offset, link, form | _IS_DEAD, frequency, value)
        self._count -= 1
        self._change_count += 1
        self._dead_bytes += _entry_size(form)
        if self._dead_bytes > (len(self._entries) + len(self._slots)) // 2:
            self._rebuild(self._root_bits)

    def clear(self) -> None:
        """Remove every key."""
        self._entries = bytearray(_FIRST_ENTRY)
        self._rebuild(MIN_ROOT_BITS if self._root_grows else self._root_bits)

    def _fields(self, offset: int) -> tuple[int, int, int, int]:
        return _ENTRY.unpack_from(self._entries, offset)

    def _key_at(self, offset: int) -> bytes:
        start = offset + _ENTRY.size
        return bytes(self._entries[start : start + (self._fields(offset)[1] >> _SIZE_SHIFT)])

    def _chain_slot(self, hashed: int) -> tuple[int, int]:
        """Where in the slots the chain for this hash begins, and how many bits of the hash led there."""
        bits = self._root_bits
        slot = (hashed & (1 << bits) - 1) * 4
        while (link := _LINK.unpack_from(self._slots, slot)[0]) & 1 and bits < 32:
            if (link >> 1) * 4 + _NODE_BYTES > len(self._slots):
                break
            slot = ((link >> 1) + (hashed >> bits & 255)) * 4
            bits += 8
        return slot, bits

    def _chain(self, slot: int) -> Iterator[int]:
        limit = len(self._entries) - _ENTRY.size + 1
        offset = _LINK.unpack_from(self._slots, slot)[0] * 2
        while 0 < offset < limit:
            yield offset
            limit, offset = offset, _LINK.unpack_from(self._entries, offset)[0] * 2

    def _find(self, data: bytes, form: int, hashed: int) -> int:
        for offset in self._chain(self._chain_slot(hashed)[0]):
            if self._entries.startswith(data, offset + _ENTRY.size) and self._fields(offset)[1] == form:
                return offset
        return 0

    def _offset_of(self, key: Key) -> int:
        data, form = _encode(key)
        return self._find(data, form, self._hash(data))

    def _attach(self, offset: int, hashed: int) -> None:
        slot, bits = self._chain_slot(hashed)
        self._entries[offset : offset + 4] = self._slots[slot : slot + 4]
        _LINK.pack_into(self._slots, slot, offset // 2)
        if bits < 32 and len(chain := list(self._chain(slot))) == _LONGEST_CHAIN + 1:
            _LINK.pack_into(self._slots, slot, len(self._slots) // 2 + 1)
            self._slots += bytes(_NODE_BYTES)
            for member in reversed(chain):
                self._attach(member, self._hash(self._key_at(member)))

    def _rebuild(self, root_bits: int) -> None:
        self._root_bits, self._slots = root_bits, bytearray(4 << root_bits)
        self._count = self._dead_bytes = 0
        self._first_live = kept = end = _FIRST_ENTRY
        self._change_count += 1
        while found := self._next(end):
            data, _, end = found
            size = _entry_size(len(data) << _SIZE_SHIFT)
            self._entries[kept : kept + size] = self._entries[end - size : end]
            self._attach(kept, self._hash(data))
            kept += size
            self._count += 1
        del self._entries[kept:]

    def _changes(self) -> int:
        return self._change_count

    def _allocated(self) -> int:
        return self._slots.__alloc__() + self._entries.__alloc__()

    def _next(self, position: int, /) -> tuple[bytes, int, int] | None:
        """The first live key from `position` on (0 is the beginning), whether it is text, and the position after it."""
        offset = position or self._first_live
        while offset + _ENTRY.size <= len(self._entries):
            form = self._fields(offset)[1]
            if not form & _IS_DEAD:
                if not position:
                    self._first_live = offset
                end = offset + _entry_size(form)
                return (self._key_at(offset), form & _IS_TEXT, end) if end <= len(self._entries) else None
            offset += _entry_size(form)
        return None

    def _layout(self) -> Layout:
        shape = self._hash_number, self._root_bits, int(self._root_grows)
        return *shape, self._count, self._dead_bytes, len(self._slots), len(self._entries)

    def _chunk(self, position: int, /) -> bytes:
        """Some bytes from `position` in the slots followed by the entries. Empty at the end."""
        if position < len(self._slots):
            return bytes(self._slots[position : position + _CHUNK_BYTES])
        position -= len(self._slots)
        return bytes(self._entries[position : position + _CHUNK_BYTES])

    def _restore(self, layout: Layout, read: Callable[[int], bytes], /) -> None:
        hash_number, root_bits, root_grows, count, dead_bytes, slot_bytes, entry_bytes = layout
        self._shape(hash_number, root_bits, bool(root_grows))
        too_small = slot_bytes < 4 << root_bits or entry_bytes < max(_FIRST_ENTRY, count, dead_bytes)
        if too_small or (slot_bytes | entry_bytes) % 4:
            raise ValueError("the sizes do not fit together")
        self._slots, self._entries = _fill(slot_bytes, read), _fill(entry_bytes, read)
        self._count, self._dead_bytes, self._first_live = count, dead_bytes, _FIRST_ENTRY
        self._change_count += 1
