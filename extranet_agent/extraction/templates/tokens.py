"""Word-level tokens. A date, a time or a link is one token, whatever spaces and colons it holds."""

import re

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_TIME = r"\d\d?[:：]\d\d(?:[:：]\d\d)?(?: ?[ap]m\b)?"
_DAY = (
    r"(?:19|20)\d\d ?[-/.年] ?\d\d? ?[-/.月] ?\d\d?(?: ?日)?|\d\d?[-/.]\d\d?[-/.](?:19|20)\d\d"
    rf"|{_MONTH} \d\d?(?:st|nd|rd|th)?,? \d{{4}}|\d\d? {_MONTH},? \d{{4}}"
)
_LINK = r"(?:https?://|www\.)[!-~]+"
_DATE = rf"(?:{_DAY})(?:,? ?T?{_TIME})?"
_TOKEN = re.compile(rf"{_DATE}|{_TIME}|{_LINK}|\d+|[^\W\d]+|\S", re.IGNORECASE)
_KINDS = re.compile(
    rf"(?P<date>{_DATE})|(?P<time>{_TIME})|(?P<link>{_LINK})|(?P<email>[\w.+-]+@[\w.-]+)"
    r"|(?P<price>[$€£¥￥] ?\d[\d,.]*|\d[\d,.]* ?万?元)|(?P<phone>\+?(?:1[ -])?\(?\d{3,4}[). -]{1,2}\d{3,4}[. -]?\d{4})"
    r"|(?P<number>[-+]?\d[\d,.]*%?)|(?P<mark>[\W_]+)",
    re.IGNORECASE,
)
_MAX_KIND_CHARACTERS = 120

DATE = re.compile(_DATE, re.IGNORECASE)


def tokens(text: str) -> list[re.Match[str]]:
    """The words of `text`, each with its place. A run of Chinese characters is one word."""
    return list(_TOKEN.finditer(text))


def kind_of(text: str) -> str:
    """date, time, link, email, price, phone, number or mark (punctuation) if the whole text is one; else text."""
    found = _KINDS.fullmatch(text) if len(text) <= _MAX_KIND_CHARACTERS else None
    return (found.lastgroup if found else None) or "text"


def width(text: str) -> int:
    """Length in Latin letters. A Chinese character says about as much as two."""
    return (len(text) + len(text.encode(errors="ignore"))) // 2


def squeeze(text: str) -> str:
    return " ".join(text.split())
