"""The office's own Word file, in which marks such as {{正文}} say where the issue's parts go."""

import io
import re
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING
from zipfile import BadZipFile

from django.db import transaction

from intranet_sync.audit.trail import record
from intranet_sync.people.digests.page import LINE, MARGINS, PAPER, Room, lines_of
from intranet_sync.people.models import Office
from shared.disarm.disarmer import Disarmer
from shared.disarm.filetypes import RTF, sniff
from shared.disarm.settings import Disarming
from shared.disarm.verdicts import Withheld
from shared.errors import InputError
from shared.home import Home
from shared.messages import Message
from shared.text.xml import xml_text

if TYPE_CHECKING:
    from docx.document import Document
    from docx.text.paragraph import Paragraph

MOST_BYTES = 5 << 20
MARKS = {
    "title": "刊名",
    "number": "期号",
    "office": "单位",
    "date": "日期",
    "body": "正文",
    "to": "报",
    "copies": "送",
}

_MARK = re.compile(r"[{｛]{2}\s*([^{}｛｝]{1,20}?)\s*[}｝]{2}")
_NAMES = {spelling: name for name, chinese in MARKS.items() for spelling in (name, chinese)}
_USUAL_SIZE = 12.0
_LINE_HEIGHT = 1.5


def opened(data: bytes) -> "Document":
    import docx

    return docx.Document(io.BytesIO(data))


def set_template(home: Home, data: bytes, *, actor: str | None = None) -> None:
    """Empty `data` brings back the usual form. Raises InputError."""
    harmless = _checked(home, data) if data else b""
    with transaction.atomic():
        Office.objects.update_or_create(id=1, defaults={"template": harmless})
        record("digest", "template set" if data else "template removed", actor=actor, size=len(harmless))


def _checked(home: Home, data: bytes) -> bytes:
    from lxml.etree import XMLSyntaxError

    again = Message(
        "Save it from Word or WPS as a .docx of at most 5 MB, and upload it again.",
        "请用 Word 或 WPS 另存为不超过 5 MB 的 .docx 文件后重新上传。",
    )
    if len(data) > MOST_BYTES:
        raise InputError(Message("The template is too large.", "模板文件过大。") + again)
    not_docx = InputError(Message("That is not a .docx file.", "该文件不是 .docx 文件。") + again)
    # The check would make a .docx of an RTF file's words, without its look.
    if sniff(data) == RTF:
        raise not_docx
    with Disarmer(home.settings(Disarming)) as disarmer:
        verdict = disarmer.attachment(data)
    if isinstance(verdict, Withheld):
        raise InputError(Message("The template was refused.", "模板未被接受。") + verdict.reason + again)
    try:
        document = opened(verdict.data)
    except (BadZipFile, KeyError, ValueError, XMLSyntaxError) as error:
        raise not_docx from error
    found = [mark for paragraph in _paragraphs(document) for mark in _MARK.findall(paragraph.text)]
    if unknown := [mark for mark in found if mark.lower() not in _NAMES]:
        raise InputError(
            Message(
                f"The template has a mark that means nothing: {unknown[0]}. Use these: {', '.join(MARKS)}.",
                f"模板中有无法识别的标记：{unknown[0]}。可用的标记有：{'、'.join(MARKS.values())}。",
            )
        )
    if body_mark(document) is None:
        raise InputError(
            Message(
                "The template does not say where the items go. Put {{body}} on a line of its own.",
                "模板没有标明正文的位置。请单独用一行写上 {{正文}}。",
            )
        )
    return verdict.data


def body_mark(document: "Document") -> "Paragraph | None":
    marked = ((one, _MARK.fullmatch(one.text.strip())) for one in _paragraphs(document, margins=False))
    return next((one for one, mark in marked if mark and _NAMES.get(mark[1].lower()) == "body"), None)


def fill(document: "Document", values: Mapping[str, str]) -> None:
    """Word cuts a mark into several runs as it is typed. The value takes the look of the first."""
    for paragraph in _paragraphs(document):
        runs = paragraph.runs
        for mark in reversed(list(_MARK.finditer("".join(run.text for run in runs)))):
            if (value := values.get(_NAMES.get(mark[1].lower(), ""))) is None:
                continue
            start = 0
            for run in runs:
                text = run.text
                low, high = mark.start() - start, mark.end() - start
                if high > 0 and low < len(text):
                    run.text = text[: max(low, 0)] + (xml_text(value) if low >= 0 else "") + text[high:]
                start += len(text)


def _paragraphs(document: "Document", *, margins: bool = True) -> Iterator["Paragraph"]:
    """In tables and text boxes too, and with `margins` in headers and footers."""
    from docx.oxml.ns import qn
    from docx.text.paragraph import Paragraph

    roots = [document.element.body]
    if margins:
        links = document.part.rels.values()
        roots += [link.target_part.element for link in links if link.reltype.endswith(("/header", "/footer"))]
    return (Paragraph(element, document) for root in roots for element in list(root.iter(qn("w:p"))))


def room_of(row: Office) -> Room | None:
    """An estimate of what the office's template leaves of its first sheet. None without one."""
    if not row.template:
        return None
    from docx.shared import Length

    def points(length: Length | None, otherwise: float) -> float:
        return otherwise if length is None else length.pt

    document = opened(bytes(row.template))
    sheet, body = document.sections[0], body_mark(document)
    width = points(sheet.page_width, PAPER[0]) - sum(
        points(one, MARGINS[0]) for one in (sheet.left_margin, sheet.right_margin)
    )
    height = points(sheet.page_height, PAPER[1]) - sum(
        points(one, MARGINS[1]) for one in (sheet.top_margin, sheet.bottom_margin)
    )
    for paragraph in _paragraphs(document, margins=False):
        if body is None or paragraph._p is not body._p:
            spacing = paragraph.paragraph_format
            size = max((run.font.size.pt for run in paragraph.runs if run.font.size), default=_USUAL_SIZE)
            line = spacing.line_spacing.pt if isinstance(spacing.line_spacing, Length) else size * _LINE_HEIGHT
            height -= line * lines_of(paragraph.text, max(width, size), size=size)
            height -= points(spacing.space_before, 0) + points(spacing.space_after, 0)
    return Room(max(width, LINE), height - LINE)
