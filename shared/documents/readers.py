"""The table of readers. All of this runs only in a confined process, and loads each library when it is needed."""

from importlib import import_module
from typing import TYPE_CHECKING

from shared.disarm import archives, filetypes
from shared.documents.document import Document
from shared.messages import Message

if TYPE_CHECKING:
    from PIL.Image import Image

# Each module has `read(data)`. One that can mark a page as scanned also has `picture(data, number, side)`.
READERS = {
    filetypes.PDF: "shared.documents.pdf",
    filetypes.DOC: "shared.documents.prose",
    filetypes.DOCX: "shared.documents.prose",
    filetypes.RTF: "shared.documents.prose",
    filetypes.PPT: "shared.documents.slides",
    filetypes.PPTX: "shared.documents.slides",
    filetypes.XLS: "shared.documents.sheets",
    filetypes.XLSX: "shared.documents.sheets",
    filetypes.OFD: "shared.documents.ofd",
    filetypes.TEXT: "shared.documents.plain",
    filetypes.ARCHIVE: "shared.documents.archive",
    "image/jpeg": "shared.documents.pictures",
    "image/png": "shared.documents.pictures",
}
_READ_AS = {
    **dict.fromkeys(("doc", "docx", "odt", "odp", "epub"), filetypes.DOCX),
    **dict.fromkeys(("ppt", "pptx"), filetypes.PPTX),
    **dict.fromkeys(("xlsx", "ods"), filetypes.XLSX),
}
NO_READER = Message("Files of this type cannot be read here.", "无法读取此类文件的内容。")


def identify(data: bytes) -> str:
    """The type of a file that did not pass the security check, which would have told it."""
    import anydoc

    media_type = filetypes.sniff(data)
    if media_type in (filetypes.ZIP, filetypes.ARCHIVE) and archives.is_archive(data):
        return filetypes.ARCHIVE
    if media_type in (filetypes.ZIP, filetypes.OLE):
        unknown = filetypes.OFD if media_type == filetypes.ZIP else filetypes.UNKNOWN
        return _READ_AS.get(anydoc.format_from_bytes(data) or "", unknown)
    if media_type.startswith("image/"):
        return "image/png"
    return filetypes.UNKNOWN if media_type == filetypes.ARCHIVE else media_type


def read(data: bytes, media_type: str) -> Document:
    """All the text that needs no OCR. On a damaged file, it raises whatever the library does."""
    if media_type not in READERS:
        return Document(shortfall=NO_READER)
    document: Document = import_module(READERS[media_type]).read(data)
    return document


def page_picture(data: bytes, media_type: str, number: int, side: int) -> "Image":
    """Any page of a PDF, or a scanned page of another type, counted from 0. A PDF's is `side` pixels long."""
    picture: Image = import_module(READERS[media_type]).picture(data, number, side)
    return picture


def read_scanned(data: bytes, media_type: str, number: int) -> str:
    """One page by OCR. It takes seconds, and `ocr.MEMORY_MEGABYTES` of address space."""
    from shared.documents import ocr

    return ocr.recognise(page_picture(data, media_type, number, ocr.PAGE_SIDE))
