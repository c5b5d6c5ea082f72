"""gapferry agent template list, show, forget and export"""

from pathlib import Path
from typing import Annotated

import typer

from gapferry.cli.agent.source import Reference, opened
from gapferry.cli.terminal import HomeOption, JsonOption, emit, say, show, table, tr
from shared.errors import InputError
from shared.messages import Message

app = typer.Typer()
group = typer.Typer(
    help=tr("What was learned from the pages of list sources.", "从列表信息源的页面中学到的模板。"),
    no_args_is_help=True,
)
app.add_typer(group, name="template")

VersionOption = Annotated[
    int | None,
    typer.Option("--version", help=tr("Which one. The default is the newest.", "模板版本，默认为最新版本。")),
]
SaveOption = Annotated[
    Path | None, typer.Option("--save", help=tr("Also save it as a JSON file.", "同时将其保存为 JSON 文件。"))
]


@group.command("list", help=tr("List every source's templates and their fields.", "列出各信息源的模板及其字段。"))
def list_templates(home: HomeOption = None, as_json: JsonOption = False) -> None:
    from extranet_agent.extraction.templates.stored import load_template
    from extranet_agent.store import sources, templates

    rows = []
    with opened(home) as (db, _):
        for source in sources.all_sources(db):
            for stored in templates.of_source(db, source.id):
                template = load_template(stored.text)
                names = [column.name for column in template.columns]
                row = {"source": source.id, "name": source.name, "version": stored.version, "host": stored.host}
                rows.append(row | {"learned": stored.learned_at.astimezone().date(), "pages": template.pages})
                if as_json:
                    emit(rows[-1] | {"fields": names})
                rows[-1]["fields"] = ", ".join(names)
    if not rows:
        say(Message("No template has been learned yet.", "尚未学习任何模板。"))
    elif not as_json:
        headings = [tr("Source", "信息源"), tr("Name", "名称"), tr("Version", "版本"), tr("Host", "主机")]
        headings += [tr("Learned", "学习日期"), tr("Pages", "样本页数"), tr("Fields", "字段")]
        table(headings, (list(row.values()) for row in rows))


@group.command("show", help=tr("Show a source's template as an outline.", "以大纲形式显示信息源的模板。"))
def show_template(
    reference: Reference, version: VersionOption = None, save: SaveOption = None, home: HomeOption = None
) -> None:
    from extranet_agent.extraction.templates.stored import load_template, notation
    from extranet_agent.extraction.templates.table import write_result
    from extranet_agent.sources.registry import find
    from extranet_agent.store import templates

    with opened(home) as (db, _):
        found = [one for one in templates.of_source(db, find(db, reference).id) if version in (None, one.version)]
    if not found:
        raise InputError(
            Message(
                "There is no such template. A list source gets one from three pages of one design; "
                "see `gapferry agent template list`.",
                "没有该模板。列表信息源采集到三个版式相同的页面后才会有模板；"
                "请用 `gapferry agent template list` 查看。",
            )
        )
    show("\n".join(notation(load_template(found[0].text).root)))
    if save:
        write_result(save, found[0].text.encode())


@group.command(help=tr("Drop a source's templates, to be learned afresh.", "删除信息源的模板，以便重新学习。"))
def forget(reference: Reference, home: HomeOption = None) -> None:
    from extranet_agent.gathering.run import TASK
    from extranet_agent.sources.registry import find
    from extranet_agent.store import templates

    with opened(home) as (db, folder), folder.lock(TASK, wait_seconds=1):
        templates.forget(db, find(db, reference).id)
    say(Message("The templates will be learned again at the next gathering.", "下次采集时将重新学习模板。"))


@group.command(help=tr("Write the fields of a source's articles as CSV.", "将信息源各文章的字段导出为 CSV。"))
def export(
    reference: Reference,
    file: Annotated[Path, typer.Argument(help=tr("The CSV file to write.", "要写入的 CSV 文件。"))],
    home: HomeOption = None,
) -> None:
    from extranet_agent.extraction.templates.table import fields_csv, write_result
    from extranet_agent.sources.registry import find
    from extranet_agent.store import log

    with opened(home) as (db, _):
        source = find(db, reference)
        rows = [
            ((article.current.title, article.url), article.fields)
            for article in log.articles(db)
            if any(finding.source_id == source.id for finding in article.findings)
        ]
    write_result(file, fields_csv([tr("Title", "标题"), tr("Address", "网址")], rows))
    say(Message(f"Articles written to {file}: {len(rows)}.", f"已将 {len(rows)} 篇文章写入 {file}。"))
