"""An issue as a Word file, in the usual form of a 简报 or in the office's template."""

import io
from collections.abc import Callable
from datetime import datetime, time
from typing import Any

import docx
from django.utils import timezone
from docx.document import Document
from docx.enum.text import WD_ALIGN_PARAGRAPH, WD_LINE_SPACING, WD_TAB_ALIGNMENT
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Pt, RGBColor
from docx.text.paragraph import Paragraph
from docx.text.run import Run

from intranet_sync.library.events.reading import text_of
from intranet_sync.people.digests import page as layout
from intranet_sync.people.digests import template
from intranet_sync.people.digests.office import Heading
from intranet_sync.people.digests.page import Page
from shared.text.gists import width
from shared.text.xml import xml_text
from shared.urls import is_web_url

MEDIA_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"

_RED = "E60012"
# Those of GB/T 9704 that every Chinese Windows has. 小标宋 is not among them, so the masthead is in bold 宋体.
_MASTHEAD, _TEXT, _SECTION, _NOTE = "宋体", "仿宋", "黑体", "楷体"
_LATIN = "Times New Roman"
_WIDTH = layout.PAPER[0] - 2 * layout.MARGINS[0]


def word_file(page: Page, own_template: bytes = b"", *, appendix: bool = False) -> bytes:
    heading = page.heading
    document = template.opened(own_template) if own_template else _usual_form(heading)
    mark = template.body_mark(document)
    values = {"title": heading.masthead, "number": page.numbering, "office": heading.signature, "date": page.dated}
    # Before the items are written, since an article may hold what looks like a mark.
    template.fill(document, values | {"to": heading.report_to, "copies": heading.copy_to})
    if mark is not None:
        _write_sections(page, mark.insert_paragraph_before)
        element: Any = mark._p
        element.getparent().remove(element)
    properties = document.core_properties
    properties.title, properties.comments = xml_text(page.name)[:250], ""
    properties.author = properties.last_modified_by = xml_text(heading.signature)
    properties.created = properties.modified = datetime.combine(page.day, time(), timezone.get_current_timezone())
    return with_appendix(_saved(document), page) if appendix else _saved(document)


def starting_template(heading: Heading) -> bytes:
    """The usual form with its marks, for an office to change."""
    return _saved(_usual_form(heading))


def with_appendix(data: bytes, page: Page) -> bytes:
    """The full text of each item, from a new page."""
    document = template.opened(data)
    opening = _spaced(document.add_paragraph())
    opening.paragraph_format.page_break_before = True
    _run(opening, page.heading.say("Appendix: full texts", "附件：全文"), _SECTION)
    for number, entry in enumerate(page.entries, 1):
        if article := entry.item.article:
            title = _spaced(document.add_paragraph(), before=layout.LINE)
            title.paragraph_format.keep_with_next = True
            _run(title, f"{number}. {article.title}", _SECTION)
            _run(_spaced(document.add_paragraph()), f"{entry.item.origin}  {article.url}", _NOTE)
            for line in text_of(article).split("\n"):
                _run(_spaced(document.add_paragraph(), indent=2), line, _TEXT)
    return _saved(document)


def _saved(document: Document) -> bytes:
    saved = io.BytesIO()
    document.save(saved)
    return saved.getvalue()


def _usual_form(heading: Heading) -> Document:
    def mark(name: str) -> str:
        return "{{" + heading.say(name, template.MARKS[name]) + "}}"

    document = docx.Document()
    sheet = document.sections[0]
    sheet.page_width, sheet.page_height = map(Pt, layout.PAPER)
    sheet.left_margin = sheet.right_margin = Pt(layout.MARGINS[0])
    sheet.top_margin = sheet.bottom_margin = Pt(layout.MARGINS[1])
    masthead = _spaced(document.add_paragraph(), line=layout.MASTHEAD_LINE)
    size = min(layout.MASTHEAD_SIZE, int(1.5 * _WIDTH / width(heading.masthead)))
    run = _run(masthead, mark("title"), _MASTHEAD, size)
    run.bold, run.font.color.rgb = True, RGBColor.from_string(_RED)
    numbering = _spaced(document.add_paragraph())
    _run(numbering, mark("number"), _NOTE)
    masthead.alignment = numbering.alignment = WD_ALIGN_PARAGRAPH.CENTER
    signed = _spaced(document.add_paragraph(), before=layout.RULE_GAP / 2, rule=("bottom", _RED, 18))
    signed.paragraph_format.space_after = Pt(layout.RULE_GAP / 2)
    signed.paragraph_format.tab_stops.add_tab_stop(Pt(_WIDTH), WD_TAB_ALIGNMENT.RIGHT)
    _run(signed, f"{mark('office')}\t{mark('date')}", _NOTE)
    _run(_spaced(document.add_paragraph()), mark("body"), _TEXT)
    above = _spaced(document.add_paragraph(), before=layout.RULE_GAP, rule=("top", "000000", 6))
    _run(above, heading.say("To: ", "报：") + mark("to"), _TEXT)
    below = _spaced(document.add_paragraph(), rule=("bottom", "000000", 6))
    _run(below, heading.say("Copies: ", "送：") + mark("copies"), _TEXT)
    return document


def _write_sections(page: Page, new: Callable[[], Paragraph]) -> None:
    if not page.sections:
        _run(_spaced(new(), before=layout.SECTION_GAP, indent=2), page.nothing, _TEXT)
    for name, entries in page.sections:
        title = _spaced(new(), before=layout.SECTION_GAP)
        title.paragraph_format.keep_with_next = True
        _run(title, name, _SECTION).bold = name.isascii()
        for entry in entries:
            paragraph = _spaced(new(), before=layout.ITEM_GAP, indent=2)
            paragraph.alignment = WD_ALIGN_PARAGRAPH.JUSTIFY
            _run(paragraph, entry.lead, _TEXT).bold = True
            _run(paragraph, entry.item.gist, _TEXT)
            note = _run(paragraph, entry.note, _NOTE)
            if is_web_url(entry.item.url):
                link = paragraph.part.relate_to(xml_text(entry.item.url), RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
                _add(paragraph._p, "w:hyperlink", {"r:id": link}).append(note._r)


def _add(parent: Any, tag: str, attributes: dict[str, str]) -> Any:
    """For what python-docx has no method."""
    parent.append(child := OxmlElement(tag, {qn(name): value for name, value in attributes.items()}))
    return child


def _spaced(
    paragraph: Paragraph,
    *,
    line: float = layout.LINE,
    before: float = 0,
    indent: int = 0,
    rule: tuple[str, str, int] | None = None,
) -> Paragraph:
    """`rule` is a side, a colour, and eighths of a point. The schema wants these properties in this order."""
    properties = paragraph._p.get_or_add_pPr()
    if rule:
        side, colour, size = rule
        values = {"val": "single", "sz": str(size), "space": "2", "color": colour}
        _add(_add(properties, "w:pBdr", {}), f"w:{side}", {f"w:{name}": value for name, value in values.items()})
    for switch in ("autoSpaceDE", "autoSpaceDN", "snapToGrid"):
        _add(properties, f"w:{switch}", {"w:val": "0"})
    spacing = paragraph.paragraph_format
    spacing.line_spacing, spacing.line_spacing_rule = Pt(line), WD_LINE_SPACING.EXACTLY
    spacing.space_before, spacing.space_after = Pt(before), Pt(0)
    spacing.first_line_indent = Pt(indent * layout.TEXT_SIZE)
    return paragraph


def _run(paragraph: Paragraph, text: str, font: str, size: float = layout.TEXT_SIZE) -> Run:
    run = paragraph.add_run(xml_text(text))
    run.font.name, run.font.size = _LATIN, Pt(size)
    properties = run._r.get_or_add_rPr()
    properties.get_or_add_rFonts().set(qn("w:eastAsia"), font)
    if width(text) > 1.2 * len(text):
        # Quotation marks and dashes are then set full width, and lines break by the Chinese rules.
        properties.get_or_add_rFonts().set(qn("w:hint"), "eastAsia")
        _add(properties, "w:lang", {"w:eastAsia": "zh-CN"})
    return run
