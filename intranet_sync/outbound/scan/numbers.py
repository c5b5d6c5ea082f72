"""Identity and bank-card numbers, however they are grouped or broken."""

import re
from collections.abc import Iterator
from datetime import UTC, date, datetime

from intranet_sync.outbound.scan.hits import Hit
from shared.messages import Message

_GAP = r"[\s\-‐–—_+./·,、|]"
_DIGIT_GROUPS = re.compile(rf"\d+(?:{_GAP}{{1,4}}\d+)*(?:[ \-\n]?(?:[×✕✖χΧхХ]|[Xx](?![A-Za-z]{{2}})))?")
_GROUP = re.compile(r"\d+|[×✕✖χΧхХXx]")
# The digits of a fraction, or in the middle of a hash, are nobody's number.
_FRACTION = re.compile(r"0\.\d")
_IN_A_CODE = re.compile(r"\d[a-fA-F]{1,6}\Z")
_REGION = r"(?:1[1-5]|2[1-3]|3[1-7]|4[1-6]|5[0-4]|6[1-5]|71|8[1-3])\d{4}"
_IDENTITY_CARD = re.compile(rf"{_REGION}(?:((?:19|20)\d{{6}})\d{{3}}[\dX]|(\d{{6}})\d{{3}})")
_BANK_CARD = re.compile(r"3[47]\d{13}|(?:[3-69]\d|2[2-7])\d{14,17}")
_SHORTEST_NUMBER, _LONGEST_NUMBER = 15, 19
_IDENTITY_GROUPS = ([6, 8, 4], [6, 4, 4, 4], [6, 4, 2, 2, 4], [3, 3, 8, 4], [6, 6, 6], [6, 6, 3], [4, 4, 4, 4, 2])
_CARD_GROUPS = ([4, 6, 5], [6, 13], [6, 10])
_NEAR = r"[^\d\n]{0,12}\n?[^\d\n]{0,3}\Z"
_IDENTITY_LABEL = re.compile(
    rf"(?:身份证|证件号|身份号|\b(?:id (?:card|no|number)|identity|national id)){_NEAR}", re.IGNORECASE
)
_CARD_LABEL = re.compile(rf"(?:卡|[账帐][号户]|\b(?:card|account|acct|visa|amex)){_NEAR}", re.IGNORECASE)
_ACCOUNT_LABEL = re.compile(r"(?:[卡账帐]号|银行卡|\b(?:card|account) (?:no|number))\W{0,4}\Z", re.IGNORECASE)
_OTHER_LABEL = re.compile(
    r"(?:[编单批序文案条]号|[编代条]码|流水号|索引号|\b(?:order|invoice|tracking|serial|project|ref(?:erence)?"
    r"|isbn|imei|doi)\b[ a-z.#]{0,8})[\W为是]{0,4}[A-Za-z-]{0,8}\Z",
    re.IGNORECASE,
)
_IN_AN_ADDRESS = re.compile(r"(?:://|www\.|\.[a-z]{2,6}/|[?&][\w.-]+=)[!-~]*\Z", re.IGNORECASE)
_CARD_PARAMETER = re.compile(r"[?&][\w-]*(?:card|acct|account)[\w-]*=\Z", re.IGNORECASE)


def number_hits(text: str) -> Iterator[Hit]:
    for run in _DIGIT_GROUPS.finditer(text):
        if len(run[0]) < _SHORTEST_NUMBER:
            continue
        groups = list(_GROUP.finditer(text, *run.span()))
        for first, group in enumerate(groups):
            start, number = group.start(), ""
            is_fraction = (
                _FRACTION.match(text, max(start - 2, 0)) and not text[max(start - 3, 0) : max(start - 2, 0)].isdigit()
            )
            if is_fraction or (not first and _IN_A_CODE.search(text, max(start - 8, 0), start)):
                continue
            for last in range(first, min(first + _LONGEST_NUMBER, len(groups))):
                number += groups[last][0] if groups[last][0].isdigit() else "X"
                if len(number) > _LONGEST_NUMBER:
                    break
                if len(number) >= _SHORTEST_NUMBER and (hit := _judged(number, text, start, groups[last].end())):
                    yield hit


def _judged(number: str, text: str, start: int, end: int) -> Hit | None:
    is_identity = _has_a_birthday(number)
    written, before, last = text[start:end], text[max(start - 40, 0) : start], number[-4:]
    if not is_identity and not (_BANK_CARD.fullmatch(number) and _passes_luhn(number)):
        # An account's number has no check digit, and a typist may slip.
        if number.isdigit() and _ACCOUNT_LABEL.search(before) and not re.match(r"\W?\d", text[end : end + 2]):
            reason = Message(f"A number (…{last}) may be a bank account's.", f"号码（…{last}）可能是银行账号。")
            return Hit.at(False, reason, text, start, end)
        return None
    # A line may break anywhere in a number, or in place of a space.
    groupings = [[len(part) for part in re.findall(r"[^\W_]+", form)] for form in _forms(written)]
    in_address = _IN_AN_ADDRESS.search(text, max(start - 500, 0), start)
    is_other = _OTHER_LABEL.search(before) or in_address
    in_cells = re.search(r"[\t,|]", written) or written.count("\n") > 1
    if is_identity:
        is_usual = any(len(one) == 1 or one in _IDENTITY_GROUPS or set(one) == {1} for one in groupings)
        is_named, holds = _IDENTITY_LABEL.search(before), len(number) == 18 and _check_digit(number) == number[-1]
        if is_named or (holds and not _OTHER_LABEL.search(before) and (is_usual or not in_cells)):
            return Hit.at(
                True,
                Message(f"It holds an identity-card number (…{last}).", f"含有身份证号码（…{last}）。"),
                text,
                start,
                end,
            )
        # Excel turns the last three digits to zeros, and the rest still tells who it is.
        if holds or (is_usual and not is_other):
            reason = Message(
                f"A number (…{last}) may be an identity-card number.", f"号码（…{last}）可能是身份证号码。"
            )
            return Hit.at(False, reason, text, start, end)
        return None
    is_grouped = any(len(one) > 1 and (set(one[:-1]) == {4} or one in _CARD_GROUPS) for one in groupings)
    is_named = _CARD_PARAMETER.search(before) if in_address else _CARD_LABEL.search(before)
    if is_named or (is_grouped and not (is_other or in_cells)):
        return Hit.at(
            True, Message(f"It holds a bank-card number (…{last}).", f"含有银行卡号（…{last}）。"), text, start, end
        )
    if not is_other and ((is_grouped and "," not in written) or [len(number)] in groupings):
        return Hit.at(
            False,
            Message(f"A number (…{last}) may be a bank-card number.", f"号码（…{last}）可能是银行卡号。"),
            text,
            start,
            end,
        )
    return None


def _forms(written: str) -> tuple[str, str]:
    plain = re.sub(r"\W?[^\d\s]$", "0", written)
    return plain, re.sub(r" *\n *", "", plain, count=1)


def _has_a_birthday(number: str) -> bool:
    if not (found := _IDENTITY_CARD.fullmatch(number)):
        return False
    try:
        return date.fromisoformat(found[1] or "19" + found[2]).year <= datetime.now(UTC).year + 1
    except ValueError:
        return False


def _check_digit(number: str) -> str:
    """ISO 7064, MOD 11-2."""
    return "10X98765432"[sum(int(digit) * pow(2, 17 - place, 11) for place, digit in enumerate(number[:17])) % 11]


def _passes_luhn(number: str) -> bool:
    digits = [int(digit) for digit in reversed(number)]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0
