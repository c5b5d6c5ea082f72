"""Pictures: a file that is one, and those that stand for the pages of a document."""

import io
from collections.abc import Iterable

from PIL import Image

from shared.disarm.pictures import page_frames
from shared.documents.document import Document, Page

LEAST_SIDE = 300
"""A picture that is narrower or lower is a logo, a seal or a rule."""
CAPTION_CHARACTERS = 100
"""With no more text than this for each picture, the substance is in the pictures."""
_FORMATS = ("JPEG", "PNG", "GIF", "BMP", "TIFF")


def read(data: bytes) -> Document:
    return Document((Page(scanned=True),) * len(page_frames(Image.open(io.BytesIO(data), formats=_FORMATS))))


def picture(data: bytes, number: int = 0, side: int = 0) -> Image.Image:
    """As it looks on white paper."""
    source = Image.open(io.BytesIO(data), formats=_FORMATS)
    source.seek(page_frames(source)[number])
    if not source.has_transparency_data:
        return source.convert("RGB")
    return Image.alpha_composite(Image.new("RGBA", source.size, "white"), source.convert("RGBA")).convert("RGB")


def page_sized(parts: Iterable[bytes]) -> list[bytes]:
    """Those of a document's parts that are pictures large enough to be a page."""
    return [part for part in parts if _least_side(part) >= LEAST_SIDE]


def _least_side(data: bytes) -> int:
    try:
        return min(Image.open(io.BytesIO(data), formats=_FORMATS).size)
    except OSError:
        return 0
