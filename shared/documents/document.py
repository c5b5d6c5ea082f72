"""What a reader makes of a file."""

from dataclasses import dataclass

from shared.messages import Message

PAGE_BREAK = "\f"
_CONTROLS = bytes(code for code in range(32) if chr(code) not in "\t\n")


@dataclass(frozen=True)
class Page:
    """A page, a sheet, or all of a text that has no fixed pages."""

    text: str = ""
    """A line for each paragraph. A line with a tab in it is a table's row, and the tabs part its cells."""
    title: str = ""
    """A sheet's name."""
    scanned: bool = False
    """Its words are in a picture, so only OCR can read them."""


@dataclass(frozen=True)
class Document:
    pages: tuple[Page, ...] = ()
    shortfall: Message | None = None
    """Why some or all of it was not read."""
    media_type: str = ""
    """What `DocumentReader` read it as."""

    @property
    def text(self) -> str:
        return "\n".join(filter(None, (part for page in self.pages for part in (page.title, page.text))))


def printable(text: str) -> str:
    return printable_bytes(text).decode()


def printable_bytes(text: str) -> bytes:
    """As UTF-8, without page breaks and what a database refuses."""
    return text.encode(errors="ignore").translate(None, _CONTROLS)


def row_line(cells: list[str]) -> str:
    """Empty for a row with nothing in it."""
    line = "\t".join(cells)
    if "\n" in line or line.count("\t") >= len(cells):
        line = "\t".join(" ".join(cell.split()) for cell in cells)
    line = line.rstrip("\t ")
    return line if "\t" in line or not line else line + "\t"
