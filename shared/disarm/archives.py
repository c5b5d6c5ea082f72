"""Takes the members out of a zip, rar or 7z archive. No member's name is ever used as a path."""

import io
import locale
import re
import stat
import sys
import zipfile
import zlib
from contextlib import suppress
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import Any

from shared.disarm import filetypes
from shared.disarm.verdicts import LOCKED, Unsafe
from shared.messages import Message
from shared.text.decoding import decode_saved

_RAR_OR_7Z = (b"Rar!", b"7z\xbc\xaf")
# Such a zip is one document or program, whose parts are of no use alone.
_PACKAGE_MARKS = {*filetypes.MAIN_PARTS, "[content_types].xml", "mimetype", "meta-inf/manifest.mf"}
_LITTER = re.compile(r"(.*/)?(__MACOSX/.*|\.DS_Store|Thumbs\.db)", re.DOTALL)
_LOCKED_FLAG, _UTF8_FLAG = 0x1, 0x800
_CHUNK_BYTES = 1 << 20
_DAMAGED = Message(
    "The archive is damaged, split or packed in an unusual way, so not all of it could be unpacked.",
    "压缩包已损坏、属于分卷或使用了少见的压缩方式，未能全部解压。",
)
_NO_LZMA = Message(
    "On Windows, a 7z archive packed by LZMA cannot be unpacked. If you trust it, release it and open it with 7-Zip.",
    "在 Windows 上无法解压以 LZMA 方式压缩的 7z 文件。如确认可信，请放行后用 7-Zip 打开。",
)


@dataclass
class Unpacked:
    """Raises Unsafe as soon as it holds more than its limits."""

    most_members: int
    most_bytes: int
    members: list[tuple[str, bytes]] = field(default_factory=list)
    trouble: Message | None = None
    """Why some members are missing."""
    _members_seen: int = 0
    _bytes_seen: int = 0

    def count(self, members: int, size: int) -> None:
        self._members_seen += members
        self._bytes_seen += size
        if self._members_seen > self.most_members or self._bytes_seen > self.most_bytes:
            raise Unsafe(
                Message(
                    "The archive holds more files, or unpacks to more, than the limits under [disarming] allow.",
                    "压缩包内的文件数或解压后的大小超出了 [disarming] 中的上限。",
                )
            )


def is_archive(data: bytes) -> bool:
    if filetypes.sniff(data) != filetypes.ZIP:
        return data.startswith(_RAR_OR_7Z)
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return _PACKAGE_MARKS.isdisjoint(map(str.lower, archive.namelist()))


def unpack(data: bytes, most_members: int, most_bytes: int) -> Unpacked:
    unpacked = Unpacked(most_members, most_bytes)
    (_unpack_other if data.startswith(_RAR_OR_7Z) else _unpack_zip)(data, unpacked)
    unpacked.members = [(name, content) for name, content in unpacked.members if not _LITTER.fullmatch(name)]
    if not unpacked.members:
        raise Unsafe(unpacked.trouble or Message("The archive holds no file.", "压缩包内没有文件。"))
    return unpacked


def _unpack_zip(data: bytes, unpacked: Unpacked) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = [member for member in archive.infolist() if not member.is_dir()]
        unpacked.count(len(members), sum(member.file_size for member in members))
        for member in members:
            try:
                with archive.open(member) as content:
                    # Asked for all, zipfile would inflate all before it cuts at the declared size.
                    unpacked.members.append((_zip_name(member), content.read(member.file_size + 1)))
            except MemoryError:
                raise
            except Exception:
                # Each way of packing has its own errors.
                unpacked.trouble = LOCKED if member.flag_bits & _LOCKED_FLAG else _DAMAGED


def _zip_name(member: zipfile.ZipInfo) -> str:
    """Windows writes names in GBK, and macOS in UTF-8, and neither says so."""
    name = member.filename
    if not member.flag_bits & _UTF8_FLAG and not member.orig_filename.isascii():
        name = decode_saved(member.orig_filename.encode("cp437"))
    return name.replace("\\", "/")


def trouble_of(error: str) -> Message:
    """Of what libarchive said."""
    if re.search("encrypt|passphrase", error, re.IGNORECASE):
        return LOCKED
    return _NO_LZMA if "LZMA codec is unsupported" in error else _DAMAGED


def _unpack_other(data: bytes, unpacked: Unpacked) -> None:
    import archi

    def note(error: object) -> None:
        unpacked.trouble = trouble_of(str(error))

    # libarchive gives names in the locale's encoding.
    with suppress(locale.Error):
        locale.setlocale(locale.LC_CTYPE, ".UTF-8" if sys.platform == "win32" else "C.UTF-8")
    try:
        # archi keeps no hold on what `read` gives it, so that must be bytes that outlive the loop.
        for entry in archi.Archive(SimpleNamespace(read=lambda: data)):
            if stat.S_ISREG(entry.mode):
                unpacked.count(1, entry.size)
                try:
                    content = _content(entry)
                except (archi.Error, AssertionError) as error:
                    # archi fails an assertion on a 7z member's wrong checksum.
                    note(error)
                    continue
                if len(content) == entry.size and _checksum_fits(content, data):
                    unpacked.members.append((entry.filename, content))
                else:
                    unpacked.trouble = _DAMAGED
    except archi.Error as error:
        note(error)


def _content(entry: Any) -> bytes:
    """At most a chunk more than its declared size."""
    content = bytearray()
    while len(content) <= entry.size and (chunk := entry.read(_CHUNK_BYTES)):
        content += chunk
    return bytes(content)


def _checksum_fits(content: bytes, archive: bytes) -> bool:
    """archi compares no rar checksum, and tells none. But a rar's headers are not packed, so each stands in it."""
    return not (content and archive.startswith(b"Rar!")) or zlib.crc32(content).to_bytes(4, "little") in archive
