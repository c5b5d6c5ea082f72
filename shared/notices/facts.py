"""A notice's facts, from its title, its plain text and its date."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from shared.notices.deadlines import read_deadlines
from shared.notices.english_signatures import english_number, english_signature
from shared.notices.issuers import day_of_adoption, find_signature, headline_issuers, names_in, undated_signature
from shared.notices.numbers import own_number
from shared.notices.spelling import FULL_DAY, first_day, folded
from shared.notices.validity import read_validity
from shared.notices.values import Facts, Occasion
from shared.text.dates import date_order
from shared.text.normalising import has_han

_HEAD_LINES = 30
_NUMBER_LINES = 8
_MEDIA = ("网", "站", "社", "台")
_YEARS = range(1900, 2101)

_NOTICE_TITLE = re.compile(
    r"(?:通知|公告|通告|公示(?:表|名单)?|通[报報]|[决決][定议議]|意[见見]|批[复覆]|函|令|[办辦]法|[规規][定则程]|[条條]例|[细細][则則]|方案|[启啟]事"
    r"|[简簡]章|指引|告知书)》?\s*(?:[(（][^()（）]*[)）]|第?\d[\d年第]*号)?$"
    r"|^(?i:(?:\w+ )?notice|circular|call for|request for|consultation|invitation to)\b"
)


def _label(names: str, value: str) -> re.Pattern[str]:
    """A catalogue spaces its labels out (索 引 号), and may keep a value in the next cell or line."""
    spaced = "|".join(" ?".join(name) for name in names.split())
    return re.compile(rf"(?:{spaced})(?:\s*[:：\]】]\s*|\s+)({value})")


_NAMES = r"[^\n\t:：]{2,200}(?:(?![^\s]*[:：])|(?=(?:发[文布]|成文|生成)(?:日期|时间|字号)))"
_ISSUER = _label("发文机关 發文機關 发文机构 发文单位 制发机关 制定机关 颁布单位 发文部门", _NAMES)
_PUBLISHER = _label("发布机构 發布機構 发布单位 发布机关 发布部门 公开单位 信息提供单位", _NAMES)
_INDEX = _label("索引号 索引號 索取号 索引编号 索引码 信息索引", r"(?=[^\s]*\d)[A-Za-z0-9][A-Za-z0-9/_.\-—－]{4,60}")
_WRITTEN = _label("成文日期 成文时间 发文日期 发文时间 签发日期 印发日期", r"[^\n\t]{8,24}")
_MADE = _label("生成日期", r"[^\n\t]{8,24}")
_EFFECTIVE = _label("实施日期 施行日期 生效日期 生效时间", r"[^\n\t]{8,24}")
_LAPSES = _label("失效日期 废止日期 失效时间 废止时间 有效期至", r"[^\n\t]{8,24}")
_ORIGIN = _label("来源 來源 填报单位 供稿单位 供稿 发布者 发布人", _NAMES)
_OFFICIAL_COLUMN = re.compile("[>›»] ?(?:规范性文件|政策文件|通知公告|公示公告|公告公示|政府文件|部门文件|文件通知)")
_AGENCY = re.compile(
    r"^(?:AGENCY:|Issued by:|Issuing (?:authority|agency|body):|From:(?=\s*(?:Department|Ministry|Office) (?:for|of) ))"
    r"\s*([A-Z][^\n]{2,150}?)\.?$",
    re.MULTILINE,
)
_YEAR = re.compile(r"(?<![\d-])(?:19|20)\d\d(?![\d元人个名字])")
_FULL_DAY = re.compile(FULL_DAY)


def read_facts(
    title: str,
    text: str,
    published: date | None,
    beside: Sequence[str] = (),
    *,
    written: date | None = None,
    seen: date | None = None,
) -> Facts:
    """`text` has one block a line, and tabs or spaces between a row's cells. Nothing is guessed, and nothing raises.

    `beside` is the short lines that stand around the body on its page, such as the catalogue table.
    `written` is the date of writing, if that is known already.
    `seen` is the day on which it was first seen, which says only that it is no newer.
    """
    lines = [line for line in map(str.strip, text.split("\n")) if line]
    published = published if published and published.year in _YEARS else None
    catalogue = "\n".join([*beside, *(line for line in lines[:_HEAD_LINES] if len(line) < 160)])
    year = _year_spoken_of(title, text, seen) if seen and not published else None
    if not has_han(title + text[:2000]):
        return _english_facts(title, text, lines, catalogue, published, year)

    signature, number = find_signature(lines), own_number(title, catalogue, [*lines[:_NUMBER_LINES], *beside])
    adopted = day_of_adoption(lines[:_NUMBER_LINES])
    is_official = bool(number or signature.issuers or adopted or _OFFICIAL_COLUMN.search(catalogue))
    is_official = is_official or is_notice_title(title)
    written = written or _labelled_day(_WRITTEN, catalogue, "成")
    if is_official:
        written = written or signature.day or adopted
        written = written or _labelled_day(_WRITTEN, catalogue) or _labelled_day(_MADE, catalogue)
    issuers = _labelled_names(_ISSUER, catalogue)
    # A catalogue has room for one name, where the signature has them all.
    if not issuers or set(issuers) < set(signature.issuers):
        issuers = signature.issuers
    if is_official and not issuers:
        headlines = map(headline_issuers, [title, *(line for line in lines[:2] if is_notice_title(line))])
        issuers = next(filter(None, headlines), ()) or undated_signature(lines)
    issuers = issuers or _labelled_names(_PUBLISHER, catalogue)
    if is_official and not issuers:
        issuers = tuple(name for name in _labelled_names(_ORIGIN, catalogue) if not name.endswith(_MEDIA))
    occasion = Occasion(
        title, written, published, is_official, (seen and year and _year_spoken_of(number, "", seen)) or year
    )
    effective, lapses = read_validity(text, occasion) if is_official else (None, None)
    return Facts(
        issuers=issuers,
        document_number=number,
        index_number=found[1] if (found := _INDEX.search(catalogue)) else "",
        written=written,
        effective=_labelled_day(_EFFECTIVE, catalogue) or effective,
        lapses=_labelled_day(_LAPSES, catalogue) or lapses,
        deadlines=read_deadlines(lines, occasion),
    )


def _english_facts(
    title: str, text: str, lines: Sequence[str], catalogue: str, published: date | None, year: int | None
) -> Facts:
    facts = Facts(tuple(_AGENCY.findall(catalogue)[:1]))
    is_official = bool(facts.issuers) or is_notice_title(title)
    if is_official:
        signature = english_signature(lines)
        facts = Facts(facts.issuers or signature.issuers, english_number(title, catalogue), written=signature.day)
    occasion = Occasion(title, facts.written, published, is_official=True, year=year, month_first=date_order(lines))
    effective, lapses = read_validity(text, occasion) if is_official else (None, None)
    return replace(facts, effective=effective, lapses=lapses, deadlines=read_deadlines(lines, occasion))


def _year_spoken_of(title: str, text: str, seen: date) -> int | None:
    """The latest in its title, or else in its text. A notice may speak of the coming year, but is not of it."""
    for part in (title, text):
        if years := [year for year in map(int, _YEAR.findall(part)) if year <= seen.year + 1]:
            return min(max(years), seen.year)
    return None


def is_notice_title(title: str) -> bool:
    return bool(_NOTICE_TITLE.search(title[:300]))


def is_notice(title: str, facts: Facts) -> bool:
    """Whether a body issued it. News on a body's site has an issuer and an index number too, and is no notice."""
    if facts.document_number or (facts.issuers and facts.written):
        return True
    return bool(facts.issuers or facts.written or facts.deadlines or facts.effective) and is_notice_title(title)


def _labelled_names(label: re.Pattern[str], catalogue: str) -> tuple[str, ...]:
    for found in label.finditer(catalogue):
        words = found[1].split()
        # In a row without colons, the next label follows the names.
        for count in range(len(words), 0, -1):
            if names := names_in(" ".join(words[:count])):
                return names
    return ()


def _labelled_day(label: re.Pattern[str], catalogue: str, beginning: str = "") -> date | None:
    values = (folded(found[1]) for found in label.finditer(catalogue) if found[0].startswith(beginning))
    return next(filter(None, (first_day(found[0]) for value in values if (found := _FULL_DAY.match(value)))), None)
