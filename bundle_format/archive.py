"""The tar inside a volume. Only one spelling of each header is allowed, so links and paths cannot be expressed."""

import re

BLOCK = 512
END = bytes(2 * BLOCK)
RECORDS = "records.jsonl"

_NAME = re.compile(rb"(records\.jsonl|[0-9a-f]{64})\0")
_SIZE = re.compile(rb"[0-7]{11}")
_OWNER = b"0000644\0" + b"0000000\0" * 2
_TIME = b"00000000000\0"
_REST = (b"0" + bytes(100) + b"ustar\x0000").ljust(BLOCK - 156, b"\0")
_FIXED_SUM = sum(_OWNER + _TIME + b" " * 8 + _REST)


def header(name: str, size: int) -> bytes:
    """A ustar header for a plain file, with no owner and no time."""
    spelled, octal = name.encode(), b"%011o\0" % size
    checksum = b"%06o\0 " % (_FIXED_SUM + sum(spelled) + sum(octal))
    return spelled.ljust(100, b"\0") + _OWNER + octal + _TIME + checksum + _REST


def read_header(block: bytes) -> tuple[str, int]:
    """A member's name and size. Raises ValueError for any header that `header` would not have written."""
    name, size = _NAME.match(block), _SIZE.match(block, 124)
    if name and size:
        member = name[1].decode(), int(size[0], 8)
        if block == header(*member):
            return member
    raise ValueError("a tar member is not a plain file with an allowed name")


def padding(size: int) -> bytes:
    return bytes(-size % BLOCK)


def member_bytes(size: int) -> int:
    return BLOCK + size + -size % BLOCK
