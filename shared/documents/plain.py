"""Plain text."""

from shared.documents.document import Document, Page
from shared.text.decoding import decode_foreign


def read(data: bytes) -> Document:
    return Document((Page(decode_foreign(data)),))
