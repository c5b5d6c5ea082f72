"""Lines that a site repeats around its distinct stories are evidence of boilerplate, but not proof.

Notices from one office repeat their closing words, signature and contact details, and those are the story's. So a
repeated line goes only from either end of the body, and only with a second sign against it. Nothing is stored here:
the caller counts, for each site, how many distinct stories held each mark.
"""

import hashlib
from collections import Counter
from collections.abc import Container

from extranet_agent.extraction.article.attachments import offers_file
from extranet_agent.extraction.article.layout import Line
from extranet_agent.extraction.article.main_box import style_of
from extranet_agent.extraction.article.phrases import any_of

_OPENING_LINES, _CLOSING_LINES = 8, 16
_MOST_DROPPED = 0.5
_SPEAKS_OF_THE_SITE = any_of(
    "关注|關注|扫码|二维码|公众号|客户端|微[信博]|订阅|訂閱|投稿|爆料|点赞|在看|[转轉][载載]|版[权權]|本[站网網文]|更多|专页|專頁",
    r"\b(?:subscri|newsletter|follow|podcast|donat|support (?:us|our)|sign up|share|copyright|our (?:app|readers)"
    r"|click)",
)
_OFFICIAL = any_of(r"^特此|联系(?:人|电话|方式)|咨询电话|地址[:：]|[局厅部委府室院会司心署处]$|\d+日$")


def line_marks(lines: list[Line]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(_mark, lines[:_OPENING_LINES] + lines[-_CLOSING_LINES:])))


def without_repeats(lines: list[Line], repeated: Container[str]) -> list[Line]:
    if not any(mark in repeated for mark in line_marks(lines)):
        return lines
    styles = Counter(style_of(line) for line in lines if line.prose and _mark(line) not in repeated)
    dropped = set()
    for end in (lines[:_OPENING_LINES], lines[: -_CLOSING_LINES - 1 : -1]):
        for line in end:
            if _mark(line) not in repeated:
                if line.prose:
                    break
            elif _is_suspect(line, styles):
                dropped.add(line)
    if not styles or sum(line.size for line in dropped) > _MOST_DROPPED * sum(line.size for line in lines):
        return lines
    return [line for line in lines if line not in dropped]


def _is_suspect(line: Line, styles: Counter[tuple[str, ...]]) -> bool:
    if (
        offers_file(line)
        or any(run.mark and not run.mark.reference for run in line.runs)
        or _OFFICIAL.search(line.text)
        or any(box.tag in ("td", "th") and box.size < 200 for box in line.box.lineage())
    ):
        return False
    set_apart = style_of(line)[2:] not in {style[2:] for style in styles}
    return not line.size or set_apart or line.linked > 0 or _SPEAKS_OF_THE_SITE.search(line.text) is not None


def _mark(line: Line) -> str:
    content = line.text or " ".join(
        str(run.picture.items()) if run.picture is not None else str(run.mark)
        for run in line.runs
        if run.picture is not None or run.mark
    )
    return hashlib.blake2b(content.encode(), digest_size=8).hexdigest()
