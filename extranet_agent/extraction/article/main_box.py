"""Which box holds the body.

Text counts most for the box that holds it directly, and less for each box further out, so the densest run of
paragraphs wins. That core then grows outwards for as long as it gains more of the same kind of text.
"""

from itertools import accumulate

from extranet_agent.extraction.article.attachments import offers_file
from extranet_agent.extraction.article.layout import HEADINGS, Box, Layout, Line, is_data_table
from extranet_agent.extraction.article.phrases import heads_comments, is_cut_short, sounds_like_footer
from extranet_agent.extraction.article.roles import (
    BODY,
    BYLINE,
    CAPTION,
    CLUTTER,
    COMMENTS,
    FOOTER,
    FURNITURE,
    HIDDEN,
    STREAM,
    SUMMARY,
)
from extranet_agent.extraction.article.streams import find_streams

_FADE = 0.6
_LONGEST_SIDE_LIST = 50
_MOST_OPENING_BOXES = 20
_PARAGRAPHS = HEADINGS | {"p", "li", "ul", "ol", "dd", "dt", "dl", "blockquote", "pre", "tr", "tbody", "thead"}
_DOUBT = ((STREAM, 0.0), (COMMENTS, 0.05), (FOOTER, 0.1), (FURNITURE, 0.3), (HIDDEN, 0.4))


def select_body(layout: Layout, headline: Line | None, site: str = "") -> Box:
    """Gives the streams of other news their role. `site` is the page's domain."""
    streams = find_streams(layout, headline, site)
    for stream in streams.apart:
        stream.role |= STREAM
    worth = [_worth(line) for line in layout.lines]
    for number in range(_comments_start(layout, headline), len(worth)):
        worth[number] = min(worth[number], 0.1 * worth[number])
    core = _core(layout, worth, headline)
    # A sentence that leads into a list of links is not the whole story.
    if core.parent and core.end - core.start == 1:
        following = (box for box in core.parent.children if box.start == core.end)
        core = core.parent if any(is_announced(layout, box) for box in following) else core
    body = _grown(layout, core, worth, headline)
    # Where either may be the story, both are kept.
    if streams.item and streams.item.number < body.start:
        return next(box for box in body.lineage() if box.holds(streams.item))
    return body


def _comments_start(layout: Layout, headline: Line | None) -> int:
    """Readers' comments can outweigh the story, and only their heading may say what they are."""
    told = 0
    for line in layout.lines[headline.number + 1 :] if headline else ():
        if told > 300 and not line.linked and (line.box.tag in HEADINGS or told > 900) and heads_comments(line.text):
            return line.number
        told += line.prose
    return len(layout.lines)


def _worth(line: Line) -> float:
    if not line.size:
        return 0 if any(run.link is not None for run in line.runs) else 8
    if line.linked and offers_file(line):
        return line.size
    if line.prose:
        return line.prose * (0.1 if sounds_like_footer(line.text) else 0.4 if is_cut_short(line.text) else 1)
    if line.size - line.linked > 12 and sounds_like_footer(line.text):
        return 0
    return 0.3 * (line.size - line.linked) - 0.2 * line.linked


def _core(layout: Layout, worth: list[float], headline: Line | None) -> Box:
    density = dict.fromkeys(layout.boxes, 0.0)
    for line, value in zip(layout.lines, worth, strict=True):
        density[line.box] += value
    headed = set(headline.box.lineage()) if headline else set()
    for box in reversed(layout.boxes):
        if box in headed:
            # However many links follow them, the paragraphs beside the headline still count.
            density[box] = max(density[box], _FADE * sum(density[one] for one in box.children if one.tag == "p"))
        if box.parent is not None and density[box] and not box.role & CLUTTER:
            # A wrapper around one paragraph is no further level.
            whole = box.tag in _PARAGRAPHS or box.end - box.start <= 1 or box.size == box.parent.size
            whole = whole or (density[box] > 0 and _is_table(box))
            density[box.parent] += (
                0 if density[box] < 0 and is_announced(layout, box) else density[box] * (1 if whole else _FADE)
            )

    before = [0, *accumulate(line.prose + line.linked // 2 + 10 for line in layout.lines)]
    trust: dict[Box | None, float] = {None: 1.0}
    best, best_score = layout.boxes[0], 0.0
    for box in layout.boxes:
        trust[box] = trust[box.parent]
        if box.role & CLUTTER and box not in headed:
            trust[box] = min(trust[box], next(doubt for role, doubt in _DOUBT if box.role & role))
        if density[box] <= 0 or box.tag in _PARAGRAPHS:
            continue
        score = density[box] * (1 - 0.8 * box.linked / max(1, box.size))
        score = trust[box] * (1.5 * score + 60 if box.role & BODY else score)
        if headline is not None and not box.holds(headline):
            if box.end <= headline.number:
                score *= 0.25
            else:
                score *= 0.1 + 0.9 / (1 + (before[box.start] - before[headline.number + 1]) / 1_500)
        if score >= best_score:
            best, best_score = box, score
    return best


def is_announced(layout: Layout, box: Box) -> bool:
    """Whether a list of links is the story's own: a sentence leads into it, and it is no list of other stories."""
    if box.tag not in ("ul", "ol", "table") or not box.start:
        return False
    before = layout.lines[box.start - 1]
    is_beside = box.parent is not None and box.parent.holds(before)
    return (
        is_beside
        and bool(before.prose)
        and (is_data_table(box) or before.text.endswith((":", "：")) or box.end - box.start > _LONGEST_SIDE_LIST)
    )


def _is_table(box: Box) -> bool:
    """A table of data, in any wrappers, is one part of a body, like a paragraph."""
    while len(box.children) == 1 and box.tag != "table" and box.children[0].size == box.size:
        box = box.children[0]
    return is_data_table(box)


def _grown(layout: Layout, core: Box, worth: list[float], headline: Line | None) -> Box:
    styles: dict[tuple[str, ...], int] = {}
    for line in layout.lines[core.start : core.end]:
        if line.prose:
            style = style_of(line)
            styles[style] = styles.get(style, 0) + line.prose
    body, held = core, max(1.0, sum(worth[core.start : core.end]))
    gain = loss = 0.0
    inner = framed = core
    while (outer := inner.parent) is not None:
        beside = layout.lines[outer.start : inner.start] + layout.lines[inner.end : outer.end]
        if not beside and framed is inner:
            framed = outer
        elif framed is inner and _only_frames(outer, inner, beside, headline):
            body, framed, beside = outer, outer, []
        for line in beside:
            if not line.size or _in_clutter(line, outer):
                continue
            if headline is not None and line.number < headline.number:
                loss += line.size / 2
            elif worth[line.number] > 0.5 * line.size and styles.get(style_of(line), 0) > 0.1 * core.prose:
                gain += line.prose
            elif worth[line.number] > 0.5 * line.size and line.box.tag in ("p", "li") and not body.role & BODY:
                gain += 0.3 * line.prose
            elif line.box.tag not in HEADINGS:
                loss += line.linked + 0.3 * (line.size - line.linked)
        if gain > 0.1 * held and gain > loss:
            body, framed, held, gain, loss = outer, outer, held + gain, 0.0, 0.0
        if outer.tag == "article" and outer.holds(headline):
            break
        inner = outer
    return body


def _only_frames(outer: Box, inner: Box, beside: list[Line], headline: Line | None) -> bool:
    """Whether `outer` adds no more than a story's own opening and closing, however small these are beside `inner`."""
    added = [line for line in beside if line.size and not (headline and line.number <= headline.number)]
    added = [line for line in added if not _in_clutter(line, outer) and not offers_file(line)]
    if inner.holds(headline) or 5 * sum(line.linked for line in added) > sum(line.size for line in added):
        return False
    opens = any(
        line.number < inner.start and leads_in(line) and line.box in (outer, *outer.children[:_MOST_OPENING_BOXES])
        for line in added[:_MOST_OPENING_BOXES]
    )
    if outer.holds(headline) or headline is None:
        return opens and not inner.role & BODY
    if outer.tag in ("td", "tr", "tbody", "table") and _is_form(outer):
        return True
    return opens or (bool(outer.role & BODY) and not inner.role & BODY)


def _is_form(part: Box) -> bool:
    """Whether it is of a table of names and values, of which one may be a whole announcement."""
    table = next((box for box in part.lineage() if box.tag == "table"), part)
    rows = [row for child in table.children for row in ([child] if child.tag == "tr" else child.children)]
    return (
        sum(len(row.children) > 1 and 0 < row.children[0].size < 60 and not row.children[0].linked for row in rows) > 2
    )


def leads_in(line: Line) -> bool:
    is_sentence = line.text.endswith((":", "：")) or (line.prose and line.text.endswith(("。", ".")))
    return bool(is_sentence) and line.box.tag in ("p", "div") and not line.box.role & (SUMMARY | CAPTION | BYLINE)


def style_of(line: Line) -> tuple[str, ...]:
    """The parts of one body, split by adverts or into sections, are marked up alike."""
    box, parent = line.box, line.box.parent or line.box
    return box.tag, box.element.get("class", ""), parent.tag, parent.element.get("class", "").strip().partition(" ")[0]


def _in_clutter(line: Line, outer: Box) -> bool:
    for box in line.box.lineage():
        if box is outer:
            break
        if box.role & CLUTTER:
            return True
    return False
