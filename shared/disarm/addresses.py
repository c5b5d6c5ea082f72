"""Overwrites the addresses of outside files in a binary stream, in place: every length and offset stays right."""

import re

_SCHEMES = ("https", "http", "ftp", "file", "mhtml")


def _address(gap: bytes) -> bytes:
    """The scheme or the two slashes, and the host. `gap` is what follows each ASCII letter."""
    schemes = (b"".join(bytes([letter]) + gap for letter in f"{scheme}:".encode()) for scheme in _SCHEMES)
    slash = rb"(?:[\\/]%b)" % gap
    letter = rb"(?:[\w.@:?$%%\[\]-]%b|.[\x4e-\x9f])" % gap if gap else rb"[\w.@:?$%\[\]\x80-\xff-]"
    host = rb"%b{1,255}(?=%b)" % (letter, slash)
    share = rb"(?<![:\\/]%b)%b{2}%b" % (gap, slash, host)
    return rb"(?:(?:%b)%b{0,5}(?:%b)?|%b)" % (b"|".join(schemes), slash, host, share)


# A web link is followed only when it is clicked, and stays, as it does in a .docx. [MS-OSHARED] 2.3.7.6: URLMoniker.
_WEB_LINK = re.escape(bytes.fromhex("e0c9ea79f9bace118c8200aa004ba90b")) + b".{4}"
# One byte a letter is looked for only where a name belongs, since a picture's own data may hold such bytes:
# after a FileMoniker ([MS-OSHARED] 2.3.7.8), and after the head of a linked picture ([MS-DOC] 2.9.192).
_FILE_LINK = re.escape(bytes.fromhex("0303000000000000c000000000000046")) + b".{6}"
_LINKED_PICTURE = rb"\x44\x00[\x5e\x62\x63\x66]\x00.{61}"
_FLAGS = re.DOTALL | re.IGNORECASE
_WIDE = re.compile(b"%bh\0t\0t\0p\0|(%b)" % (_WEB_LINK, _address(b"\0")), _FLAGS)
_NARROW = re.compile(b"(?:%b|%b)(%b)" % (_FILE_LINK, _LINKED_PICTURE, _address(b"")), _FLAGS)
ANY_NARROW = re.compile(_address(b""), _FLAGS)


def blank(stream: bytearray, start: int, letters: int, width: int, filler: bytes = b"_") -> None:
    """`width` is the bytes of a letter: 1, or 2 for UTF-16."""
    stream[start : start + letters * width] = filler.ljust(width, b"\0") * letters


def blank_addresses(stream: bytearray, start: int = 0, end: int | None = None) -> None:
    """What is left of each is a path that leads nowhere."""
    stretch = bytes(stream[start:end])
    for pattern, width in ((_WIDE, 2), (_NARROW, 1)):
        for found in pattern.finditer(stretch):
            if found[1]:
                blank(stream, start + found.start(1), len(found[1]) // width, width)
