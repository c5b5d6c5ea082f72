"""A notice is trimmed less than news: a stray line costs its reader nothing, and a lost one may hold the deadline.

Names in the markup and turns of phrase tell what surrounds news. A notice uses the same ones for its own parts, so in
a notice a line is judged by where it stands.
"""

from itertools import takewhile

from extranet_agent.extraction.article import phrases
from extranet_agent.extraction.article.layout import HEADINGS, Box, Layout, Line, in_data_table
from extranet_agent.extraction.article.main_box import leads_in, style_of
from extranet_agent.extraction.article.roles import CLUTTER, FOOTER, HIDDEN, STREAM
from extranet_agent.extraction.article.titles import Headline, squeezed
from shared.notices.facts import is_notice_title
from shared.notices.issuers import find_signature, names_in

_SIGNATURE_LINES = 12
_MOST_LINES_ABOVE = 40


def whole_notice(layout: Layout, body: Box, headline: Headline, story: list[Line]) -> tuple[Box, list[Line]]:
    """The story with the rest of its own lines, if it is a notice, and a box that holds them all."""
    worded = [line for line in story if line.size and body.holds(line)]
    if not worded:
        return body, story
    told = [line for line in worded if line.prose] or worded
    signed = _signature_end(layout, worded[-1], body)
    if not (signed or is_notice_title(headline.text)):
        return body, story
    first, last = told[0].number, max(told[-1].number, signed)
    styles, kept = set(map(style_of, told)), set(story)
    said = {line.text for line in story}
    title = squeezed(headline.text)
    for line in layout.lines[body.start : max(body.end, signed + 1)]:
        if line in kept or not line.size or line in headline.parts or squeezed(line.text) == title:
            continue
        if headline.line is not None and line.number <= headline.line.number < body.end:
            continue
        role = _role_within(line, body)
        if role & STREAM or (role & HIDDEN and (line.text in said or line.linked or line.box.tag == "noscript")):
            continue
        if first < line.number <= last:
            is_own = not (line.linked > line.size / 2 and phrases.is_control(line.text))
        else:
            is_own = not role and _is_written_alike(line, styles)
        if is_own:
            kept.add(line)
    kept.update(_opening(layout, body, headline.line), _closing(layout, body, headline.line, last))
    lines = sorted(kept, key=lambda line: line.number)
    return next(box for box in body.lineage() if box.holds(lines[0]) and box.holds(lines[-1])), lines


def _signature_end(layout: Layout, last: Line, body: Box) -> int:
    """The number of the signature's last line, near the story's end. 0 if there is none."""
    near = layout.lines[max(body.start, last.number - _SIGNATURE_LINES) : last.number + _SIGNATURE_LINES]
    near = list(takewhile(lambda line: body.holds(line) or not _is_the_sites(line, body), near))
    if not find_signature([line.text for line in near]).issuers:
        return 0
    ends = (at for at in range(len(near)) if find_signature([line.text for line in near[: at + 1]]).issuers)
    return near[next(ends)].number


def _role_within(line: Line, body: Box) -> int:
    role = 0
    for box in takewhile(lambda box: not box.start <= body.start <= body.end <= box.end, line.box.lineage()):
        role |= box.role & CLUTTER
    return role


def _is_written_alike(line: Line, styles: set[tuple[str, ...]]) -> bool:
    """Whether it was typed with the story's paragraphs, and is none of the lines that a site adds to them."""
    text, style = line.text, style_of(line)
    if phrases.is_editor_credit(text) or phrases.is_byline(text) or (phrases.is_control(text) and not line.prose):
        return False
    if line.box.tag in HEADINGS:
        return bool(names_in(text)) and any(style[2:] == one[2:] for one in styles)
    return style in styles and not phrases.sounds_like_footer(text.replace("免责声明", ""))


def _opening(layout: Layout, body: Box, headline: Line | None) -> list[Line]:
    """From the first sentence under the headline, where a larger part was taken for the whole body."""
    if headline is None or not 0 < body.start - headline.number < _MOST_LINES_ABOVE:
        return []
    lines = [line for line in layout.lines[headline.number + 1 : body.start] if not _is_the_sites(line, body)]
    return next((lines[at:] for at, line in enumerate(lines) if line.prose and leads_in(line)), [])


def _closing(layout: Layout, body: Box, headline: Line | None, last: int) -> list[Line]:
    """The sentences and tables that follow the body's box with nothing of the site's between."""
    frame = next((box for box in body.lineage() if box.holds(headline)), body)
    following = layout.lines[max(body.end, last + 1) : frame.end]
    lines = list(takewhile(lambda line: not _is_the_sites(line, body), following))
    while lines and not (in_data_table(lines[-1]) or (lines[-1].prose and leads_in(lines[-1]))):
        lines.pop()
    return lines


def _is_the_sites(line: Line, body: Box) -> bool:
    if _role_within(line, body) or line.nearby_role() & FOOTER:
        return True
    if in_data_table(line):
        return False
    tests = (
        phrases.is_control,
        phrases.is_byline,
        phrases.is_editor_credit,
        phrases.is_legal_notice,
        phrases.sounds_like_footer,
        phrases.heads_further_reading,
    )
    return line.linked > line.size / 2 or any(test(line.text) for test in tests)
