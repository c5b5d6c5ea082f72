"""Drops the lines that a site puts around a text: source, editor, disclaimer, appeals to share."""

import re

_CREDIT = re.compile(r"\W*(?:来源|原标题|责任编辑|编辑|免责声明|editing by|source:)", re.I)


def without_credits(text: str) -> list[str]:
    return [line for line in map(str.strip, text.splitlines()) if line and not _CREDIT.match(line)]
