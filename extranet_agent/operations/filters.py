"""Measuring and training page filters on labelled pages. No home is needed; `skip` hears of each unreadable page."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from extranet_agent.extraction.filters import classifier, plot
from extranet_agent.extraction.filters.appraisal import Appraisal, appraise, readable
from extranet_agent.extraction.filters.evaluation import Score
from extranet_agent.extraction.filters.labelled import read_labelled
from shared.errors import InputError
from shared.files import write_atomic
from shared.messages import Message

PLOT_FORMATS = plot.FORMATS
_PLOTTED_FUSIONS = 10


@dataclass(frozen=True)
class Evaluation:
    appraisal: Appraisal
    chief: list[Score]
    """Those in the plot: each model, the best fusions, and the operator's own."""


@contextmanager
def _writing() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            Message(
                f"Cannot write the result: {error.strerror}. Check the folder and its permissions.",
                f"无法写入结果：{error.strerror}。请检查文件夹及其权限。",
            )
        ) from error


@_writing()
def evaluate(
    labelled: Path,
    filter_file: Path | None,
    *,
    least_recall: float,
    save_to: Path | None,
    skip: Callable[[Message], None],
) -> Evaluation:
    found = appraise(read_labelled(labelled), filter_file, least_recall=least_recall, save_to=save_to, skip=skip)
    chief = [*found.models, *found.fusions[:_PLOTTED_FUSIONS], *filter(None, [found.declared]), found.best]
    return Evaluation(found, list(dict.fromkeys(chief)))


@_writing()
def draw(evaluation: Evaluation, path: Path) -> None:
    write_atomic(path, plot.draw(evaluation.chief, evaluation.appraisal.best, path.suffix[1:].lower()))


@_writing()
def train(labelled: Path, output: Path, skip: Callable[[Message], None]) -> None:
    pages = readable(read_labelled(labelled), skip)
    write_atomic(output, classifier.train((page, each.target) for each, page in pages).to_bytes())
