"""Which of the fields that a template found beside an article are not worth a row."""

import re
from collections.abc import Sequence

# What tells of the visit and not of the article: counters, and the site's clock.
_PASSING = re.compile(
    r"(?:[点點][击擊]|[浏瀏][览覽]|[阅閱][读讀]|[访訪][问問]|下载|人气|评论|点赞)(?:次[数數]|人[数次]|[量数數率])?"
    r"|今[天日]是?|views?|hits|reads|today(?: is)?",
    re.IGNORECASE,
)
_SAYS_NOTHING = re.compile(r"\W*(?:[次人条个]|\d\d?[.、])?\W*")
_LONGEST_STATED_CHARACTERS = 80


def is_junk(name: str, values: Sequence[str]) -> bool:
    label = _label(name)
    return (
        not any(map(str.isalpha, label)) or bool(_PASSING.fullmatch(label)) or all(map(_SAYS_NOTHING.fullmatch, values))
    )


def is_prose(name: str, values: Sequence[str], body: str, bare_body: str) -> bool:
    """Whether the field is the two sides of a colon in one of the body's sentences. `bare_body` is `bare(body)`."""
    label = _label(name)
    if not values or not re.search(f"{re.escape(bare(label))}[:：︰]{re.escape(bare(values[0]))}", bare_body):
        return False
    # A fact has a short line, or a stretch of one, to itself.
    stated = "".join(values)
    if len(stated) > _LONGEST_STATED_CHARACTERS or re.search("[。；！？]", stated):
        return True
    name, *parts = ("[^\\S\n]*".join(map(re.escape, bare(text))) for text in (label, *values))
    value = r"\W*".join(parts)
    return re.search(rf"(?:^|[\s.、)）]){name}\s*[:：︰]\s*{value}(?:\s|$)", body) is None


def bare(*texts: str) -> str:
    return "".join("".join(texts).split())


def _label(name: str) -> str:
    return re.sub(r" \(\d+\)$", "", name)
