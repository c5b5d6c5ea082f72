"""The deadlines in a text, and how a revision moved them."""

import re
from collections.abc import Iterator, Sequence
from datetime import date, time, timedelta
from difflib import SequenceMatcher

from shared.notices import chinese_deadlines, english_deadlines
from shared.notices.values import Deadline, Occasion
from shared.text.normalising import has_han

MAX_DEADLINES = 100
MAX_SENTENCE = 240
_LONGEST_HEADING = 30
_POSTED_LATE = timedelta(days=366)
_FURTHEST = timedelta(days=3660)

# Most lines name no day. Each of these starts with one of few characters, which the matcher skips to.
_CHINESE_DAY = re.compile(
    r"月\s*(?:[\d一二三四五六七八九十廿卅]|份?[之以]?[底末前内內]|[上中下]旬)|年[底末]|季度|[本下](?:[周週]|星期)"
    r"|[于在](?:[今明][日天]|\d\d?[日号])|[：:]20\d{6}|[日天周月年]\s*[之以]?[内內]|工作日|日起|公示[期时時]|[异異][议議]期"
    r"|意[见見][期时時]|[-/.]\d\d?[-/.]\d|[于：:]\d\d?[./]\d|公示[\d一二三五七十]"
)
_ENGLISH_DAY = re.compile(
    r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec|JAN|FEB|MAR|APR|MAY|JUN|JUL|AUG|SEP|OCT|NOV|DEC)"
    r"(?:(?<=\d ...)|(?<=(?:st|nd|rd|th|of) ...)|[A-Za-z.]* \d)"
    r"|-\d\d-\d|-[A-Z][a-z]{2}-2|/\d\d?/\d|\.\d\d?\.2|end of [A-Z]|publication|this (?:notice|letter|announcement)"
)
_ENGLISH_CUES = ("by", "before", "due", "deadline", "clos", "until", "till", "through", "than", "within", "day", "open",
                 "period", "extended", "accept", "date", "consultation", "prior to", "not be", "regist")  # fmt: skip
_CHINESE_STOP = re.compile(r"(?<=[。；;！？])")
_ENGLISH_STOP = re.compile(r"(?<=[.!?;])(?<![ap]\.m\.)(?<!\b[A-Z]\.)(?<!\b[A-Z][a-z]\.)\s+(?=[A-Z“\"])")
_BARE_DAY = re.compile(r"[\d\s年月日./:-]+")
_NAMES_A_LIMIT = re.compile("[止截限迟遲晚至]|[时時][间間]|[结結]束|[a-z]")
_NEXT_ROUND = re.compile(r"\s*第[二三四五六七八九2-9]")
_STANDS_ALONE = re.compile(r"\D{0,7}[请請须須]\D{0,6}[于於在]")
_FIGURES = re.compile(r"[\d\s]+")


def read_deadlines(lines: Sequence[str], occasion: Occasion) -> tuple[Deadline, ...]:
    """In order of date, one for each day and time. A day before the notice's own is history, and no deadline."""
    found: dict[tuple[date, time | None], Deadline] = {}
    own_day = min(filter(None, (occasion.written, occasion.published)), default=None)
    for sentence, heading, is_chinese in _sentences(lines):
        # A table may have thousands of dates, under a heading that says nothing of acting.
        if _BARE_DAY.fullmatch(sentence) and not _NAMES_A_LIMIT.search(heading + sentence) and len(sentence) < 12:
            continue
        for due in (chinese_deadlines if is_chinese else english_deadlines).dues(sentence, heading, occasion):
            slack = _POSTED_LATE if due.certain and not occasion.written else timedelta()
            if own_day is None or own_day - slack <= due.day <= own_day + _FURTHEST:
                shown = f"{heading} {sentence}" if due.at < 8 and not _STANDS_ALONE.match(sentence) else sentence
                text = _excerpt(shown, due.at)
                found.setdefault((due.day, due.clock), Deadline(due.day, text, due.clock, due.counted))
        if len(found) >= MAX_DEADLINES:
            break
    return tuple(sorted(found.values(), key=lambda one: (one.date, one.time or time.max)))[:MAX_DEADLINES]


def _sentences(lines: Sequence[str]) -> Iterator[tuple[str, str, bool]]:
    """Those that may name a day, each with what it stands under and whether it is Chinese."""
    columns: list[str] = []
    heading = ""
    for number, line in enumerate(lines):
        above = lines[number - 1] if number else ""
        is_chinese = bool(has_han(line) or (len(line) < 60 and has_han(above)))
        if "\t" in line and "\t" not in above:
            columns = line.split("\t")
        names_day = _CHINESE_DAY if is_chinese else _ENGLISH_DAY
        if not names_day.search(line):
            continue
        # 第一批, 第二批 and so on share one heading.
        if "\t" in above and "\t" not in line and number > 1 and "\t" in lines[number - 2]:
            heading = ""  # A table's last row heads nothing.
        elif len(above) > 2 * _LONGEST_HEADING or not names_day.search(above):
            heading = above if len(above) <= _LONGEST_HEADING and not above.endswith(("。", "；", ".")) else ""
        elif not _NEXT_ROUND.match(line):
            heading = ""
        if not is_chinese and not any(map((heading + line).lower().__contains__, _ENGLISH_CUES)):
            continue
        if "\t" in line and "\t" in above and line.count("\t") + 1 == len(columns):
            yield from _cells(line, columns, names_day, is_chinese)
            continue
        for place, sentence in enumerate((_CHINESE_STOP if is_chinese else _ENGLISH_STOP).split(line)):
            if place and _NEXT_ROUND.match(sentence) and names_day.search(sentence):
                yield sentence, line[:_LONGEST_HEADING].partition("第")[0].strip() or heading, is_chinese
            elif names_day.search(sentence):
                yield " ".join(sentence.split()), "" if place else heading, is_chinese


def _cells(
    row: str, columns: list[str], names_day: re.Pattern[str], is_chinese: bool
) -> Iterator[tuple[str, str, bool]]:
    """A cell is named by its column, or by the cell before it."""
    cells = row.split("\t")
    for number, cell in enumerate(cells):
        if names_day.search(cell):
            left = cells[number - 1][-_LONGEST_HEADING:] if number else ""
            yield cell, left, is_chinese
            if len(columns[number]) <= _LONGEST_HEADING:
                yield cell, f"{left} {columns[number]}", is_chinese


def _excerpt(sentence: str, at: int) -> str:
    sentence = " ".join(sentence.split())
    start = max(0, min(at - MAX_SENTENCE // 3, len(sentence) - MAX_SENTENCE))
    end = start + MAX_SENTENCE
    return "…" * (start > 0) + sentence[start:end] + "…" * (end < len(sentence))


def moves(before: Sequence[Deadline], after: Sequence[Deadline]) -> list[tuple[Deadline, Deadline]]:
    """Pairs of (old, new): a deadline that went, with the one that came in most nearly the same words."""
    old_moments, new_moments = ({(one.date, one.time) for one in side} for side in (before, after))
    gone = [one for one in before if (one.date, one.time) not in new_moments]
    come = [one for one in after if (one.date, one.time) not in old_moments]
    if len(gone) == len(come) == 1:
        return [(gone[0], come[0])]
    likeness = sorted(
        (-SequenceMatcher(None, _FIGURES.sub("", old.text), _FIGURES.sub("", new.text)).quick_ratio(), left, right)
        for left, old in enumerate(gone)
        for right, new in enumerate(come)
    )
    pairs: dict[int, int] = {}
    for score, left, right in likeness:
        if -score >= 0.6 and left not in pairs and right not in pairs.values():
            pairs[left] = right
    return [(gone[left], come[right]) for left, right in sorted(pairs.items())]
