"""A filter file drafted from labelled pages, for an operator who has written none."""

import re
import shutil
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import tomlkit
from lxml import etree

from extranet_agent.extraction.filters.classifier import train
from extranet_agent.extraction.filters.fusion import Fusion
from extranet_agent.extraction.filters.labelled import Labelled
from extranet_agent.extraction.filters.model import FilterError
from extranet_agent.extraction.filters.page import Page
from shared.files import read_saved, write_atomic
from shared.messages import Message
from shared.text.normalising import HAN

LEAST_OF_A_KIND = 4

_MOST_LEARNT = 100
_EXAMPLES = 5
_LEAST_LEAD = 0.25
_MAX_TEXT_CHARACTERS = 30_000
_PHRASE = re.compile(f"[a-z]{{4,20}}|(?<![{HAN}])[{HAN}]{{2,6}}(?![{HAN}])")
_PLAIN_NAME = re.compile(r"[A-Za-z][\w-]{0,60}", re.ASCII)


def split(pages: Sequence[Labelled]) -> tuple[list[Labelled], list[Labelled]]:
    """Pages to learn from and pages to test on: by turns, within each kind. Raises FilterError for too few."""
    learning: list[Labelled] = []
    for is_target in (True, False):
        kind = [page for page in pages if page.target == is_target]
        if len(kind) < LEAST_OF_A_KIND:
            raise FilterError(
                Message(
                    f"Label at least {LEAST_OF_A_KIND} pages to keep and as many to drop, or give --filter.",
                    f"请至少标注 {LEAST_OF_A_KIND} 个要保留和同样多要筛除的页面，或使用 --filter。",
                )
            )
        learning += kind[:: max(2, -(-len(kind) // _MOST_LEARNT))]
    taken = set(learning)
    return learning, [page for page in pages if page not in taken]


def draft(examples: Sequence[tuple[Labelled, Page]], path: Path) -> None:
    """Write a model of each kind that these pages suggest, with the files that they need in a folder beside it."""
    pages = [(page, labelled.target) for labelled, page in examples]
    folder = files_folder(path)
    folder.mkdir()
    write_atomic(folder / "classifier.json", train(pages).to_bytes())
    models: dict[str, dict[str, Any]] = {}
    if like := _telling(pages, _address_shapes):
        models["url"] = {"kind": "url", "like": like}
    if found := _telling(pages, _named_tags, most=1):
        tag, name = found[0].split(".")
        models["tag"] = {"kind": "tag", "tag": tag, "attributes": {"class": name}}
    if found := _telling(pages, _subtrees, most=1):
        models["subtree"] = {"kind": "subtree", "html": found[0]}
    if types := _telling(pages, _declared_types):
        models["metadata"] = {"kind": "metadata", "types": types}
    if phrases := _telling(pages, lambda page: _PHRASE.findall(page.text[:_MAX_TEXT_CHARACTERS])):
        models["strings"] = {"kind": "strings", "any": phrases}
    models["links"] = {"kind": "link-ratio", "at_most": _link_limit(pages)}
    chosen = [labelled.path for labelled, page in examples if labelled.target and page.text][:_EXAMPLES]
    copies = [shutil.copyfile(file, folder / f"example-{number}.html") for number, file in enumerate(chosen, 1)]
    if copies:
        models["similarity"] = {"kind": "similarity", "examples": [f"{folder.name}/{copy.name}" for copy in copies]}
    models["classifier"] = {"kind": "classifier", "file": f"{folder.name}/classifier.json"}
    write_atomic(path, tomlkit.dumps({"format": 1, "keep": "detail", "models": models}).encode())


def files_folder(path: Path) -> Path:
    return path.with_name(f"{path.stem}-files")


def save(origin: Path, keep: Fusion, path: Path) -> None:
    """Write the filter at `origin` to `path` with another `keep`. Its comments stay. Raises OSError."""
    document = tomlkit.parse(read_saved(origin, 1 << 20))
    document["keep"] = str(keep)
    write_atomic(path, tomlkit.dumps(document).encode())


def _telling(pages: list[tuple[Page, bool]], marks_of: Callable[[Page], Iterable[str]], most: int = 3) -> list[str]:
    """Marks of which a page to keep is likely to have one, and a page to drop none."""
    left = [(set(marks_of(page)), is_target) for page, is_target in pages]
    sizes = Counter(is_target for _, is_target in left)
    chosen: list[str] = []
    while len(chosen) < most:
        kept = Counter(mark for marks, is_target in left if is_target for mark in marks)
        dropped = Counter(mark for marks, is_target in left if not is_target for mark in marks)
        leads = [(n / sizes[True] - dropped[mark] / sizes[False], mark) for mark, n in kept.items() if n > 1]
        lead, best = max(leads, default=(0, ""))
        if lead < _LEAST_LEAD / (1 + len(chosen)):
            break
        chosen.append(best)
        left = [(marks, is_target) for marks, is_target in left if best not in marks]
    return chosen


def _address_shapes(page: Page) -> list[str]:
    try:
        folders = urlsplit(page.url).path.split("/")[1:-1]
    except ValueError:
        return []
    return [f"/{re.sub('[0-9]', '#', folder)}/" for folder in folders if 0 < len(folder) < 60]


def _declared_types(page: Page) -> list[str]:
    return list(filter(_PLAIN_NAME.fullmatch, [page.metadata.open_graph_type, *page.metadata.schema_types]))


def _name_of(element: etree._Element) -> str:
    parts = [str(element.tag), *element.get("class", "").split()[:1]]
    return ".".join(parts) if len(parts) == 2 and all(map(_PLAIN_NAME.fullmatch, parts)) else ""


def _named_tags(page: Page) -> Iterable[str]:
    return filter(None, map(_name_of, page.root.iter(etree.Element)))


def _subtrees(page: Page) -> Iterable[str]:
    for parent in page.root.iterfind("body//*"):
        if outer := _name_of(parent):
            for inner in filter(None, map(_name_of, parent)):
                yield _markup(outer, _markup(inner, ""))


def _markup(name: str, inside: str) -> str:
    tag, css_class = name.split(".")
    return f'<{tag} class="{css_class}">{inside}</{tag}>'


def _link_limit(pages: list[tuple[Page, bool]]) -> float:
    """The middle one of the limits that sort the most pages rightly."""
    right = {step: sum((page.link_ratio <= step / 100) == target for page, target in pages) for step in range(5, 100)}
    best = [step for step, count in right.items() if count == max(right.values())]
    return best[len(best) // 2] / 100
