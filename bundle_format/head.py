"""The signed head of a bundle: one line of JSON, then a `sha256sum` line for every other file."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Literal, Self

from pydantic import AwareDatetime, Field, model_validator

from bundle_format import limits, signatures
from bundle_format.parity import Layout
from bundle_format.signatures import Hash, ShortHash, Strict
from shared.home import Role

HEAD_FILES = ("head.sig", "head.bak")
BLOCKS_FILE = "blocks.bin"

Kind = Literal["full", "incremental", "differential", "since"]
Number = Annotated[int, Field(ge=0, le=limits.NUMBER)]
Ordinal = Annotated[int, Field(ge=1, le=limits.NUMBER)]
Size = Annotated[int, Field(ge=1, le=limits.VOLUME_BYTES)]

_SUM = re.compile(r"([0-9a-f]{64})  ([a-z0-9.]{1,16})")


class Volume(Strict):
    range: tuple[Number, Number]
    records: Annotated[int, Field(ge=0, le=limits.VOLUME_RECORDS)]
    packed: Size
    unpacked: Size
    parity: Number
    """Parity blocks for each stripe; 0 for none."""

    @property
    def layout(self) -> Layout:
        return Layout(self.packed, self.parity)


class Head(Strict):
    format: int = limits.FORMAT
    sender: ShortHash
    recipients: Annotated[tuple[ShortHash, ...], Field(min_length=1, max_length=limits.RECIPIENTS)]
    epoch: Ordinal
    export: Ordinal
    kind: Kind
    range: tuple[Number, Number]
    top: Number
    """The end of the sender's log. Above the range when the export continues on another stick."""
    pruned_below: Ordinal
    history: tuple[Hash, ...]
    """The ids of the exports just before this one, oldest first."""
    trust_version: Annotated[int, Field(ge=1, le=limits.STATEMENTS)]
    time: AwareDatetime
    """Advisory. It decides nothing."""
    encrypted: bool
    counts: Annotated[dict[Annotated[str, Field(pattern=r"^[a-z0-9-]{1,64}$")], Number], Field(max_length=256)]
    """Records of each kind, for a preview."""
    volumes: Annotated[tuple[Volume, ...], Field(min_length=1, max_length=limits.VOLUMES)]

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        reached, hi = self.range
        for volume in self.volumes:
            if volume.range[0] != reached or volume.range[1] < reached or not volume.layout.valid:
                raise ValueError("a volume's range or parity is impossible")
            reached = volume.range[1]
        if reached != hi or hi > self.top or self.pruned_below > self.top + 1:
            raise ValueError("the ranges do not add up")
        if len(self.history) != min(self.export - 1, limits.HISTORY):
            raise ValueError("the history does not fit the export number")
        if sum(self.counts.values()) != sum(volume.records for volume in self.volumes):
            raise ValueError("the counts do not add up")
        return self

    def required_files(self) -> set[str]:
        names = {volume_name(number, self.encrypted) for number in range(1, len(self.volumes) + 1)}
        parities = {parity_name(number) for number, volume in enumerate(self.volumes, 1) if volume.parity}
        statements = {statement_name(number) for number in range(1, self.trust_version + 1)}
        return names | parities | statements | ({BLOCKS_FILE} if parities else set())


def volume_name(number: int, encrypted: bool) -> str:
    return f"v{number:04}.{'age' if encrypted else 'zst'}"


def parity_name(number: int) -> str:
    return f"v{number:04}.par"


def statement_name(version: int) -> str:
    return f"t{version:04}.sig"


@dataclass(frozen=True)
class Manifest:
    """A head and its file hashes, with the id of the signed bytes that hold them."""

    id: str
    head: Head
    sums: Mapping[str, str]

    @classmethod
    def parse(cls, sender_role: Role, signed: bytes) -> Self:
        """Only for bytes whose signature held. Raises ValueError, or BundleError for a newer format."""
        line, _, rest = signatures.decode(signatures.BUNDLE_TYPES[sender_role], signed).partition(b"\n")
        head = signatures.parse_line(Head, line)
        *lines, last = rest.decode("ascii").split("\n")
        sums = {found[2]: found[1] for text in lines if (found := _SUM.fullmatch(text))}
        if last or len(sums) != len(lines) or sums.keys() != head.required_files():
            raise ValueError("the list of files does not match the volumes")
        if sender_role == "portal" and not head.encrypted:
            raise ValueError("a return bundle must be encrypted")
        return cls(hashlib.sha256(signed).hexdigest(), head, sums)

    def lineage(self) -> dict[int, str]:
        """Export numbers and their ids, this bundle's included."""
        ids = (*self.head.history, self.id)
        return dict(enumerate(ids, self.head.export - len(ids) + 1))


def signed_bytes(sender_role: Role, head: Head, sums: Mapping[str, str]) -> bytes:
    lines = [head.model_dump_json(), *(f"{digest}  {name}" for name, digest in sorted(sums.items())), ""]
    return signatures.encode(signatures.BUNDLE_TYPES[sender_role], "\n".join(lines).encode())
