"""Sets of sequence numbers, as sorted ranges. (lo, hi) stands for lo + 1 to hi."""

from collections.abc import Iterable

Range = tuple[int, int]
Ranges = tuple[Range, ...]


def union(ranges: Iterable[Range]) -> Ranges:
    merged: list[Range] = []
    for lo, hi in sorted(ranges):
        if merged and lo <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(hi, merged[-1][1]))
        elif lo < hi:
            merged.append((lo, hi))
    return tuple(merged)


def without(ranges: Iterable[Range], removed: Iterable[Range]) -> Ranges:
    cuts = union(removed)
    left: list[Range] = []
    for lo, hi in union(ranges):
        for cut_lo, cut_hi in cuts:
            if cut_lo < hi and cut_hi > lo:
                left.append((lo, cut_lo))
                lo = cut_hi
        left.append((lo, hi))
    return tuple((lo, hi) for lo, hi in left if lo < hi)


def unbroken_to(ranges: Iterable[Range]) -> int:
    """The sequence up to which nothing is missing."""
    merged = union(ranges)
    return merged[0][1] if merged and merged[0][0] == 0 else 0


def inclusive(ranges: Iterable[Range]) -> list[list[int]]:
    """[first, last] pairs, as people and --json see them."""
    return [[lo + 1, hi] for lo, hi in ranges]


def spelled(ranges: Iterable[Range]) -> str:
    return ", ".join(f"{lo + 1}-{hi}" if hi > lo + 1 else str(hi) for lo, hi in ranges if hi > lo) or "-"
