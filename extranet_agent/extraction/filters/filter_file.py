"""A filter as TOML: [models.NAME] tables, and a `keep` line that fuses them."""

import difflib
import hashlib
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from extranet_agent.extraction.filters import rules, similarity
from extranet_agent.extraction.filters.classifier import Classifier, read_weights
from extranet_agent.extraction.filters.detail import Detail
from extranet_agent.extraction.filters.fusion import WORDS, Filter
from extranet_agent.extraction.filters.model import FilterError, Model
from extranet_agent.extraction.filters.page import Page
from extranet_agent.extraction.filters.rules import Declaration, Share, Texts
from shared.errors import GapferryError
from shared.files import read_limited
from shared.invalid import cause_of
from shared.messages import Message
from shared.settings import read_file

MAX_EXAMPLES = 50

_MAX_FILE_BYTES = 1 << 20
_MAX_MODELS = 200


class _Examples(Declaration):
    one_needed_of = ("examples",)

    examples: Texts = ()
    at_least: Share = similarity.LEAST_LANDMARKS
    slots_at_least: Share = similarity.LEAST_SLOTS


class _Trained(Declaration):
    file: str
    at_least: Share = 0.5


_KINDS: dict[str, type[Declaration]] = {
    "strings": rules.Strings,
    "tag": rules.Tag,
    "subtree": rules.Subtree,
    "link-ratio": rules.LinkRatio,
    "similarity": _Examples,
    "url": rules.Address,
    "metadata": rules.Declares,
    "classifier": _Trained,
    "detail": Detail,
}

_Stamp = tuple[int, int] | None


@dataclass(frozen=True)
class _Loaded:
    filter: Filter
    stamps: dict[Path, _Stamp]
    mark: str


_loaded: dict[Path, _Loaded] = {}


def load_filter(path: Path) -> Filter:
    """Read again only when it, or a file that it names, has changed. Raises FilterError."""
    return _current(path).filter


def filter_mark(path: Path) -> str:
    """Changes when the filter may decide otherwise. "" for one that cannot be read."""
    try:
        return _current(path).mark
    except FilterError:
        return ""


def _stamp(path: Path) -> _Stamp:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size


def _current(path: Path) -> _Loaded:
    known = _loaded.get(path)
    if known and all(_stamp(file) == stamp for file, stamp in known.stamps.items()):
        return known
    stamps = {path: _stamp(path)}
    try:
        read_limited(path, _MAX_FILE_BYTES)  # To read_file, a missing file is an empty one.
        tables = read_file(path)
    except GapferryError as error:
        raise FilterError(error.message) from error
    try:
        built = _filter(tables, path.parent, stamps)
    except GapferryError as error:
        raise FilterError(Message(f"{path}:", f"{path}：") + error.message) from error
    _loaded[path] = _Loaded(built, stamps, hashlib.sha256(repr(list(stamps.values())).encode()).hexdigest()[:16])
    return _loaded[path]


def _filter(tables: Mapping[str, Any], folder: Path, stamps: dict[Path, _Stamp]) -> Filter:
    for name in sorted(tables.keys() - {"format", "keep", "models"}):
        raise _unknown(name, ["keep", f"[models.{name}]"])
    keep, declared = tables.get("keep", ""), tables.get("models", {})
    if not isinstance(keep, str) or not isinstance(declared, dict) or not (keep.strip() or declared):
        raise FilterError(
            Message(
                'A filter needs [models.NAME] tables, or a line such as keep = "detail".',
                '过滤文件须包含 [models.名称] 表，或形如 keep = "detail" 的一行。',
            )
        )
    if len(declared) > _MAX_MODELS:
        raise FilterError(Message(f"Use at most {_MAX_MODELS} models.", f"模型不能超过 {_MAX_MODELS} 个。"))
    models: dict[str, Model] = {"detail": Detail()} if keep.strip() else {}
    for name, table in declared.items():
        try:
            models[_checked_name(name)] = _model(table, folder, stamps)
        except GapferryError as error:
            raise FilterError(Message(f"[models.{name}]", f"[models.{name}] ") + error.message) from error
    return Filter(models, keep)


def _checked_name(name: str) -> str:
    name = unicodedata.normalize("NFKC", name)
    if name.lower() in WORDS or not re.fullmatch(r"\w[\w-]{0,60}", name):
        raise FilterError(
            Message("Name it with one word, other than and, or and not.", "名称须为一个词，且不能是 and、or、not。")
        )
    return name


def _model(table: object, folder: Path, stamps: dict[Path, _Stamp]) -> Model:
    options = dict(table) if isinstance(table, dict) else {}
    kind = str(options.pop("kind", "")).strip().lower()
    if kind not in _KINDS:
        kinds = ", ".join(_KINDS)
        raise FilterError(Message(f"Its kind must be one of: {kinds}.", f"kind 必须是以下之一：{kinds}。"))
    declared = _declared(_KINDS[kind], options)
    if isinstance(declared, _Trained):
        path = _beside(folder, declared.file)
        stamps[path] = _stamp(path)
        return Classifier(read_weights(path), declared.at_least)
    if isinstance(declared, _Examples):
        paths = [_beside(folder, name) for name in declared.examples]
        stamps.update({path: _stamp(path) for path in paths})
        return similar_to(paths, declared.at_least, declared.slots_at_least)
    assert isinstance(declared, Model)
    return declared


def _beside(folder: Path, name: str) -> Path:
    """A filter written on Windows must work on Linux too."""
    return folder / name.replace("\\", "/").replace("\0", "")


def similar_to(paths: Sequence[Path], *limits: float) -> similarity.Similarity:
    """Raises InputError."""
    if not 0 < len(paths) <= MAX_EXAMPLES:
        raise FilterError(
            Message(f"Give between 1 and {MAX_EXAMPLES} example pages.", f"请提供 1 至 {MAX_EXAMPLES} 个示例页面。")
        )
    pages = [Page.from_file(path) for path in paths]
    for path, page in zip(paths, pages, strict=True):
        if not page.text:
            raise FilterError(
                Message(f"The example {path} holds no text. Save it again.", f"示例 {path} 没有文字。请重新保存。")
            )
    return similarity.Similarity(pages, *limits)


def _declared(kind: type[Declaration], options: dict[str, Any]) -> Declaration:
    for name in sorted(options.keys() - kind.model_fields.keys()):
        hint = Message("The keep line goes above every table.", "keep 一行须写在所有表之前。")
        raise FilterError(hint) if name == "keep" else _unknown(name, list(kind.model_fields))
    try:
        return kind.model_validate(options)
    except ValidationError as error:
        first = error.errors()[0]
        name = str(first["loc"][0])
        raise FilterError(
            Message(
                f"{name} is wrong ({cause_of(first).en}). Correct it.",
                f"{name} 的值有误（{cause_of(first).zh}）。请改正。",
            )
        ) from error


def _unknown(name: str, known: list[str]) -> FilterError:
    choices = ", ".join(difflib.get_close_matches(name, known, n=1) or known)
    return FilterError(
        Message(f"{name} is not an option. Did you mean: {choices}?", f"没有 {name} 这一项。是否应为：{choices}？")
    )
