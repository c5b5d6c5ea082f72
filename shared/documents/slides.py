"""PowerPoint files, slide by slide. anydoc reads them, but runs the slides together."""

import io
import posixpath
import zipfile

import anydoc
from lxml import etree
from PIL import Image

from shared.disarm.packages import parse_part
from shared.documents import prose
from shared.documents.document import Document, Page

_OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_PACKAGE = "http://schemas.openxmlformats.org/package/2006/relationships"
_PRESENTATION = "ppt/presentation.xml"
_LONGEST_NAME = 30


def read(data: bytes) -> Document:
    """With little text, each large picture follows the slides as a scanned page. With none, only those are left."""
    is_package = data.startswith(b"PK")
    document = anydoc.to_document(_with_links(data) if is_package else data)
    slides = _numbered(document.blocks) if is_package else _titled(document.blocks)
    characters = sum(len(slide.text) for slide in slides)
    scans = prose.scanned_pages(document, characters)
    return Document((*slides, *scans) if characters or not scans else tuple(scans))


def picture(data: bytes, number: int, side: int) -> Image.Image:
    first = next(place for place, page in enumerate(read(data).pages) if page.scanned)
    return prose.picture(data, number - first + 1, side)


def _numbered(blocks: list[anydoc.Block]) -> list[Page]:
    slides: list[list[anydoc.Block]] = [[]]
    for block in blocks:
        for inline in block.content or ():
            if inline.kind == "anchor" and (inline.anchor or "").startswith("slide-"):
                slides += [[] for _ in range(len(slides), int((inline.anchor or "").removeprefix("slide-")))]
        slides[-1].append(block)
    return [Page(prose.text_of(slide)) for slide in slides]


def _titled(blocks: list[anydoc.Block]) -> list[Page]:
    """An old file's slides cannot be counted, so each is named by its title. One with none stays with the last."""
    slides: list[list[anydoc.Block]] = [[]]
    for block in blocks:
        if block.kind == "heading":
            slides.append([])
        slides[-1].append(block)
    texts = list(filter(None, map(prose.text_of, slides))) or [""]
    return [Page(text, text.partition("\n")[0][:_LONGEST_NAME] if len(texts) > 1 else "") for text in texts]


def _with_links(data: bytes) -> bytes:
    """anydoc marks where a slide begins only if a slide links to it. In this copy, one links to all."""
    output = io.BytesIO(data)
    with zipfile.ZipFile(output, "a") as package:
        if not (slides := _slide_parts(package)):
            return data
        name = _relations_of(slides[0])
        relations = etree.Element(f"{{{_PACKAGE}}}Relationships")
        if name in package.NameToInfo:
            relations = parse_part(package.read(name))
            # Its bytes stay, but the zip's directory no longer lists them.
            package.filelist.remove(package.NameToInfo.pop(name))
        for number, slide in enumerate(slides):
            link = {"Id": f"everySlide{number}", "Type": f"{_OFFICE}/slide", "Target": f"/{slide}"}
            etree.SubElement(relations, f"{{{_PACKAGE}}}Relationship", link)
        package.writestr(name, etree.tostring(relations))
    return output.getvalue()


def _slide_parts(package: zipfile.ZipFile) -> list[str]:
    if (name := _relations_of(_PRESENTATION)) not in package.NameToInfo:
        return []
    return [
        posixpath.normpath(posixpath.join("/ppt", relation.get("Target", ""))).lstrip("/")
        for relation in parse_part(package.read(name))
        if relation.get("Type", "").endswith("/slide")
    ]


def _relations_of(part: str) -> str:
    folder, name = posixpath.split(part)
    return f"{folder}/_rels/{name}.rels"
