"""The rule that every payload follows."""

from typing import Annotated, ClassVar

from pydantic import BaseModel, ConfigDict, StringConstraints

BlobHash = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{64}$")]


class Part(BaseModel):
    """The sides are upgraded at different times, so a field that this one does not know is no error."""

    model_config = ConfigDict(frozen=True, extra="ignore")


class Payload(Part):
    """The `data` of one record."""

    kind: ClassVar[str]
    version: ClassVar[int] = 1
    critical: ClassVar[bool] = False

    def item(self) -> str:
        """The item that this is the newest state of."""
        raise NotImplementedError

    def blobs(self) -> tuple[str, ...]:
        """The hashes of the blobs that must travel with it."""
        return ()
