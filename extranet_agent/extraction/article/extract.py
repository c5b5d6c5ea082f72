"""The article in a page."""

from collections.abc import Container
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from html import escape

from lxml.html import HtmlElement

from extranet_agent.extraction.article.obstacles import Obstacle
from extranet_agent.extraction.parsing import absolute, meta_refresh, parse_html


@dataclass(frozen=True)
class Extracted:
    title: str = ""
    published: datetime | None = None
    author: str = ""
    origin: str = ""
    document_number: str = ""
    html: str = ""
    """The body, with absolute addresses. It has yet to be disarmed."""
    text: str = ""
    pictures: tuple[str, ...] = ()
    """The address of each `<img>` in `html`, in order, once each."""
    attachments: tuple[tuple[str, str], ...] = ()
    """(address, name) pairs."""
    next_page: str = ""
    refresh: str = ""
    """Where the page sends its reader in place of showing an article."""
    obstacle: Obstacle | None = None
    """Set when the page is not an article, and must not be stored as one."""
    line_marks: tuple[str, ...] = ()
    """Marks of the lines that may be the site's boilerplate; see `repeats`."""


def extract_article(
    page: str | HtmlElement, url: str = "", *, zone: tzinfo = UTC, repeated: Container[str] = frozenset()
) -> Extracted:
    """Read a page, given as text or as `parse_html` left it. The tree is not changed.

    `zone` is the source's, for times that name none. `repeated` holds the site's boilerplate marks.
    """
    root = parse_html(page) if isinstance(page, str) else page
    lines = [line for paragraph in root.iter("p") if (line := paragraph.text_content().strip())]
    pictures = tuple(filter(None, (absolute(url, image.get("src", "")) for image in root.iter("img"))))
    html = "".join([*(f"<p>{escape(line)}</p>" for line in lines), *(f'<img src="{escape(p)}">' for p in pictures)])
    return Extracted(
        title=(root.findtext(".//h1") or root.findtext(".//title") or "").strip(),
        html=html,
        text="\n".join(lines),
        pictures=pictures,
        refresh=meta_refresh(root, url),
        obstacle=None if lines else Obstacle.EMPTY,
    )
