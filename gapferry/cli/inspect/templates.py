"""`gapferry inspect records` and `inspect fields`: what template detection makes of saved pages."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gapferry.cli.inspect.saved_pages import BatchOption, PageFile, PagesArgument, list_pages
from gapferry.cli.terminal import ATTENTION, JsonOption, emit, say, show, table, tr
from gapferry.cli.wording import command, option, tell
from shared.errors import InputError

if TYPE_CHECKING:
    from lxml.html import HtmlElement

    from extranet_agent.extraction.templates.model import Template

app = typer.Typer()

_MAX_TEMPLATE_BYTES = 32 << 20
_MAX_SHOWN_CHARACTERS = 200

TemplateOption = Annotated[
    Path | None, option("Apply this saved template; learn none.", "使用这个已保存的模板，不再学习。", "--template")
]
SaveOption = Annotated[Path | None, option("Save the template here.", "将模板保存到该文件。", "--save")]
CsvOption = Annotated[
    Path | None, option("Also write the fields to this CSV file.", "同时将字段写入该 CSV 文件。", "--csv")
]
NoBrowserOption = Annotated[
    bool, option("Learn without sizes from Chromium.", "学习时不使用 Chromium 给出的尺寸。", "--no-browser")
]


def _parse(page: PageFile) -> "HtmlElement":
    from extranet_agent.html.parsing import parse_html
    from shared.text.decoding import decode_foreign

    return parse_html(decode_foreign(page.read()))


def _each(pages: list[PageFile], as_json: bool) -> Iterator[tuple[PageFile, "HtmlElement | None"]]:
    """A page that cannot be read is reported, and comes as None."""
    for page in pages:
        try:
            root = _parse(page)
        except InputError as error:
            if len(pages) == 1:
                raise
            root = None
            say(error.message)
            if as_json:
                emit({"file": page.path, "url": page.url, "error": str(error.message)})
        yield page, root


@command(app, "Show the records and the next page of saved list pages.", "显示已保存的列表页中的记录和下一页。")
def records(files: PagesArgument = None, batch: BatchOption = None, as_json: JsonOption = False) -> None:
    from dataclasses import asdict

    from extranet_agent.extraction.templates.pager import next_list_page
    from extranet_agent.extraction.templates.records import find_list

    all_found = True
    for page, root in _each(list_pages(files, batch), as_json):
        found = find_list(root, page.url).records if root is not None else ()
        all_found = all_found and bool(found)
        if root is None:
            continue
        if not found:
            tell(f"{page.path}: no list of links was found.", f"{page.path}：未找到链接列表。")
        onward = next_list_page(root, page.url, 1)
        if as_json:
            emit({"file": page.path, "url": page.url, "records": list(map(asdict, found)), "next_page": onward})
        elif found:
            show(str(page.path))
            headings = [tr("Date", "日期"), tr("Title", "标题"), tr("Link", "链接")]
            table(headings, ((record.date, record.title, record.link) for record in found))
            show(tr(f"Next page: {onward}\n", f"下一页：{onward}\n") if onward else "")
    if not all_found:
        raise typer.Exit(ATTENTION)


@command(
    app,
    "Learn one template from saved detail pages of one site, and show each page's fields.",
    "从同一网站的已保存详情页中学习一个模板，并显示各页的字段。",
)
def fields(
    files: PagesArgument = None,
    batch: BatchOption = None,
    template_file: TemplateOption = None,
    save: SaveOption = None,
    csv: CsvOption = None,
    no_browser: NoBrowserOption = False,
    as_json: JsonOption = False,
) -> None:
    from extranet_agent.extraction.templates.fields import MIN_FIT, read_fields
    from extranet_agent.extraction.templates.stored import dump_template, load_template
    from extranet_agent.extraction.templates.table import VALUE_SEPARATOR, fields_csv, write_result
    from shared.files import read_saved

    pages = list_pages(files, batch)
    if template_file:
        template = load_template(read_saved(template_file, _MAX_TEMPLATE_BYTES))
    else:
        template = _learn(pages, use_browser=not no_browser)
    if save:
        write_result(save, dump_template(template).encode())
    rows, all_fit = [], True
    for page, root in _each(pages, as_json):
        if root is None:
            all_fit = False
            continue
        reading = read_fields(template, root)
        if csv:
            rows.append(((str(page.path), page.url), reading.fields))
        if reading.fit < MIN_FIT:
            all_fit = False
            tell(f"{page.path} fits the template poorly.", f"{page.path} 与模板不太相符。")
        if as_json:
            emit({"file": page.path, "url": page.url, "fields": reading.fields, "fit": round(reading.fit, 2)})
        else:
            show(f"\n{page.path}")
            cells = ((name, VALUE_SEPARATOR.join(values)) for name, values in reading.fields.items())
            table([tr("Field", "字段"), tr("Value", "值")], ((n, v[:_MAX_SHOWN_CHARACTERS]) for n, v in cells))
    if csv:
        write_result(csv, fields_csv([tr("File", "文件"), tr("Address", "网址")], rows))
    if not all_fit:
        raise typer.Exit(ATTENTION)


def _learn(pages: list[PageFile], *, use_browser: bool) -> "Template":
    from contextlib import suppress
    from functools import partial

    from extranet_agent.extraction.templates.fields import MAX_EXAMPLES, learn_template, spread
    from extranet_agent.html.parsing import parse_html
    from extranet_agent.pages.sizes import measure_pages
    from extranet_agent.settings.fetching import Fetching

    examples = []
    for page in spread(pages, MAX_EXAMPLES):
        # It is reported in its turn, when the fields are read.
        with suppress(InputError):
            examples.append(_parse(page))
    measure = partial(measure_pages, Fetching(use_browser=use_browser))
    return learn_template(examples, measure) if examples else learn_template([parse_html("")])
