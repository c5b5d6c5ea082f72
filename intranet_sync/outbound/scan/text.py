"""Finds what must not leave in a piece of text. It takes values and returns reasons."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from intranet_sync.outbound.scan.spellings import closed_up, folded, from_punycode, spellings
from shared.messages import Message
from shared.text.normalising import HAN, has_han, simplify

# A shorter Latin term occurs by chance inside other words.
_SHORTEST_INNER_TERM = 5

# 秘密 and "secret" are everyday words too, so they count only where they stand as a marking does.
_MARKING = re.compile(
    r"绝\s*密|[机秘]\s*密\s*(?:[★☆*▲]|级|文件|资料|材料)|密\s*级\W{0,5}(?:[机秘]\s*密|内\s*部)"
    rf"|(?<![{HAN}])[机秘]\s*密(?![{HAN}])"
    r"|内\s*部\s*(?:资\s*料|文\s*件|使\s*用)|[\[(【]\s*内\s*部\s*[\])】]|注意保密|(?:不得|严禁|禁止|请勿)外[传泄]"
    r"|(?<![A-Za-z])(?:SECRET|CONFIDENTIAL|RESTRICTED|NOFORN)(?![A-Za-z])"
    r"|(?i:top[\s_-]+secret|(?:internal|official)\s+use\s+only|(?:strictly|highly|company)\s+confidential"
    r"|classification\W{1,5}(?:secret|confidential|restricted|internal)"
    r"|(?:^|[\[(【])[^\w\n]{0,5}(?:secret|confidential)[^\w\n]{0,5}(?:$|[\])】]))",
    re.MULTILINE,
)
_DIGIT_GROUPS = re.compile(r"\d+(?:[\s\-‐–—_+]{1,3}\d+)*[Xx]?")
# The digits of a fraction, or in the middle of a hash, are nobody's number.
_FRACTION_OR_CODE = re.compile(r"(?:(?<![\d.])0\.|\d[a-fA-F]{1,6})\Z")
_BIRTHDAY = r"\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])"
_REGION = r"(?:1[1-5]|2[1-3]|3[1-7]|4[1-6]|5[0-4]|6[1-5]|71|8[1-3])\d{4}"
# By its shape, not its check digit: Excel turns the last three digits to zeros, and the rest still tells who it is.
_IDENTITY_CARD = re.compile(rf"{_REGION}(?:(?:19|20){_BIRTHDAY}\d{{3}}[\dXx]|{_BIRTHDAY}\d{{3}})")
_BANK_CARD = re.compile(r"3[47]\d{13}|(?:[3-69]\d|2[2-7])\d{14,17}")
_LONGEST_NUMBER = 19
# An operator may type a whole list between one pair of quotation marks.
_BETWEEN_ENTRIES = re.compile(r"[，;；、\n]|,(?!\d{3})")
_DOMAIN_ENTRY = re.compile(r"(?:\w+://)?(?:[\w.-]*@)?[*.]*([\w.-]+)[^\s,;、]*")


@dataclass(frozen=True)
class Watchlist:
    terms: tuple[str, ...] = ()
    domains: tuple[str, ...] = ()
    people: tuple[str, ...] = ()


def scan_text(text: str, watchlist: Watchlist) -> list[Message]:
    """One reason for each kind of hit. No reason repeats a whole number."""
    found: list[Message] = []
    for spelling in sorted(spellings(text)):
        found += _hits(simplify(spelling), watchlist.domains)
        if watchlist.terms or watchlist.people:
            for plain in map(folded, {spelling, closed_up(spelling)}):
                found += _names(plain, watchlist)
    return list(dict.fromkeys(found))


def _hits(text: str, domains: tuple[str, ...]) -> Iterator[Message]:
    if marking := _MARKING.search(text):
        shown = " ".join(marking[0].split())
        yield Message(f"It bears the classification marking “{shown}”.", f"含有密级标识“{shown}”。")
    yield from dict(_numbers(text)).values()
    dotted = text.lower().replace("。", ".")
    for entry in _DOMAIN_ENTRY.findall(simplify(from_punycode(" ".join(domains))).lower().replace("。", ".")):
        name = entry.strip(".")
        # A lone label such as "lan" is a domain only after a dot, an @ or a slash.
        start = r"(?<![a-z0-9-])" if "." in name else r"(?<=[.@/\\])"
        if name and re.search(rf"{start}{re.escape(name)}(?![a-z0-9])", dotted):
            yield Message(f"It names something under the inside domain {name}.", f"含有内网域名 {name} 下的名称。")


def _names(text: str, watchlist: Watchlist) -> Iterator[Message]:
    for term in map(str.strip, _BETWEEN_ENTRIES.split("\n".join(watchlist.terms))):
        if _holds(text, term, not_beside="a-z0-9" if len(term) < _SHORTEST_INNER_TERM else ""):
            yield Message(f"It holds the sensitive term “{term}”.", f"含有敏感词“{term}”。")
    for person in watchlist.people:
        # zhangwei2024 is still zhangwei, but u10012 is not u1001, and "ed" is in many a hash.
        is_distinct = len(person) >= _SHORTEST_INNER_TERM and person[-1].isalpha()
        if _holds(text, person, not_beside="a-z" if is_distinct else "a-z0-9"):
            yield Message(f"It holds the user name “{person}”.", f"含有用户名“{person}”。")


def _holds(text: str, term: str, *, not_beside: str) -> bool:
    """Spaces and punctuation between the letters hide nothing."""
    plain = folded(closed_up(term)).strip()
    letters = [letter for letter in plain if letter.isalnum()]
    if not letters:
        return bool(plain) and plain in text
    pattern = r"[\W_]*".join(letters)
    if not_beside and not has_han(plain):
        pattern = rf"(?<![{not_beside}]){pattern}(?![{not_beside}])"
    return bool(re.search(pattern, text))


def _numbers(text: str) -> Iterator[tuple[str, Message]]:
    for run in _DIGIT_GROUPS.finditer(text):
        groups = re.findall(r"\d+[Xx]?", run[0])
        if _FRACTION_OR_CODE.search(text, max(run.start() - 8, 0), run.start()):
            groups = groups[1:]
        for number, is_grouped_as_card in _joined(groups):
            end = number[-4:]
            if _IDENTITY_CARD.fullmatch(number):
                reason = Message(f"It holds an identity-card number (…{end}).", f"含有身份证号码（…{end}）。")
                yield "identity", reason
            elif is_grouped_as_card and _BANK_CARD.fullmatch(number) and _passes_luhn(number):
                yield "bank", Message(f"It holds a bank-card number (…{end}).", f"含有银行卡号（…{end}）。")


def _joined(groups: list[str]) -> Iterator[tuple[str, bool]]:
    """Each stretch of neighbouring groups that is grouped as people write long numbers, not as a table's row is."""
    for first in range(len(groups)):
        number, lengths = "", []
        for group in groups[first : first + 6]:
            number += group
            lengths.append(len(group))
            if len(number) > _LONGEST_NUMBER:
                break
            as_card = set(lengths[:-1]) <= {4} or lengths in ([4, 6, 5], [6, 13], [6, 10])
            if as_card or lengths in ([6, 8, 4], [6, 4, 4, 4], [6, 4, 2, 2, 4], [3, 3, 8, 4], [6, 6, 6], [6, 6, 3]):
                yield number, as_card


def _passes_luhn(number: str) -> bool:
    digits = [int(digit) for digit in reversed(number)]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0
