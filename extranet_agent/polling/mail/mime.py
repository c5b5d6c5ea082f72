"""Decodes a mail into its readable parts, and those of the mails attached to it."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass
from email import message_from_bytes
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message as Part
from email.utils import getaddresses

from extranet_agent.model.errors import SourceError
from shared.messages import Message
from shared.text.decoding import decode_saved, decode_served

MAX_MAIL_BYTES = 30_000_000
MAX_ATTACHED_DEPTH = 5
MAX_PARTS = 500

_KNOWN_HEADER = re.compile(rb"^(?:from|received|subject|message-id|mime-version|return-path):", re.I | re.MULTILINE)
_UNREADABLE = Message(
    "The mail is nested too deeply or has too many parts. Forward the alert by itself.",
    "该邮件嵌套过深或包含的部分过多。请单独转发其中的快讯。",
)


@dataclass(frozen=True)
class Letter:
    sender: str
    subject: str
    html: str
    text: str
    account_urls: tuple[str, ...]
    """From List-Unsubscribe and its like."""
    forged: bool
    """The receiving server found that the sender's domain disowns this mail."""


def _plain_bytes(data: bytes) -> bytes:
    """Undo what an editor does to a saved mail."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        data = decode_saved(data).encode()
    if b"\n" not in data:
        data = data.replace(b"\r", b"\n")
    return data.removeprefix(codecs.BOM_UTF8).lstrip()


def looks_like_mail(head: bytes) -> bool:
    head = _plain_bytes(head[:65536])
    return bool(re.match(rb"From |[A-Za-z][\w-]*:(?!//)", head) and _KNOWN_HEADER.search(head))


def read_letters(data: bytes) -> list[Letter]:
    """The mail itself first, then each attached one. Raises SourceError beyond the limits."""
    try:
        return list(_letters(message_from_bytes(_plain_bytes(data)), 0))
    except RecursionError as error:
        raise SourceError(_UNREADABLE) from error


def _letters(mail: Part, depth: int) -> Iterator[Letter]:
    parts = list(_leaves(mail))
    if depth > MAX_ATTACHED_DEPTH or len(parts) > MAX_PARTS:
        raise SourceError(_UNREADABLE)
    attached = [inner for part in parts if (inner := _attached_mail(part)) is not None]
    bodies = [part for part in parts if not _is_mail(part)]
    senders = getaddresses(_raw_headers(mail, "from")[:1])
    lists = " ".join(_header(mail, f"list-{name}") for name in ("unsubscribe", "subscribe", "help"))
    yield Letter(
        sender=senders[0][1].lower() if len(senders) == 1 else "",
        subject=_header(mail, "subject"),
        html="\n".join(_body(part) for part in bodies if part.get_content_type() == "text/html"),
        text="\n\n".join(_body(part) for part in bodies if part.get_content_type() == "text/plain"),
        account_urls=tuple("".join(url.split()) for url in re.findall(r"https?:[^<>,]+", lists)),
        forged="dmarc=fail" in _header(mail, "authentication-results").lower(),
    )
    for inner in attached:
        yield from _letters(inner, depth + 1)


def _leaves(part: Part) -> Iterator[Part]:
    if part.get_content_maintype() == "multipart" and part.is_multipart():
        for child in part.get_payload():
            if isinstance(child, Part):
                yield from _leaves(child)
    else:
        yield part


def _is_mail(part: Part) -> bool:
    # Web mail attaches a saved .eml as application/octet-stream, often under an encoded name.
    names = _header(part, "content-disposition") + _header(part, "content-type") + str(part.get_filename(""))
    return part.get_content_type() == "message/rfc822" or ".eml" in names.lower()


def _attached_mail(part: Part) -> Part | None:
    if not _is_mail(part):
        return None
    if not part.is_multipart():
        return message_from_bytes(_plain_bytes(_payload(part)))
    inner = part.get_payload(0)
    if not isinstance(inner, Part):
        return None
    if _header(part, "content-transfer-encoding").lower() == "base64" and not inner.keys():
        # Not allowed for message/rfc822, yet sent: the parser then sees a mail that is all body.
        inner["Content-Transfer-Encoding"] = "base64"
        return message_from_bytes(_payload(inner))
    return inner


def _payload(part: Part) -> bytes:
    payload = part.get_payload(decode=True)
    return payload if isinstance(payload, bytes) else b""


def _decode(data: bytes, charset: str) -> str:
    return decode_served(data, f"text/plain; charset={charset}")[1]


def _body(part: Part) -> str:
    text = _decode(_payload(part), part.get_content_charset("")).replace("\r\n", "\n")
    if str(part.get_param("format", "")).lower() == "flowed":
        joint = "" if str(part.get_param("delsp", "")).lower() == "yes" else " "
        text = re.sub(r"(?<!^--) \n(?:>+ ?)?", joint, re.sub(r"(?m)^ ", "", text), flags=re.MULTILINE)
    return text


def _raw_headers(mail: Part, name: str) -> list[str]:
    values = (str(value)[:8000] for key, value in mail.raw_items() if key.lower() == name)
    raw, charset = (value.encode("utf-8", "surrogateescape") for value in values), mail.get_content_charset()
    return [_decode(value, charset) if charset else decode_saved(value) for value in raw]


def _header(mail: Part, name: str) -> str:
    raw = " ".join(next(iter(_raw_headers(mail, name)), "").split())
    # Runs of encoded words are decoded together, since a character may be split between two.
    return re.sub(r"=\?[^?\s]+\?[bBqQ]\?[^?]*\?=(?: ?=\?[^?\s]+\?[bBqQ]\?[^?]*\?=)*", _decode_words, raw)


def _decode_words(found: re.Match[str]) -> str:
    try:
        pieces = decode_header(found[0])
    except (HeaderParseError, ValueError):
        return found[0]
    return "".join(_decode(piece, label or "") if isinstance(piece, bytes) else piece for piece, label in pieces)
