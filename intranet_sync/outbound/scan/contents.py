"""Everything that a file says: its text, and its metadata, comments and hidden parts. Runs only in the reader."""

import re
from contextlib import suppress
from functools import partial
from zipfile import BadZipFile

from intranet_sync.outbound.scan.hits import Place
from intranet_sync.outbound.scan.office import read_package
from intranet_sync.outbound.scan.parts import Contents, without_fractions
from intranet_sync.outbound.scan.pdf import read_pdf
from shared.disarm import archives, filetypes, packages
from shared.disarm.checks import check
from shared.disarm.settings import Disarming
from shared.disarm.verdicts import UNREADABLE, Unsafe, Withheld
from shared.documents import pictures, readers
from shared.messages import Message
from shared.text.decoding import OFFICE_ENCODINGS, decode_saved

_MOST_MEMBERS = 100
_BLOCK_END = re.compile(r"<(?:br|/p|/div|/h\d|/li|/tr|/title)\b[^<>]*>", re.IGNORECASE)
_BASE64_BLOCK = re.compile(r"[A-Za-z0-9+/]{60,}(?:\s+[A-Za-z0-9+/]{60,})*")
_SHORTEST_BLOCK = 200
_ENCODED_PART = re.compile(r"content-transfer-encoding:\s*(?:base64|quoted-printable)|;base64,", re.IGNORECASE)
_ENCODED = Message(
    "It holds encoded parts that cannot be read, as a saved mail or web archive does. "
    "Submit its text and its attachments as files of their own.",
    "文件含有无法读取的编码内容（如保存的邮件或网页存档）。请把正文和附件分别另存后再提交。",
)
_BAD_TEXT = Message(
    "Its characters cannot be read. Save it as UTF-8 text.", "无法识别其中的字符。请另存为 UTF-8 文本。"
)
_OLD_FORMAT = Message(
    "Its old format keeps authors' names and deleted text that cannot be taken out. Save it as .docx, .xlsx or PDF.",
    "旧版格式会保留作者姓名和已删除的文字，且无法清除。请另存为 .docx、.xlsx 或 PDF。",
)
_NESTED = Message(
    "It has an archive inside an archive. Unpack the inner one.", "压缩包内还有压缩包。请先解开内层的压缩包。"
)


def read_contents(data: bytes, limits: Disarming) -> Contents:
    """Raises Unsafe for a file that cannot be read in full."""
    if filetypes.sniff(data) == filetypes.TEXT:
        return Contents(data, filetypes.TEXT, {Place.TEXT: sorted(_readings(data))})
    if _is_archive(data):
        return _archive(data, limits)
    verdict = check(data, limits, picture_only=False)
    if isinstance(verdict, Withheld):
        raise Unsafe(verdict.reason)
    harmless, media_type = verdict.data, verdict.media_type
    if media_type.startswith("image/"):
        return Contents(harmless, media_type, pictures=[partial(pictures.picture, harmless)], has_pictures=True)
    if media_type == filetypes.PDF:
        return read_pdf(harmless)
    if filetypes.sniff(harmless) == filetypes.ZIP:
        return read_package(harmless, media_type, verdict.text)
    if media_type == filetypes.TEXT:
        return read_contents(harmless, limits)
    text = without_fractions(readers.read(harmless, media_type).text)
    return Contents(harmless, media_type, {Place.TEXT: [text]}, refusal=_OLD_FORMAT)


def _is_archive(data: bytes) -> bool:
    try:
        return archives.is_archive(data)
    except BadZipFile as error:
        raise Unsafe(UNREADABLE) from error


def _archive(data: bytes, limits: Disarming) -> Contents:
    """It leaves as a new zip of its members, each as it would leave alone."""
    unpacked = archives.unpack(data, _MOST_MEMBERS, limits.max_file_megabytes << 20)
    if unpacked.trouble:
        raise Unsafe(unpacked.trouble)
    found, members = Contents(data, filetypes.ZIP), dict[str, bytes]()
    for path, content in unpacked.members:
        if _is_archive(content):
            raise Unsafe(_NESTED)
        inner = read_contents(content, limits)
        name = filetypes.safe_name(path, inner.media_type)
        members[f"{len(members) + 1}-{name}" if name in members else name] = inner.data
        found.add(Place.NAME, path.split("/"))
        found.take_in(inner)
    found.data = packages.pack(members)
    return found


def _readings(data: bytes) -> set[str]:
    """A text file does not say how it is encoded, so each reading that makes sense of it is scanned."""
    text = decode_saved(data)
    if re.search("[\x00-\x08\x0e-\x19\ufffd]", text):
        raise Unsafe(_BAD_TEXT)
    # A list of hashes looks like Base64 too, but is all in one case.
    blocks = (block for block in _BASE64_BLOCK.findall(text) if len(block) >= _SHORTEST_BLOCK)
    if _ENCODED_PART.search(text) or any(block not in (block.lower(), block.upper()) for block in blocks):
        raise Unsafe(_ENCODED)
    readings = {text}
    try:
        data.decode("utf-8")
    except UnicodeDecodeError:
        for encoding in OFFICE_ENCODINGS:
            with suppress(UnicodeDecodeError):
                readings.add(data.decode(encoding).replace("\r\n", "\n"))
    # Markup can split a word.
    readings.add(re.sub(r"<[^<>]*>", "", text))
    readings.add(re.sub(r"<[^<>]*>", "", _BLOCK_END.sub("\n", text)))
    return readings
