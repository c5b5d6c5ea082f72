"""The Reed-Solomon code of format 1, over GF(2^16). docs/bundle-format.md defines it.

Each column of symbols is one polynomial's values at the points 0, 1, 2... Going between values and coefficients is the
additive FFT of Lin, Chung and Han. The libraries that compute this code need Rust on Python 3.13 and later.
"""

from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

Symbols = NDArray[np.uint16]
Logs = NDArray[np.int32]

_POLYNOMIAL = 0x1002D
_ORDER = 0xFFFF
_CANTOR_BASIS = (
    *(0x0001, 0xACCA, 0x3C0E, 0x163E, 0xC582, 0xED2E, 0x914C, 0x4012),
    *(0x6C98, 0x10D8, 0x6A72, 0xB900, 0xFDB8, 0xFB34, 0xFF38, 0x991E),
)
# Any sum with this "logarithm of zero" falls in the part of the table of powers that holds zeros.
_LOG_ZERO = 2 * _ORDER
_SYMBOLS_AT_ONCE = 1 << 17


def encode(blocks: Sequence[bytes], recovery: int) -> list[bytes]:
    """Blocks are of one size, a multiple of 64 bytes."""
    if _recovery_comes_first(len(blocks), recovery):
        size = _power_of_two(recovery)
        total = np.zeros((size, len(blocks[0]) // 2), np.uint16)
        for start in range(0, len(blocks), size):
            total ^= _interpolate(_symbols(dict(enumerate(blocks[start : start + size])), size), size + start)
        return [_bytes(row) for row in _evaluate(total, 0)[:recovery]]
    size = _power_of_two(len(blocks))
    coefficients = _interpolate(_symbols(dict(enumerate(blocks)), size), 0)
    parts = (_evaluate(coefficients.copy(), size + start) for start in range(0, recovery, size))
    return [_bytes(row) for part in parts for row in part][:recovery]


def decode(count: int, recovery: int, blocks: Mapping[int, bytes], spares: Mapping[int, bytes]) -> dict[int, bytes]:
    """The missing ones of `count` blocks. `blocks` and `spares` must be intact, and at least `count` together."""
    if _recovery_comes_first(count, recovery):
        first_block, first_spare = _power_of_two(recovery), 0
        size = _power_of_two(first_block + count)
        zeros = range(first_block + count, size)
    else:
        first_block, first_spare = 0, _power_of_two(count)
        size = _power_of_two(first_spare + recovery)
        zeros = range(count, first_spare)
    known = {first_block + at: block for at, block in blocks.items()}
    known |= {first_spare + at: block for at, block in spares.items()}

    # With L vanishing at the unknown points, f times L is known everywhere, and there f = (fL)' / L'.
    logs, points, sums = _tables()[0], np.arange(size), np.zeros(size, np.int64)
    for unknown in set(range(size)) - known.keys() - set(zeros):
        sums += logs[points ^ unknown]  # The logarithm of zero adds nothing, modulo the order.
    locator = (sums % _ORDER).astype(np.int32)[:, None]

    values = _symbols(known, size)
    step = max(1, _SYMBOLS_AT_ONCE // size)
    for start in range(0, values.shape[1], step):
        columns = values[:, start : start + step]
        slopes = _evaluate(_derivative(_interpolate(_times(columns, locator), 0)), 0)
        columns[:] = _times(slopes, _ORDER - locator)
    return {at: _bytes(values[first_block + at]) for at in range(count) if at not in blocks}


def _power_of_two(least: int) -> int:
    return 1 << (least - 1).bit_length()


def _recovery_comes_first(count: int, recovery: int) -> bool:
    if _power_of_two(count) == _power_of_two(recovery):
        return count <= recovery
    return count > recovery


@cache
def _tables() -> tuple[Logs, Symbols]:
    """Logarithms and powers, of elements written in the Cantor basis."""
    plain, element = [], 1
    for _ in range(_ORDER):
        plain.append(element)
        element = (element << 1) ^ (_POLYNOMIAL if element & 0x8000 else 0)
    plain_logs = np.full(_ORDER + 1, _LOG_ZERO, np.int32)
    plain_logs[plain] = np.arange(_ORDER)
    spanned = np.zeros(1, np.int32)
    for vector in _CANTOR_BASIS:
        spanned = np.concatenate([spanned, spanned ^ vector])
    logs, powers = plain_logs[spanned], np.zeros(2 * _LOG_ZERO + 1, np.uint16)
    powers[logs[1:]] = powers[logs[1:] + _ORDER] = np.arange(1, _ORDER + 1)
    return logs, powers


def _times(symbols: Symbols, factor_logs: Logs) -> Symbols:
    logs, powers = _tables()
    sums = logs.take(symbols)
    sums += factor_logs
    return powers.take(sums)


def _halves(rows: Symbols, level: int) -> tuple[Symbols, Symbols]:
    """The rows whose number has the bit `level` clear, and their partners. Both are views."""
    pairs = rows.reshape(-1, 2, rows.shape[1] << level)
    return pairs[:, 0], pairs[:, 1]


def _twist(low: Symbols, high: Symbols, first_point: int, level: int) -> None:
    # In a Cantor basis, the polynomial that vanishes below 2^level is a shift to the right.
    factor_logs = _tables()[0][(first_point >> level) + 2 * np.arange(len(low))][:, None]
    step = max(1, _SYMBOLS_AT_ONCE // len(low))
    for start in range(0, low.shape[1], step):
        low[:, start : start + step] ^= _times(high[:, start : start + step], factor_logs)


def _evaluate(rows: Symbols, first_point: int) -> Symbols:
    """From coefficients to the values at `first_point` and after, in place."""
    for level in reversed(range(len(rows).bit_length() - 1)):
        low, high = _halves(rows, level)
        _twist(low, high, first_point, level)
        high ^= low
    return rows


def _interpolate(rows: Symbols, first_point: int) -> Symbols:
    for level in range(len(rows).bit_length() - 1):
        low, high = _halves(rows, level)
        high ^= low
        _twist(low, high, first_point, level)
    return rows


def _derivative(rows: Symbols) -> Symbols:
    result = np.zeros_like(rows)
    for level in range(len(rows).bit_length() - 1):
        _halves(result, level)[0][:] ^= _halves(rows, level)[1]
    return result


def _symbols(blocks: Mapping[int, bytes], size: int) -> Symbols:
    """A row for each point. Every 64 bytes hold the low halves of 32 symbols, then their high halves."""
    rows = np.zeros((size, len(next(iter(blocks.values()))) // 2), np.uint16)
    for at, block in blocks.items():
        halves = np.frombuffer(block, np.uint8).reshape(-1, 2, 32).astype(np.uint16)
        rows[at] = (halves[:, 0] | halves[:, 1] << 8).ravel()
    return rows


def _bytes(row: Symbols) -> bytes:
    groups = row.reshape(-1, 32)
    return np.stack([groups & 0xFF, groups >> 8], axis=1).astype(np.uint8).tobytes()
