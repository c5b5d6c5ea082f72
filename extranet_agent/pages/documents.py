"""A lead whose target is a file, such as a PDF, and not a page."""

import hashlib
from email.message import Message as MailHeaders
from html import escape
from urllib.parse import unquote_to_bytes, urlsplit

from extranet_agent.fetching.response import Response
from shared.files import decode_saved

MOST_CHARACTERS = 300_000


def paragraphs(text: str) -> str:
    return "".join(f"<p>{escape(line.strip())}</p>" for line in text[:MOST_CHARACTERS].splitlines() if line.strip())


def file_name(response: Response) -> str:
    """As the server offers it, else the end of the address. Chinese servers send either in UTF-8 or GBK."""
    raw = next((value for name, value in response.headers.raw if name.lower() == b"content-disposition"), b"")
    headers = MailHeaders()
    headers["Content-Disposition"] = decode_saved(raw).replace("\n", " ")
    name = headers.get_filename() or urlsplit(response.url).path.rpartition("/")[2]
    return decode_saved(unquote_to_bytes(name)) or "attachment"


def file_digest(data: bytes, text: str) -> str:
    """By its words where it has any: a PDF made afresh for each download differs in its bytes."""
    return hashlib.sha256("".join(text.split()).encode() or data).hexdigest()[:32]
