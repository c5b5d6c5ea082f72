"""What can go wrong with a script."""

from collections.abc import Sequence
from dataclasses import dataclass

from shared.errors import GapferryError
from shared.messages import Message


@dataclass(frozen=True)
class Mistake:
    line: int
    cause: Message

    @property
    def message(self) -> Message:
        return Message(f"Line {self.line}: {self.cause.en}", f"第 {self.line} 行：{self.cause.zh}")


class ScriptError(GapferryError):
    """A script cannot be run."""


class Mistaken(ScriptError):
    """The script is wrongly written."""

    def __init__(self, mistakes: Sequence[Mistake]) -> None:
        messages = [mistake.message for mistake in mistakes]
        super().__init__(Message("\n".join(each.en for each in messages), "\n".join(each.zh for each in messages)))
        self.mistakes = mistakes


class StepFailed(ScriptError):
    """One step failed. Its branch ends, and the other branches go on."""


class LimitReached(ScriptError):
    """The whole run ends. What it found so far is kept."""

    def __init__(self, setting: str) -> None:
        super().__init__(
            Message(
                f"The run stopped at its limit. If the site is that large, raise {setting} under [scripts].",
                f"运行已达上限而停止。如果网站确实有这么大，请调高 [scripts] 中的 {setting}。",
            )
        )


WRITTEN_PASSWORD = Message(
    'A password may not be written in a script. Store it with `gapferry agent secret set NAME`, and use secret="NAME".',
    '不能把密码写在脚本里。请用 `gapferry agent secret set 名称` 保存，并写成 secret="名称"。',
)


def already_set(name: str) -> Message:
    return Message(
        f"The variable {name} is set already, and cannot change. Choose another name.",
        f"变量 {name} 已设置，不能更改。请换一个名称。",
    )
