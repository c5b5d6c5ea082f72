"""gapferry agent template list, show, forget and export"""

from pathlib import Path
from typing import Annotated

from gapferry.cli.agent.common import Reference, opened, print_list
from gapferry.cli.terminal import HomeOption, JsonOption, show, tr
from gapferry.cli.wording import argument, command, group, option, tell

app = group("template", "What was learned from the pages of list sources.", "从列表信息源的页面中学到的模板。")

VersionOption = Annotated[
    int | None, option("Which one. The default is the newest.", "模板版本，默认为最新版本。", "--version")
]
SaveOption = Annotated[Path | None, option("Also save it as a JSON file.", "同时将其保存为 JSON 文件。", "--save")]


@command(app, "List every source's templates and their fields.", "列出各信息源的模板及其字段。", "list")
def list_templates(home: HomeOption = None, as_json: JsonOption = False) -> None:
    from extranet_agent.operations import templates

    with opened(home) as agent:
        records = [vars(template) for template in templates.listing(agent)]
    if not records:
        tell("No template has been learned yet.", "尚未学习任何模板。")
    headings = [tr("Source", "信息源"), tr("Name", "名称"), tr("Version", "版本"), tr("Host", "主机")]
    headings += [tr("Learned", "学习日期"), tr("Pages", "样本页数"), tr("Fields", "字段")]
    print_list(
        as_json, records, headings, [[*(row | {"fields": ", ".join(row["fields"])}).values()] for row in records]
    )


@command(app, "Show a source's template as an outline.", "以大纲形式显示信息源的模板。", "show")
def show_template(
    reference: Reference, version: VersionOption = None, save: SaveOption = None, home: HomeOption = None
) -> None:
    from extranet_agent.operations import templates

    with opened(home) as agent:
        show(templates.outline(agent, reference, version, save))


@command(app, "Drop a source's templates, to be learned afresh.", "删除信息源的模板，以便重新学习。")
def forget(reference: Reference, home: HomeOption = None) -> None:
    from extranet_agent.operations import templates

    with opened(home) as agent:
        templates.forget(agent, reference)
    tell("The templates will be learned again at the next gathering.", "下次采集时将重新学习模板。")


@command(app, "Write the fields of a source's articles as CSV.", "将信息源各文章的字段导出为 CSV。")
def export(
    reference: Reference,
    file: Annotated[Path, argument("The CSV file to write.", "要写入的 CSV 文件。")],
    home: HomeOption = None,
) -> None:
    from extranet_agent.operations import templates

    with opened(home) as agent:
        count = templates.export_fields(agent, reference, file, [tr("Title", "标题"), tr("Address", "网址")])
    tell(f"Articles written to {file}: {count}.", f"已将 {count} 篇文章写入 {file}。")
