"""Makes sense of what people type into a request or a release."""

import re
import unicodedata
from collections.abc import Sequence

from bundle_format.payloads.request import LONGEST_ADDRESS, LONGEST_TERM, MOST_ADDRESSES, MOST_TERMS
from intranet_sync.library.reading.search.query import Query
from intranet_sync.outbound.scan.spellings import BLANK_LETTERS
from shared.errors import InputError
from shared.messages import Message
from shared.urls import canonical, is_web_url

_QUOTES = '"“”「」'
_TERM = re.compile(rf"[{_QUOTES}]([^{_QUOTES}]*)[{_QUOTES}]?|([^\s,，;；、{_QUOTES}]+)")
_BARE_SITE = re.compile(r"(?:[\w-]+\.)+[^\W\d]{2,}(?::\d+)?(?:[/?]\S*)?")
_HOUR = re.compile(r"([01]?\d|2[0-4])(?::00|点|时)?")
_UNSEEN = re.compile(f"[{BLANK_LETTERS}\u034f\ufe00-\ufe0f\U000e0100-\U000e01ef]")


def visible(text: str) -> str:
    """Without the characters that an approver could not see."""
    hidden = ("Cc", "Cf", "Cs")
    kept = (letter for letter in text if letter in "\n\t" or unicodedata.category(letter) not in hidden)
    return _UNSEEN.sub("", "".join(kept)).strip()


def terms_in(text: str) -> tuple[str, ...]:
    """Spaces and commas part terms; quotation marks hold one together."""
    return _checked([quoted or bare for quoted, bare in _TERM.findall(visible(text))])


def phrases_in(text: str) -> tuple[str, ...]:
    return _checked([re.sub(f"[{_QUOTES}]", " ", line) for line in visible(text).splitlines()])


def spelled(terms: Sequence[str]) -> str:
    """What `terms_in` would read back."""
    return " ".join(term if _TERM.fullmatch(term) else f'"{term}"' for term in terms)


def boxes_for(search: str) -> dict[str, str]:
    """A search, as far as the subscription form can say it: that has room for one set of alternatives."""
    query = Query.parse(search)
    alone = [group[0] for group in query.groups if len(group) == 1]
    return {
        "all_terms": spelled([term.text for term in alone if not term.quoted]),
        "phrases": "\n".join(term.text for term in alone if term.quoted),
        "any_terms": spelled([term.text for group in query.groups if len(group) > 1 for term in group]),
        "none_terms": spelled([term.text for term in query.excluded]),
    }


def _checked(found: list[str]) -> tuple[str, ...]:
    terms = tuple(dict.fromkeys(" ".join(term.split()) for term in found if any(map(str.isalnum, term))))
    if len(terms) > MOST_TERMS or any(len(term) > LONGEST_TERM for term in terms):
        raise InputError(
            Message(
                f"A box takes up to {MOST_TERMS} terms of {LONGEST_TERM} characters. Use fewer or shorter ones.",
                f"每栏最多 {MOST_TERMS} 个词，每个最多 {LONGEST_TERM} 个字符。请删减。",
            )
        )
    return terms


def address_in(text: str) -> str:
    """In its one spelling, and so without tracking parameters. Raises InputError."""
    text = visible(text).strip("\"'<>“” ").replace("：//", "://")
    text = f"https://{text}" if _BARE_SITE.fullmatch(text) else re.sub("^feed://", "http://", text)
    if not is_web_url(text) or len(address := canonical(text)) > LONGEST_ADDRESS:
        raise InputError(
            Message(
                f"“{text[:60]}” is not a web address of up to {LONGEST_ADDRESS:,} characters. "
                "Write it like https://example.org/news/.",
                f"“{text[:60]}”不是有效的网址（最长 {LONGEST_ADDRESS:,} 个字符）。"
                "请写成 https://example.org/news/ 的形式。",
            )
        )
    if re.match(r"[^/]*/+[^/?#]*@", text):
        raise InputError(
            Message(
                "No user name or password leaves. Take it out of the address.", "用户名和密码不得外发。请从网址中删去。"
            )
        )
    return address


def addresses_in(text: str) -> tuple[str, ...]:
    pieces = re.split(r"[\s，；、]+|[,;](?=\s|https?:|$)", visible(text))
    addresses = tuple(dict.fromkeys(address_in(piece) for piece in pieces if piece))
    if len(addresses) > MOST_ADDRESSES:
        raise InputError(Message(f"Give up to {MOST_ADDRESSES} addresses.", f"最多填写 {MOST_ADDRESSES} 个网址。"))
    return addresses


def hours_in(text: str) -> tuple[int, ...]:
    found = [_HOUR.fullmatch(piece) for piece in re.findall(r"[^\s,;、]+", unicodedata.normalize("NFKC", text))]
    if not all(found):
        raise InputError(
            Message("Give update times as whole hours, like 8:00, 14:00.", "更新时刻须为整点，如 8:00, 14:00。")
        )
    return tuple(sorted({int(hour[1]) % 24 for hour in found if hour}))
