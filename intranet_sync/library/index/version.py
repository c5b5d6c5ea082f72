"""Which release's tokens the index holds."""

from intranet_sync.library.index.tokens import VERSION, fold
from intranet_sync.library.transactions import mark, set_mark
from shared.messages import Message
from shared.text.variants import standard_shapes

_LETTERS_ONCE_KEPT = "ßæœøłđð\u0131"


def index_trouble() -> Message | None:
    if mark("index") == str(VERSION):
        return None
    return Message(
        "The search index is being brought up to date, and may miss some older articles until then. "
        "That goes on while the portal serves; `gapferry portal reindex` does it at once.",
        "搜索索引正在更新，完成之前可能漏掉部分较早的文章。门户运行期间会自动继续；"
        "也可运行 `gapferry portal reindex` 立即完成。",
    )


def as_indexed_before(text: str) -> str:
    """Folded as in the entries that have yet to be rebuilt."""
    return "".join(
        one if one in _LETTERS_ONCE_KEPT or standard_shapes(one) != one else fold(one) for one in text.lower()
    )


def note_current_index() -> None:
    """Every article has been derived afresh, its facts included."""
    set_mark("index", str(VERSION))
    set_mark("facts", "")
