"""Documents that are zip files of XML: Word, Excel, PowerPoint and OFD. Any other zip is an archive."""

import io
import re
import zipfile
from collections.abc import Iterator
from urllib.parse import unquote

from lxml import etree

from shared.disarm import filetypes
from shared.disarm.fields import disarm_fields
from shared.disarm.verdicts import (
    COMMAND_FIELD,
    EMBEDDED,
    LOCKED,
    MACROS,
    SIGNATURE_BROKEN,
    SIGNATURE_KEPT,
    UNLINKED,
    UNREADABLE,
    Admitted,
    Unsafe,
)
from shared.messages import Message

ARCHIVE = Message("It is an archive, whose contents cannot be checked.", "文件是压缩包，无法检查其中的内容。")

_MAX_PARTS = 10_000
_MAX_UNPACKED_BYTES = 256 << 20
_XML_PART = re.compile(r".*\.(xml|rels)")
# Pictures, fonts, printer settings, and OFD's seals and signatures.
_PASSIVE_PART = re.compile(
    r".*(\.(vml|png|jpe?g|gif|bmp|tiff?|[ew]mf|wdp|jb2|gbig2|odttf|fntdata|[ot]tf|cff|psmdcp|sigs|esl|cer)"
    r"|/printersettings\d*\.bin|/sign[^/]*\.dat)"
)
_CHART_DATA = re.compile(r".*/embeddings/[^/]*\.xlsx")
_MACRO_TYPES = re.compile(r"macro|vba|jdedata", re.IGNORECASE)
_ACTIVE_RELATIONS = re.compile(r"/(oleObject|control|activeX\w*|aFChunk|subDocument|frame|connections)$", re.I)
_SIGNATURE_PART = re.compile(r"_xmlsignatures/.*|.*/sign[^/]*\.(dat|xml)", re.IGNORECASE)
_MAY_DECLARE = re.compile(rb"<!(?!--|\[CDATA)|\0|encoding\s*=\s*.(?!utf-8|gb)[a-z]", re.IGNORECASE)


def unpack(data: bytes) -> dict[str, bytes]:
    """Each part by name, within the limits."""
    with zipfile.ZipFile(io.BytesIO(data)) as package:
        members = [member for member in package.infolist() if not member.is_dir()]
        if not filetypes.MAIN_PARTS.keys() & {member.filename.lower() for member in members}:
            raise Unsafe(ARCHIVE)
        if any(member.flag_bits & 1 for member in members):
            raise Unsafe(LOCKED)
        if len(members) > _MAX_PARTS or sum(member.file_size for member in members) > _MAX_UNPACKED_BYTES:
            raise Unsafe(Message("It unpacks to more than the limit allows.", "文件解压后超过上限。"))
        # Two parts of one name would show us one, and Office the other.
        if len({member.filename.lower() for member in members}) < len(members):
            raise Unsafe(UNREADABLE)
        return {member.filename: package.read(member) for member in members}


def parse_part(data: bytes) -> etree._Element:
    root = etree.fromstring(data, etree.XMLParser(resolve_entities=False, no_network=True))
    if root.getroottree().docinfo.doctype:
        raise Unsafe(UNREADABLE)
    return root


def disarm_package(data: bytes, *, embedded: bool = False) -> Admitted:
    parts = unpack(data)
    media_type = next(filetypes.MAIN_PARTS[name.lower()] for name in parts if name.lower() in filetypes.MAIN_PARTS)
    if any(_MACRO_TYPES.search(name) for name in parts):
        raise Unsafe(MACROS)
    unlinked, declared = False, _declared_xml(parts)
    only_ofd = filetypes.MAIN_PARTS.keys() & set(map(str.lower, parts)) == {"ofd.xml"}
    lines: list[str] = []
    for name in sorted(parts, key=_reading_order):
        lowered = name.lower()
        if _XML_PART.fullmatch(lowered) or name in declared:
            if only_ofd and _is_inert_scrap(parts[name]):
                continue
            root = parse_part(parts[name])
            _refuse_active(root)
            lines += _lines(root) if media_type != filetypes.XLSX else ()
            if _unlink(root) | disarm_fields(root):
                parts[name], unlinked = etree.tostring(root, xml_declaration=True, encoding="UTF-8"), True
        elif _CHART_DATA.fullmatch(lowered) and not embedded:
            parts[name] = disarm_package(parts[name], embedded=True).data
        elif not _PASSIVE_PART.fullmatch(lowered) or filetypes.sniff(parts[name]) in (filetypes.PROGRAM, filetypes.OLE):
            raise Unsafe(EMBEDDED)
    harmless = pack(parts)
    note = UNLINKED if unlinked else None
    if any(map(_SIGNATURE_PART.fullmatch, parts)):
        # A signature is over the parts' bytes, and not over the zip around them.
        note = UNLINKED + SIGNATURE_BROKEN if unlinked else SIGNATURE_KEPT
    return Admitted(harmless, media_type, text="\n".join(filter(None, lines)), note=note)


def _is_inert_scrap(part: bytes) -> bool:
    """Sealing software writes side files that are not quite XML. Nothing loads through one, and a seal covers it."""
    try:
        parse_part(part)
    except etree.XMLSyntaxError:
        return filetypes.sniff(part) == filetypes.TEXT and not _MAY_DECLARE.search(part)
    return False


def _declared_xml(parts: dict[str, bytes]) -> set[str]:
    """The parts that are named like pictures, but that Office would read as XML: it goes by the declared type."""
    names, extensions = set(), set()
    for listing in (content for name, content in parts.items() if name.lower() == "[content_types].xml"):
        for declared in parse_part(listing).iter("{*}Override", "{*}Default"):
            if declared.get("ContentType", "").partition(";")[0].strip().lower().endswith("xml"):
                names.add(unquote(declared.get("PartName", "")).lower().lstrip("/"))
                extensions.add(declared.get("Extension", "").lower())
    return {
        name
        for name in parts
        if _PASSIVE_PART.fullmatch(name.lower())
        and (unquote(name).lower().lstrip("/") in names or name.lower().rpartition(".")[2] in extensions)
    }


def _reading_order(name: str) -> tuple[bool, str]:
    """The main part first, and page 2 before page 10."""
    return name.lower() not in filetypes.MAIN_PARTS, re.sub(r"\d+", lambda number: number[0].zfill(8), name)


def _refuse_active(root: etree._Element) -> None:
    for declared in root.iter("{*}Override", "{*}Default"):
        if _MACRO_TYPES.search(declared.get("ContentType", "")):
            raise Unsafe(MACROS)
    for relation in root.iter("{*}Relationship"):
        if _ACTIVE_RELATIONS.search(relation.get("Type", "")):
            raise Unsafe(EMBEDDED)
    if root.find(".//{*}ddeLink") is not None:
        raise Unsafe(COMMAND_FIELD)


def _unlink(root: etree._Element) -> bool:
    """Blank what Office would load by itself: a remote template, picture or workbook. Web links stay."""
    changed = False
    for relation in root.iter("{*}Relationship"):
        target = relation.get("Target", "")
        is_link = relation.get("Type", "").endswith("/hyperlink") and re.match(r"https?://|mailto:|#", target, re.I)
        if relation.get("TargetMode") == "External" and not is_link and target != "about:blank":
            relation.set("Target", "about:blank")
            changed = True
    return changed


def _lines(root: etree._Element) -> Iterator[str]:
    """Word's and PowerPoint's paragraphs, and an OFD page."""
    for paragraph in root.iter("{*}p"):
        if next(paragraph.iterancestors("{*}p"), None) is None:
            yield "".join(run.text or "" for run in paragraph.iter("{*}t"))
    yield "".join(run.text or "" for run in root.iter("{*}TextCode"))


def pack(parts: dict[str, bytes]) -> bytes:
    """Afresh, which sheds anything that hid before, between or after the parts."""
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w") as package:
        for name, content in parts.items():
            package.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return output.getvalue()
