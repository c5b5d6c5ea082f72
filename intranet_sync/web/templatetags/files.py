"""An article's attachments and scans, and the backlog of those that wait to be read."""

from typing import Any

from django import template
from django.utils.safestring import SafeString

from intranet_sync.library.contents import RevisionContent
from intranet_sync.library.reading.article import FullArticle
from intranet_sync.library.reading.files import Backlog, backlog, gap_in, listed_files
from intranet_sync.library.reading.preview import Block
from shared.web.wording import marked

register = template.Library()


@register.inclusion_tag("portal/parts/attachments.html")
def attachment_list(reading: FullArticle) -> dict[str, Any]:
    return {"groups": listed_files(reading.attachments)}


@register.inclusion_tag("portal/parts/scanned_body.html")
def scanned_body(reading: FullArticle) -> dict[str, Any]:
    """The words of a body that is only pictures."""
    texts = [text for _, text in RevisionContent(reading.revision, reading.pictures).read_files()]
    # A photograph has no words, and that is no gap.
    gaps = (gap_in(text) for text in texts if text.state != text.State.READ or text.scans_missed or text.shortfall)
    return {"texts": [text.text for text in texts if text.has_words], "gap": next(filter(None, gaps), None)}


@register.simple_tag
def unread_files() -> Backlog:
    return backlog()


@register.simple_tag
def preview_blocks(blocks: list[Block]) -> SafeString:
    """Written here rather than in a template, because a screen has thousands of cells."""
    html = "".join(map(_table_or_paragraphs, blocks))
    return SafeString(html.replace("<mark>", '<mark id="found">', 1))


def _table_or_paragraphs(block: Block) -> str:
    if not block.is_table:
        return "".join(f"<p>{marked(row[0])}</p>" for row in block.rows)
    spread = f'<td colspan="{max(map(len, block.rows))}">'
    rows = ("".join(f"{spread if len(row) == 1 else '<td>'}{marked(cell)}</td>" for cell in row) for row in block.rows)
    return f'<div class="scroll" tabindex="0"><table>{"".join(f"<tr>{row}</tr>" for row in rows)}</table></div>'
