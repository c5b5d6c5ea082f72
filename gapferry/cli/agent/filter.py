"""gapferry agent filter evaluate, train and rejudge"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gapferry.cli.agent.common import Reference, opened
from gapferry.cli.terminal import ATTENTION, HomeOption, JsonOption, emit, say, show, table, tr
from gapferry.cli.wording import argument, command, group, option, tell
from shared.messages import Message

if TYPE_CHECKING:
    from extranet_agent.operations.filters import Evaluation

app = group("filter", "Choose which of a source's pages are kept.", "决定保留信息源的哪些页面。")

_SHOWN_MISTAKES = 10

LabelledArgument = Annotated[
    Path,
    argument(
        "A folder with saved pages in keep/ and drop/, or a CSV or JSON Lines list with file, url and target.",
        "含“保留”和“筛除”两个子文件夹的网页文件夹，或含 file、url、target 的 CSV 或 JSON Lines 列表。",
        metavar="LABELLED",
    ),
]
FilterOption = Annotated[
    Path | None,
    option(
        "Try this file's models. Without it, models are drafted from half the pages.",
        "评估此过滤文件中的模型。不指定时，用一半页面自动生成模型。",
        "--filter",
        metavar="FILE",
    ),
]
PlotOption = Annotated[
    Path, option("Where to draw it: .png, .svg or .pdf.", "图表文件：.png、.svg 或 .pdf。", metavar="FILE")
]
SaveOption = Annotated[
    Path | None, option("Write the recommendation as a filter file.", "将推荐方案保存为过滤文件。", metavar="FILE")
]
RecallOption = Annotated[
    float, option("The share of wanted pages that should be kept.", "希望至少保留的目标页面比例。", min=0, max=1)
]
AllOption = Annotated[bool, option("Show more fusions than the ten best.", "显示更多组合，而不只是前十个。", "--all")]


@contextmanager
def _skipping() -> Iterator[list[Message]]:
    """Gives a list for the pages that could not be read, which then need attention."""
    skipped: list[Message] = []
    try:
        yield skipped
    finally:
        for problem in skipped:
            say(problem)
    if skipped:
        raise typer.Exit(ATTENTION)


@command(
    app,
    "Measure each model and fusion on labelled pages, plot them, and recommend one.",
    "用已标注的页面评估各模型及其组合，绘制图表并给出推荐。",
)
def evaluate(
    labelled: LabelledArgument,
    filter_file: FilterOption = None,
    plot: PlotOption = Path("filter-evaluation.png"),
    save: SaveOption = None,
    recall: RecallOption = 0.9,
    every: AllOption = False,
    as_json: JsonOption = False,
) -> None:
    from extranet_agent.operations import filters

    if plot.suffix[1:].lower() not in filters.PLOT_FORMATS:
        raise typer.BadParameter(tr("--plot must end in .png, .svg or .pdf", "--plot 须以 .png、.svg 或 .pdf 结尾"))
    with _skipping() as skipped:
        found = filters.evaluate(labelled, filter_file, least_recall=recall, save_to=save, skip=skipped.append)
        _report(found, every, as_json)
        _advise(found, recall)
        filters.draw(found, plot)
        tell(f"The plot is in {plot}.", f"图表已保存到 {plot}。")
        if save:
            use = f"gapferry agent source edit SOURCE --filter {save}"
            tell(f"Saved. To use it: {use}", f"已保存。启用方法：{use}")


def _report(evaluation: "Evaluation", every: bool, as_json: bool) -> None:
    found = evaluation.appraisal
    scores = [*found.models, *found.fusions] if every or as_json else evaluation.chief
    if as_json:
        for score in scores:
            figures = {name: round(getattr(score, name), 4) for name in ("precision", "recall", "f1", "milliseconds")}
            marks = {"declared": score == found.declared, "recommended": score == found.best}
            emit({"keep": str(score.fusion), **figures, **marks})
        return
    notes = ((found.best, tr("recommended", "推荐")), (found.declared, tr("yours", "当前")))
    table(
        [
            tr("Keep", "保留条件"),
            tr("Precision", "精确率"),
            tr("Recall", "召回率"),
            "F1",
            tr("ms a page", "每页毫秒"),
            "",
        ],
        [
            (
                score.fusion,
                *(f"{share:.1%}" for share in (score.precision, score.recall, score.f1)),
                f"{score.milliseconds:.2f}",
                ", ".join(note for marked, note in notes if marked == score),
            )
            for score in scores
        ],
    )


def _advise(evaluation: "Evaluation", least_recall: float) -> None:
    found = evaluation.appraisal
    best, tested, learnt = found.best, len(found.tested), found.learnt_from
    if learnt:
        tell(f"The models were drafted from {learnt} other pages.", f"模型由另外 {learnt} 个页面生成。")
    tell(
        f'Recommended: keep = "{best.fusion}". On {tested} pages, it keeps {best.recall:.0%} of those you want, '
        f"and you want {best.precision:.0%} of those it keeps. Expect a little less on new pages.",
        f'推荐：keep = "{best.fusion}"。在 {tested} 个页面上，它保留了 {best.recall:.0%} 的目标页面，'
        f"所保留的页面中 {best.precision:.0%} 是目标页面。用于新页面时效果可能略低。",
    )
    if best.recall < least_recall:
        tell(
            f"Nothing useful keeps {least_recall:.0%} of the wanted pages. Label more pages, or add a model.",
            f"没有可用的方案能保留 {least_recall:.0%} 的目标页面。请标注更多页面或增加模型。",
        )
    for page in found.mistakes()[:_SHOWN_MISTAKES]:
        lost = Message(f"It would drop {page.path}", f"会误筛除 {page.path}")
        say(lost if page.target else Message(f"It would keep {page.path}", f"会误保留 {page.path}"))


@command(app, "Train a classifier on labelled pages.", "用已标注的页面训练分类器。")
def train(
    labelled: LabelledArgument,
    output: Annotated[Path, argument("The .json file to write.", "要写入的 .json 文件。", metavar="FILE")],
) -> None:
    from extranet_agent.operations import filters

    if output.suffix.lower() != ".json" or output.resolve() == labelled.resolve():
        raise typer.BadParameter(tr("FILE must be another file, ending in .json", "FILE 须为另一个以 .json 结尾的文件"))
    with _skipping() as skipped:
        filters.train(labelled, output, skipped.append)
        tell("Trained. Add this to a filter file beside it:", "训练完成。请在同一文件夹的过滤文件中加入：")
        show(f"[models.trained]\nkind = \"classifier\"\nfile = '{output.name}'")


@command(
    app,
    "After mending a filter, have the pages that a source dropped judged again at the next gathering.",
    "修改过滤文件后，在下次采集时重新判断该信息源筛除过的页面。",
)
def rejudge(reference: Reference, home: HomeOption = None) -> None:
    from extranet_agent.operations import leads

    with opened(home) as agent:
        count = leads.rejudge(agent, reference)
    show(Message(f"Dropped pages to judge at the next gathering: {count}.", f"下次采集时将重新判断 {count} 个页面。"))
