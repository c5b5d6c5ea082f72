"""gapferry agent script run, check and edit"""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gapferry.cli.agent.common import opened
from gapferry.cli.agent.process_setup import stop_on_signal
from gapferry.cli.terminal import ATTENTION, REFUSED, HomeOption, JsonOption, emit, has_terminal, say, show, tr
from gapferry.cli.wording import argument, command, group, option, tell

if TYPE_CHECKING:
    from extranet_agent.model.lead import Lead

app = group(
    "script",
    "Browser scripts, for sites behind JavaScript, forms and sign-ins.",
    "浏览器脚本，用于依赖 JavaScript、表单或登录的网站。",
)

File = Annotated[Path, argument("The script's XML file.", "脚本的 XML 文件。")]


@command(app, "Run a script and print the rows that it saves.", "运行脚本并输出其保存的数据行。")
def run(
    file: File,
    output: Annotated[
        Path | None,
        option(
            "The folder for saved rows and files. Default: one in the home.",
            "保存数据行和文件的文件夹。默认位于数据目录中。",
        ),
    ] = None,
    record: Annotated[
        Path | None, option("Keep the site's replies in this new file.", "把网站的响应录制到这个新文件中。")
    ] = None,
    replay: Annotated[Path | None, option("Run offline, from a recording.", "使用录制文件离线运行。")] = None,
    home: HomeOption = None,
    as_json: JsonOption = False,
) -> None:
    from extranet_agent.operations import scripts

    if record and (replay or record.exists()):
        raise typer.BadParameter(
            tr("--record needs a new file, and no --replay.", "--record 需要一个新文件，且不能与 --replay 同用。")
        )

    def print_row(table: str, row: Mapping[str, str]) -> None:
        if as_json:
            emit({"table": table, "values": row})
        else:
            show("  ".join([f"[{table}]", *(f"{name}: {text}" for name, text in row.items())]))

    def print_lead(lead: "Lead") -> None:
        tell(f"Lead: {lead.title} {lead.url}", f"线索：{lead.title} {lead.url}")

    with opened(home) as agent:
        ran = scripts.run(agent, file, print_row, print_lead, say, output=output, record=record, replay=replay)
    report = ran.report
    for message in (*report.notes, *report.problems):
        say(message)
    for path in ran.written:
        tell(f"Saved: {path}", f"已保存：{path}")
    tell(
        f"Pages: {report.pages}. Rows: {ran.rows}. Leads: {ran.leads}. Requests sent: {report.requests}.",
        f"页面 {report.pages} 个，数据 {ran.rows} 行，线索 {ran.leads} 条，发出请求 {report.requests} 次。",
    )
    if ran.leads:
        tell(
            "Leads are gathered only when the script is a source: see `gapferry agent source add`.",
            "只有把脚本添加为信息源后才会采集这些线索，见 `gapferry agent source add`。",
        )
    if report.problems:
        raise typer.Exit(ATTENTION)


@command(app, "List a script's mistakes by line, without running it.", "不运行脚本，按行列出其中的错误。")
def check(file: File, home: HomeOption = None, as_json: JsonOption = False) -> None:
    from extranet_agent.operations import scripts

    with opened(home) as agent:
        mistakes = scripts.mistakes(agent, file)
    for mistake in mistakes:
        if as_json:
            emit({"line": mistake.line, "mistake": mistake.cause})
        else:
            show(mistake.message)
    if mistakes:
        raise typer.Exit(REFUSED)
    tell("No mistakes were found.", "未发现错误。")


@command(app, "Make or change a script by pointing and clicking.", "通过点选来创建或修改脚本。")
def edit(
    file: Annotated[
        Path | None,
        argument(
            "The script's file, new or not. Default: a new one in the home.",
            "脚本文件，可以是新文件。默认在数据目录中新建。",
        ),
    ] = None,
    url: Annotated[str, option("Where a new script starts.", "新脚本的起始网址。")] = "",
    port: Annotated[int, option("0 picks a free one.", "端口。0 表示自动选择。", min=0, max=65535)] = 0,
    open_page: Annotated[
        bool, option("Open the editor in your browser.", "在浏览器中打开编辑器。", "--open/--no-open")
    ] = True,
    home: HomeOption = None,
) -> None:
    import webbrowser

    from extranet_agent.console.server import serving_editor

    with stop_on_signal() as stop, serving_editor(opened(home).home, file, url, port) as address:
        show(address)
        tell("The editor is at that address. Press Ctrl-C to stop it.", "编辑器已在上述地址启动。按 Ctrl-C 退出。")
        if open_page and has_terminal():
            webbrowser.open(address)
        # In short waits, because Windows delivers Ctrl-C only between them.
        while not stop.wait(1):
            pass
