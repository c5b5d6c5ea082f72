"""A stream of other news: many short items, each opened by its time, its dateline or a link to its own page."""

import re

from extranet_agent.extraction.article.layout import Box, Layout, Line, is_data_table
from extranet_agent.extraction.article.roles import BYLINE, CAPTION, CLUTTER, SUMMARY

_STAMP = re.compile(
    r"\W{0,2}(?:(?:\d{4}[-/年])?\d\d?[-/月]\d\d?日? ?)?\d\d?:\d\d\b|\d+ ?(?:秒|分钟|小时|min\w*|hours?) ?(?:前|ago)"
    r"|(?:\d{4}-)?\d\d-\d\d$|【.{6,60}】|\w{2,8}\d\d?月\d\d?日 ?[电讯丨|｜]"
)
_LIVE = re.compile(r"\blive\b|as it happened|直播|实录", re.IGNORECASE)
_FEWEST_ITEMS = 4
_SHORTEST_ITEM_BYTES = 100
_MOST_LINES_TO_ITEM = 15


def item_beside(layout: Layout, core: Box, headline: Line | None) -> range | None:
    """If `core` is a stream, and the headline has a story of its own before it: the lines that the stream takes."""
    if headline is None or core.start <= headline.number or _LIVE.search(headline.text):
        return None
    told = [
        line
        for line in layout.lines[headline.number + 1 : min(core.start, headline.number + _MOST_LINES_TO_ITEM)]
        if line.prose and line.text != headline.text and not line.nearby_role() & (CLUTTER | SUMMARY | CAPTION | BYLINE)
    ]
    if sum(line.prose for line in told) < _SHORTEST_ITEM_BYTES:
        return None
    # A timetable or a list of links that shares a box with the opening is the story's own.
    story = next(box for box in told[0].box.lineage() if box.holds(headline))
    is_apart = not story.start <= core.start < story.end
    if not is_apart and any(line.box.parent in (core.parent, core) and line.box.parent is not story for line in told):
        return None
    for box in core.lineage():
        if box.start <= told[0].number or is_data_table(box):
            return None
        lines = layout.lines[box.start : box.end]
        openings = sum(_opens_item(line, is_apart or box.tag not in ("ol", "ul")) for line in lines)
        if openings >= max(_FEWEST_ITEMS, 0.4 * sum(bool(line.prose) for line in lines)):
            return range(box.start, box.end)
    return None


def _opens_item(line: Line, by_stamp: bool) -> bool:
    if line.box.tag in ("td", "th"):
        return False
    if by_stamp and _STAMP.match(line.text):
        return True
    link = next((run.link for run in line.runs if run.text.strip()), None)
    return link is not None and line.linked > 20 and not link.get("href", "#").startswith(("#", "javascript:"))
