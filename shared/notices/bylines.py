"""What may stand in a byline."""

import re

from shared.text.normalising import has_han

_NO_NAME = re.compile(
    r"(?:本[网網站报報刊台局校院所厅部市县区]{1,2}|本单位|站内|网站|官网)?(?:原[创創]|[讯訊]|综合|[编編][辑輯]部?|整理|[记記]者|消息|发布)?"
    r"|网站名称|未知|佚名|不详|暂无|无|其[他它]|网络|互联网|转载|(?:系统|网站|超级)?管理员|null|none|undefined|unknown|admin(?:istrator)?\d*"
    r"|[\W\d_]+|\S*[{}$<>]\S*",
    re.IGNORECASE,
)
_ADDRESS = re.compile(r"(?:https?://.*|(?:www\.)[\w.-]+|[a-z\d-]+(?:\.[a-z\d-]+)+)/?")
_MAIL_WITH_NAME = re.compile(r"\S+@\S+ \((.+)\)")
_AROUND_NAME = re.compile(r"^(?:\w{0,8}[记記]者\s*(?=\w{2})|(?:\w+ )?[Bb]y )|(?<=[a-z]) ?(?:Updated|Published)\b.*")
_BETWEEN_NAMES = re.compile(r"[,，、;；/&|]| and ")
_RUNS_ON = re.compile(
    r"[。！？!?：:“”《》]|_[^\x00-\x7f]|\d{4}|\d[:/]\d|[的了是]\w{3}|\b(?:is|was|has|are|who|that|with)\b"
)
_LONGEST = 300
_MOST_WORDS, _LONGEST_CHINESE_NAME = 7, 20


def named_origin(origin: str) -> str:
    """Empty for 本网, "unknown", a bare host and the like, which name nobody to a reader."""
    origin = origin[:_LONGEST]
    return "" if _NO_NAME.fullmatch(origin) or _ADDRESS.fullmatch(origin) else origin


def named_author(author: str) -> str:
    """The names that `author` begins with. Empty if it is a run of text, or names nobody."""
    author = author[:_LONGEST]
    author = found[1] if (found := _MAIL_WITH_NAME.fullmatch(author)) else author
    author, end = _AROUND_NAME.sub("", author), 0
    for name in _BETWEEN_NAMES.split(author):
        words = name.split()
        too_long = max(map(len, words)) > _LONGEST_CHINESE_NAME if has_han(name) else len(words) > _MOST_WORDS
        if too_long or _RUNS_ON.search(name):
            break
        end = author.index(name, end) + len(name)
    return named_origin(author[:end].strip())
