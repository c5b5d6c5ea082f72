"""Everything that a Word, Excel, PowerPoint or OFD file says, by the place where it says it."""

import io
import re
from collections.abc import Iterator
from functools import partial

from lxml import etree
from PIL import Image

from intranet_sync.outbound.scan import authors
from intranet_sync.outbound.scan.hits import Place
from intranet_sync.outbound.scan.parts import (
    Contents,
    picture_metadata,
    strings,
    without_fractions,
    words_in,
    words_of,
    xml_lines,
)
from shared.disarm import filetypes, packages
from shared.documents import pictures, readers

_PICTURE_PART = re.compile(r".*\.(png|jpe?g|gif|bmp|tiff?|[ew]mf|wdp|jb2|gbig2)", re.IGNORECASE)
_THUMBNAIL = re.compile(r"docProps/thumbnail\.\w+", re.IGNORECASE)
_FONT_PART = re.compile(r".*\.(odttf|fntdata|[ot]tf|cff)", re.IGNORECASE)
_XML_PART = re.compile(r".*\.(xml|rels|vml|psmdcp)", re.IGNORECASE)
_PROPERTIES = re.compile(r"docProps/.*|.*\.psmdcp|ofd\.xml", re.IGNORECASE)
_MARGINS = re.compile(
    r"word/(header|footer)\d*\.xml|ppt/(slide|notes|handout)Masters/[^/]*|.*/(Tpls|Temps)/.*", re.IGNORECASE
)
_COMMENTS = re.compile(r".*(comment|notesSlides/)[^.]*\.xml", re.IGNORECASE)
_SHOWN_PROPERTIES = {"title", "subject", "keywords", "description", "category", "contentstatus", "abstract", "keyword"}
# Excel's codes for a header's three parts, and for its fonts and fields.
_HEADER_SECTION, _HEADER_CODE = re.compile("&[LCR]"), re.compile(r'&(?:"[^"]*"|K\w{6}|\d+|[A-Z])')


def read_package(data: bytes, media_type: str, shown_text: str = "") -> Contents:
    parts, found = packages.unpack(data), Contents(data, media_type)
    found.add(Place.TEXT, [without_fractions(_shown(data, media_type, shown_text))])
    found.add(Place.HIDDEN, [without_fractions(shown_text)] if media_type == filetypes.OFD else [])
    for name, part in parts.items():
        found.add(Place.HIDDEN, [name])
        if _THUMBNAIL.fullmatch(name):
            # It is a picture of the first page as that once was.
            parts[name] = _blank_picture()
        elif _PICTURE_PART.fullmatch(name):
            found.has_pictures, parts[name] = True, authors.strip_picture(part)
            found.pictures.append(partial(pictures.picture, part))
            found.add(Place.HIDDEN, (*strings(parts[name]), *picture_metadata(part)))
        elif _XML_PART.fullmatch(name):
            parts[name] = _read_xml(found, name, part)
        elif filetypes.sniff(part) == filetypes.ZIP:
            inner = read_package(part, filetypes.XLSX)
            parts[name] = inner.data
            found.take_in(inner)
        elif "printersettings" in name.lower():
            found.add(Place.HIDDEN, words_in(part))
        elif not _FONT_PART.fullmatch(name):
            # An OFD seal holds a picture.
            found.has_pictures = True
            found.pictures.append(partial(pictures.picture, part))
            found.add(Place.HIDDEN, strings(part))
    found.data = packages.pack(parts)
    return found


def _shown(data: bytes, media_type: str, otherwise: str) -> str:
    """With a table's rows as lines. Where that reader balks, the security check's own text will do."""
    try:
        return readers.read(data, media_type).text
    except MemoryError:
        raise
    except Exception:
        # The check reads no cells.
        if media_type == filetypes.XLSX:
            raise
        return otherwise


def _read_xml(found: Contents, name: str, part: bytes) -> bytes:
    """Returns the part as it would leave."""
    try:
        root = packages.parse_part(part)
    except etree.XMLSyntaxError:
        if found.media_type != filetypes.OFD:
            raise
        found.add(Place.HIDDEN, words_in(part))
        return part
    is_properties = bool(_PROPERTIES.fullmatch(name))
    taken = authors.strip_xml(root, is_properties=is_properties)
    found.add(Place.AUTHOR, taken)
    found.add(Place.HIDDEN, xml_lines(root))
    paragraphs = [words_of(paragraph) for paragraph in root.iter("{*}p")]
    if is_properties:
        found.add(Place.PROPERTY, _properties(root))
    elif _MARGINS.fullmatch(name):
        found.add(Place.MARGIN, (*paragraphs, *_ofd_objects(root)))
    elif _COMMENTS.fullmatch(name):
        texts = (words_of(text) or text.text or "" for text in root.iter("{*}text"))
        found.add(Place.COMMENT, (*paragraphs, *texts))
    for margin in root.iter(
        *(f"{{*}}{page}{edge}" for page in ("odd", "even", "first") for edge in ("Header", "Footer"))
    ):
        found.add(Place.MARGIN, (_HEADER_CODE.sub("", one) for one in _HEADER_SECTION.split(margin.text or "")))
    found.add(Place.STAMP, (path.get("string", "") for path in root.iter("{*}textpath")))
    boxes = root.iter("{*}txbxContent", *(["{*}txBody"] if name.startswith("xl/") else []))
    found.add(Place.STAMP, (words_of(paragraph) for box in boxes for paragraph in box.iter("{*}p")))
    for annotation in root.iter("{*}Annot"):
        found.add(Place.STAMP, _ofd_objects(annotation))
        found.add(Place.COMMENT, (remark.text or "" for remark in annotation.iter("{*}Remark")))
    found.add(Place.CHANGE, _changes(root))
    return (
        etree.tostring(root.getroottree(), xml_declaration=True, encoding="UTF-8", standalone=True) if taken else part
    )


def _ofd_objects(root: etree._Element) -> Iterator[str]:
    return (words_of(text, "TextCode") for text in root.iter("{*}TextObject"))


def _properties(root: etree._Element) -> Iterator[str]:
    for node in root.iter(etree.Element):
        name, value = etree.QName(node).localname, "".join(map(str, node.itertext())).strip()
        if value and name in ("property", "CustomData"):
            yield f"{node.get('name') or node.get('Name')}:  {value}"
        elif value and name.lower() in _SHOWN_PROPERTIES:
            yield f"{name}:  {value}"


def _changes(root: etree._Element) -> Iterator[str]:
    signs = {"ins": "[+]", "moveTo": "[+]", "del": "[−]", "moveFrom": "[−]"}
    for change in root.iter(*(f"{{*}}{name}" for name in signs)):
        if text := words_of(change) + words_of(change, "delText"):
            yield f"{signs[etree.QName(change).localname]} {text}"
    # A shared workbook keeps each cell's old and new value.
    for cell in root.iter("{*}oc", "{*}nc"):
        if text := "".join(map(str, cell.itertext())):
            yield f"{'[−]' if etree.QName(cell).localname == 'oc' else '[+]'} {text}"


def _blank_picture() -> bytes:
    output = io.BytesIO()
    Image.new("L", (1, 1), 255).save(output, "JPEG")
    return output.getvalue()
