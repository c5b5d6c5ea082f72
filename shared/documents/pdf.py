"""PDF, through PDFium."""

import re
from contextlib import closing

import pypdfium2
from PIL import Image
from pypdfium2.raw import FPDF_PAGEOBJ_IMAGE, FPDF_PAGEOBJ_PATH

from shared.disarm.pdf import pages
from shared.documents.document import Document, Page
from shared.documents.pictures import CAPTION_CHARACTERS

# What PDFium gives for a font that does not say which characters it draws.
_UNMAPPED = re.compile("[\x00\x01\x03-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")
_MOST_UNMAPPED = 0.2
_LEAST_PICTURED = 0.2
_LEAST_OUTLINES = 200


def read(data: bytes) -> Document:
    return Document(tuple(map(_page, pages(data))))


def picture(data: bytes, number: int, side: int) -> Image.Image:
    with closing(pypdfium2.PdfDocument(data)) as document:
        page = document[number]
        short, long = sorted(page.get_size())
        # A long strip, such as a poster, is as wide as a page would be.
        scale = min(side / min(long, short * 1.5), side * 10 / long)
        drawn: Image.Image = page.render(scale=scale).to_pil().convert("RGB")
        return drawn


def _page(page: pypdfium2.PdfPage) -> Page:
    text = page.get_textpage().get_text_bounded().replace("\r\n", "\n").replace("\t", " ").strip()
    if len(_UNMAPPED.findall(text)) > _MOST_UNMAPPED * len(text):
        return Page(scanned=True)
    return Page(text, scanned=len(text) <= CAPTION_CHARACTERS and _is_drawn(page, has_text=bool(text)))


def _is_drawn(page: pypdfium2.PdfPage, *, has_text: bool) -> bool:
    """A scan may have a page number or a watermark as text, and some pages have their letters as outlines."""
    drawn = list(page.get_objects((FPDF_PAGEOBJ_IMAGE, FPDF_PAGEOBJ_PATH)))
    if not has_text or len(drawn) >= _LEAST_OUTLINES:
        return bool(drawn)
    images = [one for one in drawn if one.type == FPDF_PAGEOBJ_IMAGE]
    area = sum((right - left) * (top - bottom) for left, bottom, right, top in (one.get_bounds() for one in images))
    # Inside a form, a picture's bounds are not in the page's units.
    return any(one.level for one in images) or bool(area > _LEAST_PICTURED * page.get_width() * page.get_height())
