"""Dates as feeds and pages spell them, in Chinese, English and the languages of `months`.

A part that the text does not give is never guessed from today's date, and a time without a zone is read in the
source's zone.
"""

import re
import unicodedata
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta, timezone, tzinfo

from shared.text.months import MONTHS

_MAX_CHARACTERS = 2_000
_YEARS = range(1900, 2101)

# Hours east of Greenwich. Where one name serves several zones, the source's own zone decides; else the first does.
_ZONES: dict[str, tuple[float, ...]] = {
    **dict.fromkeys(("Z", "UT", "UTC", "GMT", "WET"), (0,)),
    **dict.fromkeys(("CET", "WEST"), (1,)),
    **dict.fromkeys(("CEST", "EET", "SAST"), (2,)),
    **dict.fromkeys(("EEST", "MSK"), (3,)),
    **dict.fromkeys(("HKT", "SGT", "AWST", "BJT", "北京时间", "中国标准时间"), (8,)),
    **dict.fromkeys(("JST", "KST"), (9,)),
    "EST": (-5,),
    "EDT": (-4,),
    "CDT": (-5,),
    "MST": (-7,),
    "MDT": (-6,),
    "PDT": (-7,),
    "HST": (-10,),
    "AEST": (10,),
    "AEDT": (11,),
    "NZST": (12,),
    "NZDT": (13,),
    "CST": (-6, 8),
    "PST": (-8, 8),
    "IST": (5.5, 1, 2),
    "BST": (1, 6),
}

_DIGITS = str.maketrans("〇○零OoΟ一二三四五六七八九", "000000123456789")
_CHINESE_YEAR = re.compile(r"[一二][〇○零OoΟ0一二三四五六七八九]{3}(?=\s*年)")
_CHINESE_NUMBER = re.compile(r"(?<![期周週拜])[一二三四五六七八九十廿卅]{1,3}(?=\s*[月日号號时時点點分])")

_MONTH = r"(?P<month>[^\W\d_\u2e80-\uffff]{3,13})\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|[oº°](?= ))?"
_YEAR = r"(?P<year>\d{4})(?!\d)"
_SPELLINGS = tuple(
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(?<!\d)(?P<year>\d{4}) ?[-/.年년] ?(?P<month>\d\d?) ?[-/.月월] ?(?P<day>\d\d?)"
        r"(?: ?[日号號일]|(?=\d\d:)|(?!\d))",
        rf"(?<![\d:]){_DAY}\.?[ /-]?(?:of |de )?{_MONTH},?[ /-]?(?:del? )?{_YEAR}",
        rf"(?<!\d)(?P<day>\d\d?) (?:tháng|thg) (?P<month>\d\d?)(?:,| năm)? {_YEAR}",
        rf"(?<![a-z]){_MONTH}[ /-]?{_DAY}(?:, ?|[ /-]){_YEAR}",
        rf"(?<![a-z]){_MONTH} {_DAY} (?P<clock>\d\d?:\d\d\S*(?: \S+)?) {_YEAR}",
        rf"(?<![\d:]){_DAY}[ -]{_MONTH}[ -](?P<year>\d\d)(?= \d\d?:|$)",
        rf"(?<!\d)(?P<day>\d\d?) (?P<month>\d\d?) ?月,? {_YEAR}",
        rf"(?<!\d)(?P<month>\d\d?) ?月 ?(?P<day>\d\d?)日?,? {_YEAR}",
        rf"(?<![\d./-])(?P<first>\d\d?)(?P<mark>[-/.])(?P<second>\d\d?)(?P=mark){_YEAR}",
        rf"(?<!\d){_YEAR}\.?[ -]{_MONTH}[ -]{_DAY}(?!\d)",
        r"(?<!\d)(?P<year>\d\d)年(?P<month>\d\d?)月(?P<day>\d\d?)日",
        r"^(?P<first>\d\d?)(?P<mark>[/.])(?P<second>\d\d?)(?P=mark)(?P<year>\d\d)(?= \d\d?:|$)",
    )
)
_SLASHED = re.compile(r"(?<![\d./-])(\d\d?)([-/])(\d\d?)\2(?:19|20)\d\d(?!\d)")
_FIGURES = re.compile(r"\d\d")
"""Every date with a year has two together."""
_COMPACT = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)(?:[T ]?(\d\d):?(\d\d):?(\d\d)?(?!\d)(.*))?")
_TIMESTAMP = re.compile(r"(\d{9,10})(?:\d{3}|\.\d+)?")
_CLOCK = re.compile(
    r"(?:[\s,|·@T_().-]|at|um|om|kl|[àa]s|à|alle|a las|г|в|(?:星期|周|週)[一二三四五六日天]){0,8}"
    r"(?P<part>[上中下]午|凌晨|早上|晚上|傍晚)? ?"
    r"(?P<hour>\d\d?)(?:[:时時点點](?P<minute>\d\d?)?(?:[:分](?P<second>\d\d?)?(?:[.,]\d+|秒)?)?|(?= ?[ap]\.?m\b))"
    r" ?(?:(?P<half>[ap])\.?m\b\.?)?",
    re.IGNORECASE,
)
_OFFSET = re.compile(r" ?\(?(?:GMT|UTC?)? ?([+-])(\d\d?)(?::?(\d\d))?(?![\d:/-])")
_ZONE_NAME = re.compile(r" ?\(?([A-Z]{1,4}\b|北京时间|中国标准时间)")

_AGO = re.compile(
    r"(\d{1,4}|半|\ban?) ?个?(秒|分|小时|小時|天|周|second|min|hour|hr|day|week)(?:钟|鐘|ute)?s? ?(?:前|ago)",
    re.IGNORECASE,
)
_UNIT_SECONDS = {
    "秒": 1,
    "分": 60,
    "小时": 3600,
    "小時": 3600,
    "天": 86_400,
    "周": 604_800,
    "second": 1,
    "min": 60,
    "hour": 3600,
    "hr": 3600,
    "day": 86_400,
    "week": 604_800,
}
_DAYS_BACK = {"今天": 0, "today": 0, "昨天": 1, "yesterday": 1, "前天": 2}
_NAMED_DAY = re.compile("|".join(_DAYS_BACK), re.IGNORECASE)
_YEARLESS = re.compile(r"(?<![\d/.年-])(\d\d?)(?:月|[-/](?=\d\d(?!\d)))(\d\d?)(?:日|(?![\d/.-]))")


def parse_date(
    text: str, zone: tzinfo = UTC, *, now: datetime | None = None, month_first: bool | None = None, beside: str = ""
) -> datetime | None:
    """The first date in `text`, with its time if one follows, or None.

    "3 hours ago", "昨天 09:30" and dates without a year are read only when `now` says when the text was seen.
    03/05/2026 is read as `month_first` says (see `date_order`), or else by the year and month in `beside`, which is
    its address or another of its dates. Otherwise it is no date. With dots, the day is always first.
    """
    text = _plain(text)
    if now is None and not _FIGURES.search(text):
        return None
    if found := _COMPACT.fullmatch(text):
        clock = f"{found[4]}:{found[5]}:{found[6] or 0}{found[7]}" if found[4] else ""
        if moment := _moment(int(found[1]), int(found[2]), int(found[3]), clock, zone):
            return moment
    if found := _TIMESTAMP.fullmatch(text):
        return datetime.fromtimestamp(int(found[1]), zone) if int(found[1]) < 2**32 else None
    matches = (found for spelling in _SPELLINGS for found in spelling.finditer(text))
    for found in sorted(matches, key=lambda found: found.start()):
        if moment := _spelled(found, zone, month_first, beside):
            return moment
    return _relative(text, now.astimezone(zone), zone) if now else None


def date_order(texts: Iterable[str]) -> bool | None:
    """Whether one site puts the month first, if its dates such as 03/25/2026 all agree."""
    pairs = ((int(first), int(second)) for text in texts for first, _, second in _SLASHED.findall(text))
    orders = {second > 12 for first, second in pairs if min(first, second) <= 12 < max(first, second) <= 31}
    return orders.pop() if len(orders) == 1 else None


def _order_beside(year: int, first: int, second: int, beside: str) -> bool | None:
    months = {int(one or two) for one, two in re.findall(rf"(?<!\d){year}(?:[/_-](\d\d?)(?!\d)|[/_-]?(\d\d))", beside)}
    return first in months if (first in months) != (second in months) else None


def _plain(text: str) -> str:
    text = " ".join(unicodedata.normalize("NFKC", text[:_MAX_CHARACTERS]).replace("\u2212", "-").split())
    if "月" not in text:
        return text
    text = _CHINESE_YEAR.sub(lambda found: found[0].translate(_DIGITS), text)
    return _CHINESE_NUMBER.sub(lambda found: str(arabic_number(found[0])), text)


def arabic_number(figures: str) -> int:
    """21, 二十一 and 廿一, or a year such as 二〇二六."""
    plain = figures.replace("廿", "二十").replace("卅", "三十").replace("两", "二").translate(_DIGITS)
    tens, ten, units = plain.partition("十")
    return int((tens or "1") + (units.replace("十", "") or "0") if ten else tens)


def _spelled(found: re.Match[str], zone: tzinfo, month_first: bool | None, beside: str) -> datetime | None:
    parts = found.groupdict()
    year = int(parts["year"])
    if len(parts["year"]) == 2:
        year += 2000 if year < 70 else 1900
    if "first" in parts:
        day, month = int(parts["first"]), int(parts["second"])
        if parts["mark"] == "." or day == month or max(day, month) > 12:
            month_first = month > 12
        elif month_first is None and (month_first := _order_beside(year, day, month, beside)) is None:
            return None
        if month_first:
            day, month = month, day
    else:
        day = int(parts["day"])
        month = int(parts["month"]) if parts["month"].isdecimal() else MONTHS.get(parts["month"].lower(), 0)
    return _moment(year, month, day, parts.get("clock") or found.string[found.end() :], zone)


def _moment(year: int, month: int, day: int, rest: str, zone: tzinfo) -> datetime | None:
    if year not in _YEARS:
        return None
    try:
        midnight = datetime(year, month, day, tzinfo=zone)
    except ValueError:
        return None
    clock = _CLOCK.match(rest)
    if clock is None:
        return midnight
    hour, minute, second = (int(clock[part] or 0) for part in ("hour", "minute", "second"))
    half = (clock["half"] or "").lower()
    if hour < 12 and (
        half == "p" or clock["part"] in ("下午", "晚上", "傍晚") or (clock["part"] == "中午" and hour < 3)
    ):
        hour += 12
    elif hour == 12 and (half == "a" or clock["part"] == "凌晨"):
        hour = 0
    if hour > 24 or minute > 59 or second > 60:
        return midnight
    moment = midnight + timedelta(hours=hour, minutes=minute, seconds=min(second, 59))
    return moment.replace(tzinfo=_stated_zone(rest[clock.end() :], zone, moment))


def _stated_zone(rest: str, zone: tzinfo, moment: datetime) -> tzinfo:
    if (offset := _OFFSET.match(rest)) and int(offset[2]) <= 14 and int(offset[3] or 0) < 60:
        span = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        return timezone(-span if offset[1] == "-" else span)
    name = _ZONE_NAME.match(rest)
    if name is None or name[1] not in _ZONES:
        return zone
    meanings, own = _ZONES[name[1]], _hours_east(zone, moment.year, moment.month)
    return timezone(timedelta(hours=own if own in meanings else meanings[0]))


def _hours_east(zone: tzinfo, year: int, month: int) -> float:
    return (datetime(year, month, 15, tzinfo=zone).utcoffset() or timedelta()) / timedelta(hours=1)


def _relative(text: str, now: datetime, zone: tzinfo) -> datetime | None:
    if found := _AGO.search(text):
        count = int(found[1]) if found[1].isdecimal() else 0.5 if found[1] == "半" else 1
        return now - timedelta(seconds=count * _UNIT_SECONDS.get(found[2].lower(), 0))
    if found := _NAMED_DAY.search(text):
        day = now - timedelta(days=_DAYS_BACK.get(found[0].lower(), 0))
        return _moment(day.year, day.month, day.day, text[found.end() :], zone)
    if found := _YEARLESS.search(text):
        for year in (now.year, now.year - 1):
            moment = _moment(year, int(found[1]), int(found[2]), text[found.end() :], zone)
            if moment and moment <= now + timedelta(days=1):
                return moment
    return now if text.lower() in ("刚刚", "剛剛", "just now") else None
