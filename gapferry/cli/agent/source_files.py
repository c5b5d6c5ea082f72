"""gapferry agent source import and export"""

from pathlib import Path
from typing import Annotated

import typer

from gapferry.cli.agent.common import opened
from gapferry.cli.terminal import ATTENTION, REFUSED, HomeOption, JsonOption, YesOption, confirm, emit, say, show, tr
from gapferry.cli.wording import argument, command, option, tell
from shared.messages import Message

app = typer.Typer()


@command(app, "Add the sources in an OPML or CSV file.", "从 OPML 或 CSV 文件添加信息源。", "import")
def import_sources(
    file: Annotated[Path, argument("The OPML or CSV file.", "OPML 或 CSV 文件。")],
    home: HomeOption = None,
    as_json: JsonOption = False,
) -> None:
    from extranet_agent.operations import source_files

    with opened(home) as agent:
        result = source_files.import_file(agent, file)
    for message in (*result.notes, *result.problems, *result.advice):
        say(message)
    added, known, failed = len(result.added), result.already_there, len(result.problems)
    if as_json:
        emit({"added": added, "already_there": known, "failed": failed})
    else:
        show(
            Message(
                f"Added: {added}. Already there: {known}. Failed: {failed}.",
                f"已添加 {added} 个，已存在 {known} 个，失败 {failed} 个。",
            )
        )
    if failed:
        raise typer.Exit(ATTENTION if added or known else REFUSED)


@command(app, "Write the sources to a CSV or OPML file.", "把信息源导出为 CSV 或 OPML 文件。", "export")
def export_sources(
    file: Annotated[Path, argument("A name that ends in .csv or .opml.", "以 .csv 或 .opml 结尾的文件名。")],
    private: Annotated[
        bool, option("Also write addresses that act as passwords.", "同时导出相当于密码的私有地址。", "--private")
    ] = False,
    yes: YesOption = False,
    home: HomeOption = None,
) -> None:
    from extranet_agent.operations import source_files

    if file.suffix.lower() not in (".csv", ".opml", ".xml"):
        raise typer.BadParameter(tr("Give a name that ends in .csv or .opml.", "文件名须以 .csv 或 .opml 结尾。"))
    if file.exists():
        confirm(Message(f"{file} exists. Replace it?", f"{file} 已存在。要覆盖吗？"), yes=yes)
    with opened(home) as agent:
        result = source_files.export_file(agent, file, private=private)
    show(Message(f"Sources written to {file}: {result.written}.", f"已将 {result.written} 个信息源写入 {file}。"))
    if count := result.unfit:
        tell(
            f"Left out, since OPML holds only web addresses: {count}. CSV holds every kind and option.",
            f"OPML 只能保存网址，因此略去 {count} 个。CSV 可保存所有类型和选项。",
        )
    if count := result.private:
        tell(
            f"Left out, since the address acts as a password: {count}. Add --private to write them too.",
            f"有 {count} 个信息源的地址相当于密码，已略去。如需导出，请加上 --private。",
        )
