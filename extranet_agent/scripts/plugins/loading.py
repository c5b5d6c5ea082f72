"""Finds a plug-in by its code. A script can name one that is installed, but never a path to load."""

import importlib.util
import re
import sys
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

from extranet_agent.scripts.errors import ScriptError
from extranet_agent.scripts.plugins.builtin import BUILTIN, BY_LOWER_NAME, builtin_name
from extranet_agent.scripts.plugins.context import Plugin
from shared.home import Home
from shared.messages import Message

ENTRY_POINTS = "gapferry.plugins"


class Plugins:
    def __init__(self, home: Home) -> None:
        self._folder = home.path / "plugins"
        self._found: dict[str, Plugin] = {}
        self._modules: dict[Path, object] = {}

    def find(self, code: str) -> Plugin:
        """Raises ScriptError."""
        if name := builtin_name(code):
            return BY_LOWER_NAME[name]
        if code not in self._found:
            try:
                plugin = self._load(code)
            except Exception as error:
                raise ScriptError(
                    Message(
                        f"The plug-in {code} would not load ({error!r}). Ask its author.",
                        f"插件 {code} 无法加载（{error!r}）。请联系其作者。",
                    )
                ) from error
            if not callable(plugin):
                names = ", ".join(BUILTIN)
                raise ScriptError(
                    Message(
                        f"No plug-in is named {code}. Put it in the home's plugins folder, or choose from: {names}.",
                        f"没有名为 {code} 的插件。请把插件文件放入数据目录的 plugins 文件夹，或从以下选择：{names}。",
                    )
                )
            self._found[code] = plugin
        return self._found[code]

    def _load(self, code: str) -> Any:
        named = re.fullmatch(r"(\w+)\.(\w+)", code)
        if named and (path := self._folder / f"{named[1]}.py").is_file():
            if path not in self._modules:
                self._modules[path] = _import(path)
            return getattr(self._modules[path], named[2], None)
        return next((point.load() for point in entry_points(group=ENTRY_POINTS, name=code)), None)


def _import(path: Path) -> object:
    spec = importlib.util.spec_from_file_location(f"gapferry_plugin_{path.stem}", path)
    assert spec and spec.loader
    # A dataclass looks its own module up by name.
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
