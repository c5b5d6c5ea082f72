"""Which of the lines in the body's box belong to the story. In doubt a line stays."""

from collections import Counter

from extranet_agent.extraction.article import phrases
from extranet_agent.extraction.article.attachments import offers_file
from extranet_agent.extraction.article.layout import HEADINGS, Box, Layout, Line, in_data_table, is_data_table
from extranet_agent.extraction.article.main_box import is_announced, style_of
from extranet_agent.extraction.article.roles import (
    ASIDE,
    BYLINE,
    CAPTION,
    CLUTTER,
    COMMENTS,
    FURNITURE,
    HIDDEN,
    STREAM,
    SUMMARY,
)
from extranet_agent.extraction.article.titles import Headline, squeezed
from shared.text.dates import parse_date

_OPENING_LINES, _CLOSING_LINES = 12, 40
_MOST_ABOVE_HEADLINE = 600
_SENTENCE_ENDS = tuple('。！？.!?”"')


def story_lines(layout: Layout, body: Box, headline: Headline, site: str) -> list[Line]:
    """`site` is the page's domain, which tells a list of its other stories from a list of sources."""
    lines = _BoxTrimmer(layout, body, headline.line, site).kept_lines()
    lines = _without_opening(lines, headline)
    lines = _without_further_reading(_without_comments(lines))
    lines = _without_strays(lines)
    return _summary(layout, body, headline.line, lines) + _without_ending(_without_afterword(lines))


class _BoxTrimmer:
    def __init__(self, layout: Layout, body: Box, headline: Line | None, site: str) -> None:
        self.lines, self.body, self.headline, self.site = layout.lines, body, headline, site
        self.layout = layout
        self.copies = Counter(line.text for line in self._within(body))
        self.styles: Counter[tuple[str, ...]] = Counter()
        for line in self._within(body):
            if line.prose:
                self.styles[style_of(line)] += line.prose

    def kept_lines(self) -> list[Line]:
        dropped: set[Line] = set()
        pending = list(self.body.children)
        while pending:
            box = pending.pop()
            if self._is_clutter(box):
                dropped.update(self._within(box))
            elif not is_data_table(box) and box.tag != "pre":
                pending.extend(box.children)
        return [line for line in self._within(self.body) if line not in dropped or line is self.headline]

    def _within(self, box: Box) -> list[Line]:
        return self.lines[box.start : box.end]

    def _is_clutter(self, box: Box) -> bool:
        if box.role & STREAM:
            return True
        if box.role & COMMENTS and not box.holds(self.headline):
            return box.prose < 0.9 * self.body.prose or not box.prose
        if box.prose > 0.5 * self.body.prose or box.size > 0.8 * self.body.size:
            return False
        if box.role & CLUTTER == HIDDEN and self._is_folded_away(box):
            return False
        if box.role & CLUTTER:
            return not (box.role & CLUTTER == FURNITURE and self._carries_the_story(box))
        if box.role & BYLINE and box.size < 250 and not box.role & CAPTION and box.tag not in ("td", "li"):
            return not any(line.prose and line.text.endswith(_SENTENCE_ENDS) for line in self._within(box))
        if box.tag == "form":
            return box.prose < 300
        if not box.linked or any(offers_file(line) for line in self._within(box)):
            return False
        if phrases.heads_further_reading(self.lines[box.start].text) and box.start > self.body.start:
            return sum(line.linked > 0.9 * line.size for line in self._within(box)) > 1 or box.linked > 0.3 * box.size
        if box.role & ASIDE and box.linked > 0.3 * box.size and box.tag not in HEADINGS:
            return True
        return self._is_link_list(box) or self._is_teaser(box)

    def _carries_the_story(self, box: Box) -> bool:
        """An unclosed advert, or a column named after the sidebar next to it, can hold part of the body."""
        if box.linked > 0.2 * box.size or box.prose < 200:
            return False
        if box.prose > max(1_500, 0.25 * self.body.prose):
            return True
        alike = sum(
            line.prose
            for line in self._within(box)
            if any((style := style_of(line))[1::2]) and self.styles[style] - box.prose > 0.3 * self.body.prose
        )
        return alike > 0.8 * box.prose

    def _is_folded_away(self, box: Box) -> bool:
        """The rest of the story, behind "read more" or a pager. A hidden copy of what is shown is not."""
        paragraphs = [line.text for line in self._within(box) if line.prose and line.box.tag == "p"]
        if box.prose < 300 or box.linked > 0.1 * box.size or not paragraphs or box.tag == "noscript":
            return False
        return all(self.copies[text] == 1 for text in paragraphs) and not any(map(phrases.is_legal_notice, paragraphs))

    def _is_link_list(self, box: Box) -> bool:
        if box.end - box.start < 2 or box.tag in ("blockquote", "p") or is_data_table(box):
            return False
        if is_announced(self.layout, box):
            return False
        return box.linked > 0.6 * box.size and box.prose <= 0.3 * box.size and self._stays_on_site(box)

    def _is_teaser(self, box: Box) -> bool:
        """Another story's linked picture and headline, with a sentence from it."""
        if box.size > 350 or not 3 <= box.end - box.start <= 8 or box.tag in ("blockquote", "figure", "table"):
            return False
        lines = self._within(box)
        pictured = {
            run.link.get("href") for line in lines for run in line.runs if not run.text and run.link is not None
        }
        named = {
            run.link.get("href")
            for line in lines
            if line.linked == line.size > 20
            for run in line.runs
            if run.link is not None
        }
        return bool(pictured & named) and self._stays_on_site(box)

    def _stays_on_site(self, box: Box) -> bool:
        links = [run.link.get("href", "") for line in self._within(box) for run in line.runs if run.link is not None]
        return 2 * sum("//" not in link or self.site in link for link in links) >= len(links)


def _summary(layout: Layout, body: Box, headline: Line | None, story: list[Line]) -> list[Line]:
    """A lead paragraph that stands between the headline and the body's box, unless the body says it again."""
    if headline is None or not 0 < body.start - headline.number < 30:
        return []
    opening = squeezed("".join(line.text for line in story[:20]))
    return [
        line
        for line in layout.lines[headline.number + 1 : body.start]
        if line.prose > 100
        and line.text.endswith(_SENTENCE_ENDS)
        and (role := line.nearby_role()) & SUMMARY
        and not role & (CLUTTER | CAPTION)
        and squeezed(line.text)[8:28] not in opening
    ][:1]


def _without_strays(lines: list[Line]) -> list[Line]:
    kept = []
    said: set[str] = set()
    for line in lines:
        text = line.text
        if line.size and line.box.tag not in ("td", "th", "pre") and not offers_file(line):
            all_link = line.linked > 0.9 * line.size
            if all_link or line.nearby_role() & CAPTION:
                # A gallery holds each caption several times over, for its several views.
                if text in said:
                    continue
                said.add(text)
            shouts = all_link and line.size > 25 and text.isascii() and text.isupper() and line.box.tag not in HEADINGS
            if shouts or (line.linked and phrases.points_elsewhere(text)) or phrases.is_appeal(text):
                continue
            if phrases.is_control(text) and not in_data_table(line):
                continue
        kept.append(line)
    return kept


def _without_opening(lines: list[Line], headline: Headline) -> list[Line]:
    if headline.line is not None and headline.line in lines:
        at, box = lines.index(headline.line), headline.line.box
        before, after = (
            sum(line.prose for line in part if line.linked < 0.2 * line.size) for part in (lines[:at], lines[at + 1 :])
        )
        if before <= min(0.25 * after, _MOST_ABOVE_HEADLINE):
            lines = [line for line in lines[at + 1 :] if line.box is not box or box.tag not in HEADINGS]
            lines = [line for line in lines if line not in headline.parts]
    title = squeezed(headline.text)
    kept: list[Line] = []
    for at, line in enumerate(lines[:_OPENING_LINES]):
        if line.size and not offers_file(line) and not in_data_table(line):
            text = line.text
            if squeezed(text) == title or phrases.is_byline(text) or line.linked > 0.8 * line.size:
                continue
            if (phrases.is_legal_notice(text) and len(lines) > at + 2) or _is_date_line(line):
                continue
        if line.prose:
            return kept + lines[at:]
        kept.append(line)
    return kept + lines[_OPENING_LINES:]


def _is_date_line(line: Line) -> bool:
    """A date and little else. "会议时间：2026年3月5日" has a label of its own, and is the story's."""
    return sum(map(str.isalpha, line.text)) <= (14 if line.text.isascii() else 3) and parse_date(line.text) is not None


def _without_comments(lines: list[Line]) -> list[Line]:
    """A heading such as "9 Comments" ends the story, unless the story's own paragraphs go on under it."""
    last_paragraph = {line.box.parent: at for at, line in enumerate(lines) if line.prose}
    seen = story_end = 0
    for at, line in enumerate(lines):
        if seen > 300 and at > story_end and line.box.tag in HEADINGS and phrases.heads_comments(line.text):
            return lines[:at]
        if line.prose:
            seen += line.prose
            story_end = max(story_end, last_paragraph[line.box.parent])
    return lines


def _without_further_reading(lines: list[Line]) -> list[Line]:
    total = sum(line.prose for line in lines)
    seen = 0
    kept: list[Line] = []
    styles: set[tuple[str, ...]] = set()
    listing = False
    for at, line in enumerate(lines):
        if phrases.heads_further_reading(line.text) and not in_data_table(line):
            if seen > 0.8 * total and not _is_background(line, lines[at + 1 : at + 4], styles):
                break
            listing = True
        elif not (listing and line.linked >= 0.5 * line.size):
            listing = False
            kept.append(line)
            if line.prose:
                styles.add(style_of(line))
        seen += line.prose
    return kept


def _is_background(heading: Line, following: list[Line], styles: set[tuple[str, ...]]) -> bool:
    """Chinese papers also put "相关链接" over background paragraphs of their own."""
    return not heading.text.isascii() and any(
        line.prose > 150 and not line.linked and style_of(line) in styles for line in following
    )


def _without_afterword(lines: list[Line]) -> list[Line]:
    """Once the story's paragraphs are over, an editor's credit or a legal notice ends it."""
    first = next((line for line in lines if line.prose), None)
    if first is None or first.box.tag != "p":
        return lines
    told = [at for at, line in enumerate(lines) if line.box.parent is first.box.parent and line.box.tag == "p"]
    for at in range(max(told[-1] + 1, len(lines) - _CLOSING_LINES), len(lines)):
        if phrases.is_legal_notice(lines[at].text) or phrases.is_editor_credit(lines[at].text):
            rest = lines[at:]
            if any(map(offers_file, rest)) or any(map(in_data_table, rest)):
                break
            unexplained = sum(line.prose for line in rest if not phrases.is_legal_notice(line.text))
            if unexplained < min(600, sum(line.prose for line in lines[:at])):
                return lines[:at]
    return lines


def _without_ending(lines: list[Line]) -> list[Line]:
    kept = list(lines)
    total = sum(line.size for line in lines)
    short_lines = 0
    for at in range(len(lines) - 1, max(0, len(lines) - _CLOSING_LINES), -1):
        line = lines[at]
        if not line.size:
            continue
        if offers_file(line) or in_data_table(line) or line.size > 0.6 * total:
            break
        if (
            phrases.is_legal_notice(line.text)
            or phrases.is_editor_credit(line.text)
            or (line.linked and phrases.promotes_the_site(line.text))
            or (not short_lines and (_is_bare_link(line) or _heads_nothing(kept, at)))
        ):
            del kept[at]
        elif line.size > 120 or (short_lines := short_lines + 1) > 3:
            break
    return kept


def _is_bare_link(line: Line) -> bool:
    """A spelled-out address is something that the story tells its reader."""
    return line.linked > 0.8 * line.size and "://" not in line.text and line.box.tag != "li"


def _heads_nothing(lines: list[Line], at: int) -> bool:
    line = lines[at]
    return line.box.tag in HEADINGS and at == len(lines) - 1 and not line.text.endswith(_SENTENCE_ENDS)
