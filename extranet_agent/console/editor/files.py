"""The editor's files: which may be opened, and saving so that no script takes another's place unasked."""

import hashlib
import re
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from urllib.parse import urlsplit

from extranet_agent.model.source import Source
from extranet_agent.operations import scripts, sources
from extranet_agent.operations.agent import Agent
from extranet_agent.scripts.errors import ScriptError
from extranet_agent.scripts.language import MAX_SCRIPT_BYTES, Step, read_script, write
from extranet_agent.scripts.running import checked
from shared.files import read_limited
from shared.home import Home
from shared.messages import Message

_PLAIN_NAME = re.compile(r"(?!(?:con|prn|aux|nul|com\d|lpt\d)$)\w[\w -]{0,59}", re.IGNORECASE)


@dataclass(frozen=True)
class Saved:
    file: Path
    said: Message


class ScriptFiles:
    """`given` is the file named on the command line, which may lie anywhere and need not exist."""

    def __init__(self, home: Home, actor: str | None, given: Path | None = None) -> None:
        self._home, self._actor, self._given = home, actor, given
        self._folder = home.path / "scripts"

    def listing(self) -> dict[Path, Source | None]:
        """Each script that may be opened, with the source that runs it."""
        with Agent(self._home) as agent:
            running = {Path(source.location).resolve(): source for source in scripts.script_sources(agent)}
        paths = (*sorted(self._folder.glob("*.xml")), *running, *filter(None, [self._given]))
        return {path.resolve(): running.get(path.resolve()) for path in paths}

    def named(self, text: str) -> Path | None:
        """None for a script that has no file yet. Raises ScriptError for any other file of this machine."""
        found = next((path for path in self.listing() if str(path) == text), None)
        if text and not found:
            raise ScriptError(
                Message("That script is not there any more. Use Save as.", "该脚本文件已不存在。请使用“另存为”。")
            )
        return found

    def read(self, file: Path) -> Step | None:
        """None if it is yet to be written. Raises GapferryError."""
        if not file.exists():
            return None
        script = read_script(file)
        if script.tag != "BODED" or not script.all("INIT") or not script.all("PAGE"):
            checked(script, self._home)
        return script

    def save(self, script: Step, file: Path | None, stamp: str) -> Saved:
        source = self.listing().get(file) if file else None
        if file and source and not self._reads_same_site(script, file):
            raise ScriptError(
                Message(
                    f"This file is the source {source.name}, which reads another site. "
                    "Use Save as, or Save as a source.",
                    f"此文件是信息源“{source.name}”，它采集的是另一个网站。请使用“另存为”或“保存为信息源”。",
                )
            )
        return self._write(script, file or self._unused(), stamp)

    def save_as(self, script: Step, name: str) -> Saved:
        name = name.strip().removesuffix(".xml")
        if not _PLAIN_NAME.fullmatch(name):
            raise ScriptError(
                Message(
                    "Give a name of up to 60 letters, digits, spaces and dashes.",
                    "文件名最多 60 个字符，只能包含文字、数字、空格和连字符。",
                )
            )
        file = self._folder / f"{name}.xml"
        if file.exists():
            raise ScriptError(
                Message(
                    f"There is a script called {name} already. Choose another name.",
                    f"已有名为 {name} 的脚本。请换一个名称。",
                )
            )
        return self._write(script, file, "")

    def save_as_source(self, script: Step, file: Path | None, stamp: str, name: str) -> Saved:
        """Under another name or for another site, it is another source, and gets a file of its own."""
        name, source = " ".join(name.split()), self.listing().get(file) if file else None
        if file and source:
            if name == source.name or (not name and _start(self.read(file)) == _start(script)):
                saved = self._write(script, file, stamp)
                return Saved(
                    file,
                    saved.said
                    + Message(f"The source {source.name} now runs it.", f"信息源“{source.name}”将按新脚本采集。"),
                )
            file = None
        elif file and file != (self._given and self._given.resolve()) and not self._reads_same_site(script, file):
            file = None
        saved = self._write(script, file or self._unused(), stamp)
        with Agent(self._home, self._actor) as agent:
            name = sources.add(agent, {"location": str(saved.file), "name": name or _site(script)}).source.name
        added = Message(
            f"It is the source {name}, and will be gathered on schedule.", f"它已成为信息源“{name}”，将按计划采集。"
        )
        return Saved(saved.file, saved.said + added)

    def _reads_same_site(self, script: Step, file: Path) -> bool:
        old = self.read(file)
        return old is None or _site(old) == _site(script)

    def _unused(self) -> Path:
        taken = self.listing()
        return next(
            path for number in count(1) if (path := (self._folder / f"script-{number}.xml").resolve()) not in taken
        )

    def _write(self, script: Step, file: Path, stamp: str) -> Saved:
        """`stamp` marks what this tab wrote last, which alone needs no copy."""
        keep_copy = file.exists() and (stamp != stamp_of(file) or _start(self.read(file)) != _start(script))
        with Agent(self._home, self._actor) as agent:
            scripts.save(agent, file, write(script).encode(), keep_copy=keep_copy)
        return Saved(file.resolve(), Message(f"Saved as {file}.", f"已保存为 {file}。"))


def stamp_of(file: Path) -> str:
    return hashlib.sha256(read_limited(file, MAX_SCRIPT_BYTES)).hexdigest()


def _start(script: Step | None) -> str:
    return script.all("INIT")[0]["url"] if script else ""


def _site(script: Step) -> str:
    return urlsplit(_start(script)).netloc.rpartition("@")[2].lower()
