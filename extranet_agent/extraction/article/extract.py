"""The article in a page."""

import hashlib
import re
from collections.abc import Container
from contextlib import closing
from dataclasses import dataclass, field
from datetime import UTC, tzinfo
from html import escape

from lxml.html import HtmlElement

from extranet_agent.extraction.article.attachments import MAX_ATTACHMENTS, find_attachments, offers_file
from extranet_agent.extraction.article.body_html import render
from extranet_agent.extraction.article.layout import Layout, Line
from extranet_agent.extraction.article.main_box import select_body
from extranet_agent.extraction.article.marks import Gap
from extranet_agent.extraction.article.notice_lines import whole_notice
from extranet_agent.extraction.article.obstacles import Obstacle, find_obstacle, is_nameless
from extranet_agent.extraction.article.paging import next_pages, turns_by_script
from extranet_agent.extraction.article.particulars import ParticularsReader
from extranet_agent.extraction.article.repeats import line_marks, without_repeats
from extranet_agent.extraction.article.titles import find_headline, headline_above
from extranet_agent.extraction.article.trimming import story_lines
from extranet_agent.extraction.article.walking import lay_out
from extranet_agent.html.metadata import Metadata
from extranet_agent.html.parsing import CUT, base_url, in_charset, meta_refresh, parse_html, script_redirect
from extranet_agent.model.particulars import Particulars
from shared.text.counters import COUNTER

_SHORT_STORY_BYTES = 300
_DOMAIN = re.compile(r"//(?:[^/?#]*?\.)??([\w-]+\.(?:(?:com?|org|net|gov|edu|ac)\.)?\w+)(?:[:/?#]|$)")


@dataclass(frozen=True)
class Extracted:
    title: str = ""
    particulars: Particulars = field(default_factory=Particulars)
    html: str = ""
    """The body, with absolute addresses. It has yet to be disarmed."""
    text: str = ""
    pictures: tuple[str, ...] = ()
    """The address of each `<img>` in `html`, in order, once each."""
    attachments: tuple[tuple[str, str], ...] = ()
    """(address, name) pairs."""
    next_page: str = ""
    possible_next_page: str = ""
    """Its address does not tell whether it goes on with this article or holds another."""
    refresh: str = ""
    """Where the page sends its reader in place of showing an article."""
    obstacle: Obstacle | None = None
    """Set when the page is not an article, and must not be stored as one."""
    headed: bool = False
    """Its title stands on the page, and not only in its metadata."""
    nameless: bool = False
    """It is a few words with no date, file or headline of their own, which may be a message from the site."""
    line_marks: tuple[str, ...] = ()
    """Marks of the lines that may be the site's boilerplate; see `repeats`."""
    content_hash: str = ""
    """Changes when the story does, and not when a view counter or the site's known boilerplate does."""


def extract_article(
    page: str | HtmlElement,
    url: str = "",
    *,
    zone: tzinfo = UTC,
    repeated: Container[str] = frozenset(),
    encoding: str = "utf-8",
) -> Extracted:
    """Read a page, given as text or as `parse_html` left it. The tree is not changed.

    `zone` is the source's, for times that name none. `repeated` holds the site's boilerplate marks.
    `encoding` is the one that the page came in.
    """
    root = parse_html(page) if isinstance(page, str) else page
    with closing(lay_out(root)) as layout:
        return _extract(layout, url, zone, repeated, encoding)


def _extract(layout: Layout, url: str, zone: tzinfo, repeated: Container[str], encoding: str) -> Extracted:
    root = layout.boxes[0].element
    base, declared = base_url(root, url), Metadata(root)
    site = domain[1] if (domain := _DOMAIN.search(url[:300])) else ""
    headline = find_headline(layout, declared)
    body = select_body(layout, headline.line, site)
    if not headline.text:
        headline = headline_above(layout, body)
    story = story_lines(layout, body, headline, site)
    reader = ParticularsReader(layout, declared, body, headline.line, story)
    attachments = find_attachments(layout, body, headline.line, base)
    next_page, possible_next_page = next_pages(root, url, base, body)
    is_scripted = not (next_page or possible_next_page) and turns_by_script(layout, body)
    body, story = whole_notice(layout, body, headline, story)
    stored = _stored_body(root, declared) if _size(story) < _SHORT_STORY_BYTES else None
    if stored and stored.boxes[0].prose > 2 * _size(story):
        body, story = stored.boxes[0], stored.lines
        attachments = tuple(dict(find_attachments(stored, body, None, base) + attachments).items())

    rendered = render(body, without_repeats(story, repeated), base, encoding)
    particulars = reader.read(headline.text, rendered.text, url, zone)
    missing = {
        Gap.PAST_LIMIT: root.get(CUT) is not None,
        Gap.MORE_FILES: len(attachments) > MAX_ATTACHMENTS,
        Gap.LATER_PAGES: is_scripted,
    }
    gaps = [gap for gap, is_missing in missing.items() if is_missing and gap not in rendered.gaps]
    attachments = tuple((in_charset(address, encoding), name) for address, name in attachments[:MAX_ATTACHMENTS])
    dated = particulars.published is not None
    has_files = bool(attachments or ((rendered.pictures or rendered.gaps) and (headline.line or dated)))
    nameless = not (dated or has_files) and is_nameless(headline, story)
    titles = [headline.text, *declared.each("<title>")]
    obstacle = find_obstacle(layout, titles, story, dated=dated, has_files=has_files, nameless=nameless)
    is_slight = obstacle is not None or _size(story) < _SHORT_STORY_BYTES
    return Extracted(
        title=headline.text,
        particulars=particulars,
        html=rendered.html + "".join(f"<p>{gap.markup()}</p>" for gap in gaps),
        text="\n".join([rendered.text, *(gap.text for gap in gaps)]),
        pictures=rendered.pictures,
        attachments=attachments,
        next_page=in_charset(next_page, encoding),
        possible_next_page=in_charset(possible_next_page, encoding),
        refresh=(meta_refresh(root, url) or script_redirect(root, url)) if is_slight else "",
        obstacle=obstacle,
        headed=headline.line is not None,
        nameless=nameless,
        line_marks=line_marks(story),
        content_hash=_content_hash(headline.text, story, attachments),
    )


def _size(story: list[Line]) -> int:
    return sum(line.size for line in story)


def _stored_body(root: HtmlElement, declared: Metadata) -> Layout | None:
    """The body that a page keeps for its scripts to show, as JSON-LD or as markup in a textarea."""
    stated = declared.raw("ld:articlebody")
    if "</" not in stated:
        stated = "".join(f"<p>{escape(paragraph)}</p>" for paragraph in stated.splitlines())
    markup = max([stated, *(area.text for area in root.iter("textarea") if area.text and "</p>" in area.text)], key=len)
    return lay_out(parse_html(markup)) if markup else None


def _content_hash(title: str, story: list[Line], attachments: tuple[tuple[str, str], ...]) -> str:
    # In a sentence or a table, "5,000 views" is a fact of the story's.
    texts = (
        line.text if (line.prose or line.box.tag == "td") and not offers_file(line) else COUNTER.sub("", line.text)
        for line in story
    )
    content = "".join([title, *texts, *(name for _, name in attachments)])
    return hashlib.sha256("".join(content.split()).encode()).hexdigest()[:32]
