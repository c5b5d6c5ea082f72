"""What the verifier knows about words: which are figures, names, opposites, or other spellings of each other."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from decimal import Decimal
from functools import cache, lru_cache
from pathlib import Path

import Stemmer

from shared.duplicates.fingerprints.weights import STOP_WORDS
from shared.text.normalising import has_han

_ENGLISH_NEGATIONS = "not no never neither nor none cannot t non"
_CHINESE_NEGATIONS = "不 未 无 非 没 没有 勿 不得 不予 不再 不能 不会 尚未 并未 并非 从未 从不 未曾 未能 绝不 毫无"
_NEGATIONS = frozenset(f"{_ENGLISH_NEGATIONS} {_CHINESE_NEGATIONS}".split())
_NEGATING_PREFIXES = ("un", "non", "in", "im", "il", "ir", "dis", "de", "不", "未", "无", "非", "没", "反")

# Words in which a numeral or a negating character is neither.
_SEEMING_NEGATIONS = "未来 不断 不仅 不但 不过 不管 不论 无论 非常 非洲 南非 非凡 无疑"
_SEEMING_FIGURES = "四川 三亚 三峡 九江 一些 一直 一致 一同 一切 一样 一般 一旦 一系列 一体化 进一步 统一 百姓 零售"
_SET_WORDS = frozenset(f"{_SEEMING_NEGATIONS} {_SEEMING_FIGURES}".split())

_UNITS = (
    "zero one two three four five six seven eight nine "
    "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_CALENDAR = (
    "january february march april may june july august september october november december "
    "monday tuesday wednesday thursday friday saturday sunday"
)
_FIGURE_WORDS = (
    {word: str(value) for value, word in enumerate(_UNITS.split())}
    | {word: str(value * 10) for value, word in enumerate(_TENS.split(), 2)}
    | {word: str(value) for value, word in enumerate(_ORDINALS.split(), 1)}
    | {word: word for word in ("half", "hundred", "thousand", "million", "billion", "trillion", "minus")}
)
_DATE_WORDS = {name[:size]: name for name in _CALENDAR.split() for size in (3, len(name))} | {"sept": "september"}
_NUMBER = re.compile(r"\d+(?:\.\d+)?|[〇零一二两三四五六七八九十百千万亿]+|(?<=[周期])[日天]")

# Parts of speech, as jieba's dictionary tags them.
_NAME_TAGS = ("nr", "ns", "nt", "nz")
_GRAMMAR_TAGS = frozenset(("c", "d", "p", "r", "u", "uj", "ul", "uz", "ug", "uv", "ud", "y"))

_SHORT_NAME_LETTERS = 5
_VOWELS = frozenset("aeiouy")
_ROMAN_NUMERAL = re.compile("(?=..)X{0,3}(?:I[XV]|V?I{0,3})")


@lru_cache(maxsize=4096)
def _stem(word: str) -> str:
    # A stemmer is not safe to share between threads, and is cheap to make.
    return str(Stemmer.Stemmer("english").stemWord(word.lower()))


def _lines(name: str) -> Iterator[str]:
    text = Path(__file__).with_name(name).read_text(encoding="utf-8")
    return (line for line in text.splitlines() if not line.startswith("#"))


@cache
def _sides() -> dict[str, set[tuple[int, int]]]:
    sides: dict[str, set[tuple[int, int]]] = {}
    for number, line in enumerate(_lines("contrasts.txt")):
        for side, words in enumerate(line.split("|")):
            for word in words.split():
                sides.setdefault(_stem(word), set()).add((number, side))
    return sides


@cache
def _groups() -> dict[str, int]:
    return {_stem(word): number for number, line in enumerate(_lines("synonyms.txt")) for word in line.split()}


@cache
def _taiwanese() -> Callable[[str], str]:
    import opencc

    there, back = opencc.OpenCC("s2twp"), opencc.OpenCC("t2s")
    return lambda text: str(back.convert(there.convert(text)))


def _tag(word: str) -> str:
    import rjieba

    tagged = rjieba.tag(word, False)
    # What the dictionary lacks is most often a name.
    return str(tagged[0][1]) if len(tagged) == 1 else "nz"


def sides(word: str) -> set[tuple[int, int]]:
    """The contrasts that the word takes part in, and its side in each."""
    return _sides().get(_stem(word), set())


def is_negation(word: str) -> bool:
    return word.lower() in _NEGATIONS


def is_set_word(word: str) -> bool:
    return word in _SET_WORDS


def negates(one: str, other: str) -> bool:
    """As 不合格 does 合格, and unsafe does safe."""
    shorter, longer = sorted((one.lower(), other.lower()), key=len)
    return bool(shorter) and any(longer == prefix + shorter for prefix in _NEGATING_PREFIXES)


def _chinese_number(numerals: str) -> str:
    """十三 as 13, and 二〇二六 as 2026. One with 万 or 亿 is left as it is."""
    if not set(numerals) <= set("〇零一二两三四五六七八九十百千"):
        return numerals
    values = [int(unicodedata.numeric(character)) for character in numerals.replace("两", "二")]
    if max(values) < 10:
        return "".join(map(str, values))
    total = digit = 0
    for value in values:
        total, digit = (total, value) if value < 10 else (total + (digit or 1) * value, 0)
    return str(total + digit)


def figures(word: str) -> list[str]:
    """The numbers, months and weekdays in a word, each in one spelling."""
    lower = word.lower()
    if lower in _FIGURE_WORDS:
        return [_FIGURE_WORDS[lower]]
    if lower in _DATE_WORDS and word[0].isupper():
        return [_DATE_WORDS[lower]]
    if _ROMAN_NUMERAL.fullmatch(word):
        return [lower]
    if word.isascii() and word.isalnum() and not word[0].isdigit():
        return [] if word.isalpha() else [lower]
    return list(map(_in_digits, _NUMBER.findall(word)))


def spelling(words: list[str]) -> str:
    """The same however the words are cut, and whether their numbers are digits or Chinese numerals."""
    return "".join(_NUMBER.sub(lambda found: f"<{_in_digits(found[0])}>", word.lower()) for word in words)


def _in_digits(number: str) -> str:
    return _decimal(number) if number[0].isdigit() else _chinese_number(number)


def _decimal(number: str) -> str:
    whole, _, fraction = f"{Decimal(number):f}".partition(".")
    return f"{whole}.{fraction}".rstrip("0").rstrip(".")


def is_name(word: str) -> bool:
    if has_han(word):
        return len(word) > 1 and _tag(word).startswith(_NAME_TAGS)
    return word[0].isupper() and not is_grammar(word)


def is_in_dictionary(word: str) -> bool:
    import rjieba

    return len(rjieba.cut(word, False)) == 1


def is_grammar(word: str) -> bool:
    """A word with no subject matter of its own. In capitals it is a label: Block A, the US, the WHO."""
    if has_han(word):
        return _tag(word) in _GRAMMAR_TAGS
    return word.lower() in STOP_WORDS and not word.isupper()


def _lacks_one_letter(shorter: str, longer: str) -> bool:
    return len(longer) == len(shorter) + 1 and any(
        longer[:place] + longer[place + 1 :] == shorter for place in range(len(longer))
    )


def _is_misspelling(one: str, other: str) -> bool:
    shorter, longer = sorted((one.lower(), other.lower()), key=len)
    if len(longer) > 40 or any(map(str.isdigit, longer)) or is_negation(one) != is_negation(other):
        return False
    if _lacks_one_letter(shorter, longer):
        # Units and initials are a letter apart by nature: km and m, UAE and AE.
        is_unit = len(longer) < 4 and _VOWELS.isdisjoint(longer)
        return len(longer) > 4 or not (is_unit or (one.isupper() and other.isupper()))
    # Two letters swapped, or -ise for -ize. One letter changed is not enough: Iran is not Iraq.
    swapped = any(
        shorter == longer[:place] + longer[place + 1] + longer[place] + longer[place + 2 :]
        for place in range(len(longer) - 1)
    )
    return len(shorter) > 4 and (swapped or shorter.replace("z", "s") == longer.replace("z", "s"))


def _is_contraction(one: str, other: str) -> bool:
    """A word written with some of its consonants only, as bn is for billion and hrs for hours."""
    shorter, longer = sorted((one.lower(), other.lower()), key=len)
    if len(shorter) < 2 or not longer.isalpha() or _VOWELS.intersection(shorter) or _VOWELS.isdisjoint(longer):
        return False
    letters = iter(longer)
    same_ends = (shorter[0], shorter[-1]) == (longer[0], longer[-1])
    return same_ends and len(longer) > len(shorter) + 1 and all(letter in letters for letter in shorter)


def is_respelled_figure(one: str, other: str) -> bool:
    """As milion and mn are for million. Eight and eighty are both figures, so neither is a slip."""
    if has_han(one + other) or bool(figures(one)) == bool(figures(other)):
        return False
    return _is_misspelling(one, other) or _is_contraction(one, other)


def are_alike(one: str, other: str) -> bool:
    """Synonyms, forms or spellings of one word."""
    if _groups().get(_stem(one), -1) == _groups().get(_stem(other)) or sides(one) & sides(other):
        return True
    if has_han(one) or has_han(other):
        return one == other or _taiwanese()(one) == other or _taiwanese()(other) == one
    if one[0].isupper() and other[0].isupper():
        # Mali is not Malik, nor Mill Road Mills Road. Long names are seldom so close.
        shorter, longer = sorted((one.lower(), other.lower()), key=len)
        may_be_slip = longer in STOP_WORDS or (len(longer) > _SHORT_NAME_LETTERS and not longer.startswith(shorter))
        return shorter == longer or (may_be_slip and _is_misspelling(one, other))
    return _stem(one) == _stem(other) or _is_misspelling(one, other) or _is_contraction(one, other)
