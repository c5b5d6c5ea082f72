"""Document numbers (发文字号): a notice's own, those that it cites, and the key by which two are the same."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from shared.notices.spelling import folded
from shared.text.normalising import simplify

MAX_CITATIONS = 2_000

_HAN = "\u4e00-\u9fff"
_PREFIX = rf"[{_HAN}A-Z]{{1,16}}(?:[(（][{_HAN}]{{1,6}}[)）][{_HAN}]{{0,4}})?"
_SERIAL = r"[〔\[【(﹝［（〖<{]\s?\d{4}\s?[〕\]】)﹞］）〗>}]\s?第?\s?(?:[A-Z]{1,2}|\d{1,3}-)?\d{1,6}\s?[号號]"
_ORDINAL = r"[(（]?(?:\d{4}\s?年\s?)?第\s?(?:\d{1,5}|[一二三四五六七八九十百〇]{1,6})\s?[号號][)）]?"
_NUMBER = rf"{_PREFIX}\s?{_SERIAL}"
_ORDER = rf"[{_HAN}]{{1,24}}(?:令|公告|通告)\s?{_ORDINAL}"
_LABELLED = re.compile(
    rf"(?:[发發]\s*文\s*字\s*[号號]|(?<![{_HAN}])文\s*[号號]|文件[编字]号|发文编号)\s*[:：]?\s*({_NUMBER}|{_ORDER}|\d{{4}}年\s?第\d+号)"
)
_YEARLY = r"\d{4}\s?年\s?第\s?\d{1,4}\s?号"
_CASE = rf"[(（]\d{{4}}[)）][{_HAN}]\d{{0,4}}[{_HAN}]{{1,3}}\d{{1,6}}号"
# A normative document's registration number (HWCR-2026-0010001) may stand before its own.
_LONE = re.compile(
    rf"(?:[A-Z]{{3,8}}[\dA-Z—–-]{{6,20}}\s)?[(（]?({_NUMBER})[)）]?(?:\s*签发人.*)?|({_ORDER}|{_YEARLY}|{_CASE})"
)
_IN_TITLE = re.compile(
    rf"[(（]({_NUMBER}|{_ORDER}|{_YEARLY})[)）]$|\s({_NUMBER})$|^(?!.{{0,16}}(?:关于|转发))({_NUMBER}|{_ORDER}$)"
)
_YEAR_BRACKETS = re.compile(r"(?<=.)[\[【(〖<{](\d{4})[\]】)〗>}]")

_NOISE = re.compile(r"[\W_]|中华人民共和国|年|第(?=\s*[\d一二三四五六七八九十])|号$")
_LEADING_ZEROS = re.compile(r"(?<=\D(?:19|20)\d\d)0+(?=\d)")

_CITED_TAIL = re.compile(rf"{_SERIAL}|[令告]\s?{_ORDINAL}")
_CITED_PREFIX = re.compile(rf"[{_HAN}A-Z]{{1,30}}(?:[(（][{_HAN}]{{1,6}}[)）][{_HAN}]{{0,4}})?\s?$")
# Chinese has no spaces, so a number in running text begins after a mark, or after one of these words.
_LEAD_IN = re.compile(
    "[根依]据|[按依遵参对]照|落实|贯彻|执行|[印转下]发|废止|部门|文件|关于|详见|[见的和与及原即将以按据对在了日]"
)
_REPEALS = re.compile("[废廢]止|作[废廢]|(?:停止|不再)(?:[执執施]行|[适適]用)|[宣同即][布时行]失效|予以失效|起失效")
_SPARED = re.compile(
    r"[不未][予被再]?[废廢]止|[拟擬](?:[予对将][^，。]{0,80})?[废廢]止|继续有效|第[一二三四五六七八九十\d]+[条款项]|部分条款|不一致|抵触"
    r"|建[议議][^，。]{0,80}[废廢]止|^[)》]?(?:文件?)?(?:中|的?附件|的?有关|的?相关)"
)
_AMENDED = re.compile("修[改订]为|[作进][出行]?(?:如下)?修[改订]|予以(?:修[改订]|保留)")
_GROUNDS = re.compile("(?:[根依]据|[按依]照)[^，,。]*$")
_LIST_FOLLOWS = re.compile("以下|下列|如下|目录")
_LIST_ITEM = re.compile(r"[(（]?[\d一二三四五六七八九十]{1,3}[)）.、．\s]|《")
_BOOK_TITLE = re.compile("《[^《》]{0,200}》")


def tidy_number(number: str) -> str:
    """As it is shown: without spaces, and with the year in 〔〕."""
    return _YEAR_BRACKETS.sub(r"〔\1〕", "".join(unicodedata.normalize("NFKC", number).split()))


def number_key(number: str) -> str:
    """The normal form. 财办会〔2020〕21号, 财办会[2020]第 021 号 and 财办会202021 all have the same."""
    return _LEADING_ZEROS.sub("", _NOISE.sub("", simplify(number).strip(" \t()").lower())) if number else ""


def search_keys(number: str) -> list[str]:
    """Its own key, and those of its series (财办会) and of the series in its year."""
    series = [number.partition(mark)[0] for mark in "〔〕第"]
    return list(dict.fromkeys(filter(None, map(number_key, [number, *series]))))


def own_number(title: str, catalogue: str, lines: Iterable[str]) -> str:
    """From a label, a line of its own among `lines`, or the title. One that a sentence cites is another's."""
    short = [line for line in lines if len(line) < 80]
    joined = [" ".join(short[at : at + 2]) for at, line in enumerate(short) if line.endswith(("令", "公告", "通告"))]
    lone = list(filter(None, (_LONE.fullmatch(line) for line in short + joined if "号" in line or "號" in line)))
    # Several, each on a line of its own, are a table of other documents.
    is_table = len({found[0] for found in lone}) > 2
    found = _LABELLED.search(catalogue) or (lone[0] if lone and not is_table else None) or _IN_TITLE.search(title)
    return tidy_number(found[found.lastindex or 0]) if found else ""


@dataclass(frozen=True)
class Citation:
    readings: tuple[tuple[int, str], ...]
    """Where the number may begin, each with its key, the longest first."""
    end: int
    repeals: bool = False


def citations(text: str) -> Iterator[Citation]:
    """The numbers in a text, up to MAX_CITATIONS, and whether the text repeals each."""
    offset, count, in_repealed_list = 0, 0, False
    for line in text.split("\n") if "号" in text or "號" in text else ():
        is_item = in_repealed_list and bool(_LIST_ITEM.match(line))
        for tail in _CITED_TAIL.finditer(line):
            if readings := _readings(line, tail, offset):
                yield Citation(readings, offset + tail.end() - _stray_bracket(tail[0]), _repeals(line, tail, is_item))
                if (count := count + 1) == MAX_CITATIONS:
                    return
        if not is_item or not _CITED_TAIL.search(line):
            opens = _REPEALS.search(line) and _LIST_FOLLOWS.search(line) and not _SPARED.search(line)
            is_column_names = in_repealed_list and line.startswith("序号")
            in_repealed_list = bool(opens) or is_column_names or (is_item and "《" in line)
        offset += len(line) + 1


def _stray_bracket(tail: str) -> bool:
    return tail.endswith((")", "）")) and "(" not in tail and "（" not in tail


def _readings(line: str, tail: re.Match[str], offset: int) -> tuple[tuple[int, str], ...]:
    prefix = _CITED_PREFIX.search(line, max(0, tail.start() - 44), tail.start())
    if prefix is None:
        return ()
    # In 通知(财库〔2019〕41号 the bracket opens the citation, and in 农农(农药)〔2017〕20号 it is part of it.
    starts = [prefix.start(), *(word.end() for word in _LEAD_IN.finditer(line, prefix.start(), tail.start() - 2))]
    return tuple((offset + start, number_key(line[start : tail.end()])) for start in starts[:1] + starts[1:][-3:])


def _repeals(line: str, tail: re.Match[str], is_item: bool) -> bool:
    before = re.split("[。；;]", line[max(0, tail.start() - 1000) : tail.start()])[-1]
    after = re.split("[。；;]", line[tail.end() : tail.end() + 1000])[0]
    # A cited title may itself hold the word: 《关于废止部分文件的通知》.
    before, after = (folded(_BOOK_TITLE.sub("《》", part)) for part in (before, after))
    if _GROUNDS.search(before) and not _REPEALS.search(before.rpartition(",")[2]):
        return False
    clause = before.rpartition(",")[2]
    if _REPEALS.search(clause):
        return not _SPARED.search(clause + after.partition(",")[0])
    if ruling := _REPEALS.search(after):
        # "现将《甲》(…号)印发给你们,《乙》(…号)同时废止" repeals only 乙.
        between = after[: ruling.end()]
        return not _SPARED.search(between) and not re.search(",[^,]*(?:《|号|原)", between)
    return is_item and not _SPARED.search(after) and not _AMENDED.search(before + after)
