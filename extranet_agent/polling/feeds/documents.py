"""Turns the bytes of a feed, as servers really send them, into text that an XML parser accepts."""

import re
import zlib
from dataclasses import dataclass, replace
from html.entities import html5
from typing import Literal

from lxml import etree

from extranet_agent.fetching.response import Response
from extranet_agent.model.errors import NotAFeed, SourceError
from extranet_agent.model.lead import Lead
from shared.messages import Message
from shared.text.decoding import decode_foreign
from shared.text.garbling import is_garbled, mended
from shared.text.xml import xml_text

MAX_DOCUMENT_BYTES = 52_428_800  # The sitemap protocol's own limit.

_AMPERSAND = re.compile(r"<!\[CDATA\[.*?(?:\]\]>|\Z)|&(?:(#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|\w{1,32});)?", re.DOTALL)
_PROLOG = re.compile(
    r"(?:\s++|<\?.*?\?>|<!--.*?-->|<!DOCTYPE(?!\s+html)[^\[>]*+(?:\[.*?\]\s*)?>)*+", re.DOTALL | re.IGNORECASE
)


@dataclass(frozen=True)
class Listing:
    """What one document lists."""

    form: Literal["feed", "sitemap", "sitemap-index", "opml"]
    leads: tuple[Lead, ...]
    title: str = ""
    notes: tuple[Message, ...] = ()
    cut_short: bool = False


def served_document(response: Response) -> str:
    """Unpacked, decoded, and without leading blanks. Raises GapferryError for a bad .gz or a wrong charset."""
    return _trimmed(replace(response, body=_unpacked(response.body)).text)


def saved_document(data: bytes) -> str:
    """The same for a file."""
    text = decode_foreign(_unpacked(data))
    if text.lstrip().startswith(("<", "{")) and is_garbled(text):
        raise SourceError(
            Message("The file's text is garbled. Save it as UTF-8.", "文件中的文字是乱码。请将其另存为 UTF-8。")
        )
    return _trimmed(text)


def _trimmed(text: str) -> str:
    return xml_text(mended(text)).lstrip("\ufeff \t\r\n")


def _unpacked(data: bytes) -> bytes:
    if not data.startswith(b"\x1f\x8b"):
        return data
    try:
        unpacked = zlib.decompressobj(wbits=31).decompress(data, MAX_DOCUMENT_BYTES + 1)
    except zlib.error as error:
        raise SourceError(
            Message("The .gz file is damaged. Try again later.", ".gz 文件已损坏。请稍后再试。")
        ) from error
    if len(unpacked) > MAX_DOCUMENT_BYTES:
        raise SourceError(
            Message(
                f"The .gz file unpacks to more than {MAX_DOCUMENT_BYTES:,} bytes. Use a smaller feed or sitemap.",
                f".gz 文件解压后超过 {MAX_DOCUMENT_BYTES:,} 字节。请改用较小的订阅源或站点地图。",
            )
        )
    return unpacked


def _without_prolog(text: str) -> str:
    prolog = _PROLOG.match(text)
    return text[prolog.end() if prolog else 0 :]


def root_name(text: str) -> str:
    """The first element's name, in lower case and without its prefix."""
    found = re.match(r"<(?:[\w.-]+:)?([\w.-]+)", _without_prolog(text))
    return found[1].lower() if found else ""


def is_cut_short(text: str) -> bool:
    closing = rf"</(?:[\w.-]+:)?{re.escape(root_name(text))}\s*>"
    return not re.search(closing, text, re.IGNORECASE) and not re.fullmatch(r"<[^<>]*/>\s*", _without_prolog(text))


def repaired_xml(text: str) -> bytes:
    """UTF-8 with stray ampersands escaped. The DOCTYPE goes, and with it any entity that could expand or be fetched."""
    return b'<?xml version="1.0" encoding="utf-8"?>' + _AMPERSAND.sub(_repair, _without_prolog(text)).encode()


def _repair(found: re.Match[str]) -> str:
    name = found[1]
    if found[0].startswith("<") or name in ("amp", "lt", "gt", "quot", "apos"):
        return found[0]
    if name and name.startswith("#"):
        code = int(name[2:], 16) if name[1] in "xX" else int(name[1:])
        return "" if code > 0x10FFFF or not xml_text(chr(code)) else f"&#{code};"
    if name and f"{name};" in html5:
        return "".join(f"&#{ord(character)};" for character in html5[f"{name};"])
    return "&amp;" + found[0][1:]


def parse_xml(text: str) -> etree._Element:
    parser = etree.XMLParser(
        recover=True, resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True
    )
    try:
        root: etree._Element | None = etree.fromstring(repaired_xml(text), parser)
    except etree.XMLSyntaxError:
        root = None
    if root is None:
        raise NotAFeed(
            Message("The XML cannot be read. Check the address or file.", "无法解析该 XML。请检查地址或文件。")
        )
    return root


def skipped_note(count: int) -> tuple[Message, ...]:
    note = Message(f"Entries skipped for want of a usable link: {count}.", f"因没有可用链接而跳过的条目：{count} 条。")
    return (note,) if count else ()
