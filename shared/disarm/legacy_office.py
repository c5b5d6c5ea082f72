"""Word, Excel, PowerPoint and WPS files in the old binary container.

They cannot be written afresh without losing the layout of a form. So those with active parts are withheld, and in the
rest each link to an outside file is overwritten where it stands.
"""

import io
import re
import struct

import olefile

from shared.disarm import filetypes
from shared.disarm.addresses import blank, blank_addresses
from shared.disarm.legacy_word import unlink_document
from shared.disarm.verdicts import COMMAND_FIELD, EMBEDDED, LOCKED, MACROS, UNLINKED, UNREADABLE, Admitted, Unsafe
from shared.messages import Message

_FORBIDDEN_STREAMS = (
    (re.compile(r"macros|vba|_vba_project.*|jdedata.*"), MACROS),
    (re.compile(r"encryptedpackage|encryptedsummary"), LOCKED),
    (re.compile(r"objectpool|mbd[0-9a-f]+|\x01ole10native|ctls|package"), EMBEDDED),
)
_SLIDES = "powerpoint document"
_TYPES = {"worddocument": filetypes.DOC, "workbook": filetypes.XLS, "book": filetypes.XLS, _SLIDES: filetypes.PPT}
_PROPERTIES = "\x05documentsummaryinformation"

# [MS-XLS] 2.3: record numbers.
_FILE_PASS, _BOUND_SHEET, _SUP_BOOK, _EXTERN_SHEET, _PIVOT_SOURCE, _CONTINUE = 0x2F, 0x85, 0x1AE, 0x17, 0x51, 0x3C
_QUERIES = (0xDC, 0x876)
_DRAWINGS_AND_LINKS = (0xEB, 0xEC, 0x1B8)
_MACRO_SHEETS = (b"\x01", b"\x06")
_LONGEST_PATH = 255

# [MS-PPT] 2.13.24: record types. Macros and objects are both kept in a storage record.
_STORAGE = re.compile(rb"[\x00\x10]\x00\x11\x10..[\x00-\x7f]\x00(....\x78|\xd0\xcf)", re.DOTALL)
_REFUSED_RECORDS = {0x1011: EMBEDDED, 0x0FCC: EMBEDDED, 0x0FCE: EMBEDDED, 0x0FEE: EMBEDDED, 0x2F14: LOCKED}
_ACTION, _RUNNING_ACTIONS = 0x0FF3, (b"\x01", b"\x02", b"\x05")
_SLIDE_TEXTS = (0x0FA0, 0x0FA8)
_CONTAINER = 0xF


def check_legacy_office(data: bytes) -> Admitted:
    file = io.BytesIO(data)
    with olefile.OleFileIO(file, write_mode=True) as container:
        paths = container.listdir()
        for pattern, reason in _FORBIDDEN_STREAMS:
            if any(pattern.fullmatch(name.lower()) for path in paths for name in path):
                raise Unsafe(reason)
        before = {path[0].lower(): container.openstream(path).read() for path in paths if len(path) == 1}
        # Two streams of one name would show us one, and Office the other.
        if len(before) < sum(len(path) == 1 for path in paths):
            raise Unsafe(UNREADABLE)
        streams = {name: bytearray(content) for name, content in before.items()}
        media_type = _unlink(streams)
        changed = [name for name in streams if streams[name] != before[name]]
        for name in changed:
            container.write_stream(name, bytes(streams[name]))
        # The properties also repeat each web link, whose loss no reader would notice.
        return Admitted(file.getvalue(), media_type, note=UNLINKED if set(changed) - {_PROPERTIES} else None)


def _unlink(streams: dict[str, bytearray]) -> str:
    """Returns the file's type."""
    mains = [name for name in _TYPES if name in streams]
    if not mains:
        raise Unsafe(
            Message("It is an installer, or of a type that cannot be checked.", "文件是安装包或无法检查的类型。")
        )
    for name in mains:
        if name == "worddocument":
            unlink_document(streams)
        else:
            (_unlink_slides if name == _SLIDES else _unlink_workbook)(streams[name])
    blank_addresses(streams.get(_PROPERTIES, bytearray()))
    return _TYPES[mains[0]]


def _unlink_workbook(stream: bytearray) -> None:
    """A formula that draws on another workbook keeps its last value."""
    offset, continued = 0, 0
    while offset + 4 <= len(stream):
        number, length = struct.unpack_from("<HH", stream, offset)
        start, offset = offset + 4, offset + 4 + length
        body = bytes(stream[start:offset])
        continued = continued if number == _CONTINUE else number
        if number == _FILE_PASS:
            raise Unsafe(LOCKED)
        # Excel 4 macros live in sheets, not in a VBA project.
        if number == _BOUND_SHEET and body[5:6] in _MACRO_SHEETS:
            raise Unsafe(MACROS)
        # A linked "workbook" with no sheets is a DDE or OLE source.
        if number in _QUERIES or (number == _SUP_BOOK and length > 4 and body[:2] == b"\0\0"):
            raise Unsafe(COMMAND_FIELD)
        if number == _SUP_BOOK:
            _blank_path(stream, start + 2, offset)
        elif number == _PIVOT_SOURCE and body[9:10] == b"\x01":
            _blank_path(stream, start + 6, offset)
        elif number == _EXTERN_SHEET and body[1:2] == b"\x01" and body[0] == length - 1:
            blank(stream, start + 2, length - 2, 1)
        elif continued in _DRAWINGS_AND_LINKS:
            blank_addresses(stream, start, offset)


def _blank_path(stream: bytearray, start: int, end: int) -> None:
    """[MS-XLS] 2.5.277. Its first letter says that it is a path, and a count that no path has names this workbook."""
    [letters] = struct.unpack_from("<H", stream, start)
    if 1 < letters <= _LONGEST_PATH:
        width = 1 + (stream[start + 2] & 1)
        if start + 3 + letters * width > end:
            raise Unsafe(UNREADABLE)
        blank(stream, start + 3 + width, letters - 1, width)


def _unlink_slides(stream: bytearray) -> None:
    # PowerPoint finds a record by its offset, so one could lie inside another, where the walk does not look.
    if _STORAGE.search(stream):
        raise Unsafe(EMBEDDED)
    offset = 0
    while offset + 8 <= len(stream):
        version, number, length = struct.unpack_from("<HHI", stream, offset)
        offset += 8
        if number in _REFUSED_RECORDS:
            raise Unsafe(_REFUSED_RECORDS[number])
        if number == _ACTION and stream[offset + 8 : offset + 9] in _RUNNING_ACTIONS:
            raise Unsafe(COMMAND_FIELD)
        if version & _CONTAINER != _CONTAINER:
            if number not in _SLIDE_TEXTS:
                blank_addresses(stream, offset, offset + length)
            offset += length
