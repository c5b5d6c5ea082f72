"""Bodies that come from no page: a file that is a lead's target, such as a PDF, or a feed's entry."""

import hashlib
import re
from collections.abc import Sequence
from html import escape

from extranet_agent.extraction.article.body_html import render
from extranet_agent.extraction.article.marks import Gap
from extranet_agent.extraction.article.walking import lay_out
from extranet_agent.html.parsing import parse_html
from shared.disarm.verdicts import Admitted, CheckedFile
from shared.documents.confined import DocumentReader
from shared.documents.document import Document

MOST_CHARACTERS = 300_000
_PICTURE = re.compile(r'<img src="([^"]*)"[^>]*>')


def paragraphs(text: str) -> str:
    kept = "".join(f"<p>{escape(line.strip())}</p>" for line in text[:MOST_CHARACTERS].splitlines() if line.strip())
    return kept + f"<p>{Gap.PAST_LIMIT.markup()}</p>" * (len(text) > MOST_CHARACTERS)


def entry_body(markup: str, url: str) -> str:
    """All of it, since a feed puts no menus round an entry. Its pictures become marks."""
    if not markup:
        return ""
    layout = lay_out(parse_html(markup))
    return render(layout.boxes[0], layout.lines, url, most_pictures=0).html


def with_marks_for(markup: str, pictures: Sequence[str]) -> str:
    """An extracted body, with a mark in the place of each of these pictures."""
    marks = {escape(url): Gap.PICTURE.markup("" if url.startswith("data:") else url) for url in pictures}
    return _PICTURE.sub(lambda picture: marks.get(picture[1], picture[0]), markup)


def words_of(files: Sequence[CheckedFile], reader: DocumentReader) -> Document:
    """Of a download that is one admitted file. Scans are left to the portal."""
    verdict = files[0].verdict
    if files[0].archive or not isinstance(verdict, Admitted):
        return Document()
    return reader.read(verdict.data, verdict.media_type)


def file_hash(data: bytes, words: Document) -> str:
    """By its words, unless it is a scan: a PDF made afresh for each download differs in its bytes."""
    is_scan = 2 * sum(page.scanned for page in words.pages) >= len(words.pages)
    return hashlib.sha256(data if is_scan else "".join(words.text.split()).encode() or data).hexdigest()[:32]
