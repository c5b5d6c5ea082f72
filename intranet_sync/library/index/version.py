"""Which release's tokens the index holds."""

from intranet_sync.library.index.tokens import VERSION
from intranet_sync.library.transactions import mark, set_mark
from shared.messages import Message


def index_trouble() -> Message | None:
    if mark("index") == str(VERSION):
        return None
    return Message(
        "The search index is being brought up to date, and may miss some older articles until then. "
        "That goes on while the portal serves; `gapferry portal reindex` does it at once.",
        "搜索索引正在更新，完成之前可能漏掉部分较早的文章。门户运行期间会自动继续；"
        "也可运行 `gapferry portal reindex` 立即完成。",
    )


def note_current_index() -> None:
    """Every article has been derived afresh, its facts included."""
    set_mark("index", str(VERSION))
    set_mark("facts", "")
