"""Word, WPS and RTF files, through anydoc."""

import io
import re
import zipfile
from collections.abc import Iterator

import anydoc
import olefile
from PIL import Image

from shared.disarm.legacy_word import side_text
from shared.disarm.packages import parse_part
from shared.documents import pictures
from shared.documents.document import Document, Page, row_line

# anydoc leaves these out, and a notice's number may stand in its header.
_MARGINS = re.compile(r"word/(header|footer|comments)\d*\.xml")
_WORD_STREAMS = ("worddocument", "0table", "1table")


def read(data: bytes) -> Document:
    """The text is the first page. If there is little of it, each large picture follows as a scanned page."""
    document = anydoc.to_document(data)
    lines = _lines(document.blocks)
    for note in document.notes:
        lines += _lines(note.blocks)
    if data.startswith(b"PK"):
        lines += dict.fromkeys(_margins(data))
    text = "\n".join(filter(None, lines))
    if data.startswith(olefile.MAGIC):
        text = "\n".join(
            filter(None, [text, *(line for line in dict.fromkeys(_old_margins(data)) if line not in text)])
        )
    return Document((Page(text), *scanned_pages(document, len(text))))


def scanned_pages(document: anydoc.Document, characters: int) -> list[Page]:
    # Most documents have too much text for it to matter what their pictures are.
    if characters > len(document.assets) * pictures.CAPTION_CHARACTERS:
        return []
    scans = len(_scans(document))
    return [Page(scanned=True)] * scans if characters <= scans * pictures.CAPTION_CHARACTERS else []


def text_of(blocks: list[anydoc.Block]) -> str:
    return "\n".join(filter(None, _lines(blocks)))


def picture(data: bytes, number: int, side: int) -> Image.Image:
    return pictures.picture(_scans(anydoc.to_document(data))[number - 1])


def _scans(document: anydoc.Document) -> list[bytes]:
    return pictures.page_sized(asset.data for asset in document.assets)


def _lines(blocks: list[anydoc.Block]) -> list[str]:
    lines = []
    for block in blocks:
        if (content := block.content) is not None:
            lines.append(_words(content).replace("\t", " ").strip())
        elif table := block.table:
            lines += [row_line([_cell(slot.cell) for slot in row]) for row in table.grid]
        elif listed := block.list:
            for number, item in enumerate(listed.items, listed.start):
                first, *rest = _lines(item.blocks) or [""]
                marker = item.marker_label or ("•" if listed.marker == "bullet" else f"{number}.")
                lines += [f"{marker} {first}", *rest]
        else:
            lines += _lines(block.blocks or []) or [block.text or ""]
    return lines


def _cell(cell: anydoc.Cell | None) -> str:
    return " ".join(_lines(cell.blocks)) if cell else ""


def _words(content: list[anydoc.Inline]) -> str:
    return "".join([inline.text or _unworded(inline) for inline in content])


def _unworded(inline: anydoc.Inline) -> str:
    if inline.kind == "checkbox":
        return "☑" if inline.checked else "☐"
    return "\n" if inline.kind == "line_break" else _words(inline.content or [])


def _old_margins(data: bytes) -> list[str]:
    """A line with no letter is a page number or a rule."""
    with olefile.OleFileIO(io.BytesIO(data)) as container:
        if not container.exists("worddocument"):
            return []
        streams = {name: container.openstream(name).read() for name in _WORD_STREAMS if container.exists(name)}
    lines = (re.sub(r"[\0-\x1f]", "", line) for line in re.split(r"[\r\v\a\t]", side_text(streams)))
    return [line.strip() for line in lines if any(map(str.isalpha, line))]


def _margins(data: bytes) -> Iterator[str]:
    with zipfile.ZipFile(io.BytesIO(data)) as package:
        for name in filter(_MARGINS.fullmatch, package.namelist()):
            for paragraph in parse_part(package.read(name)).iter("{*}p"):
                yield "".join(run.text or "" for run in paragraph.iter("{*}t")).strip()
