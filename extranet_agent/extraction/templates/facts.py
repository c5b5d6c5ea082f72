"""The fields that are worth a table beside an article."""

import re
from collections.abc import Sequence

from extranet_agent.extraction.templates.model import Column, Fields

MAX_VALUES = 20
MAX_CHARACTERS = 500

# What tells of the visit and not of the article: counters, and the site's clock.
_PASSING = re.compile(
    r"(?:[点點][击擊]|[浏瀏][览覽]|[阅閱][读讀]|[访訪][问問]|下载|人气|评论|点赞)(?:次[数數]|人[数次]|[量数數率])?"
    r"|今[天日]是?|views?|hits|reads|today(?: is)?",
    re.IGNORECASE,
)
_SAYS_NOTHING = re.compile(r"\W*(?:[次人条个]|\d\d?[.、])?\W*")
_LONGEST_STATED_CHARACTERS = 80


def facts_of(fields: Fields, columns: Sequence[Column], title: str, body: str) -> Fields:
    """Those that cross. One without a label goes when it only repeats the article, or another field."""
    bare_body = _bare(body)
    crossing = [
        column
        for column in columns
        if column.crosses and column.name in fields and _is_fact(column, fields[column.name], body, bare_body)
    ]
    told = _bare(title, body, *(value for column in crossing if column.labelled for value in fields[column.name]))
    facts = {}
    for column in crossing:
        values = fields[column.name][:MAX_VALUES]
        new = sum(len(value) for value in values if _bare(value) not in told)
        if column.labelled or 2 * new > sum(map(len, values)):
            facts[column.name] = tuple(map(_shortened, values))
            told += _bare(*values)
    return facts


def _is_fact(column: Column, values: Sequence[str], body: str, bare_body: str) -> bool:
    label = re.sub(r" \(\d+\)$", "", column.name)
    if not any(map(str.isalpha, label)) or _PASSING.fullmatch(label) or all(map(_SAYS_NOTHING.fullmatch, values)):
        return False
    if not column.labelled or not re.search(
        f"{re.escape(_bare(label))}[:：︰]{re.escape(_bare(values[0]))}", bare_body
    ):
        return True
    # A colon in the body mostly stands in a sentence. A fact has a short line, or a stretch of one, to itself.
    stated = "".join(values[:MAX_VALUES])
    if len(stated) > _LONGEST_STATED_CHARACTERS or re.search("[。；！？]", stated):
        return False
    name, *parts = ("[^\\S\n]*".join(map(re.escape, _bare(text))) for text in (label, *values[:MAX_VALUES]))
    value = r"\W*".join(parts)
    return re.search(rf"(?:^|[\s.、)）]){name}\s*[:：︰]\s*{value}(?:\s|$)", body) is not None


def _bare(*texts: str) -> str:
    return "".join("".join(texts).split())


def _shortened(value: str) -> str:
    return value if len(value) <= MAX_CHARACTERS else value[: MAX_CHARACTERS - 1] + "…"
