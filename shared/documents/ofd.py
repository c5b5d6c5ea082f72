"""OFD (GB/T 33190), through ofdkit."""

import io
import re
import zipfile

import ofdkit
from PIL import Image

from shared.documents import pictures
from shared.documents.document import Document, Page
from shared.messages import Message


def read(data: bytes) -> Document:
    """If a page has no text, the file's large pictures follow the last page as scanned pages."""
    with ofdkit.open(data) as document:
        texts = [_text(page) for page in document.pages]
    scans = 0 if all(texts) else len(_scans(data))
    pages = (*(Page(text or "") for text in texts), *[Page(scanned=True)] * scans)
    unread = texts.count(None) + (0 if scans else texts.count(""))
    shortfall = Message(
        f"No text could be read on {unread} of its {len(texts)} pages.",
        f"共 {len(texts)} 页，其中 {unread} 页未能读出文字。",
    )
    return Document(pages, shortfall if unread else None)


def picture(data: bytes, number: int, side: int) -> Image.Image:
    with ofdkit.open(data) as document:
        return pictures.picture(_scans(data)[number - len(document.pages)])


def _text(page: ofdkit.Page) -> str | None:
    try:
        return str(page.text()).replace("\t", " ").strip()
    except ofdkit.OFDError:
        return None


def _scans(data: bytes) -> list[bytes]:
    with zipfile.ZipFile(io.BytesIO(data)) as package:
        names = sorted(package.namelist(), key=lambda name: re.sub(r"\d+", lambda number: number[0].zfill(8), name))
        return pictures.page_sized(map(package.read, names))
