"""An archive that an administrator released whole. Any other crosses as its members."""

from contextlib import suppress
from dataclasses import replace

from shared.disarm import archives
from shared.disarm.settings import Disarming
from shared.documents import readers
from shared.documents.document import Document, Page
from shared.messages import Message


def read(data: bytes) -> Document:
    """A page for each member's page or sheet, under the member's name."""
    limits = Disarming()
    unpacked = archives.unpack(data, limits.max_archive_members, limits.max_unpacked_megabytes << 20)
    pages: list[Page] = []
    unread = 0
    for name, content in unpacked.members:
        member = _member(content)
        unread += not member.pages or member.shortfall is not None or any(page.scanned for page in member.pages)
        pages += [replace(page, title=f"{name} {page.title}".strip(), scanned=False) for page in member.pages]
    shortfall = Message(
        f"Of its files, {unread} could not be read in full: scans, inner archives or other types.",
        f"其中 {unread} 个文件未能完整读取：扫描件、内层压缩包或其他类型。",
    )
    return Document(tuple(pages), unpacked.trouble or (shortfall if unread else None))


def _member(content: bytes) -> Document:
    # Each library has its own errors, and one member must not cost the rest.
    with suppress(Exception):
        if readers.READERS.get(media_type := readers.identify(content)) != __name__:
            return readers.read(content, media_type)
    return Document()
