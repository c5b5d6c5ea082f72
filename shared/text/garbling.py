"""Tells text that was read in the wrong encoding, so that it is refused and not stored."""

import re

# Fewer characters than this are a slip, such as a summary that was cut by bytes.
_FEWEST = 3
_HIGH = "\x80-\x9f\xa1-\xff" + bytes(range(0x80, 0xA0)).decode("cp1252", "ignore")
_LETTER = "\xc0-\xd6\xd8-\xff"
_NEVER_IN_WORDS = "¢£¤¥¦§¨©ª¬¯±µ¶¸º¼½¾×÷"
# Lost characters, and what another script or UTF-8 looks like when it is read as Latin-1.
# A short run that touches a plain letter is the accents and quotation marks of a real word: süß“, küçük.
_SIGNS = re.compile(
    f"\ufffd|[{_LETTER}][{_HIGH}]{{5,}}|(?<![A-Za-z{_LETTER}])[{_LETTER}][{_HIGH}]{{2,}}+(?![A-Za-z])"
    f"|[{_LETTER}](?=[{_HIGH}]*[{_NEVER_IN_WORDS}])[{_HIGH}]{{2,}}|[ÂÃ][\xa0-\xbf]|â€[{_HIGH}]"
)
_LEFT_BY_WRITER = re.compile(rb"(?<![\x80-\xff])(?:\xef\xbf\xbd){1,3}(?![\x80-\xff])")
_SAVED_TWICE = re.compile("[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}")
_PRIVATE = re.compile("[\ue000-\uf8ff]")
# Two in five Big5 characters end in an ASCII byte, which GB2312 does not allow.
_FEWEST_UNLIKE_BIG5 = 20


def is_garbled(text: str) -> bool:
    return _is_much(_SIGNS.findall(text), text)


def is_mislabelled(data: bytes, encoding: str) -> bool:
    """Whether the bytes belie the encoding. Chinese in the wrong Chinese encoding can look like any other Chinese."""
    text = data.decode(encoding, "replace")
    if encoding.startswith("utf"):
        # Other signs, and U+FFFD for one character, were left by the writer's own software: no label would mend them.
        lost = text.count("\ufffd") and text.count("\ufffd") - len(b"".join(_LEFT_BY_WRITER.findall(data)).decode())
        return _is_much(["\ufffd"] * lost, text)
    return (
        is_garbled(text)
        or _is_much(_PRIVATE.findall(text), text)
        or _fits(data, "utf-8", _FEWEST)
        or (encoding.startswith("big5") and _fits(data, "gb2312", _FEWEST_UNLIKE_BIG5))
    )


def mended(text: str) -> str:
    """Undoes a publisher's own slip: UTF-8 that was read as Latin-1 and saved again. Stray controls give it away."""
    if not re.search("[\x80-\x9f]", text):
        return text
    return _SAVED_TWICE.sub(lambda found: found[0].encode("latin-1").decode(errors="ignore") or found[0], text)


def _is_much(signs: list[str], text: str) -> bool:
    # One run of Latin-1 may be a whole sentence.
    count = sum(max(1, len(sign) // 3) for sign in signs)
    return count >= _FEWEST and 5 * sum(map(len, signs)) > _beyond_ascii(text)


def _fits(data: bytes, encoding: str, fewest: int) -> bool:
    text = data.decode(encoding, "replace")
    return _beyond_ascii(text) >= max(fewest, 20 * text.count("\ufffd"))


def _beyond_ascii(text: str) -> int:
    return len(text) - len(text.encode("ascii", "ignore"))
