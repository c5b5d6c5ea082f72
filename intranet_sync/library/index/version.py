"""Which release's tokens the index holds."""

from intranet_sync.library.index.tokens import VERSION
from intranet_sync.library.transactions import mark, set_mark
from shared.errors import HomeError
from shared.messages import Message


def index_trouble() -> Message | None:
    if mark("index") == str(VERSION):
        return None
    return Message(
        "The search index is unfinished, or was made by another version of Gapferry. Run `gapferry portal reindex`.",
        "搜索索引尚未建完，或由其他版本的 Gapferry 生成。请运行 `gapferry portal reindex`。",
    )


def require_current_index() -> None:
    if trouble := index_trouble():
        raise HomeError(trouble)


def note_index(*, finished: bool) -> None:
    set_mark("index", str(VERSION) if finished else "")
