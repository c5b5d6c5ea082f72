"""Everything that a PDF says, by the place where it says it."""

import io
import re
from collections.abc import Iterator
from functools import partial

import pikepdf
import pypdfium2
from lxml import etree
from pikepdf import Name

from intranet_sync.outbound.scan import authors
from intranet_sync.outbound.scan.hits import Place
from intranet_sync.outbound.scan.parts import NO_TEXT, Contents, picture_metadata, xml_lines
from shared.disarm import filetypes, packages
from shared.disarm.pdf import dictionaries, pages
from shared.disarm.verdicts import Unsafe
from shared.documents import ocr, readers
from shared.text.decoding import OFFICE_ENCODINGS

_UNSHOWN_PROPERTIES = ("/CreationDate", "/ModDate", "/Trapped")


def read_pdf(data: bytes) -> Contents:
    found, flat, cleaned = Contents(data, filetypes.PDF), io.BytesIO(), io.BytesIO()
    with pikepdf.open(io.BytesIO(data)) as document:
        if isinstance(info := document.trailer.get("/Info"), pikepdf.Dictionary):
            found.add(Place.AUTHOR, authors.strip_pdf(info, is_info=True))
            shown = ((key[1:], str(value)) for key, value in info.items() if key not in _UNSHOWN_PROPERTIES)
            found.add(Place.PROPERTY, (f"{name}:  {value}" for name, value in shown if value))
        for dictionary in dictionaries(document):
            _read_dictionary(found, dictionary)
        document.save(cleaned, static_id=True, fix_metadata_version=False)
    found.data = cleaned.getvalue()
    with pikepdf.open(io.BytesIO(found.data)) as document:
        for dictionary in dictionaries(document):
            found.add(Place.HIDDEN, (text for key, value in dictionary.items() for text in (key, *_strings(value))))
        for numbered in document.objects:
            found.add(Place.HIDDEN, _strings(numbered))
        # The words on stamps and in form fields then count as the page's own.
        document.flatten_annotations()
        document.save(flat)
    for number, page in enumerate(pages(flattened := flat.getvalue())):
        # Unlike the bounded text, this includes what lies beyond the page's edge.
        text = page.get_textpage().get_text_range()
        if len(re.findall("[\x00\x01\x03-\x08\ue000-\uf8ff\ufffd]", text)) * 10 > len(text):
            raise Unsafe(NO_TEXT)
        kinds = {drawn.type for drawn in page.get_objects()}
        # A page that is drawn on and has no text is a scan, or has its letters as outlines.
        if pypdfium2.raw.FPDF_PAGEOBJ_IMAGE in kinds or (kinds and not text.strip()):
            found.has_pictures = True
            found.pictures.append(partial(readers.page_picture, flattened, filetypes.PDF, number, ocr.PAGE_SIDE))
        found.add(Place.TEXT, [text.replace("\r\n", "\n")])
    return found


def _read_dictionary(found: Contents, dictionary: pikepdf.Object) -> None:
    kind = dictionary.get("/Subtype")
    found.add(Place.AUTHOR, authors.strip_pdf(dictionary, is_info=False))
    found.has_pictures |= kind == Name.Image
    if isinstance(dictionary, pikepdf.Stream) and dictionary.get("/Type") == Name.Metadata:
        root = packages.parse_part(dictionary.read_bytes().strip(b"\0 \r\n"))
        found.add(Place.AUTHOR, authors.strip_xml(root, is_properties=True))
        found.add(Place.HIDDEN, xml_lines(root))
        dictionary.write(etree.tostring(root.getroottree(), encoding="UTF-8"))
    elif isinstance(dictionary, pikepdf.Stream) and kind == Name.Image:
        found.add(Place.HIDDEN, picture_metadata(raw := dictionary.read_raw_bytes()))
        if (stripped := authors.strip_picture(raw)) != raw:
            # Writing drops the keys that say how the bytes are encoded.
            encoding = {key: dictionary[key] for key in ("/Filter", "/DecodeParms") if key in dictionary}
            dictionary.write(stripped)
            for key, value in encoding.items():
                dictionary[key] = value
    elif "/Rect" in dictionary and kind not in (Name.Link, Name.Widget):
        is_stamp = kind in (Name.Stamp, Name.Watermark)
        found.add(Place.STAMP if is_stamp else Place.COMMENT, [str(dictionary.get("/Contents", ""))])
        found.add(Place.STAMP, [re.sub("^/(SB|SH)?", "", str(dictionary.get("/Name", "")))] if is_stamp else [])


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, pikepdf.String):
        yield from (str(value), *(bytes(value).decode(encoding, "ignore") for encoding in OFFICE_ENCODINGS))
    elif isinstance(value, pikepdf.Array):
        for inner in value.as_list():
            if not (isinstance(inner, pikepdf.Array) and inner.is_indirect):
                yield from _strings(inner)
