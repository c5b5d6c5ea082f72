"""The envelope around each payload: one line of records.jsonl."""

import hashlib
import json
import re
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from bundle_format import limits
from bundle_format.errors import RecordError
from bundle_format.payloads.article import Retraction
from bundle_format.payloads.base import BlobHash, Payload
from shared.messages import Message

_SEQUENCE = re.compile(rb'\A\{"sequence":\d+,')
_SEQUENCE_BYTES = 32


class Envelope(BaseModel):
    """A later release may add fields; the line that holds them is kept whole."""

    model_config = ConfigDict(strict=True, extra="ignore")

    sequence: Annotated[int, Field(ge=1, le=limits.NUMBER)]
    kind: Annotated[str, Field(pattern=r"^[a-z][a-z0-9-]{0,63}$")]
    version: Annotated[int, Field(ge=1, le=limits.NUMBER)]
    item: Annotated[str, Field(pattern=r"^[!-~]{1,200}$")]
    critical: bool
    blobs: tuple[BlobHash, ...]
    data: dict[str, Any]


@dataclass(frozen=True)
class Record:
    """The newest state of one item."""

    sequence: int
    kind: str
    version: int
    item: str
    critical: bool
    blobs: tuple[str, ...]
    line: bytes

    @classmethod
    def parse(cls, line: bytes) -> "Record":
        """Raises ValueError."""
        if len(line) > limits.RECORD_BYTES:
            raise ValueError("a record is over the size limit")
        found = Envelope.model_validate_json(line)
        return cls(found.sequence, found.kind, found.version, found.item, found.critical, found.blobs, line)

    @classmethod
    def numbered(cls, sequence: int, content: str) -> "Record":
        """The record that `content_of` described, at its place in the log."""
        return cls.parse(f'{{"sequence":{sequence},{content[1:]}'.encode())

    @property
    def final(self) -> bool:
        return is_final(self.kind)

    def digest(self) -> str:
        """Equal for two records that differ only in their sequence."""
        return hashlib.sha256(_SEQUENCE.sub(b"{", self.line)).hexdigest()

    def data(self) -> dict[str, Any]:
        return Envelope.model_validate_json(self.line).data


def is_final(kind: str) -> bool:
    """Whether nothing ever replaces a record of this kind."""
    return kind == Retraction.kind


def content_of(payload: Payload) -> str:
    """A payload in its envelope, still without a sequence. Raises RecordError when no reader would take it."""
    item = payload.item()
    try:
        envelope = {
            "kind": payload.kind,
            "version": payload.version,
            "item": item,
            "critical": payload.critical,
            "blobs": payload.blobs(),
            "data": payload.model_dump(mode="json"),
        }
        content = json.dumps(envelope, ensure_ascii=False, separators=(",", ":"), allow_nan=False)
        if len(content.encode()) + _SEQUENCE_BYTES > limits.RECORD_BYTES:
            raise ValueError(f"over {limits.RECORD_BYTES:,} bytes")
        Record.numbered(1, content)
    except ValueError as error:
        cause = fault_of(error)
        raise RecordError(
            Message(
                f"The {payload.kind} record {item} cannot cross ({cause}). Shorten or correct what it holds.",
                f"{payload.kind} 记录 {item} 无法摆渡（{cause}）。请缩短或改正其内容。",
            )
        ) from error
    return content


def fault_of(error: Exception) -> str:
    """A short technical cause that does not repeat the input."""
    if isinstance(error, ValidationError):
        first = error.errors(include_input=False, include_url=False)[0]
        return f"{'.'.join(map(str, first['loc']))[:80]}: {first['msg'][:120]}".lstrip(": ")
    return str(error)[:200]
