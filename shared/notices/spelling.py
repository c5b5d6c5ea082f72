"""One spelling for the words that the rules look for, and the days and times in a Chinese sentence."""

import calendar
import re
from dataclasses import dataclass
from datetime import date, time, timedelta

from shared.text.dates import arabic_number

# OpenCC takes longer to start than a hundred notices take to read, and these are all that the rules need.
_TRADITIONAL = (
    "號時間點報請須應於發佈布機關單構編廢實並為遲後內個繳費領獲遞標響見徵饋選確認冊記異議會動試訓覽賽長順調變統計齡歲數據"
    "級廳處辦學員團隊館聯網組總務條規則細決與據華國從週條將達傳郵補續結開啟過預檔銷"
)
_SIMPLIFIED = (
    "号时间点报请须应于发布布机关单构编废实并为迟后内个缴费领获递标响见征馈选确认册记异议会动试训览赛长顺调变统计龄岁数据"
    "级厅处办学员团队馆联网组总务条规则细决与据华国从周条将达传邮补续结开启过预档销"
)
_FOLDS = {
    **{code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)},
    **str.maketrans(_TRADITIONAL, _SIMPLIFIED),
    **str.maketrans("\u3000\xa0\u2002\u2003—–―─〜∶", "    ----~:"),
    **dict.fromkeys(map(ord, "\u200b\ufeff")),
}
_IDLE_SPACE = re.compile(r" +(?=[^\x00-\x7f]|[-~:()])|(?<=[^\x00-\x7f]|[-~:()]) +")

COUNT = r"(?:\d{1,3}|[一二两三四五六七八九十]{1,3})"
_SMALL = r"(?:\d\d?|[一二三四五六七八九十廿卅]{1,3})"
_YEAR = r"(?:(?<!\d)(?:19|20)\d\d|[一二][〇○零OoΟ0一二三四五六七八九]{3})"
FULL_DAY = rf"(?:{_YEAR}年{_SMALL}月{_SMALL}[日号]|(?<!\d)(?:19|20)\d\d[-/.]\d\d?[-/.]\d\d?(?!\d))"
_DAY = re.compile(
    rf"(?:(?P<year>{_YEAR})年|(?P<named_year>[今本明次翌每去上当同]年))?(?<!\d)(?P<month>{_SMALL}|[本下])月份?"
    rf"(?:(?P<day>{_SMALL})(?:[日号]|(?=[-~至]{_SMALL}[日号]|[之以]?前))|月?[底末]|(?P<third>[上中下])旬)"
    r"|(?<![\d./])(?P<y>(?:19|20)\d\d)(?P<mark>[-/.])(?P<m>\d\d?)(?P=mark)(?P<d>\d\d?)(?:日|(?=\d\d:)|(?!\d))"
    rf"|(?<=[-~至到、])(?P<bare>{_SMALL})[日号]"
    r"|(?:(?<=[于至~-])|(?<=时间:|日期:|示期:|截止:))(?P<dotted>\d\d?)[./](?P<dotted_day>\d\d?)"
    r"(?:日|(?=之?前|[。;,(]|$| \d|[-~至]\d\d?[./]\d))"
    rf"|(?:(?P<whole_year>{_YEAR}年|[今本明]年度?)|(?<![每当次翌同去上下个各按半学\d年月季一二三四五六七八九十]))"
    r"(?P<span>第?[一二三四1-4]季度[底末]?|[年月][底末]|(?<=年)[底末])"
    rf"|(?:(?P<month_year>{_YEAR})年|(?<=[于在]))(?P<whole_month>{_SMALL})月份?(?=(?P<edge>[之以]?前|[之以]?内))"
    rf"|(?<=[于在])(?:(?P<relative>[今明])[日天]|(?P<this_month>\d\d?)[日号](?=\(|[上中下]午|\d\d?[:时点]))"
    r"|(?<=时间:|日期:)(?P<packed>20\d{6})(?!\d)"
    r"|(?P<week>[本下])(?:周|星期)(?P<weekday>[一二三四五六日天])(?!\(?[\d年]+[月./])"
)
_HOUR = (
    rf"(?P<part>[上中下]午|凌晨|早[上晨]?|晚[上间]?|傍晚)?(?P<hour>{_SMALL})"
    rf"(?::(?P<minute>\d\d)(?::\d\d)?[时分]?|[时点](?:(?P<minutes>{_SMALL})分?(?:\d\d秒)?|(?P<half>半)|整|钟)?)"
)
_CLOCK = re.compile(_HOUR)
_ANY_HOUR = re.sub(r"\?P<\w+>", "?:", _HOUR)
_WITH_DAY = re.compile(
    rf"(?:\([^()]{{1,40}}\)|\)(?={_ANY_HOUR}|[上中下]午|下班)|(?:星期|周)[一二三四五六日天]|北京时间"
    rf"|[ ,]?{_ANY_HOUR}(?:[-~至到]{{1,2}}{_ANY_HOUR})?"
    r"|[上中下]午|下班|当[日天]|每[日天]){0,6}"
)
_BETWEEN = re.compile(r"(?:起|开始)?,?(?:[-~]{1,2}|至|到)")
# A notice of December that says 1月10日 means the coming January; one of September that says 6月30日 does not.
_FURTHEST_UNDATED = timedelta(days=200)


def folded(text: str) -> str:
    """Half-width, Simplified as far as the rules look, and without the spaces that typists put around figures."""
    return text if text.isascii() else _IDLE_SPACE.sub("", text.translate(_FOLDS))


@dataclass(frozen=True)
class Mention:
    """A day in a sentence, or a range of days, of which this is the last."""

    start: int
    end: int
    day: date | None
    """None when it cannot be told, as with 每年6月30日."""
    clock: time | None = None
    is_range: bool = False
    first: date | None = None
    is_loose: bool = False
    """As with 年底, 中旬 and 下周三, in which forecasts speak too."""


def mentions(sentence: str, own_day: date | None, year: int | None = None) -> list[Mention]:
    """`sentence` is folded. A missing year is that of the range's first day, or comes from `own_day`, or is `year`."""
    found: list[Mention] = []
    for match in _DAY.finditer(sentence):
        last = found[-1] if found else None
        if last and match.start() < last.end:
            continue
        first = last if last and _BETWEEN.fullmatch(sentence, last.end, match.start()) else None
        if match["bare"] and last and sentence[last.end : match.start()] == "、":
            first = last
        if first is None and (match["bare"] or (match["dotted"] and sentence[match.start() - 1] in "-~至")):
            continue
        with_day = _WITH_DAY.match(sentence, match.end())
        end = with_day.end() if with_day else match.end()
        day, clock = _day(match, first, own_day), _last_clock(sentence[match.end() : end])
        if day is None and year and match["day"] and not (own_day or match["year"] or match["named_year"]):
            month = 0 if match["month"] in "本下" else arabic_number(match["month"])
            day = day_of(year, month, arabic_number(match["day"]))
        is_loose = any(match.group("span", "week", "third", "whole_month", "relative", "this_month"))
        if first:
            found[-1] = Mention(first.start, end, day, clock, is_range=True, first=first.day, is_loose=is_loose)
        else:
            found.append(Mention(match.start(), end, day, clock, is_loose=is_loose))
    return found


def first_day(text: str) -> date | None:
    """The first day in a folded text that names its year."""
    return next((mention.day for mention in mentions(text, None) if mention.day and not mention.is_loose), None)


def _day(match: re.Match[str], first: Mention | None, own_day: date | None) -> date | None:
    if match["y"]:
        return day_of(int(match["y"]), int(match["m"]), int(match["d"]))
    near = first.day if first else own_day
    if match["dotted"]:
        return day_near(near, int(match["dotted"]), int(match["dotted_day"])) if near else None
    if packed := match["packed"]:
        return day_of(int(packed[:4]), int(packed[4:6]), int(packed[6:]))
    if match["whole_month"]:
        return _month_edge(match, near)
    if match["relative"]:
        return near and near + timedelta(days=match["relative"] == "明")
    if match["this_month"]:
        return near and day_of(near.year, near.month, int(match["this_month"]))
    if match["span"] or match["week"]:
        return _loose_day(match, near)
    written = match["day"] or match["bare"]
    number = arabic_number(written) if written else {"上": 10, "中": 20}.get(match["third"])
    if match["year"] and match["month"] not in "本下":
        return day_of(arabic_number(match["year"]), arabic_number(match["month"]), number)
    if near is None or match["named_year"] in ("每年", "去年", "上年"):
        return None
    if match["bare"] or match["month"] in "本下":
        month = months_after(near, match["month"] == "下")
        return day_of(month.year, month.month, number)
    if match["named_year"]:
        return day_of(near.year + (match["named_year"][0] in "明次翌"), arabic_number(match["month"]), number)
    return day_near(near, arabic_number(match["month"]), number)


def _month_edge(match: re.Match[str], near: date | None) -> date | None:
    """11月前 may mean the start of November or its end. Who acts by the earlier is never late."""
    month, year = arabic_number(match["whole_month"]), match["month_year"]
    last = day_of(arabic_number(year), month, None) if year else near and day_near(near, month, None)
    if last is None or match["edge"].endswith("内"):
        return last
    eve = last - timedelta(days=last.day)
    return last if near and eve < near else eve


def _loose_day(match: re.Match[str], near: date | None) -> date | None:
    if match["week"]:
        weekday = min("一二三四五六日天".index(match["weekday"]), 6) + 7 * (match["week"] == "下")
        return near + timedelta(days=weekday - near.weekday()) if near else None
    span, year = match["span"].removeprefix("第"), match["whole_year"]
    if span[0] == "月":
        return day_of(near.year, near.month, None) if near and not year else None
    month = 3 * arabic_number(span[0]) if "季" in span else 12
    if year and year[0] not in "今本明":
        return day_of(arabic_number(year[:4]), month, None)
    if near is None:
        return None
    return day_of(near.year + (year[0] == "明"), month, None) if year else day_near(near, month, None)


def day_of(year: int, month: int, day: int | None) -> date | None:
    """Without `day`, the month's last. None if the calendar has no such day."""
    try:
        return date(year, month, calendar.monthrange(year, month)[1] if day is None else day)
    except ValueError:
        return None


def day_near(near: date, month: int, day: int | None) -> date | None:
    """The day that a text of the day `near` means when it names no year."""
    this_year, next_year, last_year = (day_of(near.year + step, month, day) for step in (0, 1, -1))
    if next_year and next_year - near <= _FURTHEST_UNDATED:
        return next_year
    return last_year if last_year and (near - last_year).days <= 20 else this_year


def months_after(day: date, months: int) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return date(year, month + 1, min(day.day, calendar.monthrange(year, month + 1)[1]))


def _last_clock(text: str) -> time | None:
    """Of office hours, such as 8:30-16:30, the closing one."""
    clock, is_late = None, False
    for found in _CLOCK.finditer(text):
        hour = arabic_number(found["hour"])
        minute = 30 if found["half"] else arabic_number(found["minute"] or found["minutes"] or "0")
        if part := found["part"]:
            is_late = part[0] in "下晚傍" or (part == "中午" and hour < 3)
            hour += 12 * (hour == 12 and "晚" in part)
        clock = time_of(hour + 12 * (is_late and hour < 12), minute)
    return clock


def time_of(hour: int, minute: int) -> time | None:
    """24:00 is the day's last minute."""
    if (hour, minute) == (24, 0):
        return time(23, 59)
    return time(hour, minute) if hour < 24 and minute < 60 else None
