"""Which days in an English sentence are last days to act."""

import re
from collections.abc import Iterator
from datetime import date, time, timedelta

from shared.notices.periods import period_end
from shared.notices.spelling import day_near, day_of, time_of
from shared.notices.values import Due, Occasion

_NAMES = "January February March April May June July August September October November December"
_MONTHS = {name[:3].lower(): number for number, name in enumerate(_NAMES.split(), 1)}
_MONTH = rf"(?:{_NAMES.replace(' ', '|')}|(?:Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec)\.?)"
_WORDS = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
_COUNTS = {word: count for count, word in enumerate(_WORDS.split(), 1)}
_COUNTS |= {"twenty": 20, "thirty": 30, "forty": 40, "sixty": 60, "ninety": 90}
_NO_OCCASION = Occasion("", None, None, is_official=False)
_NTH = r"(?:st|nd|rd|th)?"
_DAY = re.compile(
    rf"\b(?:(?:(?P<days>\d\d?[-–])?(?P<day>\d\d?){_NTH}[ -](?:of )?|end of )(?P<month>{_MONTH})"
    rf"|(?P<name>{_MONTH}) (?P<span>\d\d?[-–](?=\d\d?\b(?![:.]\d| ?[ap]\.?m)))?(?P<number>\d\d?){_NTH}(?![\d:]))"
    r"(?![a-z])(?:(?:,? |-)(?P<year>(?:19|20)\d\d))?"
    r"|\b(?P<y>20\d\d)[-/](?P<m>\d\d)[-/](?P<d>\d\d)\b|\b(?P<first>\d\d?)[/.](?P<second>\d\d?)[/.](?P<of>20\d\d)\b"
)
_HOUR = (
    r"(?:(?P<hour>\d\d?)(?:[:.](?P<minute>\d\d))? ?(?P<half>[ap])\.?m\b\.?|(?P<hours>\d\d?):(?P<minutes>\d\d)"
    r"|(?:12 )?(?P<word>noon|midday|midnight))"
)
_ZONE = r"(?:,? \(?(?:(?-i:[A-Z]{2,4})|\w+(?: \w+)? time)\)?)?"
_WEEKDAY = r"(?:(?:\w{3,6}day|(?:Mon|Tues?|Wed|Thur?s?|Fri|Sat|Sun)\.?),? )?(?:the )?"
_CLOCK_BEFORE = re.compile(
    rf"(?:(?:{_HOUR}{_ZONE}|(?:the )?(?:close|end) of (?:business|day)),? (?:on )?)?{_WEEKDAY}$", re.IGNORECASE
)
_CLOCK_AFTER = re.compile(rf"[, (]+(?:at |by |up to )?{_HOUR}", re.IGNORECASE)
_ACT = re.compile(
    r"\b(?:comment|submi[st]|appl(?:y|ica)|regist|respon[sd]|repl(?:y|ies)|fil(?:e|ed|ing)\b|bids?\b|tender|proposal"
    r"|nominat|entries|consultation|objection|feedback|enrol|pay\b|payment|claim|renew|return|sign up|abstract|views"
    r"|rsvp|tuition|fees? (?:is|are) due|survey|questionnaire|expressions? of interest"
    r"|representations|quotations|postmark|have your say|questions)",
    re.IGNORECASE,
)
_MUST = re.compile(r"\b(?:must|shall|should|please|required|needs? to|ha(?:ve|s) to|invited|asked|may|can)\b", re.I)
_ORDER = re.compile(
    r"\b(?:must|please|(?:is|are) required to)\b(?! note| be advised)[^,;]*\b(?:by|before) $", re.IGNORECASE
)
_SHUT = re.compile(r"\b(?:closed|suspended|unavailable) (?:until|till|through) $", re.IGNORECASE)
_CERTAIN = re.compile(
    r"(?:\b(?:deadline|clos(?:e|ing) date|(?:due|response) date|last da(?:y|te) (?:to|for)|cut-?off date)\b"
    r"(?:[^.;]{0,70}(?:\b(?:is|be|of|to|until)|[:–—-]))?"
    r"|\bnot? later than|\bon or before|\bha(?:ve|s) until|^(?:closes|due))[ :]*(?:on |at )?$",
    re.IGNORECASE,
)
_CLOSES = re.compile(
    r"\b(?:due(?: by| on| before)?|clos(?:es?|ing)(?: on| at)?|(?:period|consultation) (?:ends|will end)(?: on| at)?"
    r"|until|till|through|extended (?:from .{6,30} )?to)[ :]*$",
    re.IGNORECASE,
)
_BY = re.compile(r"\b(?:by|before|prior to)[ :]*$", re.IGNORECASE)
_PROMISED = re.compile(r"\bwill (?:be )?(?:notif|inform|announc|publish|contact|told|issu)\w*(?: \w+){0,4} $", re.I)
_CALLED_LAST = re.compile(
    r"(?:,? is|:| [-–—]) (?:the |\w+ ){0,3}(?:deadline\b|closing date|last da(?:y|te) (?:to|for)|due\W*$)",
    re.IGNORECASE,
)
_TOO_LATE = re.compile(r",? (?:will|shall|may|can) ?not be (?:considered|accepted)")
_RANGE = re.compile(r" ?(?:to|and|[-–—]) ?")
_OPEN = re.compile(
    r"\b(?:open|period|accept|window|runs?\b|^(?:registration|applications|submissions):)", re.IGNORECASE
)
_PAST = re.compile(r"\b(?:was|were|had|born)\b[^,]*$", re.IGNORECASE)
_WITHIN = re.compile(
    r"\b(?:within|no later than|due) (?:[\w-]+ \()?(?P<count>\d{1,3}|[a-z-]{3,12})\)? (?:calendar |clear )?"
    r"(?P<unit>(?:working |business )?day|week|month)s? (?:of|from|after|(?P<inclusive>beginning with)) "
    r"(?:the )?(?:date of )?(?:the )?"
    r"(?:this (?:notice|letter|announcement)|publication(?! of (?!this)))",
    re.IGNORECASE,
)


def dues(sentence: str, heading: str, occasion: Occasion) -> Iterator[Due]:
    sentence = sentence.title() if sentence.isupper() else sentence
    start, any_due = 0, False
    for found in _DAY.finditer(sentence):
        before = sentence[max(0, found.start() - 200) : found.start()]
        lead = _CLOCK_BEFORE.search(before, max(0, len(before) - 60))
        before = (before[: lead.start()] if lead else before) or f"{heading} "
        closes_range = bool(
            found["span"] or found["days"] or (start > 0 and _RANGE.fullmatch(sentence, start, found.start()))
        )
        start = found.end()
        is_too_late = before.endswith(" after ") and _TOO_LATE.match(sentence, start)
        certain = bool(_CERTAIN.search(before) or _CALLED_LAST.match(sentence, start) or is_too_late)
        if (_PAST.search(before) and "extended" not in before) or _SHUT.search(before):
            continue
        acts = _ACT.search(sentence, max(0, found.start() - 200), found.end() + 100) or _ORDER.search(before)
        if not certain and not (acts and _is_limit(before, sentence[start : start + 100], closes_range)):
            continue
        if day := named_day(found, occasion):
            any_due = True
            yield Due(found.start(), day, _clock(lead) or _clock(_CLOCK_AFTER.match(sentence, start)), certain=certain)
    issued = occasion.published or occasion.written
    if not any_due and issued and (within := _WITHIN.search(sentence)) and (count := _count(within["count"])):
        start_day = issued - timedelta(days=bool(within["inclusive"]))
        yield Due(within.start(), period_end(start_day, count, within["unit"].lower()), counted=True)


def _count(written: str) -> int:
    return int(written) if written.isdecimal() else sum(_COUNTS.get(word, 0) for word in written.lower().split("-"))


def _is_limit(before: str, after: str, closes_range: bool) -> bool:
    if by := _BY.search(before):
        if _PROMISED.search(before, 0, by.start()):
            return False
        return bool(_MUST.search(before + after) or _ACT.search(before[-60:]))
    return bool(_CLOSES.search(before) or (closes_range and _OPEN.search(before)))


def day_at(text: str, at: int) -> date | None:
    """The day, with its year, that is named at this place."""
    return named_day(found, _NO_OCCASION) if (found := _DAY.match(text, at)) else None


def named_day(found: re.Match[str], occasion: Occasion) -> date | None:
    if found["y"]:
        return day_of(int(found["y"]), int(found["m"]), int(found["d"]))
    if found["of"]:
        first, second, year = int(found["first"]), int(found["second"]), int(found["of"])
        if occasion.month_first is not None and max(first, second) <= 12:
            return day_of(year, first, second) if occasion.month_first else day_of(year, second, first)
        readings = {day_of(year, first, second), day_of(year, second, first)} - {None}
        return readings.pop() if len(readings) == 1 else None
    month, number = _MONTHS[(found["month"] or found["name"])[:3].lower()], found["day"] or found["number"]
    day = int(number) if number else None
    if found["year"]:
        return day_of(int(found["year"]), month, day)
    if occasion.day:
        return day_near(occasion.day, month, day)
    return day_of(occasion.year, month, day) if occasion.year else None


def _clock(found: re.Match[str] | None) -> time | None:
    if found is None or found.lastindex is None:
        return None
    if found["word"]:
        return time_of(24 if found["word"].lower() == "midnight" else 12, 0)
    if found["hours"]:
        return time_of(int(found["hours"]), int(found["minutes"]))
    return time_of(int(found["hour"]) % 12 + 12 * (found["half"] in "pP"), int(found["minute"] or 0))
