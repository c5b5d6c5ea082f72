"""A briefing as a Word document: a list of contents, each story with its remark, then the citations."""

import io
from collections.abc import Mapping, Sequence

import docx
from django.utils import timezone
from django.utils.translation import get_language
from docx.document import Document
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Cm, Pt, RGBColor

from intranet_sync.library.amended import LACKED, in_words
from intranet_sync.library.reading.amendments import Told
from intranet_sync.library.reading.article import FullArticle
from intranet_sync.people.models import Briefing
from intranet_sync.web.exports.word_body import BodyWriter
from intranet_sync.web.templatetags.stories import author_of, origin_of
from shared.blobs import BlobStore
from shared.messages import Message
from shared.text.xml import xml_text
from shared.web.responses import said
from shared.web.wording import day

_INK = RGBColor(0x0C, 0x5C, 0x66)
_HEADING_STYLES = ("Title", "Subtitle", "Heading 1", "Heading 2", "Caption", "Intense Quote")


def briefing_document(
    briefing: Briefing,
    author: str,
    stories: Sequence[tuple[FullArticle, str]],
    blobs: BlobStore,
    lacked: Mapping[int, list[Told]],
) -> bytes:
    """`stories` pairs each article with the remark on it. `lacked` has the amendments that an article lacks."""
    document = _blank()
    properties = document.core_properties
    properties.title, properties.author, properties.comments = xml_text(briefing.title), xml_text(author), ""
    properties.created = properties.modified = timezone.now()

    def write(text: str, style: str = "Normal") -> None:
        for line in filter(None, xml_text(text).split("\n")):
            document.add_paragraph(line, style)

    write(briefing.title, "Title")
    write(f"{day(timezone.now())} · {author}", "Subtitle")
    write(briefing.introduction)
    titles = [f"{number}. {found.article.title or found.article.url}" for number, (found, _) in enumerate(stories, 1)]
    if len(stories) > 1:
        write("\n".join(titles), "List")
    for number, (found, remark) in enumerate(stories, 1):
        write(titles[number - 1], "Heading 1")
        write(f"{origin_of(found.article)} · {day(found.article.date)} [{number}]", "Caption")
        write(remark, "Intense Quote")
        if found.copy.withdrawn_at:
            write(said(Message("Withdrawn at source.", "原文已撤下。")), "Caption")
        if corrections := lacked.get(found.article.id):
            write(
                "\n".join([said(LACKED), *in_words((one.what for one in corrections[::-1]), get_language())]), "Caption"
            )
        if found.copy.snippet_only:
            write(said(Message("Only a snippet could be had.", "仅获取到摘要。")), "Caption")
        body = BodyWriter(document, found.pictures, blobs)
        if briefing.full_text:
            body.write(found.revision.html)
            body.table([[name, "; ".join(values)] for name, values in found.copy.fields])
        else:
            write(found.article.summary)
            body.first_picture()
    write(said(Message("Sources", "资料来源")), "Heading 1")
    for number, (found, _) in enumerate(stories, 1):
        write(f"[{number}] {_citation(found)}")
    saved = io.BytesIO()
    document.save(saved)
    return saved.getvalue()


def _citation(found: FullArticle) -> str:
    """The Chinese follows GB/T 7714's order for a web page."""
    article, fetched = found.article, found.revision.fetched_at
    who = ", ".join(filter(None, dict.fromkeys([author_of(found.copy), origin_of(article)])))
    dated = f"({day(article.published)})" if article.published else ""
    return said(
        Message(
            f"{who}. “{article.title}” {dated}. {article.url}. Fetched {day(fetched)}.".replace(" .", "."),
            f"{who}. {article.title}[EB/OL]. {dated}[{day(fetched)}]. {article.url}.",
        )
    )


def _blank() -> Document:
    """A4 with page numbers, and with fonts that every Chinese Windows has."""
    document = docx.Document()
    section = document.sections[0]
    section.page_width, section.page_height = Cm(21), Cm(29.7)
    section.left_margin = section.right_margin = Cm(2.75)
    for name in ("Normal", *_HEADING_STYLES):
        style = document.styles[name]
        fonts = style.element.get_or_add_rPr().get_or_add_rFonts()
        fonts.attrib.clear()  # A theme's font would win over a named one.
        style.font.name, style.font.italic = "Calibri", False
        fonts.set(qn("w:eastAsia"), "SimSun" if name == "Normal" else "Microsoft YaHei")
        if name != "Normal":
            style.font.color.rgb = _INK
    normal = document.styles["Normal"]
    normal.font.size, normal.paragraph_format.space_after, normal.paragraph_format.line_spacing = Pt(11), Pt(7), 1.25
    footer = section.footer.paragraphs[0]
    footer.alignment = WD_ALIGN_PARAGRAPH.CENTER
    footer._p.append(OxmlElement("w:fldSimple", {qn("w:instr"): "PAGE"}))
    return document
