"""An approved note or file on its way out, and the agent's confirmation. Neither names a person."""

from typing import Annotated, ClassVar

from pydantic import AwareDatetime, Field

from bundle_format.payloads.base import BlobHash, Part, Payload
from bundle_format.payloads.request import Token
from shared.messages import Message

MOST_FILES = 10
LONGEST_TITLE = 200
LONGEST_NOTE = 50_000


class ReleasedFile(Part):
    name: Annotated[str, Field(max_length=255)]
    blob: BlobHash
    size: int
    media_type: Annotated[str, Field(pattern=r"^[\w.+-]{1,50}/[\w.+-]{1,100}$")]


class Parcel(Part):
    title: Annotated[str, Field(max_length=LONGEST_TITLE)]
    note: Annotated[str, Field(max_length=LONGEST_NOTE)] = ""
    files: Annotated[tuple[ReleasedFile, ...], Field(max_length=MOST_FILES)] = ()


class Release(Payload):
    kind: ClassVar[str] = "release"

    release: Token
    revision: Annotated[int, Field(ge=1, le=1 << 31)]
    grade: str
    approved_hash: BlobHash
    """What the approval in the portal's audit log is bound to."""
    parcel: Parcel

    def item(self) -> str:
        return f"release-{self.release}"

    def blobs(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(file.blob for file in self.parcel.files))


class Confirmation(Payload):
    kind: ClassVar[str] = "confirmation"

    release: Token
    revision: int
    state: str
    """received, in-outbox, passed-on or failed. A later release may add more."""
    at: AwareDatetime
    detail: Message | None = None

    def item(self) -> str:
        return f"release-{self.release}"
