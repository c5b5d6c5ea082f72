"""From labelled pages to a recommended filter, whether or not the operator has written models."""

import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from extranet_agent.extraction.filters import drafting
from extranet_agent.extraction.filters.evaluation import Score, Trial, recommend
from extranet_agent.extraction.filters.filter_file import load_filter
from extranet_agent.extraction.filters.labelled import Labelled
from extranet_agent.extraction.filters.model import FilterError
from extranet_agent.extraction.filters.page import Page
from shared.errors import InputError
from shared.messages import Message


@dataclass(frozen=True)
class Appraisal:
    models: list[Score]
    fusions: list[Score]
    """The best first."""
    declared: Score | None
    """The operator's own `keep`."""
    best: Score
    tested: list[Labelled]
    learnt_from: int

    def mistakes(self) -> list[Labelled]:
        """The pages that the recommendation gets wrong."""
        return [page for number, page in enumerate(self.tested) if bool(self.best.kept >> number & 1) != page.target]


def readable(pages: Sequence[Labelled], skip: Callable[[Message], None]) -> Iterator[tuple[Labelled, Page]]:
    for labelled in pages:
        try:
            yield labelled, labelled.page()
        except InputError as error:
            skip(error.message)


def appraise(
    pages: Sequence[Labelled],
    filter_file: Path | None,
    *,
    least_recall: float,
    save_to: Path | None,
    skip: Callable[[Message], None],
) -> Appraisal:
    """With no filter file, models are drafted on half the pages and tested on the rest. Raises InputError, OSError."""
    if save_to:
        _check_place(save_to, filter_file)
    if filter_file:
        found = _appraised(filter_file, pages, 0, least_recall, skip)
        if save_to:
            drafting.save(filter_file, found.best.fusion, save_to)
        return found
    learning, testing = drafting.split(pages)
    with tempfile.TemporaryDirectory() as folder:
        drafted = Path(folder) / (save_to.name if save_to else "draft.toml")
        drafting.draft(list(readable(learning, skip)), drafted)
        found = _appraised(drafted, testing, len(learning), least_recall, skip)
        if save_to:
            shutil.copytree(drafting.files_folder(drafted), drafting.files_folder(save_to))
            drafting.save(drafted, found.best.fusion, save_to)
    return found


def _check_place(save_to: Path, filter_file: Path | None) -> None:
    if filter_file and save_to.absolute().parent.resolve() != filter_file.absolute().parent.resolve():
        raise FilterError(
            Message(
                f"Save it in the folder of {filter_file}, where the files that it names are found.",
                f"请保存到 {filter_file} 所在的文件夹，以便找到它引用的文件。",
            )
        )
    for path in (save_to,) if filter_file else (save_to, drafting.files_folder(save_to)):
        if path.exists():
            raise FilterError(Message(f"{path} exists already. Choose another name.", f"{path} 已存在。请换一个名称。"))


def _appraised(
    path: Path, pages: Sequence[Labelled], learnt_from: int, least_recall: float, skip: Callable[[Message], None]
) -> Appraisal:
    candidate, tested = load_filter(path), list[Labelled]()

    def stream() -> Iterator[tuple[Page, bool]]:
        for labelled, page in readable(pages, skip):
            tested.append(labelled)
            yield page, labelled.target

    trial = Trial(candidate, stream())
    if len({page.target for page in tested}) < 2:
        raise FilterError(
            Message(
                "Too few pages could be read to compare anything. Check their paths.",
                "可读取的页面太少，无法比较。请检查文件路径。",
            )
        )
    declared = None if learnt_from else trial.score(candidate.fusion)
    models = trial.singles()
    tried = {str(score.fusion): score for score in [*trial.fusions(), *filter(None, [declared])]}
    fusions = [score for name, score in tried.items() if name not in candidate.names]
    fusions.sort(key=lambda score: (-score.f1, score.size, score.fusion.cost))
    return Appraisal(models, fusions, declared, recommend([*models, *fusions], least_recall), tested, learnt_from)
