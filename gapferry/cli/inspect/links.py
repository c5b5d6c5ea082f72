"""gapferry inspect links"""

from pathlib import Path
from typing import Annotated

import typer

from gapferry.cli.terminal import ATTENTION, REFUSED, JsonOption, emit, say, table, tr
from gapferry.cli.wording import argument, command, option, tell

app = typer.Typer()


@command(
    app, "Show the leads in a mail, feed, sitemap or OPML file.", "显示邮件、订阅源、站点地图或 OPML 文件中的线索。"
)
def links(
    file: Annotated[Path, argument("The file, or a folder of mail.", "文件，或邮件文件夹。")],
    zone: Annotated[str, option("The time zone of dates that name none.", "未注明时区的日期所用的时区。")] = "",
    as_json: JsonOption = False,
) -> None:
    from extranet_agent.model.source import local_zone, parse_zone
    from extranet_agent.polling.from_file import read_saved_leads

    found = read_saved_leads(file, parse_zone(zone) if zone else local_zone())
    if as_json:
        for lead in found.leads:
            emit(lead.to_json())
    elif found.leads:
        table([tr("Title", "标题"), tr("Address", "地址")], [(lead.title, lead.url) for lead in found.leads])
    elif not found.problems:
        tell("It holds no leads.", "其中没有线索。")
    for message in (*found.notes, *found.problems):
        say(message)
    if found.problems:
        raise typer.Exit(ATTENTION if found.leads else REFUSED)
