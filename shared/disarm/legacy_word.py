"""The streams of a .doc or .wps file. Section numbers are those of [MS-DOC]."""

import re
import struct
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from shared.disarm.addresses import ANY_NARROW, blank, blank_addresses
from shared.disarm.fields import NESTED, loads_picture
from shared.disarm.verdicts import COMMAND_FIELD, LOCKED, UNREADABLE, Unsafe

_ENCRYPTED, _SECOND_TABLE = 0x0100, 0x0200  # 2.5.2
_WORD_97 = 0xC0
_MAIN_LETTERS = 76  # 2.5.4
_POINTERS, _ASSOCIATED_NAMES, _PIECE_TABLE = 154, 32, 33  # 2.5.6
_TEMPLATE, _MERGE_DATA, _MERGE_HEADER = 1, 8, 9  # 2.9.273
_ONE_BYTE_A_LETTER = 1 << 30  # 2.9.73
# A field begins with 0x13. Its instruction ends at its result, its end, or an inner field.
_FIELD = re.compile("\x13([^\x13\x14\x15]*)(?=(\x13?))")
_COMMAND = re.compile(rb"\x13\s*(DDE|DDEAUTO|INCLUDETEXT|LINK|QUOTE)\s", re.IGNORECASE)
_FILE_LINK = re.compile(r'\s*HYPERLINK\s+"?(file:|[\\/]{2})', re.IGNORECASE)


class _Piece(NamedTuple):
    first: int
    """Its first letter's place in the text."""
    letters: int
    offset: int
    width: int


def unlink_document(streams: dict[str, bytearray]) -> None:
    """Blank the template, linked pictures and other outside files. Raises Unsafe."""
    main = streams["worddocument"]
    version, flags = struct.unpack_from("<2xH6xH", main)
    if flags & _ENCRYPTED:
        raise Unsafe(LOCKED)
    if _COMMAND.search(main.replace(b"\0", b"")):
        raise Unsafe(COMMAND_FIELD)
    if version < _WORD_97:
        # Word 95 keeps its links in other places, among the text.
        if ANY_NARROW.search(main):
            raise Unsafe(COMMAND_FIELD)
        return
    table = streams["1table" if flags & _SECOND_TABLE else "0table"]
    _blank_associated(table, *_pointer(main, _ASSOCIATED_NAMES))
    _blank_fields(main, list(_pieces(table, _pointer(main, _PIECE_TABLE)[0])))
    blank_addresses(table)
    blank_addresses(streams.get("data", bytearray()))


def side_text(streams: Mapping[str, bytes]) -> str:
    """2.3. What follows the main text: notes, headers, footers, comments and text boxes."""
    main = bytearray(streams["worddocument"])
    version, flags = struct.unpack_from("<2xH6xH", main)
    if version < _WORD_97:
        return ""
    [skipped] = struct.unpack_from("<I", main, _MAIN_LETTERS)
    table, text = bytearray(streams["1table" if flags & _SECOND_TABLE else "0table"]), []
    for first, letters, offset, width in _pieces(table, _pointer(main, _PIECE_TABLE)[0]):
        stretch = main[offset + max(skipped - first, 0) * width : offset + letters * width]
        text.append(stretch.decode("cp1252" if width == 1 else "utf-16-le", "replace"))
    return _FIELD.sub("", "".join(text))


def _pointer(main: bytearray, number: int) -> tuple[int, int]:
    offset, length = struct.unpack_from("<II", main, _POINTERS + 8 * number)
    return offset, length


def _blank_associated(table: bytearray, offset: int, length: int) -> None:
    end, offset = offset + length, offset + 6
    for number in range(_MERGE_HEADER + 1):
        if offset + 2 > end:
            return
        [letters] = struct.unpack_from("<H", table, offset)
        name = table[offset + 2 : offset + 2 + 2 * letters].decode("utf-16-le", "replace")
        # A bare name, such as Normal.dot, is looked for among the reader's own templates.
        if number in (_TEMPLATE, _MERGE_DATA, _MERGE_HEADER) and re.search(r"[\\/:]", name):
            blank(table, offset + 2, letters, 2)
        offset += 2 + 2 * letters


def _pieces(table: bytearray, offset: int) -> Iterator[_Piece]:
    """2.9.38. The text lies in pieces, in any order, so a field's name may be cut in two."""
    while table[offset] == 1:
        offset += 3 + struct.unpack_from("<H", table, offset + 1)[0]
    count = (struct.unpack_from("<I", table, offset + 1)[0] - 4) // 12
    firsts = struct.unpack_from(f"<{count + 1}I", table, offset + 5)
    for number in range(count):
        [place] = struct.unpack_from("<2xI", table, offset + 9 + 4 * count + 8 * number)
        start, width = ((place ^ _ONE_BYTE_A_LETTER) // 2, 1) if place & _ONE_BYTE_A_LETTER else (place, 2)
        yield _Piece(firsts[number] - firsts[0], firsts[number + 1] - firsts[number], start, width)


def _blank_fields(main: bytearray, pieces: list[_Piece]) -> None:
    if any(piece.letters < 0 or piece.offset + piece.letters * piece.width > len(main) for piece in pieces):
        raise Unsafe(UNREADABLE)
    text = "".join(_letters(main, piece) for piece in pieces)
    for field in _FIELD.finditer(text):
        if loads_picture(field[1] + NESTED * len(field[2])) or _FILE_LINK.match(field[1]):
            for place in range(*field.span(1)):
                piece = pieces[bisect_right(pieces, place, key=lambda one: one.first) - 1]
                # A control character anchors something, and stays.
                if text[place] > " ":
                    blank(main, piece.offset + (place - piece.first) * piece.width, 1, piece.width, b" ")


def _letters(main: bytearray, piece: _Piece) -> str:
    """One for each place, also for each half of a rare character."""
    return "".join(map(chr, struct.unpack_from(f"<{piece.letters}{'BH'[piece.width - 1]}", main, piece.offset)))
