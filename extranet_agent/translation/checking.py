"""Whether a service's reply can be passed on as a translation."""

import re
import unicodedata
from collections.abc import Iterator
from decimal import Decimal

from shared.text.normalising import HAN

MOST_CHARACTERS = 500

_THINKING = re.compile(r"^.*</think>", re.DOTALL)
_LABEL = re.compile(r"^(?:译文|翻译|中文|标题)[:：]\s*")
_CHINESE = re.compile(f"[{HAN}]")
_LINK_OR_MARKUP = re.compile(r"https?://[!-~]+|www\.[!-~]+|</?[A-Za-z][^>]*>")
_MOST_GROWTH = 1.2
_LEAST_CHINESE = 0.3

_SCALES = {"hundred": 2, "thousand": 3, "k": 3, "lakh": 5, "million": 6, "mln": 6, "m": 6, "crore": 7, "billion": 9}
_SCALES |= {"bln": 9, "bn": 9, "b": 9, "trillion": 12, "tn": 12}
_CHINESE_SCALES = {"十": 1, "百": 2, "千": 3, "万": 4, "亿": 8}
_DIGITS = dict(zip("零〇一二两三四五六七八九", (0, 0, 1, 2, 2, 3, 4, 5, 6, 7, 8, 9), strict=True))
_SPELLED = {
    word: value
    for series, start, step in (
        ("zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen", 0, 1),
        ("sixteen seventeen eighteen nineteen", 16, 1),
        ("twenty thirty forty fifty sixty seventy eighty ninety", 20, 10),
        ("first second third fourth fifth sixth seventh eighth ninth tenth", 1, 1),
        ("january february march april may june july august september october november december", 1, 1),
        ("jan feb mar apr may jun jul aug sep oct nov dec", 1, 1),
    )
    for value, word in zip(range(start, 100, step), series.split(), strict=False)
} | {"a": 1, "sept": 9, "dozen": 12, "decade": 10, "twice": 2, "double": 2, "both": 2}
_NUMBER = r"\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+(?:\.\d+)?"
_IN_ORIGINAL = re.compile(
    rf"({_NUMBER}|\b(?:{'|'.join(_SPELLED)})\b)(?:-(one|two|three|four|five|six|seven|eight|nine)\b)?"
    rf"(?:[ -]?({'|'.join(_SCALES)})\b)?( ?(?:%|per ?cent|pct))?"
)
# Numerals count as a figure only before a unit: 一些, 十分 and 两国 are words.
_IN_CHINESE = re.compile(
    rf"({_NUMBER}) ?多?([十百千万亿]*(?![米克瓦卡]))( ?%)?"
    r"|(?<![数几上\d])(百分之)?([一二两三四五六七八九十][零〇一二两三四五六七八九十百千万亿]*)(?(4)|(?=[人名艘架辆吨岁倍元]|[美欧日]元))"
)


def checked(reply: str, original: str) -> str:
    """The reply as one line of plain text, or nothing if it is not Chinese, is too long, or adds a link or a figure."""
    text = " ".join(_THINKING.sub("", reply).split())
    text = _LABEL.sub("", "".join(filter(str.isprintable, text)))
    is_sound = (
        0 < len(text) <= min(_MOST_GROWTH * len(original) + 10, MOST_CHARACTERS)
        and len(_CHINESE.findall(text)) >= _LEAST_CHINESE * len(text)
        and all(found in original for found in _LINK_OR_MARKUP.findall(text))
        and set(_figures_in_chinese(text)) <= set(_figures_in_original(original))
    )
    return text if is_sound else ""


def _figures_in_original(text: str) -> Iterator[tuple[Decimal, bool]]:
    """Each value, and whether it is a percentage."""
    for number, units, scale, percent in _IN_ORIGINAL.findall(unicodedata.normalize("NFKC", text).lower()):
        value = Decimal(_SPELLED[number] if number in _SPELLED else number.replace(",", ""))
        yield (value + _SPELLED.get(units, 0)).scaleb(_SCALES.get(scale, 0)), bool(percent)
        # "500m" may be metres, and "3 percentage points" is no percentage.
        if len(scale) <= 1:
            yield value, False


def _figures_in_chinese(text: str) -> Iterator[tuple[Decimal, bool]]:
    for number, scales, percent, spelled_percent, numerals in _IN_CHINESE.findall(unicodedata.normalize("NFKC", text)):
        if number:
            yield Decimal(number.replace(",", "")).scaleb(sum(map(_CHINESE_SCALES.__getitem__, scales))), bool(percent)
        elif numerals != "一":
            yield Decimal(_value_of(numerals)), bool(spelled_percent)


def _value_of(numerals: str) -> int:
    for scale in "亿万千百十":
        before, found, after = numerals.rpartition(scale)
        if found:
            return int((_value_of(before) or 1) * 10 ** _CHINESE_SCALES[scale] + _value_of(after))
    return int("".join(str(_DIGITS[numeral]) for numeral in numerals) or 0)
