"""What every model and fusion is."""

from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from extranet_agent.extraction.filters.page import Page
from shared.errors import InputError
from shared.messages import Message


class FilterError(InputError):
    """A filter file, or a file that it names, cannot be used."""


@dataclass(frozen=True)
class Verdict:
    holds: bool
    reasons: tuple[Message, ...]
    """The facts that decided it. They are plain facts about the page, and so stay true under a `not`."""

    @property
    def reason(self) -> Message:
        return Message(" ".join(each.en for each in self.reasons), "".join(each.zh for each in self.reasons))


@runtime_checkable
class Model(Protocol):
    @property
    def cost(self) -> float:
        """Roughly, in parses of the page."""

    def judge(self, page: Page) -> Verdict: ...


def because(holds: bool, reason: Message) -> Verdict:
    return Verdict(holds, (reason,))
