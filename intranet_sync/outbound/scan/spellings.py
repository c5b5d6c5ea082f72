"""The other ways in which addresses, programs and typists write the same words."""

import base64
import html
import re
from contextlib import suppress
from functools import cache
from urllib.parse import unquote

from shared.text.decoding import OFFICE_ENCODINGS
from shared.text.normalising import HAN, RADICALS, has_han, normalise

BLANK_LETTERS = "\u115f\u1160\u3164\uffa0"
"""Unicode counts these as letters, but they show as nothing."""

_ESCAPE_LAYERS = 3
_PUNYCODE = re.compile(r"xn--([a-z0-9-]{1,59})", re.IGNORECASE)
_SCRIPT_ESCAPE = re.compile(r"[%\\]u([0-9a-fA-F]{4})")
# A slash is a letter of Base64, and also what sets it off in a path.
_BASE64 = (re.compile(r"[A-Za-z0-9+/]{8,}"), re.compile(r"[A-Za-z0-9_-]{8,}"))
# Excel stores a long number as 1.1010519491231E+17.
_EXPONENT_FORM = re.compile(r"(?<!\d)(\d)\.(\d{10,18})[Ee]\+?(1[4-8])(?!\d)")
_BETWEEN_HAN = re.compile(rf"(?<=[{HAN}])[\W_]+(?=[{HAN}])")
_LOOKALIKES = RADICALS | str.maketrans("", "", BLANK_LETTERS)


def spellings(text: str) -> set[str]:
    """The text as it stands, and with the escapes of addresses, web pages and spreadsheets undone."""
    found = _unescaped(text)
    tokens = {token for spelling in found for pattern in _BASE64 for token in pattern.findall(spelling)}
    # Sign-in pages and redirectors carry a whole address this way.
    found |= _unescaped("\n".join(filter(None, map(_from_base64, sorted(tokens)))))
    return {_EXPONENT_FORM.sub(_in_full, spelling).translate(_LOOKALIKES) for spelling in found}


def from_punycode(text: str) -> str:
    def decoded(label: re.Match[str]) -> str:
        with suppress(UnicodeError):
            return label[1].encode().decode("punycode")
        return label[0]

    return _PUNYCODE.sub(decoded, text)


def closed_up(text: str) -> str:
    """Scripts are converted by the word (計畫 is 计划, but 畫 is 画), so a word must be whole first."""
    return _BETWEEN_HAN.sub("", text)


def folded(text: str) -> str:
    """Normalised, and then again a character at a time, since 乾 becomes 干 beside some neighbours and not others."""
    text = normalise(text)
    return text.translate({ord(letter): _alone(letter) for letter in set(text) if has_han(letter)})


@cache
def _alone(letter: str) -> str:
    return normalise(letter)


def _unescaped(text: str) -> set[str]:
    found = {text}
    for encoding in OFFICE_ENCODINGS:
        plain = text
        for _ in range(_ESCAPE_LAYERS):
            plain = _SCRIPT_ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), plain)
            plain = from_punycode(html.unescape(unquote(plain, encoding)))
        found.add(plain)
    return found


def _from_base64(token: str) -> str:
    with suppress(ValueError):
        if (text := base64.urlsafe_b64decode(token + "==").decode()).isprintable():
            return text
    return ""


def _in_full(number: re.Match[str]) -> str:
    return (number[1] + number[2]).ljust(int(number[3]) + 1, "0")
