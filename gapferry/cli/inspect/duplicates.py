"""`gapferry inspect duplicates`: how the agent would group documents into stories."""

from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gapferry.cli.terminal import ATTENTION, JsonOption, emit, progress, say, table, tr
from gapferry.cli.wording import argument, command, option, tell
from shared.messages import Message

if TYPE_CHECKING:
    from gapferry.cli.inspect.documents import Listed

app = typer.Typer()


class Mode(StrEnum):
    VERIFIED = "verified"
    PAPER = "paper"


FileArgument = Annotated[
    Path, argument('JSON Lines of {"id", "title", "text"}.', '每行一个 {"id", "title", "text"} 的 JSON 文件。')
]
ModeOption = Annotated[
    Mode,
    option(
        "verified compares the texts. paper merges on the top keywords alone.",
        "verified 会比对正文；paper 仅凭主要关键词合并。",
        "--mode",
    ),
]


@command(app, "Group a file of documents into stories, and say why.", "将文件中的文档归并为报道，并说明原因。")
def duplicates(file: FileArgument, mode: ModeOption = Mode.VERIFIED, as_json: JsonOption = False) -> None:
    from extranet_agent.store.stories import group
    from gapferry.cli.inspect.documents import read_documents
    from shared.duplicates.settings import Duplicates
    from shared.duplicates.storage import Document

    listed = read_documents(file)
    usable = {str(document.line): document for document in listed if not document.fault}
    documents = [Document(item, document.title, document.text) for item, document in usable.items()]
    with progress(Message("Comparing", "正在比对")) as advance:
        placements = {placed.item: placed for placed in group(documents, Duplicates(mode=mode.value), advance)}

    stories: dict[str, list[tuple[Listed, Message | None]]] = {}
    for document in listed:
        if document.fault:
            say(document.fault)
            if as_json:
                emit({"id": document.id, "story": None, "error": document.fault})
            continue
        placed = placements[str(document.line)]
        stories.setdefault(placed.story, []).append((document, placed.reason))
        if as_json:
            emit({"id": document.id, "story": usable[placed.story].id, "reason": placed.reason})
    if not as_json:
        table([tr("Story", "报道"), tr("Document", "文档"), tr("Title", "标题"), tr("Why", "原因")], _rows(stories))
    tell(
        f"Documents: {len(usable):,}. Stories: {len(stories):,}.",
        f"文档 {len(usable):,} 篇，报道 {len(stories):,} 条。",
    )
    if len(usable) < len(listed):
        raise typer.Exit(ATTENTION)


def _rows(stories: dict[str, list[tuple["Listed", Message | None]]]) -> Iterator[tuple[object, ...]]:
    for members in stories.values():
        for document, reason in members:
            yield members[0][0].id, document.id, " ".join(document.title.split()), reason
