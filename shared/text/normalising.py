"""One spelling for text that differs only in width, script or case."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache

from shared.text.variants import standard_shapes

HAN = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
"""The Chinese characters, for use inside a regular expression's brackets."""

has_han = re.compile(f"[{HAN}]").search
_HAN, _KANA, _LATIN = re.compile(f"[{HAN}]"), re.compile("[\u3041-\u30fa]"), re.compile("[A-Za-z]")

# Invisible characters are a common watermark. OpenCC stops at a NUL, and cannot encode half a surrogate pair.
_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\xad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ud800-\udfff\ufeff"
    "\ufe00-\ufe0f\U000e0100-\U000e01ef]"
)
_COMMON_WIDE_MARKS = tuple(zip("，：；（）！？", ",:;()!?", strict=True))
# The text of a PDF often has the radical that shares a character's glyph. NFKC mends only the Kangxi radicals.
RADICALS = str.maketrans(
    "⺁⺇⺊⺎⺏⺐⺒⺓⺛⺝⺞⺠⺩⺫⺮⺻⺼⺽⻁⻂⻃⻄⻅⻆⻇⻉⻊⻋⻐⻑⻒⻓⻔⻗⻘⻙⻚⻛⻜⻝⻡⻢⻣⻤⻥⻦⻧⻨⻩⻪⻫⻬⻭⻮⻯⻰⻱⻲"
    "⺅⺉⺌⺖⺘⺙⺜⺡⺣⺤⺧⺨⺪⺬⺭⺯⺰⺲⺶⺾⻈⻌⻏⻖⻞⻟⻠㇐",
    "厂几卜兀尣尢巳幺旡月歺民王目竹聿肉臼虎衤覀西见角角贝足车钅長镸长门雨青韦页风飞食首马骨鬼鱼鸟卤麦黄黾齐齐齿齿龙龙龜龟"
    "亻刂小忄扌攵日氵灬爫牛犭疋示礻糹纟罒羊艹讠辶阝阝食食饣一",
)
_has_radical = re.compile("[\u2e80-\u2ef3\u31d0]").search


@cache
def _simplifier() -> Callable[[str], str]:
    import opencc

    # All that t2s does, and Hong Kong's own forms (衞, 敍) as well.
    convert: Callable[[str], str] = opencc.OpenCC("hk2s").convert
    return convert


def is_chinese(text: str) -> bool:
    """Not English that quotes a Chinese name, and not Japanese."""
    characters = len(_HAN.findall(text))
    return characters > 2 * len(_KANA.findall(text)) and 4 * characters > len(_LATIN.findall(text))


def simplify(text: str) -> str:
    """NFKC and Simplified Chinese, without invisible characters. Case and line breaks are kept."""
    text = _INVISIBLE.sub("", text)
    if text.isascii():
        return text
    # With these replaced, most Chinese text passes NFKC's quick check, which is far cheaper than its full pass.
    for wide, narrow in _COMMON_WIDE_MARKS:
        text = text.replace(wide, narrow)
    text = unicodedata.normalize("NFKC", text)
    if _has_radical(text):
        text = text.translate(RADICALS)
    return standard_shapes(_simplifier()(text)) if has_han(text) else text


def normalise(text: str) -> str:
    """`simplify`, in lower case."""
    return simplify(text).lower()
