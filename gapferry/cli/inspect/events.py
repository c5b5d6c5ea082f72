"""`gapferry inspect events`: how the portal would group documents into events."""

import typer

from gapferry.cli.inspect.duplicates import FileArgument
from gapferry.cli.terminal import ATTENTION, JsonOption, emit, say, table, tr
from gapferry.cli.wording import command, tell

app = typer.Typer()


@command(
    app,
    "Group a file of documents into events, as if one ferry had brought them on one day.",
    "将文件中的文档归并为事件，视同它们在同一天由一次摆渡带来。",
)
def events(file: FileArgument, as_json: JsonOption = False) -> None:
    from gapferry.cli.inspect.documents import read_documents
    from intranet_sync.library.events.documents import group_documents

    listed = read_documents(file)
    usable = [document for document in listed if not document.fault]
    firsts = group_documents([(document.title, document.text) for document in usable])
    leads = {document.line: usable[first] for document, first in zip(usable, firsts, strict=True)}
    for document in listed:
        if document.fault:
            say(document.fault)
        if as_json and document.fault:
            emit({"id": document.id, "event": None, "error": document.fault})
        elif as_json:
            emit({"id": document.id, "event": leads[document.line].id})
    if not as_json:
        ordered = sorted(usable, key=lambda document: leads[document.line].line)
        rows = ((leads[one.line].id, one.id, " ".join((one.title or one.text[:60]).split())) for one in ordered)
        table([tr("Event", "事件"), tr("Document", "文档"), tr("Title", "标题")], rows)
    count = len(set(firsts))
    tell(f"Documents: {len(usable):,}. Events: {count:,}.", f"文档 {len(usable):,} 篇，事件 {count:,} 个。")
    if len(usable) < len(listed):
        raise typer.Exit(ATTENTION)
