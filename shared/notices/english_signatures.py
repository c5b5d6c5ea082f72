"""Who issued an English notice, when, and under what number."""

import re
from collections.abc import Sequence

from shared.notices.english_deadlines import day_at
from shared.notices.issuers import Signature

_END_LINES = 8
_BODY = re.compile(
    r"(?=.*\b(?:Council|Department|Ministry|Office|Bureau|Board|Commission|Authority|Agency|Committee|University"
    r"|Secretariat|Administration)\b)[A-Z][\w’'-]+(?:,? (?:[A-Z][\w’'-]+|of|for|and|the|on|&)){1,10}"
)
_DATED = re.compile(r"(?:Dated(?: this)?|Date(?: of (?:issue|notice))?|Issued(?: on)?):? (?=.{8,24}$)")
_NUMBERED = re.compile(
    r"^(?:(?:Our [Rr]ef|Ref(?:erence)?(?: [Nn]o| [Nn]umber)?)\.?:|\[?Docket No\.) ?((?=\S*\d)[A-Z\d][\w/.–-]{3,40}\w)"
    r"|^((?:[A-Z]\w+ ){0,3}(?:Circular|Notice) No\.? ?\d[\w/-]{0,20}(?: of \d{4})?)",
    re.MULTILINE,
)


def english_signature(lines: Sequence[str]) -> Signature:
    """From "From:" and "Date:" at its head, or from a body's name beside a date at its foot."""
    head, foot = lines[:_END_LINES], lines[1:][-_END_LINES:]
    issuers = [line[5:].strip() for line in head if line.startswith("From:") and _BODY.fullmatch(line[5:].strip())]
    # At the head, "Date:" alone may be that of a meeting.
    labelled = [line for line in (*head, *foot) if issuers or not line.startswith("Date:")]
    days = [day_at(line, label.end()) for line in labelled if (label := _DATED.match(line))]
    for at, line in enumerate(foot):
        label = _DATED.match(line)
        if len(line) < 40 and (day := day_at(line, label.end() if label else 0)):
            beside = [one for one in foot[max(0, at - 1) : at + 4] if len(one) < 120 and _BODY.fullmatch(one)]
            if beside and (label or at >= len(foot) - 2):
                issuers, days = [*issuers, *beside], [*days, day]
    return Signature(tuple(issuers[:1]), next(filter(None, days), None))


def english_number(title: str, catalogue: str) -> str:
    found = _NUMBERED.search(f"{title}\n{catalogue}")
    return found[found.lastindex or 0] if found else ""
