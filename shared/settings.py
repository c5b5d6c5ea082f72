"""settings.toml: one model for each section, with its defaults and their descriptions."""

import difflib
import tomllib
from collections.abc import Mapping, Sequence
from copy import deepcopy
from functools import lru_cache
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from shared.errors import SettingsError
from shared.files import read_limited, read_saved, write_atomic
from shared.invalid import cause_of
from shared.messages import Message
from shared.text.decoding import decode_saved

FORMAT = 1
_MAX_BYTES = 1 << 20

_Value = TypeVar("_Value")


class Section(BaseModel):
    """One [table] of the file. A misspelt name is an error, not a silent default."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    section: ClassVar[str]


AnySection = TypeVar("AnySection", bound=Section)
Sections = Sequence[type[Section]]


def setting(default: _Value, en: str, zh: str, **limits: Any) -> _Value:
    """A section's field. `limits` are pydantic's: ge, le, pattern and so on."""
    field: _Value = Field(default, description=en, json_schema_extra={"zh": zh}, **limits)
    return field


def read_file(path: Path) -> dict[str, Any]:
    """Raises SettingsError for bad TOML, or a format newer than this program's."""
    try:
        tables = deepcopy(_parsed(read_limited(path, _MAX_BYTES))) if path.exists() else {}
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise SettingsError(
            Message(
                f"{path} is not valid TOML: {error}. Correct that line; text goes in straight quotes, "
                "and a Windows path in 'single quotes'.",
                f"{path} 不是有效的 TOML：{error}。请改正该行；文字须用英文引号括起，Windows 路径请用英文单引号。",
            )
        ) from error
    if str(tables.get("format", FORMAT)) != str(FORMAT):
        raise SettingsError(
            Message(
                f"{path} has format {tables['format']}, and this Gapferry reads format {FORMAT}. Upgrade Gapferry.",
                f"{path} 的格式版本为 {tables['format']}，而本程序只能读取版本 {FORMAT}。请升级 Gapferry。",
            )
        )
    return tables


@lru_cache(maxsize=4)
def _parsed(data: bytes) -> dict[str, Any]:
    """Every page reads the file, which seldom changes."""
    return tomllib.loads(decode_saved(data))


def read_section(path: Path, model: type[AnySection]) -> AnySection:
    try:
        return model.model_validate(read_file(path).get(model.section, {}))
    except ValidationError as error:
        first = error.errors()[0]
        name = str(first["loc"][0]) if first["loc"] else ""
        if first["type"] == "extra_forbidden":
            raise _unknown_name(path, f"[{model.section}] {name}", name, list(model.model_fields)) from error
        cause = cause_of(first)
        raise SettingsError(
            Message(
                f"{path}: [{model.section}] {name} is wrong ({cause.en}). Correct it, or delete its line.",
                f"{path}：[{model.section}] {name} 的值有误（{cause.zh}）。请改正，或删除该行。",
            )
            + _meaning(model, name)
        ) from error


def _meaning(model: type[Section], name: str) -> Message:
    field = model.model_fields.get(name)
    if field is None or not isinstance(field.json_schema_extra, dict):
        return Message("", "")
    return Message(f"What it sets: {field.description}", f"该项的含义：{field.json_schema_extra['zh']}")


def check_names(path: Path, sections: Sections) -> None:
    """Raises SettingsError for a misspelt section, which would otherwise leave, say, the virus scanner off."""
    known = {model.section: model for model in sections}
    for name in read_file(path).keys() - known.keys() - {"format"}:
        homes = [f"[{section}] {name}" for section, model in known.items() if name in model.model_fields]
        raise _unknown_name(path, name, name, homes or list(known))


def _unknown_name(path: Path, shown: str, name: str, known: list[str]) -> SettingsError:
    choices = ", ".join(difflib.get_close_matches(name, known, n=1) or known)
    return SettingsError(
        Message(
            f"{path}: {shown} is not a setting. Did you mean: {choices}?",
            f"{path}：没有 {shown} 这个设置项。是否应为：{choices}？",
        )
    )


def write_section(path: Path, section: str, values: Mapping[str, Any]) -> None:
    """Set some values, keeping the others and the operator's comments. None returns one to its default."""
    import tomlkit

    read_file(path)
    document = tomlkit.parse(read_saved(path, _MAX_BYTES) if path.exists() else f"format = {FORMAT}\n")
    table = document.setdefault(section, tomlkit.table())
    for name, value in values.items():
        if value is None:
            table.pop(name, None)
        else:
            table[name] = value
    # It may hold a proxy's or a database's password.
    write_atomic(path, tomlkit.dumps(document).encode(), private=True)
