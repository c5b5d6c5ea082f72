"""Takes the names of people and of their computers out of a file's properties. Each function gives what it took."""

import re
from collections.abc import Iterator

import pikepdf
from lxml import etree

# By local name, in Office's, OFD's and XMP's properties.
_ELEMENTS = {
    *("creator", "lastModifiedBy", "Company", "Manager", "Template", "HyperlinkBase", "Author", "Creator", "author"),
    *("contributor", "publisher", "Artist", "CaptionWriter", "AuthorsPosition", "CreatorContactInfo", "Owner"),
    *("History", "DerivedFrom", "Ingredients"),
}
# On comments, tracked changes and shared workbooks.
_ATTRIBUTES = {"author", "initials", "userName", "userId", "Author", "Creator", "creator"}
_PEOPLE = {"cmAuthor", "author", "person", "userInfo"}
# Outlook, SharePoint, WPS and sensitivity labels each keep an account in a custom property.
_CUSTOM = re.compile(
    r"author|e-?mail|owner|editor|user|setby|sharedwith|(?:modified|saved|created|checked).?by|reviewer|creator"
    r"|company|manager"
    r"|commondata|docersaverecord|作者|编[写制辑]|[起拟][草稿]|[审校][核对]|[创修][建改][人者]",
    re.IGNORECASE,
)
_NOBODY = "Author"
_JPEG_NOTES = (0xE1, 0xED, 0xFE)
_PNG_NOTES = (b"tEXt", b"iTXt", b"zTXt", b"eXIf")


def strip_xml(root: etree._Element, *, is_properties: bool) -> list[str]:
    taken = []
    for node in list(root.iter(etree.Element)):
        name, parent = etree.QName(node).localname, node.getparent()
        is_custom = name in ("property", "CustomData") and _CUSTOM.search(node.get("name") or node.get("Name") or "")
        is_sharepoint = name in ("UserInfo", "absPath", "docVar") and (
            name != "docVar" or _CUSTOM.search(str(node.values()))
        )
        if parent is not None and (is_sharepoint or (is_properties and (is_custom or name in _ELEMENTS))):
            taken += [*map(str, node.itertext()), ""]
            parent.remove(node)
        elif name == "author" and node.text:
            # Excel's comments name their authors by their place in this list.
            taken.append(node.text)
            node.text = _NOBODY
        for key, value in node.items():
            local = etree.QName(key).localname
            if local in _ATTRIBUTES or (name in _PEOPLE and local in ("name", "displayName")):
                taken.append(str(value))
                node.set(key, _NOBODY)
    return taken


def strip_pdf(found: pikepdf.Object, *, is_info: bool) -> Iterator[str]:
    """From one of its dictionaries. /T is a comment's author, but a form field's name."""
    doomed = [key for key in list(found.keys()) if key == "/PieceInfo" or (is_info and _CUSTOM.search(key))]
    if "/Rect" in found and "/T" in found and found.get("/Subtype") != pikepdf.Name.Widget:
        doomed.append("/T")
    for key in doomed:
        yield str(found[key]) if isinstance(found[key], pikepdf.String) else ""
        del found[key]


def strip_picture(data: bytes) -> bytes:
    """Without the notes of a JPEG or PNG, which name a photographer, a camera and a place. No pixel changes."""
    if data.startswith(b"\xff\xd8"):
        kept, at = [data[:2]], 2
        while at + 4 <= len(data) and data[at] == 0xFF and data[at + 1] not in (0xDA, 0xFF):
            end = at + 2 + int.from_bytes(data[at + 2 : at + 4], "big")
            kept += [] if data[at + 1] in _JPEG_NOTES else [data[at:end]]
            at = end
        return b"".join([*kept, data[at:]])
    if data.startswith(b"\x89PNG"):
        kept, at = [data[:8]], 8
        while at + 12 <= len(data):
            end = at + 12 + int.from_bytes(data[at : at + 4], "big")
            kept += [] if data[at + 4 : at + 8] in _PNG_NOTES else [data[at:end]]
            at = end
        return b"".join(kept)
    return data
