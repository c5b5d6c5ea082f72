"""`gapferry inspect pages`: which saved pages a filter would keep, and why."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gapferry.cli.inspect.article import UrlOption
from gapferry.cli.inspect.saved_pages import BatchOption, PagesArgument, json_lines, list_pages, listed_page
from gapferry.cli.terminal import ATTENTION, JsonOption, emit, say, show, tr
from gapferry.cli.wording import command, option
from shared.errors import InputError

if TYPE_CHECKING:
    from extranet_agent.extraction.filters.fusion import Filter

app = typer.Typer()

ExamplesOption = Annotated[
    Path | None,
    option(
        "Keep pages that are like these: a list as for --batch, or a folder of pages.",
        "保留与这些示例相似的页面：格式同 --batch 的列表，或存放网页的文件夹。",
        "--examples",
        metavar="LIST",
    ),
]
FilterOption = Annotated[
    Path | None,
    option(
        "A filter file. With --examples, both must hold.",
        "过滤文件。与 --examples 同用时须同时满足。",
        "--filter",
        metavar="FILE",
    ),
]


@command(
    app,
    "Show which saved pages are targets, and why. By default a target is one article, notice or product.",
    "显示哪些已保存的网页是目标页面及其原因。默认的目标页面是单篇文章、通知或单个商品的详情页。",
)
def pages(
    files: PagesArgument = None,
    batch: BatchOption = None,
    examples: ExamplesOption = None,
    filter_file: FilterOption = None,
    url: UrlOption = "",
    as_json: JsonOption = False,
) -> None:
    from extranet_agent.extraction.filters.page import Page

    listed = list_pages(files, batch)
    chosen = _chosen(examples, filter_file)
    all_read = True
    for page in listed:
        place = {"file": page.path, "url": page.url or url}
        try:
            verdict = chosen.judge(Page.from_bytes(page.read(), page.url or url))
        except InputError as error:
            if len(listed) == 1:
                raise
            all_read = False
            say(error.message)
            if as_json:
                emit(place | {"error": str(error.message)})
            continue
        if as_json:
            emit(place | {"target": verdict.holds, "reason": str(verdict.reason)})
        else:
            show(f"{tr('keep', '保留') if verdict.holds else tr('drop', '筛除')}  {page.path}\n      {verdict.reason}")
    if not all_read:
        raise typer.Exit(ATTENTION)


def _chosen(examples: Path | None, filter_file: Path | None) -> "Filter":
    from extranet_agent.extraction.filters.detail import Detail
    from extranet_agent.extraction.filters.filter_file import load_filter, similar_to
    from extranet_agent.extraction.filters.fusion import Filter
    from extranet_agent.extraction.filters.labelled import pages_in

    if examples is None:
        return load_filter(filter_file) if filter_file else Filter({"detail": Detail()})
    if examples.is_dir():
        paths = pages_in(examples)
    else:
        paths = [listed_page(examples, number, row).path for number, row in json_lines(examples)]
    likeness = similar_to(paths)
    return Filter({"examples": likeness, "filter": load_filter(filter_file)} if filter_file else {"examples": likeness})
