"""A document number as a reader types it: 财办会202021号, 河财预 [2023] 第 13 号, 国务院令第七百号."""

import re
from dataclasses import dataclass
from functools import cache

from shared.notices.mentions import series_starts
from shared.notices.numbers import number_key

_HAN = "\u4e00-\u9fff"
_DIGITS = "零一二三四五六七八九"
_NUMERAL = f"[{_DIGITS}〇十百千]"
_OPEN, _CLOSE, _END = r"[\[〔(【〖<〈{]", r"[\]〕)】〗>〉}]", r"(?![^\s|,;、)])"
_YEAR, _SIGN = r"(?<!\d)(?:19|20)\d\d", r"\s*[号號]"
_SERIES = (
    rf"(?:(?:[{_HAN}] ){{1,8}}[{_HAN}]"
    rf"|[A-Za-z]{{0,6}}[{_HAN}][{_HAN}A-Za-z]{{0,29}}?(?:\([{_HAN}]{{1,6}}\)[{_HAN}]{{0,4}})?)"
)
_SERIAL = rf"(?:\d{{1,5}}(?!\d)|{_NUMERAL}{{1,7}}(?={_SIGN}))"
_ORDER = rf"[{_HAN}]{{0,30}}?(?:令|公告|通告)\s*\(?(?:{_YEAR}\s*年?\s*)?第?\s*{_SERIAL}{_SIGN}\)?"
_IN_BRACKETS = rf"(?:{_SERIES}\s*)?{_OPEN}\s*{_YEAR}\s*{_CLOSE}\s*第?\s*{_SERIAL}(?:{_SIGN}|{_END})"
_RUN_TOGETHER = rf"{_SERIES}\s*{_YEAR}\d{{1,5}}{_SIGN}"
_APART = rf"{_SERIES}[\s\-_/.]*{_YEAR}[\s\-_/.年]*第?\s*{_SERIAL}(?:{_SIGN})?{_END}"
NUMBER = rf"(?:{_ORDER}|{_IN_BRACKETS}|{_RUN_TOGETHER}|{_APART})(?:文件|文{_END})?"
"""A regular expression with no groups, for text in NFKC."""

_WHOLE = re.compile(NUMBER)
_SURE = re.compile(f"{_ORDER}|{_IN_BRACKETS}|{_RUN_TOGETHER}")
_PARTS = re.compile(rf"(.*?)((?:19|20)\d\d)?[\W_年]*第?(\d+|{_NUMERAL}+)号?\)?(?:文件?)?")


@dataclass(frozen=True)
class TypedNumber:
    series: str
    year: str
    serial: int
    is_sure: bool
    """世界杯 2022 32 has the shape of a number too."""

    @classmethod
    def of(cls, folded: str) -> "TypedNumber | None":
        """None unless that is all of it."""
        if not _WHOLE.fullmatch(folded) or not (parts := _PARTS.fullmatch(folded.replace(" ", ""))):
            return None
        serial = int(parts[3]) if parts[3].isdecimal() else _values().get(parts[3].replace("〇", "零"))
        series = re.sub(r"[^\w)]+$", "", parts[1])
        return None if serial is None else cls(series, parts[2] or "", serial, bool(_SURE.match(folded)))

    @property
    def is_open_ended(self) -> bool:
        """People shorten the office's name in 国家税务总局公告, but 财预 is another series than 河财预."""
        return not self.series or self.series.endswith(("令", "公告", "通告"))

    @property
    def key(self) -> str:
        return number_key(f"{self.series}{self.year}{self.serial}")

    def own_keys(self) -> list[str]:
        """With and without a word that was typed before it: 根据财办会〔2020〕21号."""
        starts = series_starts(self.series, 0, len(self.series))
        keys = (number_key(f"{self.series[at:]}{self.year}{serial}") for at in starts for serial in self._serials())
        return list(dict.fromkeys(keys))

    def spellings(self) -> list[str]:
        """Phrases, for what the index holds no key of. A comma stands for any mark or line break."""
        heads = (
            [f"{self.series},{self.year}{mark}" for mark in ",年"] if self.year else [self.series, f"{self.series},"]
        )
        return [f"{head}{sign}{serial}号" for head in heads for sign in ("", "第") for serial in self._serials()]

    def _serials(self) -> list[str]:
        return [str(self.serial), *([_in_numerals(self.serial)] if 0 < self.serial < 10_000 else [])]


def _in_numerals(number: int) -> str:
    places = zip(map(int, f"{number:04}"), ("千", "百", "十", ""), strict=True)
    text = "".join(_DIGITS[digit] + unit if digit else "零" for digit, unit in places)
    return re.sub("^一十", "十", re.sub("零+", "零", text).strip("零"))


@cache
def _values() -> dict[str, int]:
    return {_in_numerals(number): number for number in range(1, 10_000)}
