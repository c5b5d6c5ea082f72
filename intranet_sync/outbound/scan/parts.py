"""What is found in a file, and the words in its XML and binary parts. Runs only in the reader."""

import io
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from lxml import etree
from PIL import Image, UnidentifiedImageError

from intranet_sync.outbound.scan.hits import Piece, Place
from shared.messages import Message
from shared.text.decoding import OFFICE_ENCODINGS
from shared.text.normalising import HAN

_SPREADSHEET_FRACTION = re.compile(r"-?\d{1,9}\.\d+(E-\d+)?")
_WORDS = re.compile(rf"[ -~{HAN}\u3000-\u303f\uff01-\uff5e]{{2,}}")
NO_TEXT = Message(
    "Its text cannot be read. Save it as .docx, .xlsx or PDF.", "无法读取其中的文字。请另存为 .docx、.xlsx 或 PDF。"
)


@dataclass
class Contents:
    data: bytes
    """What would leave. A document is written afresh, which sheds the bytes that no parser looked at."""
    media_type: str
    lines: dict[Place, list[str]] = field(default_factory=dict)
    pictures: list[Callable[[], Image.Image]] = field(default_factory=list)
    """Each gives a picture or a page for OCR, or raises."""
    has_pictures: bool = False
    refusal: Message | None = None
    """Why it cannot leave, although it could be read."""

    def add(self, place: Place, lines: Iterable[str]) -> None:
        self.lines.setdefault(place, []).extend(line for line in lines if line.strip())

    def take_in(self, inner: "Contents", place: Place | None = None) -> None:
        for own, lines in inner.lines.items():
            self.add(place if place and own == Place.TEXT else own, lines)
        self.pictures += inner.pictures
        self.has_pictures |= inner.has_pictures
        self.refusal = self.refusal or inner.refusal

    @property
    def pieces(self) -> list[Piece]:
        """Each line once, in the place that says most about it."""
        shown = [line for place, lines in self.lines.items() if place != Place.HIDDEN for line in lines]
        known = {
            cell.strip() for text in shown for line in (text, *text.split("\n")) for cell in (line, *line.split("\t"))
        }
        distinct = {
            place: lines if place == Place.TEXT else list(dict.fromkeys(lines)) for place, lines in self.lines.items()
        }
        distinct[Place.HIDDEN] = [line for line in distinct.get(Place.HIDDEN, ()) if line.strip() not in known]
        apart = {line for place in (Place.MARGIN, Place.STAMP, Place.COMMENT) for line in distinct.get(place, ())}
        text = "\n".join(distinct.get(Place.TEXT, ()))
        distinct[Place.TEXT] = [line for line in text.split("\n") if line not in apart] if text else []
        return [Piece(place, "\n".join(lines)) for place, lines in distinct.items() if lines]

    @property
    def text(self) -> str:
        return "\n".join(piece.text for piece in self.pieces)


def without_fractions(text: str) -> str:
    """A computed cell has fifteen decimals, which one time in ten would pass for a card's number."""
    rows = (row.split("\t") for row in text.split("\n"))
    return "\n".join("\t".join(cell for cell in row if not _SPREADSHEET_FRACTION.fullmatch(cell)) for row in rows)


def xml_lines(root: etree._Element) -> Iterator[str]:
    """Word cuts a word into runs wherever it likes, also in deleted text, so a paragraph is given whole."""
    paragraphs = list(root.iter("{*}p", "{*}si", "{*}is", "{*}text"))
    runs = {run for paragraph in paragraphs for run in paragraph.iter("{*}t", "{*}delText")}
    for node in (*root.itersiblings(preceding=True), *root.iter(), *root.itersiblings()):
        yield "" if node in runs else without_fractions(node.text or "")
        yield node.tail or ""
        if isinstance(node.tag, str):
            yield from (*map(str, node.attrib.values()), *node.nsmap.values())
    for paragraph in paragraphs:
        yield from ("".join(map(str, paragraph.itertext())), words_of(paragraph), words_of(paragraph, "delText"))


def words_of(element: etree._Element, tag: str = "t") -> str:
    """A tab in a paragraph is a wide gap, and no cell's edge."""
    gaps = {"tab": "  ", "ptab": "  ", "br": "\n"}
    nodes = element.iter(f"{{*}}{tag}", *(f"{{*}}{name}" for name in gaps))
    return "".join(gaps.get(etree.QName(node).localname, node.text or "") for node in nodes).strip()


def strings(data: bytes) -> Iterator[str]:
    """The Latin words in a binary part, in one byte a letter or two."""
    for found in re.findall(rb"[ -~]{6,}|(?:[ -~]\0){6,}", data):
        yield found.replace(b"\0", b"").decode()


def words_in(data: bytes) -> Iterator[str]:
    """The Latin and Chinese words in a small binary record. On a whole picture, this would find words by chance."""
    for encoding, start in (*((name, 0) for name in OFFICE_ENCODINGS), ("utf-16-le", 0), ("utf-16-le", 1)):
        yield from _WORDS.findall(data[start:].decode(encoding, "replace"))


def picture_metadata(data: bytes) -> Iterator[str]:
    """Captions and authors, which an approver who looks at the picture does not see."""
    with suppress(UnidentifiedImageError), Image.open(io.BytesIO(data), formats=("JPEG", "PNG", "GIF")) as picture:
        segments = [segment for _, segment in getattr(picture, "applist", ())]
        for value in (*getattr(picture, "text", {}).values(), *picture.info.values(), *segments):
            if isinstance(value, bytes):
                yield from words_in(value)
            elif isinstance(value, str):
                yield value
