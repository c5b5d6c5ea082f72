"""Word, Excel and WPS files in the old binary container. They cannot be rewritten, so only plain ones pass."""

import io
import re
import struct

import olefile

from shared.disarm import filetypes
from shared.disarm.verdicts import COMMAND_FIELD, EMBEDDED, LOCKED, MACROS, Admitted, Unsafe
from shared.messages import Message

_FORBIDDEN_STREAMS = (
    (re.compile(r"macros|vba|_vba_project.*|jdedata.*"), MACROS),
    (re.compile(r"encryptedpackage"), LOCKED),
    (re.compile(r"objectpool|mbd[0-9a-f]+|\x01ole10native|ctls|package"), EMBEDDED),
)
# [MS-DOC] 2.5.2: FibBase.fEncrypted. A field begins with the character 0x13.
_WORD_ENCRYPTED = 0x0100
_WORD_COMMAND_FIELD = re.compile(rb"\x13\s*(DDE|DDEAUTO|INCLUDETEXT|LINK|QUOTE)\s", re.IGNORECASE)
# [MS-XLS] 2.3: record numbers.
_FILE_PASS, _BOUND_SHEET, _SUP_BOOK = 0x2F, 0x85, 0x1AE
_MACRO_SHEETS = (b"\x01", b"\x06")


def check_legacy_office(data: bytes) -> Admitted:
    with olefile.OleFileIO(io.BytesIO(data)) as container:
        names = {name.lower() for path in container.listdir() for name in path}
        for pattern, reason in _FORBIDDEN_STREAMS:
            if any(map(pattern.fullmatch, names)):
                raise Unsafe(reason)
        workbooks = [name for name in ("Workbook", "Book") if container.exists(name)]
        for name in workbooks:
            _check_workbook(container.openstream(name).read())
        if container.exists("WordDocument"):
            _check_document(container.openstream("WordDocument").read())
            return Admitted(data, filetypes.DOC)
    if workbooks:
        return Admitted(data, filetypes.XLS)
    raise Unsafe(
        Message(
            "It is an old PowerPoint file or an installer, which cannot be checked for macros.",
            "文件是旧版 PowerPoint 文件或安装包，无法检查其中是否有宏。",
        )
    )


def _check_document(stream: bytes) -> None:
    if struct.unpack_from("<H", stream, 10)[0] & _WORD_ENCRYPTED:
        raise Unsafe(LOCKED)
    # The text may be UTF-16 or 8-bit.
    if _WORD_COMMAND_FIELD.search(stream.replace(b"\0", b"")):
        raise Unsafe(COMMAND_FIELD)


def _check_workbook(stream: bytes) -> None:
    """Excel 4 macros live in sheets, not in a VBA project."""
    offset = 0
    while offset + 4 <= len(stream):
        number, length = struct.unpack_from("<HH", stream, offset)
        body = stream[offset + 4 : offset + 4 + length]
        if number == _FILE_PASS:
            raise Unsafe(LOCKED)
        if number == _BOUND_SHEET and body[5:6] in _MACRO_SHEETS:
            raise Unsafe(MACROS)
        # A linked "workbook" with no sheets is a DDE or OLE source.
        if number == _SUP_BOOK and length > 4 and body[:2] == b"\0\0":
            raise Unsafe(COMMAND_FIELD)
        offset += 4 + length
