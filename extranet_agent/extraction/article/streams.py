"""A stream of other news: many short items, each with its time, its dateline or a link to its own page."""

import re
from itertools import accumulate
from typing import NamedTuple

from extranet_agent.extraction.article.layout import Box, Layout, Line, is_data_table
from extranet_agent.extraction.article.phrases import heads_further_reading, is_cut_short
from extranet_agent.extraction.article.roles import BODY, BYLINE, CAPTION, CLUTTER, SUMMARY
from shared.notices.facts import is_notice_title

_STAMP = re.compile(
    r"\W{0,2}(?:(?:\d{4}[-/年])?\d\d?[-/月]\d\d?日? ?|[今昨前]天 ?)?\d\d?:\d\d(?!\d)"
    r"|\d+ ?(?:秒|分钟|小时|天|min\w*|hours?|days?) ?(?:前|ago)"
    r"|(?:\d{4}[-/年])?\d\d?[-/月]\d\d?日?$|【.{6,60}】|\w{2,8}\d\d?月\d\d?日 ?[电讯丨|｜]"
)
_LIVE = re.compile(r"\blive\b|as it happened|timeline|直播|实录|时间线|大事记", re.IGNORECASE)
_OTHER_NEWS = re.compile(r".{0,8}(?:快讯|电报|滚动新闻)|(?:the )?latest|(?:other|breaking) news", re.IGNORECASE)
_FEWEST_ITEMS = 4
_SHORTEST_STORY_BYTES = 100
_SHORTEST_STREAM_BYTES = 600
_MOST_LINES_TO_STORY = 40


class Streams(NamedTuple):
    apart: list[Box]
    """Those that stand outside the story."""
    item: Line | None = None
    """The first line under the headline, when a stream follows that may be the rest of its story."""


def find_streams(layout: Layout, headline: Line | None, site: str) -> Streams:
    """Those that are longer than the story under the headline."""
    if headline is None or _LIVE.search(headline.text):
        return Streams([])
    after = headline.number + 1
    first = next((line for line in layout.lines[after : after + _MOST_LINES_TO_STORY] if _tells(line, headline)), None)
    if first is None:
        return Streams([])
    home = first.box.parent if first.box.tag == "p" and first.box.parent else first.box
    # Paragraphs that share their box with the headline end where a box of several lines begins.
    parts = (box.start for box in home.children if box.start > first.number and box.end - box.start > _FEWEST_ITEMS)
    end = next(parts, home.end) if home.holds(headline) else home.end
    told = sum(line.prose for line in layout.lines[first.number : end])
    boxes = [
        box
        for box in layout.boxes
        if box.prose > told and box.prose > _SHORTEST_STREAM_BYTES and (box.start >= end or box.end < after)
    ]
    if not boxes:
        return Streams([])
    # What is timed in a notice is its timetable.
    by_time = not is_notice_title(headline.text)
    items = [0, *accumulate(_marks_item(line, site, by_time=by_time) for line in layout.lines)]
    paragraphs = [0, *accumulate(line.prose > 0 for line in layout.lines)]
    apart: list[Box] = []
    item = None
    for box in boxes:
        if (apart and box.start < apart[-1].end) or is_data_table(box):
            continue
        if items[box.end] - items[box.start] < max(_FEWEST_ITEMS, 0.4 * (paragraphs[box.end] - paragraphs[box.start])):
            continue
        # The rest of the story may stand in one box with the stream, and before it.
        marked = next(number for number in range(box.start, box.end) if items[number + 1] > items[number])
        if paragraphs[_item_start(box, layout.lines[marked])] > paragraphs[box.start]:
            continue
        is_story = told >= _SHORTEST_STORY_BYTES or first.text.endswith("。")
        is_outside = box.end < after or (box.start >= home.end and _is_apart(box, home, headline))
        if is_story and (is_outside or _is_headed(layout, box)):
            apart.append(box)
        elif box.start > first.number:
            item = first
    return Streams(apart, item)


def _tells(line: Line, headline: Line) -> bool:
    unfit = CLUTTER | SUMMARY | CAPTION | BYLINE
    return bool(line.prose) and line.text != headline.text and not line.box.role & unfit


def _item_start(stream: Box, marked: Line) -> int:
    """An item's time or link may follow its text, in a box that is one of many alike."""
    for box in marked.box.lineage():
        if box is stream or box.parent is None:
            break
        alike = (box.tag, box.end - box.start)
        is_one_of_many = sum((one.tag, one.end - one.start) == alike for one in box.parent.children) >= _FEWEST_ITEMS
        if box.prose and is_one_of_many:
            return box.start
    return marked.number


def _is_headed(layout: Layout, stream: Box) -> bool:
    headings = (line.text for line in layout.lines[stream.start - 1 : stream.start + 1])
    return any(_OTHER_NEWS.fullmatch(text) or heads_further_reading(text) for text in headings)


def _is_apart(stream: Box, home: Box, headline: Line) -> bool:
    """A timetable or a list of links that shares a box with the opening, and not with the headline, is the story's."""
    if any(box.role & BODY for box in (*stream.children, *_wrappers(stream, home))) or (home.role & SUMMARY):
        return False
    named = False
    for box in home.lineage():
        if box.end >= stream.end:
            return box.holds(headline) or (named and not box.role & BODY)
        named = named or bool(box.role & BODY)
    return False


def _wrappers(stream: Box, home: Box) -> list[Box]:
    return [box for box in stream.lineage() if box.start >= home.end]


def _marks_item(line: Line, site: str, *, by_time: bool) -> bool:
    if line.box.tag in ("td", "th"):
        return False
    if by_time and _STAMP.match(line.text):
        return True
    if not line.linked:
        return False
    worded = [run for run in line.runs if run.text.strip()]
    if line.linked > 20 or (line.linked == line.size and line.box.tag in ("h2", "h3", "h4")):
        link = worded[0].link
    else:
        link = worded[-1].link if line.prose and is_cut_short(line.text) else None
    address = "#" if link is None else link.get("href", "#")
    return not address.startswith(("#", "javascript:")) and ("//" not in address or site in address)
