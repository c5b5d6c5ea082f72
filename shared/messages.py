"""Text for people. Both languages are written side by side, so a stored reason reads well in either."""

import locale
import os
import sys
from dataclasses import dataclass
from typing import Literal

Language = Literal["en", "zh"]


def operator_language() -> Language:
    """The command line's language: GAPFERRY_LANG, else the system's."""
    names = (os.environ.get(name) for name in ("GAPFERRY_LANG", "LC_ALL", "LC_MESSAGES", "LANG"))
    chosen = next(filter(None, names), "")
    if not chosen and sys.platform == "win32":
        chosen = locale.getlocale()[0] or ""
    return "zh" if chosen.lower().startswith(("zh", "chinese")) else "en"


@dataclass(frozen=True)
class Message:
    """One sentence in English and Simplified Chinese. `str()` gives the operator's."""

    en: str
    zh: str

    def in_language(self, language: str) -> str:
        return self.zh if language.startswith("zh") else self.en

    def __str__(self) -> str:
        return self.in_language(operator_language())

    def __add__(self, other: "Message") -> "Message":
        return Message(f"{self.en} {other.en}", self.zh + other.zh)

    def to_json(self) -> dict[str, str]:
        return {"en": self.en, "zh": self.zh}


def verbatim(text: str) -> Message:
    """Text that is the same in both languages, such as a name."""
    return Message(text, text)
