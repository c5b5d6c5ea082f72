"""The headline: the line on the page that the page's declared titles agree with, without the site's name."""

import re
from dataclasses import dataclass

from extranet_agent.extraction.article.layout import HEADINGS, Box, Layout, Line
from extranet_agent.extraction.article.phrases import is_byline, is_control, sounds_like_footer
from extranet_agent.extraction.article.roles import BYLINE, CAPTION, CLUTTER, HIDDEN
from extranet_agent.html.metadata import Metadata

MAX_TITLE_CHARACTERS = 300

_SEPARATOR = re.compile(
    r"\s*(?:[_|｜»]+|::|--+|——(?=[^—]{2,12}$))\s*|\s[-–—·•>/]\s|(?<=[^\x00-\x7f])\s?[-－]|[-－](?=[^\x00-\x7f])"
)
_NOT_WORD = re.compile(r"[\W_]+")
_TITLE_NAME = re.compile(r"tit|headline|biaoti|\bbt\b|subject", re.IGNORECASE)
_NOT_HEADLINE = re.compile(r"[。：:.，,]$|\d{4}[-/.]\d\d?[-/.]\d|\d:\d\d|^[\W\d年月日]*$|\d号$|>")
_SITE_NAME = re.compile(r".{2,12}(?:新[闻聞][网網]|门户网站?|官方?网站?|政府网站?)")
_LOGO_NAME = re.compile(r"logo|site-?(?:title|name)|brand", re.IGNORECASE)


@dataclass(frozen=True)
class Headline:
    text: str
    line: Line | None
    """Where it stands on the page, if it does."""
    parts: tuple[Line, ...] = ()
    """All its lines, if it is broken over several."""


def squeezed(text: str) -> str:
    """Letters and digits alone, for comparing two spellings of one text."""
    return _NOT_WORD.sub("", text).lower()


def find_headline(layout: Layout, declared: Metadata) -> Headline:
    titles = [
        title[:MAX_TITLE_CHARACTERS]
        for title in declared.each("articletitle", "og:title", "ld:headline", "twitter:title", "<title>")
    ]
    sites = _site_names(layout, declared, titles)
    bare = [_without_site(title, sites) for title in titles]
    wanted = [pair for pair in {(squeezed(a), squeezed(b)) for a, b in zip(titles, bare, strict=True)} if pair[1]]
    best, best_score, best_parts = None, 0.0, list[Line]()
    for line, most in _heading_lines(layout):
        if 1 + most < best_score:
            continue
        key = squeezed(line.text)
        if len(key) < 2 or key in sites:
            continue
        agreement, parts = 0.0, list[Line]()
        for whole, title in wanted:
            if title.startswith(key) and not parts:
                parts = _broken_over(layout, line, key, title)
            agreement = 1.0 if parts else max(agreement, _agreement(key, whole, title))
        score = _prominence(line, agreement) if agreement + most >= best_score else 0
        if score > best_score or (best and score == best_score and line.number < best.number):
            best, best_score, best_parts = line, score, parts
    if best is None or (best_score < 0.45 and any(bare)):
        return Headline(next(filter(None, bare), ""), None)
    if best_parts:
        text = re.sub(r"(?<=[^\x00-\x7f])\n|\n(?=[^\x00-\x7f])", "", "\n".join(part.text for part in best_parts))
        return Headline(text.replace("\n", " "), best, tuple(best_parts))
    return Headline(_whole_heading(layout, best)[:MAX_TITLE_CHARACTERS], best)


def headline_above(layout: Layout, body: Box) -> Headline:
    """For a page that declares no title but its site's name: the last line before the story that could be one."""
    first = next((line.number for line in layout.lines[body.start : body.end] if line.prose), body.start)
    choices = [
        line
        for line in layout.lines[max(0, first - 8) : min(first + 1, body.end - 1)]
        if 12 <= line.size <= 240
        and not line.linked
        and not line.nearby_role() & (CLUTTER | BYLINE | CAPTION)
        and not _NOT_HEADLINE.search(line.text)
        and not (is_byline(line.text) or is_control(line.text))
    ]
    best = max(reversed(choices), key=lambda line: (line.box.tag in HEADINGS, _is_bold(line)), default=None)
    return Headline(best.text, best) if best else Headline("", None)


def _is_bold(line: Line) -> bool:
    return all("strong" in run.emphasis for run in line.runs if run.text.strip())


def _site_names(layout: Layout, declared: Metadata, titles: list[str]) -> set[str]:
    """The names that the page declares for its site, and the parts of its title that its footer signs with."""
    stated = declared.each("og:site_name", "sitename", "application-name", "ld:publisher")
    # Some pages give their headline as the site's name too.
    names = {squeezed(name) for name in stated if name not in titles or len(name.encode()) < 36}
    footer = squeezed("".join(line.text for line in layout.lines[-12:] if sounds_like_footer(line.text)))
    for title in titles:
        for part in map(squeezed, _SEPARATOR.split(title)):
            if _SITE_NAME.fullmatch(part) or (3 < len(part) < 30 and part in footer):
                names.add(part)
    return names


def _heading_lines(layout: Layout) -> list[tuple[Line, float]]:
    """Each with more than `_prominence` can add to its agreement. Headings come first, and mostly settle the matter."""
    headed = dict.fromkeys(
        line
        for box in layout.boxes
        if box.tag in HEADINGS
        for line in layout.lines[box.start : min(box.end, box.start + 20)]
    )
    lines = [line for line in layout.lines[:3_000] if line.size and len(line.text) <= 200]
    others = [(line, -0.04 if line.linked > line.size / 2 else 0.16) for line in lines if line not in headed]
    return [(line, 0.71) for line in lines if line in headed] + others


def _broken_over(layout: Layout, first: Line, key: str, title: str) -> list[Line]:
    """The lines from `first` on that together spell the title, as a notice's centred lines do."""
    lines = [first]
    while len(key) < len(title) and title.startswith(key) and len(lines) < 4 and lines[-1] is not layout.lines[-1]:
        lines.append(layout.lines[lines[-1].number + 1])
        key += squeezed(lines[-1].text[:MAX_TITLE_CHARACTERS])
    return lines if key == title and len(lines) > 1 and not any(line.linked for line in lines) else []


def _whole_heading(layout: Layout, line: Line) -> str:
    """A long headline is often broken over lines."""
    box = line.box
    if box.tag in HEADINGS and not box.children and box.end - box.start <= 3:
        return " ".join(part.text for part in layout.lines[box.start : box.end]).strip()
    return line.text


def _without_site(title: str, sites: set[str]) -> str:
    """The title up to the separator after its longest part. Channel and site names are shorter, and come last."""
    edges = [0, *(edge for found in _SEPARATOR.finditer(title) for edge in found.span()), len(title)]
    spans = [(start, end) for start, end in zip(edges[::2], edges[1::2], strict=True)]
    spans = [(start, end) for start, end in spans if end > start and squeezed(title[start:end]) not in sites]
    if not spans:
        return ""
    start, end = max(spans, key=lambda span: len(title[span[0] : span[1]].encode()) * (1.6 if span[0] == 0 else 1))
    return title[start:end].strip()


def _agreement(key: str, whole: str, bare: str) -> float:
    if key == bare:
        return 1.0
    if key in whole:
        return (
            1.0
            if bare in key and key != whole
            else 0.9
            if bare in key
            else 0.9 * min(1, len(key) / len(bare)) ** (1 if whole.startswith(key) or key in bare else 3)
        )
    if bare in key:
        return 0.9 * len(bare) / len(key)
    if not 0.5 < len(key) / len(bare) < 2:
        return 0.0
    return 0.7 * len([at for at in range(len(key) - 2) if key[at : at + 3] in bare]) / max(len(key), len(bare))


def _prominence(line: Line, agreement: float) -> float:
    near = [box for box, _ in zip(line.box.lineage(), range(3), strict=False) if box.size <= 2 * line.size + 20]
    heading = next((box.tag for box in near if box.tag in HEADINGS), "")
    if not heading and agreement < 0.3 and line.linked:
        return 0.0
    names = " ".join(box.element.get("class", "") + " " + box.element.get("id", "") for box in near)
    score = agreement + {"h1": 0.55, "h2": 0.2, "": 0.0}.get(heading, 0.1) + 0.15 * bool(_TITLE_NAME.search(names))
    if score < 0.15:
        return 0.0
    score -= 0.5 * bool(_LOGO_NAME.search(names))
    score -= 0.2 * (line.linked > line.size / 2) + 0.15 * (line.size < 15)
    return score - 0.08 * any(box.role & CLUTTER for box in line.box.lineage()) - 0.2 * bool(line.box.role & HIDDEN)
