"""An article's date, author, origin (来源) and, by `shared.notices`, its facts as a notice."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import datetime, time, tzinfo
from functools import cached_property
from itertools import chain, islice

from extranet_agent.extraction.article.layout import Box, Layout, Line, visible
from extranet_agent.extraction.article.phrases import is_byline
from extranet_agent.extraction.article.roles import BYLINE, COMMENTS, FOOTER
from extranet_agent.html.metadata import Metadata
from extranet_agent.model.particulars import Particulars
from shared.notices.bylines import named_author, named_origin
from shared.text.dates import date_order, parse_date

_DATE_NAMES = (
    "article:published_time", "ld:datepublished", "datepublished", "og:article:published_time", "og:published_time",
    "article:published", "pubdate", "publishdate", "publish_date", "publish-date", "published_time", "published_at",
    "publication_date", "og:release_date", "firstpublishedtime", "citation_publication_date", "citation_date",
    "dc.date.issued", "dcterms.issued", "parsely-pub-date", "sailthru.date",
)  # fmt: skip
_STAMP_NAMES = ("pubdate", "publishdate")
_SLASHED = re.compile(r"(?<!\d)\d\d?[-/]\d\d?[-/]\d\d")
_WEAK_DATE_NAMES = ("dc.date", "dcterms.date", "date", "dcterms.created", "ld:datecreated", "datecreated")
_CHANGE_DATE_NAMES = ("article:modified_time", "ld:datemodified", "datemodified", "og:updated_time")
_PUBLISHED = re.compile(
    r"[发發][布佈表稿](?:时间|時間|日期|于)|公开日期|\b(?:published|posted|post (?:time|date))\b", re.IGNORECASE
)
_NOT_PUBLISHED = re.compile(
    r"今天是|成文日期|(?:实施|生效|废止|失效|截止)(?:日期|时间)|updated|modified|reviewed", re.IGNORECASE
)
_MAX_MARKED = 50
_ADDRESS_DATE = re.compile(r"(?<![\da-f])((?:19|20)\d\d)[/_-]?(\d\d)[/_-]?(\d\d)(?!\d)")
_SCRIPT_DATE = re.compile(
    r"""\b(ct|create_time|pub(?:lish)?_?(?:time|date)|datePublished|published_?at)\\?["']?\s*[=:]\s*\\?["']"""
    r"""(\d[\d: T/+.Z-]{9,30})\\?["']""",
    re.IGNORECASE,
)
_QUOTED_DATE = re.compile(r"""["'](\d{4}[-/.年][^"']{3,24})["']""")

_VALUE = (
    r"\s*[:：丨|/]\s*(?!\S{2,4}[:：])([^\s|丨｜:：，,;；()（）【】\[\]]{2,40}(?: [\u4e00-\u9fff]{1,3}(?=\s|$)){0,%d})"
)
_ORIGIN = re.compile(
    r"(?<![\u4e00-\u9fff])(?:本文|文章|信息|新闻|稿件|内容)?(?:[来來]\s?源于?|稿源|出处|转自)" + _VALUE % 0
)
_ISSUER = re.compile(r"(?:发布机构|发文机关|发布单位|发文单位)" + _VALUE % 0)
_AUTHOR = re.compile(r"(?<![\u4e00-\u9fff])(?:作\s?者|撰[稿文]人?|执笔|[记記]者|文)" + _VALUE % 3)
_REPORTER = re.compile(
    r"(?:[(（]\w{0,8}[记記]者\s*|^\w{0,8}[记記]者\s+)([\u4e00-\u9fff]{2,3}(?:[ 、][\u4e00-\u9fff]{2,3}){0,3}?)"
    r"(?=[)）]|$|\s?(?:通讯员|实习|报道))"
)
_LABEL = re.compile(r"\w{2,4}[:：]")
_NEXT_LABEL = re.compile(
    r"\s?(?:作者|[来來]源|(?:责任)?编辑|责编|(?:发布|更新)?(?:时间|日期)|浏览|点击|阅读|字[号体]|分享|打印"
    r"|\d{4}[-/年.]\d).*"
)
_NAME = r"[A-Z][\w.'’-]+(?: (?:[A-Z][\w.'’-]*|van|von|de|der)){0,3}"
_BY = re.compile(
    rf"(?:^|[|·•] |\d |(?i:written|posted|story|words) )(?i:by|author):? ({_NAME}(?:(?:,| and| &) {_NAME}){{0,3}})"
)
_AFTER_NAME = re.compile(
    r",? (?:On|Updated|Published|Posted|Last|(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)\w*\.?$).*"
)
_NOT_NAME = re.compile(r"[/@]|^\d+$")
_SOURCE = re.compile(rf"(?:^\W*|[\d|·] )(?i:source): ({_NAME})")


class ParticularsReader:
    """Reads what the page declares, and the short lines around the headline and at the story's two ends."""

    def __init__(self, layout: Layout, declared: Metadata, body: Box, headline: Line | None, story: list[Line]) -> None:
        self._declared, self._layout, self._story = declared, layout, [line for line in story if line.size]
        first = next((line.number for line in story if line.prose and body.holds(line)), body.start)
        top = headline.number if headline and headline.number <= first else max(0, first - 8)
        below = layout.lines[top : min(first + 1, top + 40)] + layout.lines[max(top + 40, first - 8) : first + 1]
        self._head = _short(line for line in below + layout.lines[first + 1 : first + 3] if line is not headline)
        self._above = _short(reversed(layout.lines[max(0, top - 25) : top]))
        self._further_above = _short(reversed(layout.lines[max(0, top - 45) : max(0, top - 25)]))
        last = story[-1].number if story else body.end
        self._foot = _short(iter(layout.lines[max(first + 1, last - 3) : last + 8]))
        # A label and its value often stand in neighbouring cells.
        self._texts = [self._with_value(line) for line in self._head + self._above + self._foot]

    def _with_value(self, line: Line) -> str:
        following = self._layout.lines[line.number + 1 : line.number + 2]
        is_label = line.text.endswith((":", "：", "]", "】")) or line.text.lower() in ("by", "written by")
        is_cell = line.box.tag in ("td", "th", "dt") and not _LABEL.search(line.text)
        if following and len(line.text) < 14 and (is_label or is_cell):
            return line.text + (" " if is_label else "：") + following[0].text[:80]
        if len(line.runs) == 1:
            return line.text
        # Only their elements keep "来源：甲" and "作者：乙" apart.
        pieces = (" " * bool(_LABEL.match(run.text)) + run.text for run in line.runs)
        return " ".join(visible("".join(pieces)).split())

    def read(self, title: str, text: str, url: str, zone: tzinfo) -> Particulars:
        """`text` is the body's."""
        published = self._published(url, zone)
        shown = Particulars(published=published, author=self._author(title), origin=self._origin(title))
        head, above = len(self._head), len(self._head) + len(self._above)
        beside = [*self._texts[:head], *map(self._with_value, self._further_above[::-1])]
        beside += self._texts[head:above][::-1]
        beside += [text for text in self._texts[above:] if "：" in text or ":" in text]
        return shown.with_facts_of(title, text, published and published.date(), beside)

    def _published(self, url: str, zone: tzinfo) -> datetime | None:
        beside = " ".join([url, *self._declared.each(*_CHANGE_DATE_NAMES)])

        def read(text: str) -> datetime | None:
            month_first = self._month_first if _SLASHED.search(text) else None
            return parse_date(text, zone, month_first=month_first, beside=beside)

        def first(texts: Iterator[str]) -> datetime | None:
            return next(filter(None, map(read, texts)), None)

        stated, shown = first(self._declared.each(*_DATE_NAMES)), first(self._shown_dates())
        if stated and shown and stated.time() == time() and shown.date() == stated.date():
            return shown
        # Government sites fill these tags with the day on which the page was last generated.
        if stated and shown and (stated - shown).days > 1 and stated == first(self._declared.each(*_STAMP_NAMES)):
            return shown
        return stated or shown or first(self._weak_dates(url))

    @cached_property
    def _month_first(self) -> bool | None:
        return date_order(line.text for line in self._layout.lines)

    def _shown_dates(self) -> Iterator[str]:
        for text in self._texts:
            if (label := _PUBLISHED.search(text)) and not (len(text) > 60 and text.endswith((".", "。"))):
                yield text[label.end() :][:50]
        yield from self._marked_dates()
        yield from self._scripted_dates()
        for line in self._head + self._above[:4]:
            before = self._layout.lines[line.number - 1].text
            if not (
                line.prose and line in self._story[:6] and not line.nearby_role() & BYLINE
            ) and not _NOT_PUBLISHED.search(line.text + before * (len(before) < 16)):
                yield from _date_texts(line)

    def _marked_dates(self) -> Iterator[str]:
        """Dates that microdata or a microformat calls the date of publication."""
        for line in self._head + self._above[:4] + self._foot:
            marked = line.box.element.iter("time", "abbr", "span") if line.box.size < 400 else ()
            for element in islice(marked, _MAX_MARKED):
                if "published" in f"{element.get('itemprop')} {element.get('class')}".lower():
                    yield element.get("datetime") or element.get("content") or element.text_content()

    def _scripted_dates(self) -> Iterator[str]:
        """Where a script writes the date after its label."""
        for line in self._head + self._above[:4] + self._foot:
            if line.box.size < 400 and _PUBLISHED.search(line.text):
                for script in islice(line.box.element.iter("script"), _MAX_MARKED):
                    yield from _QUOTED_DATE.findall((script.text or "")[:2000])

    def _weak_dates(self, url: str) -> Iterator[str]:
        yield from self._declared.each(*_WEAK_DATE_NAMES)
        for script in self._layout.boxes[0].element.iter("script"):
            found = dict.fromkeys(_SCRIPT_DATE.findall((script.text or "")[:500_000]))
            # Several different dates under one name belong to a list of other stories.
            counts = Counter(name for name, _ in found)
            yield from (text for name, text in found if counts[name] == 1)
        for line in self._head + self._above[:4] + self._foot:
            if "今天是" not in line.text and (not line.prose or is_byline(line.text) or line.nearby_role() & BYLINE):
                yield from _date_texts(line)
        if in_address := _ADDRESS_DATE.search(url):
            yield "-".join(in_address.groups())
        # A page that shows 03/05/2026 has a date of its own, though it cannot be told which.
        if not any(_SLASHED.search(text) and _PUBLISHED.search(text) for text in self._texts):
            yield from self._declared.each(*_CHANGE_DATE_NAMES)

    def _author(self, title: str) -> str:
        shown = chain(
            self._labelled(_AUTHOR),
            (found[1] for line in self._story[:2] + self._story[-2:] if (found := _REPORTER.search(line.text))),
        )
        names = self._declared.each("ld:author", "author", "article:author", "citation_author", "dc.creator")
        stated = (re.sub(r"^(?i:by) ", "", name) for name in names if name != title and not _NOT_NAME.search(name))
        by = (
            _AFTER_NAME.sub("", found[1])
            for text in self._texts
            if (found := _BY.search(text)) and not text.endswith(".")
        )
        return next(filter(None, map(named_author, chain(shown, stated, self._marked_authors(), by))), "")[:200]

    def _marked_authors(self) -> Iterator[str]:
        """Those that microdata or a link's `rel` calls the author."""
        for line in self._head + self._above[:4]:
            for element in islice(line.box.element.iter(), _MAX_MARKED) if line.box.size < 400 else ():
                if "author" in (element.get("itemprop"), element.get("rel")):
                    name = element.find('.//*[@itemprop="name"]')
                    text = (element if name is None else name).text_content()
                    yield re.sub(r"^(?i:by) ", "", " ".join(visible(text).split()))

    def _origin(self, title: str) -> str:
        stated = self._declared.each("contentsource", "source")
        site = self._declared.each("sitename", "og:site_name", "ld:publisher")
        names = chain(self._labelled(_ORIGIN), stated, self._labelled(_ISSUER), self._labelled(_SOURCE), site)
        return next((name for name in map(named_origin, names) if name and name != title), "")[:200]

    def _labelled(self, pattern: re.Pattern[str]) -> Iterator[str]:
        for text in self._texts:
            if (found := pattern.search(text)) and (value := _NEXT_LABEL.sub("", found[1]).strip("。 ")):
                yield value


def _short(lines: Iterator[Line]) -> list[Line]:
    return [
        line
        for line in lines
        if 0 < len(line.text) <= 160
        and not any(box.role & COMMENTS for box in islice(line.box.lineage(), 1, 5))
        and not (line.nearby_role() & FOOTER and line.prose)
    ]


def _date_texts(line: Line) -> Iterator[str]:
    if line.box.size < 400:
        times = islice(line.box.element.iterdescendants("time"), _MAX_MARKED)
        yield from (element.get("datetime", "") for element in times)
    if not (line.linked > 40 and line.linked > 0.5 * line.size):
        yield line.text
