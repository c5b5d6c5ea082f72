"""Document numbers in any text, however they are punctuated, for search to index."""

import re

from shared.notices.numbers import MAX_CITATIONS, number_key

_HAN = "\u4e00-\u9fff"
_TAIL = re.compile(r"(?:19|20)\d\d(?:\s?[〕\]】)〗>〉}]\s?第?\s?\d{1,5}(?!\d)|[\W_]{0,3}年?\s?第?\s?\d{1,5}\s?号)")
_SERIES = re.compile(rf"(?:[{_HAN}a-z] ?){{1,30}}(?:\([{_HAN}]{{1,6}}\)[{_HAN}]{{0,4}})?(?=[\W_]{{0,3}}$)")
# Chinese has no spaces, so a number may begin after a small word or the name of an office. 河 in 河财预 is neither.
_BEFORE_SERIES = re.compile(
    "[的见和与及或原即将以按据照对在了日是为有从经由依如自向称把被于部委局厅院署处室 ]"
    "|落实|贯彻|执行|[印转下]发|废止|部门|文件|文号|字号|[发公]布|通知|政府"
)
_FURTHEST, _MOST_READINGS, _LONGEST_SERIES = 44, 6, 8


def mentioned_keys(folded: str) -> set[str]:
    """The key of each number with a year, for each place where it may begin. The text is Simplified, in lower case."""
    keys: set[str] = set()
    for tail in () if folded.isascii() else _TAIL.finditer(folded):
        series = _SERIES.search(folded, max(0, tail.start() - _FURTHEST), tail.start())
        if series and not series[0].isascii():
            starts = series_starts(folded, *series.span())
            # Three characters or more before a series are likelier a name than a part of it: 河南省豫财预.
            late = range(max(series.start(), series.end() - _LONGEST_SERIES), series.end() - 1)
            starts += [at for at in late if at - 1 not in starts and at - 2 not in starts]
            keys.update(number_key(folded[at : tail.end()]) for at in set(starts))
            if len(keys) > MAX_CITATIONS * _MOST_READINGS:
                break
    return keys


def series_starts(folded: str, start: int, end: int) -> list[int]:
    """Where a number's series may begin, within the run of characters that stands before its year."""
    return [start, *[word.end() for word in _BEFORE_SERIES.finditer(folded, start, end - 1)][-_MOST_READINGS:]]
