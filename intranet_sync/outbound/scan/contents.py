"""Everything that a file says: its text, and its metadata, comments and hidden parts. Runs only in the reader."""

import io
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import pikepdf
import pypdfium2
from lxml import etree
from PIL import Image, UnidentifiedImageError

from shared.disarm import filetypes, packages
from shared.disarm.checks import check
from shared.disarm.pdf import dictionaries, pages
from shared.disarm.settings import Disarming
from shared.disarm.verdicts import Unsafe, Withheld
from shared.messages import Message
from shared.text.decoding import OFFICE_ENCODINGS, decode_saved
from shared.text.normalising import HAN

_PICTURE_PART = re.compile(r".*\.(png|jpe?g|gif|bmp|tiff?|[ew]mf|wdp|jb2|gbig2)", re.IGNORECASE)
_THUMBNAIL = re.compile(r"docProps/thumbnail\.\w+", re.IGNORECASE)
_FONT_PART = re.compile(r".*\.(odttf|fntdata|[ot]tf|cff)", re.IGNORECASE)
_XML_PART = re.compile(r".*\.(xml|rels|vml|psmdcp)", re.IGNORECASE)
_SPREADSHEET_FRACTION = re.compile(r"-?\d{1,9}\.\d+(E-\d+)?")
_BASE64_BLOCK = re.compile(r"[A-Za-z0-9+/]{60,}(?:\s+[A-Za-z0-9+/]{60,})*")
_SHORTEST_BLOCK = 200
_ENCODED_PART = re.compile(r"content-transfer-encoding:\s*(?:base64|quoted-printable)|;base64,", re.IGNORECASE)
_WORDS = re.compile(rf"[ -~{HAN}\u3000-\u303f\uff01-\uff5e]{{2,}}")
_ENCODED = Message(
    "It holds encoded parts that cannot be read, as a saved mail or web archive does. "
    "Submit its text and its attachments as files of their own.",
    "文件含有无法读取的编码内容（如保存的邮件或网页存档）。请把正文和附件分别另存后再提交。",
)
_NO_TEXT = Message(
    "Its text cannot be read. Save it as .docx, .xlsx or PDF.", "无法读取其中的文字。请另存为 .docx、.xlsx 或 PDF。"
)
_BAD_TEXT = Message(
    "Its characters cannot be read. Save it as UTF-8 text.", "无法识别其中的字符。请另存为 UTF-8 文本。"
)


@dataclass(frozen=True)
class ScannedFile:
    data: bytes
    """What would leave. A document is written afresh, which sheds the bytes that no parser looked at."""
    media_type: str
    text: str
    has_pictures: bool = False


def read_contents(data: bytes, limits: Disarming) -> ScannedFile:
    """Raises Unsafe for a file that cannot be read in full."""
    if filetypes.sniff(data) == filetypes.TEXT:
        return ScannedFile(data, filetypes.TEXT, "\n".join(_readings(data)))
    verdict = check(data, limits, picture_only=False)
    if isinstance(verdict, Withheld):
        raise Unsafe(verdict.reason)
    if verdict.media_type.startswith("image/"):
        return ScannedFile(verdict.data, verdict.media_type, "", has_pictures=True)
    if verdict.media_type == filetypes.PDF:
        return _pdf(verdict.data)
    if verdict.media_type in (filetypes.DOC, filetypes.XLS):
        raise Unsafe(_NO_TEXT)
    return _package(verdict.data, verdict.media_type, verdict.text)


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
    return readings


def _package(data: bytes, media_type: str, shown_text: str) -> ScannedFile:
    parts, lines, has_pictures = packages.unpack(data), [_without_fractions(shown_text)], False
    for name, part in parts.items():
        lines.append(name)
        if _THUMBNAIL.fullmatch(name):
            # It is a picture of the first page as that once was.
            parts[name] = _blank_picture()
        elif _PICTURE_PART.fullmatch(name):
            has_pictures = True
            lines += (*_strings(part), *_picture_metadata(part))
        elif _XML_PART.fullmatch(name):
            lines += _xml_lines(packages.parse_part(part))
        elif filetypes.sniff(part) == filetypes.ZIP:
            inner = _package(part, filetypes.XLSX, "")
            parts[name], has_pictures = inner.data, has_pictures or inner.has_pictures
            lines.append(inner.text)
        elif not _FONT_PART.fullmatch(name):
            # Printer settings name hosts, and an OFD seal holds a picture.
            is_printer = "printersettings" in name.lower()
            has_pictures |= not is_printer
            lines += _words(part) if is_printer else _strings(part)
    return ScannedFile(packages.pack(parts), media_type, "\n".join(dict.fromkeys(lines)), has_pictures)


def _without_fractions(text: str) -> str:
    """A computed cell has fifteen decimals, which one time in ten would pass for a card's number."""
    return "\t".join(cell for cell in text.split("\t") if not _SPREADSHEET_FRACTION.fullmatch(cell))


def _xml_lines(root: etree._Element) -> Iterator[str]:
    for node in (*root.itersiblings(preceding=True), *root.iter(), *root.itersiblings()):
        yield _without_fractions(node.text or "")
        yield node.tail or ""
        if isinstance(node.tag, str):
            yield from (*map(str, node.attrib.values()), *node.nsmap.values())
    # Word cuts a word into runs wherever it likes, also in deleted text.
    for paragraph in root.iter("{*}p", "{*}si", "{*}is", "{*}text"):
        yield "".join(map(str, paragraph.itertext()))
        yield "".join(run.text or "" for run in paragraph.iter("{*}delText"))


def _strings(data: bytes) -> Iterator[str]:
    """The Latin words in a binary part, in one byte a letter or two."""
    for found in re.findall(rb"[ -~]{6,}|(?:[ -~]\0){6,}", data):
        yield found.replace(b"\0", b"").decode()


def _words(data: bytes) -> Iterator[str]:
    """The Latin and Chinese words in a small binary record. On a whole picture, this would find words by chance."""
    for encoding, start in (*((name, 0) for name in OFFICE_ENCODINGS), ("utf-16-le", 0), ("utf-16-le", 1)):
        yield from _WORDS.findall(data[start:].decode(encoding, "replace"))


def _picture_metadata(data: bytes) -> Iterator[str]:
    """Captions and authors, which an approver who looks at the picture does not see."""
    with suppress(UnidentifiedImageError), Image.open(io.BytesIO(data), formats=("JPEG", "PNG", "GIF")) as picture:
        segments = [segment for _, segment in getattr(picture, "applist", ())]
        for value in (*getattr(picture, "text", {}).values(), *picture.info.values(), *segments):
            if isinstance(value, bytes):
                yield from _words(value)
            elif isinstance(value, str):
                yield value


def _blank_picture() -> bytes:
    output = io.BytesIO()
    Image.new("L", (1, 1), 255).save(output, "JPEG")
    return output.getvalue()


def _pdf(data: bytes) -> ScannedFile:
    lines: list[str] = []
    has_pictures = False
    with pikepdf.open(io.BytesIO(data)) as document:
        for found in dictionaries(document):
            has_pictures |= found.get("/Subtype") == pikepdf.Name.Image
            if isinstance(found, pikepdf.Stream) and found.get("/Type") == pikepdf.Name.Metadata:
                lines += _xml_lines(packages.parse_part(found.read_bytes().strip(b"\0 \r\n")))
            if isinstance(found, pikepdf.Stream) and found.get("/Subtype") == pikepdf.Name.Image:
                lines += _picture_metadata(found.read_raw_bytes())
            for key, value in found.items():
                lines += (key, *_pdf_strings(value))
        for numbered in document.objects:
            lines += _pdf_strings(numbered)
        # The words on stamps and in form fields then count as the page's own.
        document.flatten_annotations()
        flat = io.BytesIO()
        document.save(flat)
    for page in pages(flat.getvalue()):
        # Unlike the bounded text, this includes what lies beyond the page's edge.
        text = page.get_textpage().get_text_range()
        if len(re.findall("[\x00\x01\x03-\x08\ue000-\uf8ff\ufffd]", text)) * 10 > len(text):
            raise Unsafe(_NO_TEXT)
        kinds = {drawn.type for drawn in page.get_objects()}
        # A page that is drawn on and has no text is a scan, or has its letters as outlines.
        has_pictures |= pypdfium2.raw.FPDF_PAGEOBJ_IMAGE in kinds or bool(kinds and not text.strip())
        lines.append(text.replace("\r\n", "\n"))
    return ScannedFile(data, filetypes.PDF, "\n".join(dict.fromkeys(lines)), has_pictures)


def _pdf_strings(value: object) -> Iterator[str]:
    if isinstance(value, pikepdf.String):
        yield from (str(value), *(bytes(value).decode(encoding, "ignore") for encoding in OFFICE_ENCODINGS))
    elif isinstance(value, pikepdf.Array):
        for inner in value.as_list():
            if not (isinstance(inner, pikepdf.Array) and inner.is_indirect):
                yield from _pdf_strings(inner)
