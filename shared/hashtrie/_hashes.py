"""The thirteen 32-bit hash functions. hashes.h has the same, in the same order, which snapshots record."""

import struct
import zlib
from collections.abc import Callable

_32_BITS = 0xFFFFFFFF


def _ferry_step(state: int) -> int:
    state = state * 0x9E3779B97F4A7C15 & 0xFFFFFFFFFFFFFFFF
    return state ^ state >> 32


def _ferry(key: bytes) -> int:
    state = _ferry_step(len(key))
    for start in range(0, len(key), 8):
        state = _ferry_step(state ^ int.from_bytes(key[start : start + 8], "little"))
    return _ferry_step(state) & _32_BITS


def _pjw(key: bytes) -> int:
    state = 0
    for byte in key:
        state = (state << 4) + byte & _32_BITS
        state = (state ^ state >> 28 << 4) & 0x0FFFFFFF
    return state


def _shuffle(state: int, left: int, right: int, extra: int = 0) -> int:
    state = (state ^ state << left ^ extra) & _32_BITS
    return state + (state >> right) & _32_BITS


def _super_fast(key: bytes) -> int:
    state = len(key)
    whole = len(key) & ~3
    for low, high in struct.iter_unpack("<HH", key[:whole]):
        state = _shuffle(state + low, 16, 11, high << 11)
    rest = key[whole:]
    pair, signed_last = int.from_bytes(rest[:2], "little"), int.from_bytes(rest[-1:], "little", signed=True)
    if len(rest) == 3:
        state = _shuffle(state + pair, 16, 11, signed_last << 18)
    elif len(rest) == 2:
        state = _shuffle(state + pair, 11, 17)
    elif len(rest) == 1:
        state = _shuffle(state + signed_last, 10, 1)
    return _shuffle(_shuffle(_shuffle(state, 3, 5), 4, 17), 25, 6)


def _elf(key: bytes) -> int:
    state = 0
    for byte in key:
        state = (state << 4) + byte & _32_BITS
        top = state & 0xF0000000
        state ^= top ^ top >> 24
    return state


def _polynomial(start: int, factor: int) -> Callable[[bytes], int]:
    def function(key: bytes) -> int:
        state = start
        for byte in key:
            state = state * factor + byte & _32_BITS
        return state

    return function


def _rs(key: bytes) -> int:
    state, factor = 0, 63689
    for byte in key:
        state = state * factor + byte & _32_BITS
        factor = factor * 378551 & _32_BITS
    return state


def _ap(key: bytes) -> int:
    state = 0xAAAAAAAA
    for index, byte in enumerate(key):
        mixed = ~((state << 11) + (byte ^ state >> 5)) if index & 1 else state << 7 ^ byte * (state >> 3)
        state = (state ^ mixed) & _32_BITS
    return state


def _js(key: bytes) -> int:
    state = 1315423911
    for byte in key:
        state = (state ^ (state << 5) + byte + (state >> 2)) & _32_BITS
    return state


def _fnv(key: bytes) -> int:
    state = 0x811C9DC5
    for byte in key:
        state = state * 0x01000193 & _32_BITS ^ byte
    return state


def _dek(key: bytes) -> int:
    state = len(key)
    for byte in key:
        state = (state << 5 ^ state >> 27 ^ byte) & _32_BITS
    return state


FUNCTIONS: dict[str, Callable[[bytes], int]] = {
    "ferry": _ferry,
    "pjw": _pjw,
    "superfast": _super_fast,
    "elf": _elf,
    "djb": _polynomial(5381, 33),
    "rs": _rs,
    "bkdr": _polynomial(0, 131),
    "crc32": zlib.crc32,
    "ap": _ap,
    "js": _js,
    "fnv": _fnv,
    "dek": _dek,
    "sdbm": _polynomial(0, 65599),
}

HASHES = tuple(FUNCTIONS)
"""The names that `HashTrie(hash=...)` takes. The first is the default."""
