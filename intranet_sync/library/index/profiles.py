"""What grouping needs to know of one report: its weightiest words, and the facts of its headline."""

import re
import struct
import zlib
from collections import Counter
from functools import lru_cache
from typing import NamedTuple, Self

from intranet_sync.library.index.tokens import stem
from shared.duplicates.fingerprints.body import Body
from shared.duplicates.fingerprints.weights import STOP_WORDS
from shared.notices.facts import is_notice_title
from shared.text.loops import Weighing, weigh_terms
from shared.text.normalising import has_han, is_chinese, simplify
from shared.text.segmenting import words

TERM_BITS = 22

_MOST_TERMS = 160
_TITLE_WEIGHT = 5
_NAME_WEIGHT = 1.8
_FIGURE_WEIGHT = 0.7
_DAMPING = 0.6
_OPENING_CHINESE, _OPENING_OTHER = 150, 400
_CHARACTERS_FOR_NAMES = 3_000
_SCALE = 32

_HEAD = struct.Struct("<?IHHH")
_CAPITALISED = re.compile(r"\b[A-Z][A-Za-z]+")
_LOWER_CASE = re.compile(r"\b[a-z]+")
_LOCAL_HAPPENING = re.compile(
    r"地震|火灾|起火|山火|爆炸|爆燃|事故|车祸|坍塌|滑坡|泥石流|洪水|山洪|暴雨|暴雪|台风|坠毁|沉没|枪击|矿难"
    r"|\b(?:(?:earth)?quake|(?:wild)?fire|blast|explosion|crash|flood|landslide|shooting|typhoon|hurricane)s?\b",
    re.IGNORECASE,
)
# Every province and city publishes the same things in the same words.
_REGION = re.compile(r"^.{2,5}[省市县区]|GDP|CPI|生产总值|最低工资|分数线|两会|政府工作报告")
_SURELY_A_NOTICE = re.compile(r"关于|關於|通知|公告|通告|公示|[Nn]otice")
# English names a month in passing far more often than Chinese does.
_GIVES_FIGURES = re.compile(
    r"%|\b(?:per ?cent|pct|r[io]se|f[ae]ll|gr[eo]w|drop|jump|climb|surge|slow|slump|eas[ei]|shr[ia]nk|steady|flat"
    r"|(?:up|down)\b|sales|output|export|import|price|inflation|jobs|unemploy|profit|earning|result|data|index|deficit)",
    re.IGNORECASE,
)
_MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
_NUMERALS = ["一", "二", "三", "四", "五", "六", "七", "八", "九", "十", "十一", "十二"]
_ORDINALS = ("first", "second", "third", "fourth")
_MAY_NAME_A_PERIOD = re.compile(f"[月季]|{'|'.join(_MONTHS)}|[Qq](?:[1-4]|(?i:uarter))")
_PERIODS = [
    *(
        re.compile(
            rf"(?<![\d十])(?:{number}|{numeral})月(?![\d一二三四五六七八九十底初起])|(?<!\d )\b{name}\b(?! \d\d?\b)"
            if name != "May"
            else r"(?<![\d十])[5五]月(?![\d一二三四五六七八九十底初起])|\b(?:in|for) May\b(?! \d\d?\b)"
        )
        for number, (numeral, name) in enumerate(zip(_NUMERALS, _MONTHS, strict=True), 1)
    ),
    *(
        re.compile(rf"[{number}{_NUMERALS[number - 1]}]季度|\bQ{number}\b|\b{name}[ -]quarter", re.IGNORECASE)
        for number, name in enumerate(_ORDINALS, 1)
    ),
]


class Profile(NamedTuple):
    chinese: bool
    periods: int
    """A bit for each month and quarter that the headline is about."""
    places: tuple[int, ...]
    """The terms of the headline's place names, where another place would mean another event."""
    terms: bytes
    """32 bits each: the term, and above it its weight."""
    translated: bytes
    """The same, for a Chinese headline and gist of a report in another language."""

    def pack(self) -> bytes:
        head = _HEAD.pack(self.chinese, self.periods, len(self.places), len(self.terms), len(self.translated))
        return head + struct.pack(f"<{len(self.places)}I", *self.places) + self.terms + self.translated

    @classmethod
    def unpack(cls, data: bytes) -> Self:
        chinese, periods, places, terms, _ = _HEAD.unpack_from(data)
        start = _HEAD.size + 4 * places
        named = struct.unpack_from(f"<{places}I", data, _HEAD.size)
        return cls(chinese, periods, named, data[start : start + terms], data[start + terms :])

    def vocabulary(self) -> set[int]:
        return {code & ((1 << TERM_BITS) - 1) for (code,) in struct.iter_unpack("<I", self.terms + self.translated)}


@lru_cache(maxsize=1 << 17)
def term_of(word: str) -> int:
    """0 for a word that says nothing."""
    if len(word) < 2 or word in STOP_WORDS:
        return 0
    return zlib.crc32((stem(word) if word.isascii() else word).encode()) & ((1 << TERM_BITS) - 1)


def terms_in(text: str) -> set[int]:
    return set(map(term_of, words(simplify(text).lower()))) - {0}


def looks_like_notice(title: str) -> bool:
    """Even with no issuer or number to prove it. News is often titled "…方案" or "…禁令" too."""
    return is_notice_title(title) and bool(_SURELY_A_NOTICE.search(title))


def profile_of(title: str, body: Body, translated_title: str = "", translated_gist: str = "") -> Profile:
    """The body's words are those that the import has counted. Only the headline and opening are cut again."""
    title, start = simplify(title), "\n".join(body.lines[:40])[:_CHARACTERS_FOR_NAMES]
    chinese = is_chinese(title + start[:_OPENING_CHINESE])
    opening = start[: _OPENING_CHINESE if chinese else _OPENING_OTHER]
    names = set() if chinese else set(map(str.lower, _CAPITALISED.findall(start))) - set(_LOWER_CASE.findall(start))
    headline = words(title.lower())
    counts = Counter(body.counts)
    counts.update([*headline * _TITLE_WEIGHT, *words(opening.lower())])
    translated = words(simplify(translated_title).lower()) * _TITLE_WEIGHT + words(simplify(translated_gist).lower())
    is_periodic = bool(_MAY_NAME_A_PERIOD.search(title) and (chinese or _GIVES_FIGURES.search(title)))
    is_local = bool(_LOCAL_HAPPENING.search(title))
    places = _places(title, is_local) if chinese else (word for word in headline if is_local and word in names)
    return Profile(
        chinese,
        sum(1 << bit for bit, period in enumerate(_PERIODS) if period.search(title)) if is_periodic else 0,
        tuple(sorted(set(map(term_of, places)) - {0})),
        _packed(counts, set(map(term_of, names))),
        _packed(Counter(translated), set()),
    )


def _places(title: str, is_local: bool) -> list[str]:
    import rjieba

    if not is_local:
        return [word for word, tag in rjieba.tag(title[:6])[:1] if tag == "ns" and _REGION.search(title)]
    # The dictionary takes many a county for a person, and what it lacks is most often a name.
    return [word for word, tag in rjieba.tag(title) if tag in ("ns", "nr", "nrt", "nz", "x") and has_han(word)]


def _packed(counts: dict[str, int], names: set[int]) -> bytes:
    weighing = Weighing(TERM_BITS, _MOST_TERMS, _DAMPING, _NAME_WEIGHT, _FIGURE_WEIGHT, _SCALE)
    return weigh_terms(counts, term_of, names, weighing)
