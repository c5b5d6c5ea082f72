"""Everything that a fingerprint depends on. Fingerprints of different schemes cannot be compared."""

import hashlib
import json
from dataclasses import dataclass
from typing import Self

from shared.errors import HomeError
from shared.messages import Message

FORMAT = 1
"""Goes up when stored keys would no longer be found, as with another normalising, segmenter or table of words."""


@dataclass(frozen=True)
class Scheme:
    top_words: int
    own_words: tuple[str, ...] = ()
    fitted: bytes = b""
    """A packed IDF table. Without one, jieba's is used."""
    format: int = FORMAT

    def pack(self) -> bytes:
        head = {"format": self.format, "top_words": self.top_words, "own_words": self.own_words}
        return json.dumps(head).encode() + b"\n" + self.fitted

    @classmethod
    def unpack(cls, data: bytes) -> Self:
        """Raises HomeError for a newer Gapferry's."""
        line, _, fitted = data.partition(b"\n")
        head = json.loads(line)
        if head["format"] > FORMAT:
            raise HomeError(
                Message(
                    "The fingerprints were made by a newer Gapferry. Install the newer one again.",
                    "信息指纹由更新版本的 Gapferry 生成。请重新安装较新的版本。",
                )
            )
        return cls(head["top_words"], tuple(head["own_words"]), fitted, head["format"])

    @property
    def version(self) -> str:
        return f"{self.format}-{hashlib.sha256(self.pack()).hexdigest()[:8]}"
