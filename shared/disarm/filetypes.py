"""What a file really is, by its first bytes, and the name that it may go by."""

import re

PDF, TIFF = "application/pdf", "image/tiff"
ZIP = "application/zip"
OLE = "application/x-ole-storage"
PROGRAM = "application/x-executable"
ARCHIVE = "application/x-archive"
TEXT = "text/plain"
UNKNOWN = "application/octet-stream"
DOC, XLS, OFD = "application/msword", "application/vnd.ms-excel", "application/ofd"
PPT, RTF = "application/vnd.ms-powerpoint", "application/rtf"
DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
PPTX = "application/vnd.openxmlformats-officedocument.presentationml.presentation"
MAIN_PARTS = {"word/document.xml": DOCX, "xl/workbook.xml": XLSX, "ppt/presentation.xml": PPTX, "ofd.xml": OFD}
"""The part that makes a zip a document."""
SNIFFED_BYTES = 4096

_SIGNATURES = [
    (re.compile(pattern, re.DOTALL), media_type)
    for pattern, media_type in (
        (rb"MZ|\x7fELF|\xca\xfe\xba\xbe|[\xce\xcf]\xfa\xed\xfe|#!|L\0\0\0\x01\x14\x02\0|ITSF", PROGRAM),
        (rb"PK\x03\x04", ZIP),
        (rb"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", OLE),
        (rb"Rar!|7z\xbc\xaf|\x1f\x8b|BZh\d|\xfd7zXZ|\x28\xb5\x2f\xfd|MSCF|PK\x05\x06|.{257}ustar", ARCHIVE),
        (rb"\xff\xd8\xff", "image/jpeg"),
        (rb"\x89PNG\r\n", "image/png"),
        (rb"GIF8[79]a", "image/gif"),
        (rb"RIFF.{4}WEBP", "image/webp"),
        (rb"BM.{4}\0\0\0\0", "image/bmp"),
        (rb"II\*\0|MM\0\*", TIFF),
        (rb".{4}ftypavi[fs]", "image/avif"),
        (rb".{0,1019}%PDF-", PDF),
        (rb"\{\\rt", RTF),
        (rb"\xff\xfe|\xfe\xff|[^\0-\x08\x0e-\x1a]+\Z", TEXT),
    )
]
# The first is the usual one. WPS Office's own files are Word's and Excel's containers.
_EXTENSIONS = {
    PDF: (".pdf",),
    DOC: (".doc", ".wps"),
    XLS: (".xls", ".et"),
    PPT: (".ppt", ".dps"),
    DOCX: (".docx",),
    XLSX: (".xlsx",),
    PPTX: (".pptx",),
    OFD: (".ofd",),
    TEXT: (".txt",),
    "image/jpeg": (".jpg", ".jpeg"),
    "image/png": (".png",),
}
# What a file that failed the check may be called, by its first bytes. A program is never given a name that runs it.
_UNCHECKED_EXTENSIONS = {
    ZIP: (".zip", ".docx", ".docm", ".xlsx", ".xlsm", ".xlsb", ".pptx", ".pptm", ".ofd", ".odt", ".ods", ".odp"),
    OLE: (".doc", ".xls", ".ppt", ".wps", ".et", ".dps", ".vsd", ".docx", ".xlsx", ".pptx"),
    ARCHIVE: (".rar", ".7z", ".zip", ".gz", ".tgz", ".tar", ".bz2", ".xz", ".zst"),
    RTF: (".rtf", ".doc"),
    UNKNOWN: (".bin", ".caj", ".ceb", ".dwg", ".mp3", ".mp4", ".wav"),
}
_NOT_IN_NAMES = re.compile('[\x00-\x1f\x7f<>:"/\\\\|?*\u202a-\u202e\u2066-\u2069\ud800-\udfff]')


def sniff(data: bytes) -> str:
    start = data[:SNIFFED_BYTES]
    return next((media_type for pattern, media_type in _SIGNATURES if pattern.match(start)), UNKNOWN)


def safe_name(name: str, media_type: str) -> str:
    """A file name that ends in the real type's extension, so that a double click opens the right program."""
    return _ending_in(name, _EXTENSIONS.get(media_type, (".bin",)))


def released_name(name: str, url: str, start: bytes) -> str:
    """For a file that an administrator let through. A link's words often lack the extension that its address has."""
    media_type = sniff(start)
    pictured = (f".{media_type.removeprefix('image/')}",) if media_type.startswith("image/") else (".bin",)
    extensions = _UNCHECKED_EXTENSIONS.get(media_type) or _EXTENSIONS.get(media_type, pictured)
    path = re.split("[?#]", url)[0].lower()
    return _ending_in(name, tuple(sorted(extensions, key=lambda extension: not path.endswith(extension))))


def _ending_in(name: str, extensions: tuple[str, ...]) -> str:
    name = _NOT_IN_NAMES.sub("_", name).strip(" .")[-150:] or "attachment"
    return name if name.lower().endswith(extensions) else name + extensions[0]
