"""Finds what must not leave in the pieces of a text. It takes values and returns hits."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from intranet_sync.outbound.scan.hits import Hit, Piece, Place
from intranet_sync.outbound.scan.markings import marking_hits
from intranet_sync.outbound.scan.numbers import number_hits
from intranet_sync.outbound.scan.people import people_hits
from intranet_sync.outbound.scan.spellings import closed_up, folded, from_punycode, spellings
from shared.messages import Message
from shared.text.normalising import has_han, simplify

# A shorter Latin term occurs by chance inside other words.
_SHORTEST_INNER_TERM = 5
# An operator may type a whole list between one pair of quotation marks.
_BETWEEN_ENTRIES = re.compile(r"[，;；、\n]|,(?!\d{3})")
_DOMAIN_ENTRY = re.compile(r"(?:\w+://)?(?:[\w.-]*@)?[*.]*([\w.-]+)[^\s,;、]*")


@dataclass(frozen=True)
class Watchlist:
    terms: tuple[str, ...] = ()
    domains: tuple[str, ...] = ()
    people: tuple[str, ...] = ()


def scan_pieces(pieces: Iterable[Piece], watchlist: Watchlist) -> Iterator[Hit]:
    for place, text in pieces:
        reasons: set[Message] = set()
        for spelling in sorted(spellings(text), key=lambda one: (one != text, one)):
            # Another spelling repeats most of the text, with a slightly different context.
            hits = [hit for hit in _hits(spelling, place, watchlist) if hit.reason not in reasons]
            reasons.update(hit.reason for hit in hits)
            yield from (replace(hit, place=place) for hit in hits)


def _hits(spelling: str, place: Place, watchlist: Watchlist) -> Iterator[Hit]:
    text = simplify(spelling.replace("\r\n", "\n").replace("\r", "\n").replace("\u3000", "  "))
    yield from marking_hits(text, place)
    # An author's name does not leave, but a marking that stood in its place still says what the file is.
    if place == Place.AUTHOR:
        return
    yield from number_hits(text)
    yield from people_hits(text)
    reasons = list(_domains(text, watchlist.domains))
    if watchlist.terms or watchlist.people:
        reasons += [
            reason for plain in map(folded, {spelling, closed_up(spelling)}) for reason in _names(plain, watchlist)
        ]
    yield from (Hit(True, reason) for reason in dict.fromkeys(reasons))


def _domains(text: str, domains: tuple[str, ...]) -> Iterator[Message]:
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
