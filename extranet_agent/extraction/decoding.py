"""From a page's bytes to its text. Declared charsets are often wrong, so each is checked against the bytes."""

import codecs
import re
from collections.abc import Iterator

_BOMS = ((codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_LE, "utf-16-le"), (codecs.BOM_UTF16_BE, "utf-16-be"))
_DECLARATION_BYTES = 16_384
_SAMPLE_CHARACTERS = 400_000

_HEADER = re.compile(r"""charset\s*=\s*["']?\s*([\w:.-]+)""", re.IGNORECASE)
_COMMENT = re.compile(r"<!--.*?(?:-->|$)", re.DOTALL)
_DECLARATION = re.compile(
    r"""<(?:meta\b[^<>]{0,200}?charset|\?xml\b[^<>]{0,80}?encoding)\s*=\s*["']?\s*([\w:.-]+)""", re.IGNORECASE
)

# Each label stands for the widest charset of its family, as it does in a browser.
_FAMILIES = {
    "utf-8": "utf8 unicode11utf8",
    "gb18030": "gb18030 gb2312 gbk xgbk gb231280 windows936 cp936 ms936 chinese csgb2312 euccn isoir58",
    "big5hkscs": "big5 big5hkscs cnbig5 xxbig5 csbig5 cp950",
    "cp932": "shiftjis sjis xsjis mskanji windows31j cp932",
    "euc_jp": "eucjp xeucjp",
    "iso2022_jp": "iso2022jp",
    "cp949": "euckr ksc56011987 korean windows949 cp949",
    "cp1252": "iso88591 latin1 l1 ascii usascii",
    "cp874": "tis620 windows874 iso885911",
    "koi8-r": "koi8r",
    "koi8-u": "koi8u",
    **{f"cp{number}": f"windows{number} cp{number}" for number in range(1250, 1259) if number != 1252},
    **{f"iso8859-{number}": f"iso8859{number}" for number in (2, 3, 4, 5, 6, 7, 8, 9, 10, 13, 14, 15, 16)},
}
_CODECS = {label: codec for codec, labels in _FAMILIES.items() for label in labels.split()}
_CODECS |= {"windows1252": "cp1252", "cp1252": "cp1252"}

# The wrong one of these decodes without an error, but gives hardly any of the language's commonest characters.
_CHINESE_CODECS = ("gb18030", "big5hkscs")
_COMMON = re.compile("[的一是不了在人有我他中大为為上个個国國和年月日发發会會时時关關于於通知公告新工作，。、：]")
# UTF-8 that was read as Latin-1 and saved again. Control characters, which no real text holds, give it away.
_STRAY_CONTROL = re.compile(b"\xc2[\x80-\x9f]")
_ENCODED_TWICE = re.compile("[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}")
_NOT_ASCII = re.compile("[^\x00-\x7f]")


def decode(data: bytes, content_type: str = "") -> str:
    """The text of a page or feed. Never fails: a damaged character becomes U+FFFD and spares its neighbours."""
    for bom, codec in _BOMS:
        if data.startswith(bom):
            return data[len(bom) :].decode(codec, "replace")
    if data[:4].count(0) == 2 and b"<" in data[:2]:
        return data.decode("utf-16-le" if data[0] else "utf-16-be", "replace")
    if b"\x1b" in data and data.isascii() and "iso2022_jp" in _declared(data, content_type):
        return data.decode("iso2022_jp", "replace")
    text = data.decode("utf-8", "replace")
    if _is_sound(text):
        return _ENCODED_TWICE.sub(_decoded_again, text) if _STRAY_CONTROL.search(data) else text
    # Servers send ISO-8859-1 and UTF-8 by default, whatever the page holds; any other label was somebody's choice.
    chosen = next((codec for codec in _declared(data, content_type) if codec not in ("utf-8", "cp1252")), None)
    if chosen and chosen not in _CHINESE_CODECS:
        return data.decode(chosen, "replace")
    readings = {codec: _realigned(data, codec) for codec in _CHINESE_CODECS}
    shares = {codec: _common_share(reading) for codec, reading in readings.items()}
    best = max(shares, key=lambda codec: shares[codec] + 0.03 * (codec == chosen))
    if _common_share(text) > max(shares[best], 0.05):
        return text
    if chosen or shares[best] > 0.04 or _is_all_gb2312(data):
        return readings[best]
    return data.decode("cp1252", "replace")


def _declared(data: bytes, content_type: str) -> Iterator[str]:
    opening = _COMMENT.sub("", data[:_DECLARATION_BYTES].decode("latin-1"))
    for found in (_HEADER.search(content_type), _DECLARATION.search(opening)):
        if found and (codec := _CODECS.get(re.sub(r"[\W_]", "", found[1].lower()))):
            yield codec


def _is_sound(text: str) -> bool:
    """Whether UTF-8 is right but for a few cut characters. Other charsets break it at most characters."""
    damaged = text.count("\ufffd")
    return not damaged or damaged * 4 <= len(text) - len(text.encode("ascii", "ignore"))


def _decoded_again(found: re.Match[str]) -> str:
    return found[0].encode("latin-1").decode("utf-8", "ignore") or found[0]


def _common_share(text: str) -> float:
    sample = text[:_SAMPLE_CHARACTERS]
    return len(_COMMON.findall(sample)) / max(1, len(_NOT_ASCII.findall(sample)))


def _is_all_gb2312(data: bytes) -> bool:
    """Accented Latin letters stand alone between ASCII ones, which GB2312 does not allow."""
    try:
        data.decode("gb2312")
    except UnicodeDecodeError:
        return False
    return True


def _realigned(data: bytes, codec: str) -> str:
    """Decode so that half a character, left by a summary cut by bytes, cannot swallow the markup after it."""
    try:
        return data.decode(codec)
    except UnicodeDecodeError:
        # Neither charset uses these bytes inside a character.
        return "<".join(piece.decode(codec, "gapferry-skip-byte") for piece in data.split(b"<"))


def _skip_byte(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return "€" if error.object[error.start] == 0x80 else "\ufffd", error.start + 1


codecs.register_error("gapferry-skip-byte", _skip_byte)
