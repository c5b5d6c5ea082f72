"""A stream of other news: many short items, each opened by its time, its dateline or a link to its own page."""

import re
from itertools import accumulate

from extranet_agent.extraction.article.layout import Box, Layout, Line, is_data_table
from extranet_agent.extraction.article.roles import BODY, BYLINE, CAPTION, CLUTTER, SUMMARY

_STAMP = re.compile(
    r"\W{0,2}(?:(?:\d{4}[-/年])?\d\d?[-/月]\d\d?日? ?)?\d\d?:\d\d(?!\d)|\d+ ?(?:秒|分钟|小时|min\w*|hours?) ?(?:前|ago)"
    r"|(?:\d{4}-)?\d\d-\d\d$|【.{6,60}】|\w{2,8}\d\d?月\d\d?日 ?[电讯丨|｜]"
)
_LIVE = re.compile(r"\blive\b|as it happened|直播|实录", re.IGNORECASE)
_FEWEST_ITEMS = 4
_SHORTEST_STORY_BYTES = 100
_SHORTEST_STREAM_BYTES = 600
_MOST_LINES_TO_STORY = 40


def find_streams(layout: Layout, headline: Line | None, site: str) -> list[Box]:
    """Those that are longer than the story under the headline, and stand outside it."""
    if headline is None or _LIVE.search(headline.text):
        return []
    after = headline.number + 1
    first = next((line for line in layout.lines[after : after + _MOST_LINES_TO_STORY] if _tells(line, headline)), None)
    if first is None:
        return []
    home = first.box.parent if first.box.tag == "p" and first.box.parent else first.box
    told = sum(line.prose for line in layout.lines[first.number : home.end])
    boxes = [box for box in layout.boxes if box.start >= home.end and box.prose > max(told, _SHORTEST_STREAM_BYTES)]
    if told < _SHORTEST_STORY_BYTES or not boxes:
        return []
    rest = layout.lines[home.end :]
    opened = [0] * home.end + [0, *accumulate(_opens_item(line, site) for line in rest)]
    paragraphs = [0] * home.end + [0, *accumulate(line.prose > 0 for line in rest)]
    streams: list[Box] = []
    for box in boxes:
        if streams and box.start < streams[-1].end:
            continue
        items = opened[box.end] - opened[box.start]
        if items < max(_FEWEST_ITEMS, 0.4 * (paragraphs[box.end] - paragraphs[box.start])):
            continue
        # The rest of the story may stand in one box with the stream, and before it.
        opening = next(number for number in range(box.start, box.end) if opened[number + 1] > opened[number])
        if paragraphs[opening] == paragraphs[box.start] and not is_data_table(box) and _is_apart(box, home, headline):
            streams.append(box)
    return streams


def _tells(line: Line, headline: Line) -> bool:
    unfit = CLUTTER | SUMMARY | CAPTION | BYLINE
    return bool(line.prose) and line.text != headline.text and not line.box.role & unfit


def _is_apart(stream: Box, home: Box, headline: Line) -> bool:
    """A timetable or a list of links that shares a box with the opening, and not with the headline, is the story's."""
    if any(box.role & BODY for box in (stream, *stream.children)) or (home.role & SUMMARY):
        return False
    named = False
    for box in home.lineage():
        if box.end >= stream.end:
            return box.holds(headline) or (named and not box.role & BODY)
        named = named or bool(box.role & BODY)
    return False


def _opens_item(line: Line, site: str) -> bool:
    if line.box.tag in ("td", "th"):
        return False
    if _STAMP.match(line.text):
        return True
    link = next((run.link for run in line.runs if run.text.strip()), None) if line.linked > 20 else None
    address = "#" if link is None else link.get("href", "#")
    return not address.startswith(("#", "javascript:")) and ("//" not in address or site in address)
