"""A lead whose target is a file, such as a PDF, and not a page."""

import hashlib
from html import escape

MOST_CHARACTERS = 300_000


def paragraphs(text: str) -> str:
    return "".join(f"<p>{escape(line.strip())}</p>" for line in text[:MOST_CHARACTERS].splitlines() if line.strip())


def file_hash(data: bytes, text: str) -> str:
    """By its words where it has any: a PDF made afresh for each download differs in its bytes."""
    return hashlib.sha256("".join(text.split()).encode() or data).hexdigest()[:32]
