"""Trust statements: a side's numbered list of its keys, signed by its root key. They only move forward."""

import base64
import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Self

import pyrage
from pydantic import Field, field_validator

from bundle_format import limits, signatures
from bundle_format.errors import BundleError, TrustError
from bundle_format.records import fault_of
from bundle_format.signatures import TRUST_TYPE, PrivateKey, PublicKey, ShortHash, Strict
from shared.files import read_saved
from shared.home import Role
from shared.messages import Message

NAME_PATTERN = r"^[^\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]{1,64}$"
_IDENTITY_BYTES = 2 * limits.STATEMENTS * limits.STATEMENT_BYTES


class Statement(Strict):
    format: int = limits.FORMAT
    id: ShortHash
    """The id of the side's first root key. It never changes."""
    role: Role
    name: Annotated[str, Field(pattern=NAME_PATTERN)]
    version: Annotated[int, Field(ge=1, le=limits.STATEMENTS)]
    root: PublicKey
    signing: Annotated[tuple[PublicKey, ...], Field(min_length=1)]
    """Oldest first. The last one signs; the others stay good for sticks in flight."""
    revoked: tuple[PublicKey, ...] = ()
    age: str

    @field_validator("age")
    @classmethod
    def _usable(cls, age: str) -> str:
        try:
            pyrage.x25519.Recipient.from_str(age)
        except pyrage.RecipientError as error:
            raise ValueError("not an age recipient") from error
        return age

    @property
    def fingerprint(self) -> str:
        """What two people compare."""
        return " ".join(self.root.id[start : start + 4] for start in range(0, 32, 4)).upper()

    @property
    def label(self) -> str:
        return f"{self.name} ({self.id[:8]})"


def issue(statement: Statement, known_root: PrivateKey, new_root: PrivateKey) -> bytes:
    """The file is signed by the root that readers know; its second line, by the root that it names."""
    line = statement.model_dump_json().encode()
    proof = new_root.sign(signatures.encode(TRUST_TYPE, line)).hex().encode()
    return signatures.sign(known_root, signatures.encode(TRUST_TYPE, line + b"\n" + proof + b"\n"))


def _read(signed: bytes) -> Statement:
    line, proof, rest = signatures.decode(TRUST_TYPE, signed).split(b"\n")
    statement = signatures.parse_line(Statement, line)
    countersigned = bytes.fromhex(proof.decode()) + signatures.encode(TRUST_TYPE, line)
    if rest or statement.root.signed_part(countersigned) is None:
        raise ValueError("the root that it names did not sign it")
    return statement


def successor(known: Statement, raw: bytes) -> Statement | None:
    """The statement in `raw`, if `known`'s root signed it and it is a later one. Parses nothing before that.

    Raises BundleError for a newer format.
    """
    signed = known.root.signed_part(raw)
    if signed is None or len(raw) > limits.STATEMENT_BYTES:
        return None
    try:
        found = _read(signed)
    except ValueError:
        return None
    return found if (found.id, found.role) == (known.id, known.role) and found.version > known.version else None


@dataclass(frozen=True)
class Identity:
    """What identity.json holds: every statement that a side has made. All of it is public."""

    chain: tuple[bytes, ...]
    statement: Statement

    @classmethod
    def from_chain(cls, chain: Iterable[bytes]) -> Self:
        """Raises ValueError unless each statement follows from the one before."""
        first, *later = chain
        # Nobody is enrolled yet, so the first statement vouches for itself; people then compare fingerprints.
        statement = _read(first[first.index(signatures.type_prefix(TRUST_TYPE)) :])
        if statement.id != statement.root.id or statement.root.signed_part(first) is None:
            raise ValueError("the first statement is not signed by its own root")
        for raw in later:
            following = successor(statement, raw)
            if following is None:
                raise ValueError(f"the statement after number {statement.version} does not follow from it")
            statement = following
        return cls((first, *later), statement)

    @classmethod
    def read(cls, path: Path) -> Self:
        """Raises TrustError, or InputError when there is no such file."""
        if path.is_dir():
            path = path / "identity.json"
        try:
            fields = json.loads(read_saved(path, _IDENTITY_BYTES))
            if type(fields["format"]) is not int:
                raise ValueError("it has no format number")
            if fields["format"] > limits.FORMAT:
                raise signatures.newer_format(fields["format"])
            return cls.from_chain(base64.b64decode(text) for text in fields["statements"])
        except BundleError as error:
            raise TrustError(Message(f"{path}:", f"{path}：") + error.message) from error
        except (ValueError, KeyError, TypeError, RecursionError) as error:
            raise TrustError(
                Message(
                    f"{path} is not an intact Gapferry identity ({fault_of(error)}). "
                    "Copy identity.json from its home again.",
                    f"{path} 不是完好的 Gapferry 身份文件（{fault_of(error)}）。请从其数据目录重新复制 identity.json。",
                )
            ) from error

    def to_json(self) -> bytes:
        """Only `statements` is believed. The rest is there for people."""
        fields = {
            "format": limits.FORMAT,
            "role": self.statement.role,
            "name": self.statement.name,
            "fingerprint": self.statement.fingerprint,
            "statements": [base64.b64encode(raw).decode() for raw in self.chain],
        }
        return json.dumps(fields, indent=2).encode() + b"\n"
