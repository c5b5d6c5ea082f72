"""The demo's two homes and its stick, worked through the very commands that an operator types."""

import os
import shlex
import shutil
import subprocess
import sys
import textwrap
from collections.abc import Callable
from pathlib import Path

from shared.errors import GapferryError, InputError
from shared.messages import Message

_MARK = ".gapferry-demo"
_PARTS = ("outside", "inside", "stick", "mail")
# Done, and done with something to attend to.
_GOOD_STATUSES = (0, 3)

Show = Callable[[Message | str], None]


class Stage:
    def __init__(self, folder: Path, show: Show) -> None:
        """Raises InputError unless the folder is empty, or holds an earlier demo, which is replaced."""
        self.folder, self.show = folder, show
        self.outside, self.inside, self.stick, self.mail = (folder / name for name in _PARTS)
        folder.mkdir(parents=True, exist_ok=True)
        if any(folder.iterdir()) and not (folder / _MARK).exists():
            raise InputError(
                Message(
                    f"{folder} is not empty. Give the demo a folder of its own.",
                    f"{folder} 不是空目录。请为演示单独指定一个目录。",
                )
            )
        (folder / _MARK).touch()
        for name in _PARTS:
            shutil.rmtree(folder / name, ignore_errors=True)
        self.stick.mkdir()
        self.mail.mkdir()
        self._environment = {
            **os.environ,
            "GAPFERRY_AGENT_HOME": str(self.outside),
            "GAPFERRY_PORTAL_HOME": str(self.inside),
            "no_proxy": "127.0.0.1",
        }

    def run(self, *words: str | Path, typed: str = "", quiet: bool = False) -> None:
        """Show a command and what it says. Paths are given from the demo's folder, to keep the lines short."""
        arguments = [word.relative_to(self.folder).as_posix() if isinstance(word, Path) else word for word in words]
        self.show(f"  $ gapferry {shlex.join(arguments)}")
        result = subprocess.run(
            [sys.executable, "-m", "gapferry", *arguments],
            cwd=self.folder,
            env=self._environment,
            input=typed,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        said = result.stdout.replace(f"{self.folder}{os.sep}", "").rstrip()
        if said and (result.returncode or not quiet):
            self.show(textwrap.indent(said, "    "))
        if result.returncode not in _GOOD_STATUSES:
            raise GapferryError(
                Message(
                    "The demo stopped at that command. Put right what it says, then run the demo again.",
                    "演示在上面这条命令处停止。请按其提示处理后重新运行演示。",
                )
            )

    def start(self, *words: str) -> subprocess.Popen[bytes]:
        command = [sys.executable, "-m", "gapferry", *words]
        return subprocess.Popen(command, cwd=self.folder, env=self._environment, stdin=subprocess.DEVNULL)
