"""gapferry portal digest"""

from pathlib import Path
from typing import Annotated

import typer

from gapferry.cli.portal.opening import open_home
from gapferry.cli.terminal import ATTENTION, HomeOption, JsonOption, emit, say, show
from gapferry.cli.wording import command, group, option
from shared.messages import Message

app = group("digest", "The office's one-page issue, and the daily mail.", "每日要情与每日邮件。")


@command(app, "Write the draft of the next issue as a Word file.", "将下一期的草稿写成 Word 文件。")
def draft(
    out: Annotated[Path, option("The .docx file to write.", "要写入的 .docx 文件。", "--out")],
    appendix: Annotated[bool, option("Add each item's full text.", "附上各条目的全文。", "--appendix")] = False,
    home: HomeOption = None,
    as_json: JsonOption = False,
) -> None:
    opened = open_home(home)
    from intranet_sync.operations.digests import write_draft

    written = write_draft(opened, out, appendix=appendix)
    if as_json:
        emit({"file": str(out), "issue": written.name, "items": written.items, "fits": written.fits})
        return
    show(Message(f"Wrote {out}. Items: {written.items}.", f"已写入 {out}，共 {written.items} 条。"))
    if not written.fits:
        say(Message("It is longer than one page.", "本期超过了一页。"))


@command(
    app,
    "Send the readers' daily mails that are due, now. `portal serve` does so by itself.",
    "立即发送当天尚未发出的读者每日邮件。`portal serve` 会自动发送。",
)
def mail(home: HomeOption = None, as_json: JsonOption = False) -> None:
    opened = open_home(home)
    from intranet_sync.operations.daily_mail import send_due

    sent = send_due(opened)
    for problem in sent.problems:
        say(problem)
    if as_json:
        emit(vars(sent))
    else:
        show(Message(f"Mails sent: {sent.mails}.", f"已发出 {sent.mails} 封邮件。"))
    if sent.problems:
        raise typer.Exit(ATTENTION)
